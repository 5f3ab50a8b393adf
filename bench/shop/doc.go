// Package shop makes a federation shaped like FedShop's: vendors and rating sites that each hold their own copies of
// some products, tied to a shared catalogue by owl:sameAs. It fills in FedShop's query templates for that data and
// works out which members answer them. The data is not FedShop's, and is far smaller.
package shop

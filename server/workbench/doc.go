// Package workbench is the web page on which people write and run queries, and the routes that the page calls.
//
// It is part of the engine's inside and may change in any release, and so may its routes.
package workbench

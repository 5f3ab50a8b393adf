// Package dbaddress reads the addresses of SQL databases. Its errors never repeat one, since it may hold a password.
package dbaddress

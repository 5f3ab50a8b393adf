package dbaddress

import (
	"errors"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
)

// ErrPassword leaves it to the caller to say where a password belongs.
var ErrPassword = errors.New("the address holds a password")

// IsServer reports whether an address has the scheme of a database server.
func IsServer(address string) bool {
	scheme, _, _ := strings.Cut(strings.ToLower(address), ":")
	return slices.Contains([]string{"postgres", "postgresql", "mysql", "mariadb", "trino"}, scheme)
}

// ParseServer checks the address of a database on a server.
func ParseServer(text string) (*url.URL, error) {
	address, err := url.Parse(text)
	switch {
	case strings.HasPrefix(text, "jdbc:"):
		return nil, errors.New("the address is one for JDBC; leave out jdbc: and the options of its driver")
	case hasPassword(text):
		return nil, ErrPassword
	case err != nil:
		return nil, errors.New("the address is not a valid URL; check its host, its port and its % escapes")
	case !IsServer(text):
		return nil, errors.New("the address of a database must start with postgres://, mysql://, sqlite: or trino://")
	case address.Hostname() == "" && !address.Query().Has("host"):
		return nil, errors.New("the address has no host; add it after " + address.Scheme + "://")
	case strings.Trim(address.Path, "/") == "":
		return nil, errors.New("the address names no database; add its name after the host and a /")
	}
	return address, nil
}

// hasPassword also finds one whose signs are not escaped, and so make no valid URL.
func hasPassword(address string) bool {
	_, rest, _ := strings.Cut(address, "://")
	rest, options, _ := strings.Cut(rest, "?")
	login := rest[:max(0, strings.LastIndexByte(rest, '@'))]
	values, _ := url.ParseQuery(strings.ToLower(options))
	return strings.Contains(login, ":") || slices.ContainsFunc([]string{"password", "sslpassword", "accesstoken"}, values.Has)
}

// CutSQLite returns the parts of sqlite:PATH?OPTIONS.
func CutSQLite(address string) (path, options string, ok bool) {
	rest, ok := strings.CutPrefix(address, "sqlite:")
	path, options, _ = strings.Cut(strings.TrimPrefix(rest, "//"), "?")
	if unescaped, err := url.PathUnescape(path); err == nil {
		path = unescaped
	}
	return path, options, ok
}

// SQLite is the inverse of [CutSQLite].
func SQLite(path, options string) string {
	address := url.URL{Scheme: "sqlite", Opaque: (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath(), RawQuery: options}
	return address.String()
}

package federation

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/resource"
	"github.com/fedquery/fedquery/rdf"
)

// Relational holds the settings that only an SQL member has. Its Address is postgres://host:port/database,
// mysql://host:port/database, trino://host:port/catalog/schema or sqlite:PATH, with the driver's options after "?".
type Relational struct {
	// BaseIRI is put before the relative IRIs that a mapping gives, and starts all IRIs of the Direct Mapping.
	// The default for the Direct Mapping is the service IRI, followed by "/".
	BaseIRI string
}

var databaseSchemes = []string{"postgres", "postgresql", "mysql", "mariadb", "trino"}

// readDatabaseAddress never repeats the address in a message, since it may hold a password.
func readDatabaseAddress(value resource.Node) string {
	text := strings.TrimSpace(value.Term.Value())
	if rest, ok := strings.CutPrefix(text, "sqlite:"); ok {
		return readSQLiteAddress(value, rest)
	}
	address, err := url.Parse(text)
	switch {
	case !value.Exists():
	case strings.HasPrefix(text, "jdbc:"):
		value.Problemf("the address is one for JDBC; leave out jdbc: and the options of its driver")
	case hasPassword(text):
		value.Problemf("the address holds a password; take it out, and name its environment variable in " +
			"td:hasSecurityConfiguration [ a wotsec:BasicSecurityScheme ; fd:envarForUsername … ; fd:envarForPassword … ]")
	case err != nil:
		value.Problemf("the address is not a valid URL; check its host, its port and its %% escapes")
	case !slices.Contains(databaseSchemes, address.Scheme):
		value.Problemf("the address of a database must start with postgres://, mysql://, trino:// or sqlite:")
	case address.Hostname() == "" && !address.Query().Has("host"):
		value.Problemf("the address has no host; add it after %s://", address.Scheme)
	case strings.Trim(address.Path, "/") == "":
		value.Problemf("the address names no database; add its name after the host and a /")
	default:
		return text
	}
	return ""
}

// hasPassword also finds one whose signs are not escaped, and so make no valid URL.
func hasPassword(address string) bool {
	_, rest, _ := strings.Cut(address, "://")
	rest, options, _ := strings.Cut(rest, "?")
	login := rest[:max(0, strings.LastIndexByte(rest, '@'))]
	values, _ := url.ParseQuery(strings.ToLower(options))
	return strings.Contains(login, ":") || slices.ContainsFunc([]string{"password", "sslpassword", "accesstoken"}, values.Has)
}

// readSQLiteAddress makes the path absolute. The file need not exist until it is first queried.
func readSQLiteAddress(value resource.Node, rest string) string {
	path, options, _ := strings.Cut(strings.TrimPrefix(rest, "//"), "?")
	if unescaped, err := url.PathUnescape(path); err == nil {
		path = unescaped
	}
	value.Term = rdf.String(path)
	address := url.URL{Scheme: "sqlite", RawQuery: options}
	address.Opaque = (&url.URL{Path: filepath.ToSlash(value.PathIfAny())}).EscapedPath()
	return address.String()
}

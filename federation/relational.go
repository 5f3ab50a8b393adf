package federation

import (
	"errors"
	"strings"

	"github.com/fedquery/fedquery/internal/dbaddress"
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

// readDatabaseAddress makes the path of a SQLite file absolute. The file need not exist until it is first queried.
func readDatabaseAddress(value resource.Node) string {
	text := strings.TrimSpace(value.Term.Value())
	if path, options, ok := dbaddress.CutSQLite(text); ok {
		value.Term = rdf.String(path)
		return dbaddress.SQLite(value.PathIfAny(), options)
	}
	_, err := dbaddress.ParseServer(text)
	switch {
	case !value.Exists():
	case errors.Is(err, dbaddress.ErrPassword):
		value.Problemf("%v; take it out, and name its environment variable in "+
			"td:hasSecurityConfiguration [ a wotsec:BasicSecurityScheme ; fd:envarForUsername … ; fd:envarForPassword … ]", err)
	case err != nil:
		value.Problemf("%v", err)
	default:
		return text
	}
	return ""
}

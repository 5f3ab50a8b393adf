package sqltest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/members/sql"
	"github.com/fedquery/fedquery/rdf"
)

// Dialect names a kind of database.
type Dialect string

// The dialects.
const (
	PostgreSQL Dialect = "postgresql"
	MySQL      Dialect = "mysql"
	SQLite     Dialect = "sqlite"
	Trino      Dialect = "trino"
)

// Server makes databases.
type Server struct {
	Dialect Dialect
	// Create runs a script in a database of its own, and returns an address for that. Names in the script, and in
	// the views of mappings, have double quotes.
	Create func(t testing.TB, script string) (address string)
}

// InProcess is SQLite.
func InProcess() Server {
	return Server{SQLite, func(t testing.TB, script string) string {
		t.Helper()
		path := filepath.Join(t.TempDir(), "test.db")
		conn, err := sqlite3.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		defer conn.Close()
		if err := conn.Exec("PRAGMA foreign_keys = 0; PRAGMA synchronous = 0; BEGIN; " + script +
			"\n; COMMIT"); err != nil {
			t.Fatalf("%v in\n%.3000s", err, script)
		}
		return "sqlite:" + filepath.ToSlash(path)
	}}
}

// Service is the IRI of the members that [Describe] describes, and Base their base IRI.
const (
	Service = "http://example.org/database"
	Base    = "http://example.com/base/"
)

// Prefixes are those that the tests' descriptions, mappings and queries use.
const Prefixes = `PREFIX fd: <http://w3id.org/hefquin/feddesc#>
PREFIX fq: <https://w3id.org/fedquery/ns#>
PREFIX rr: <http://www.w3.org/ns/r2rml#>
PREFIX rml: <http://w3id.org/rml/>
PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>
PREFIX : <http://example.org/>
`

// File writes a temporary file and returns its path.
func File(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// Describe writes the description of a database, and returns its path. With no mapping file it has the Direct Mapping.
// Settings are added to the interface.
func Describe(t testing.TB, address, mappingFile string, settings ...string) string {
	t.Helper()
	wrapper := ""
	if mappingFile != "" {
		wrapper = fmt.Sprintf("; fd:wrapper [ fq:mappingFile %q ]", mappingFile)
	}
	return File(t, "database.ttl",
		Prefixes+fmt.Sprintf(`[] a fd:WrappedFederationMember ; fd:serviceURI <%s> ; fq:baseIRI <%s> ;
  fd:interface [ fd:supportedProtocol fq:SQLProtocol ; fd:endpointAddress %q ; %s ] %s .`,
			Service, Base, address, strings.Join(settings, " ; "), wrapper))
}

// Open returns the only member of a description, and closes it when the test ends.
func Open(t testing.TB, description string) (*sql.Member, error) {
	t.Helper()
	loaded, err := federation.Load(description)
	if err != nil {
		return nil, err
	}
	member, err := sql.New(loaded.Members[0], access.New(Service, loaded.Members[0].Access,
		sql.Origin(loaded.Members[0])))
	if err == nil {
		t.Cleanup(func() { _ = member.Close() })
	}
	return member, err
}

// MustOpen is Open for a mapping that is given as text, or is "" for the Direct Mapping.
func MustOpen(t testing.TB, address, mapping string, settings ...string) *sql.Member {
	t.Helper()
	if mapping != "" {
		mapping = File(t, "mapping.ttl", Prefixes+mapping)
	}
	member, err := Open(t, Describe(t, address, mapping, settings...))
	if err != nil {
		t.Fatal(err)
	}
	return member
}

// Dump returns the quads of a member.
func Dump(t testing.TB, member Member) (quads []rdf.Quad, err error) {
	t.Helper()
	err = member.Dump(t.Context(), func(quad rdf.Quad) error {
		quads = append(quads, quad)
		return nil
	})
	return quads, err
}

// View returns the triples of a member, each once.
func View(t testing.TB, member Member) []rdf.Triple {
	t.Helper()
	quads, err := Dump(t, member)
	if err != nil {
		t.Fatal(err)
	}
	return triplesOf(quads)
}

func triplesOf(quads []rdf.Quad) (triples []rdf.Triple) {
	seen := map[rdf.Triple]bool{}
	for _, quad := range quads {
		if !seen[quad.Triple] {
			triples, seen[quad.Triple] = append(triples, quad.Triple), true
		}
	}
	return triples
}

// Run runs all tests against a server. Trino gets those whose tables need no constraints.
func Run(t *testing.T, server Server) {
	tests := map[string]func(*testing.T, Server){"values": runValues, "generated": runGenerated}
	if server.Dialect != Trino {
		tests["r2rml"], tests["direct-mapping"], tests["gtfs"] = runR2RML, runDirectMapping, runGTFS
		tests["statements"], tests["member"] = runStatements, runMemberSuite
	}
	for name, run := range tests {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run(t, server)
		})
	}
}

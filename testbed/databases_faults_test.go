//go:build interop

package testbed

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"testing"

	library "github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/testkit/faults"
	"github.com/fedquery/fedquery/internal/testkit/sqltest"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

func forDatabases(t *testing.T, test func(*testing.T, *Server)) {
	for _, s := range []*Server{PostgreSQL, MariaDB} {
		t.Run(s.Name, func(t *testing.T) { test(t, s) })
	}
}

func openDescription(t *testing.T, path string) *library.Engine {
	t.Helper()
	engine := must(library.Open(library.Options{Descriptions: []string{path}}))(t)
	t.Cleanup(func() { _ = engine.Close() })
	return engine
}

func TestDatabaseLogin(t *testing.T) {
	forDatabases(t, func(t *testing.T, s *Server) {
		const scheme = `<https://www.w3.org/2019/wot/td#hasSecurityConfiguration> [ a <https://www.w3.org/2019/wot/security#BasicSecurityScheme> ;
			fd:envarForUsername "DB_USER" ; fd:envarForPassword "DB_PASSWORD" ]`
		address := databaseServer(s).Create(t, "CREATE TABLE t (id INTEGER PRIMARY KEY); INSERT INTO t VALUES (1)")
		ask := func(password, address string) ([]string, error) {
			t.Setenv("DB_USER", DatabaseUser)
			t.Setenv("DB_PASSWORD", password)
			return sortedRows(t, openDescription(t, sqltest.Describe(t, address, "", scheme)), "SELECT * { ?s ?p ?o }")
		}
		if rows, err := ask(DatabasePassword, address); err != nil || len(rows) != 2 {
			t.Errorf("with the right password: %q, %v", rows, err)
		}
		_, err := ask("wr0ng-one", address)
		if text := fmt.Sprint(err); !strings.Contains(text, "refused the login; check DB_USER and DB_PASSWORD") ||
			strings.Contains(text, "wr0ng") {
			t.Errorf("with a wrong password: %v", err)
		}
		// This listener's port is free again, so nothing answers there.
		listener := must(net.Listen("tcp", "127.0.0.1:0"))(t)
		must(0, listener.Close())(t)
		_, err = ask(DatabasePassword, strings.Replace(address, must(bed.Host(s))(t), listener.Addr().String(), 1))
		if text := fmt.Sprint(err); !strings.Contains(text, "cannot connect") ||
			strings.Contains(text, DatabasePassword) {
			t.Errorf("with the server down: %v", err)
		}
	})
}

func viewMapping(query string) string {
	return fmt.Sprintf(`[] rr:logicalTable [ rr:sqlQuery %q ] ; rr:subjectMap [ rr:template "http://example.org/{n}" ; rr:class :N ] .`, query)
}

var everything = members.Request{
	Pattern: &algebra.BGP{Patterns: []rdf.Triple{{Subject: rdf.Variable("s"), Predicate: rdf.Variable("p"),
		Object: rdf.Variable("o")}}},
	Vars: []string{"s"},
}

func TestDatabaseSessionsOnlyRead(t *testing.T) {
	forDatabases(t, func(t *testing.T, s *Server) {
		next := map[*Server]string{PostgreSQL: "nextval('counter')", MariaDB: "NEXTVAL(counter)"}[s]
		member := sqltest.MustOpen(t, databaseServer(s).Create(t, "CREATE SEQUENCE counter"),
			viewMapping("SELECT "+next+" AS n"))
		rows, err := sqltest.Evaluate(t.Context(), member, everything)
		if !strings.Contains(strings.ReplaceAll(strings.ToLower(fmt.Sprint(err)), "-", " "), "read only") {
			t.Errorf("a view that writes gives %v, %v", rows, err)
		}
	})
}

func TestCancellingEndsTheStatement(t *testing.T) {
	forDatabases(t, func(t *testing.T, s *Server) {
		// The work never ends, and sends nothing that could tell the server that its client has gone.
		address := databaseServer(s).Create(t,
			"CREATE TABLE endless (n INTEGER); INSERT INTO endless VALUES (1), (2), (3), (4), (5), (6), (7), (8)")
		work := "SELECT COUNT(*) AS n FROM endless t0"
		for i := 1; i < 14; i++ {
			work += fmt.Sprintf(" JOIN endless t%d ON t%[1]d.n + t%d.n > 0", i, i-1)
		}
		member := sqltest.MustOpen(t, address, viewMapping(work))
		must(0, member.Learn(t.Context()))(t)
		watcher := sqltest.MustOpen(t, address, viewMapping(map[*Server]string{
			PostgreSQL: "SELECT pid AS n FROM pg_stat_activity WHERE state = 'active' AND query LIKE '%end' || 'less t0%'",
			MariaDB:    "SELECT id AS n FROM information_schema.processlist WHERE info LIKE CONCAT('%end', 'less t0%')",
		}[s]))
		await := func(running bool) error {
			return faults.Eventually(func() error {
				rows, err := sqltest.Evaluate(t.Context(), watcher, everything)
				if err == nil && (len(rows) > 0) != running {
					return fmt.Errorf("%d statements are running", len(rows))
				}
				return err
			})
		}
		ctx, cancel := context.WithCancel(t.Context())
		started := make(chan error, 1)
		go func() {
			started <- await(true)
			cancel()
		}()
		if _, err := sqltest.Evaluate(ctx, member, everything); !errors.Is(err, context.Canceled) {
			t.Errorf("the error is %v", err)
		}
		must(0, errors.Join(<-started, await(false)))(t)
	})
}

func TestDatabasesUnderFaults(t *testing.T) {
	forDatabases(t, func(t *testing.T, s *Server) {
		script := "CREATE TABLE t (id INTEGER PRIMARY KEY, up INTEGER, note VARCHAR(200)); INSERT INTO t VALUES (0, NULL, '')"
		for id := 1; id < 1500; id++ {
			script += fmt.Sprintf(", (%d, %d, '%0150d')", id, id/2, id)
		}
		member := must(federation.Load(sqltest.Describe(t, databaseServer(s).Create(t, script), "")))(t).Members[0]
		faultTrial{
			host: must(bed.Host(s))(t), member: member, runs: *faultRuns / 4, rates: []float64{0.03, 0.1, 0.25},
			queries: []string{
				"SELECT * { ?s <" + sqltest.Base + "t#note> ?note }",
				"SELECT * { VALUES ?up { 1 2 3 4 } ?s <" + sqltest.Base + "t#up> ?up }",
			},
		}.run(t)
	})
}

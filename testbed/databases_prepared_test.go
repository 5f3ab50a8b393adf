//go:build interop

package testbed

import (
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/fedquery/fedquery/internal/testkit/sqltest"
)

// The view shows how many statements its own session has prepared.
const preparedScript = `CREATE TABLE t (id INTEGER PRIMARY KEY, n INTEGER);
INSERT INTO t SELECT i, 10 * i FROM generate_series(1, 9) i;
CREATE VIEW session AS SELECT count(*) AS prepared FROM pg_prepared_statements;
CREATE FUNCTION forget() RETURNS integer LANGUAGE plpgsql AS 'BEGIN EXECUTE ''DEALLOCATE ALL''; RETURN 1; END';
CREATE VIEW pooler AS SELECT forget() AS forgotten`

func TestPostgreSQLPreparesQuickStatements(t *testing.T) {
	for _, upset := range []string{"many statements", "a pooler", "a changed type"} {
		t.Run(upset, func(t *testing.T) {
			address := databaseServer(PostgreSQL).Create(t, preparedScript)
			engine := openDescription(t, sqltest.Describe(t, address, ""))
			ask := func(pattern string, limit int) string {
				query := fmt.Sprintf("BASE <%s> SELECT ?x { %s } LIMIT %d", sqltest.Base, pattern, limit)
				return strings.Join(must(sortedRows(t, engine, query))(t), " ")
			}
			lookUp := func(limit int) {
				for _, id := range []int{1, 5, 9} {
					if got := ask(fmt.Sprintf("<t/id=%d> <t#n> ?x", id), limit); !strings.Contains(got, fmt.Sprint(10*id)) {
						t.Fatalf("row %d has %s", id, got)
					}
				}
			}
			prepared := func(condition string) bool {
				return ask("[] <session#prepared> ?x FILTER(?x "+condition+")", 1) != ""
			}
			// Only a quick run counts, and the machine may be busy.
			for range 20 {
				lookUp(1)
			}
			if !prepared("> 0") {
				t.Fatal("no statement is prepared")
			}
			switch upset {
			case "many statements":
				for limit := range 150 {
					lookUp(2 + limit)
				}
				if !prepared("<= 100") {
					t.Error("prepared statements pile up")
				}
			case "a pooler":
				ask("[] <pooler#forgotten> ?x", 1)
			default:
				conn := must(pgconn.Connect(t.Context(), address))(t)
				defer conn.Close(t.Context())
				must(0, conn.Exec(t.Context(), "ALTER TABLE t ALTER n TYPE bigint").Close())(t)
			}
			lookUp(1)
		})
	}
}

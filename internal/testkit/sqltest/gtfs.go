package sqltest

import (
	"encoding/csv"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/internal/testkit/suite"
)

// GTFS is the GTFS-Madrid benchmark at scale 1.
type GTFS struct {
	// Script makes and fills its tables, and Mapping is the path of its R2RML mapping.
	Script, Mapping string
	Queries         []string
}

// ReadGTFS reads the benchmark. It keeps that many points of each shape, or all if points is 0.
func ReadGTFS(t testing.TB, dialect Dialect, points int) GTFS {
	t.Helper()
	dir := suite.Dir(t, "suites", "gtfs")
	schema := regexp.MustCompile(`(?m)^--.*$`).ReplaceAllString(read(t, filepath.Join(dir, "schema", "postgresql.sql")),
		"")
	schema = regexp.MustCompile(`COPY (\w+) FROM[^;]*;`).ReplaceAllStringFunc(translate(schema, dialect),
		func(statement string) string {
			name := strings.Fields(statement)[1]
			records, err := csv.NewReader(strings.NewReader(read(t,
				filepath.Join(dir, "data", strings.ToUpper(name)+".csv")))).ReadAll()
			if err != nil {
				t.Fatal(err)
			}
			records, seen := records[1:], map[string]int{}
			if name == "shapes" && points > 0 {
				records = slices.DeleteFunc(records, func(record []string) bool {
					seen[record[0]]++
					return seen[record[0]] > points
				})
			}
			return inserts(name, records)
		})
	benchmark := GTFS{Script: schema, Mapping: filepath.Join(dir, "mappings", "gtfs-rdb.r2rml.ttl")}
	for n := 1; n <= 18; n++ {
		benchmark.Queries = append(benchmark.Queries, read(t, filepath.Join(dir, "queries", fmt.Sprintf("q%d.rq", n))))
	}
	return benchmark
}

// inserts takes an empty cell for null, as PostgreSQL's COPY does.
func inserts(table string, records [][]string) string {
	var script strings.Builder
	for chunk := range slices.Chunk(records, 500) {
		rows := make([]string, len(chunk))
		for i, record := range chunk {
			cells := quoted(record...)
			for at := slices.Index(cells, "''"); at >= 0; at = slices.Index(cells, "''") {
				cells[at] = "NULL"
			}
			rows[i] = "(" + strings.Join(cells, ", ") + ")"
		}
		fmt.Fprintf(&script, "INSERT INTO %s VALUES %s;\n", table, strings.Join(rows, ", "))
	}
	return script.String()
}

// runGTFS checks that each query is one statement, with the answer that it has over the dump. The test bed compares
// the whole data with another store's answers.
func runGTFS(t *testing.T, server Server) {
	benchmark := ReadGTFS(t, server.Dialect, 20)
	member, err := Open(t, Describe(t, server.Create(t, benchmark.Script), benchmark.Mapping))
	if err != nil {
		t.Fatal(err)
	}
	c := newComparison(t, member)
	for i, query := range benchmark.Queries {
		if _, whole := c.check(t, query, false); !whole {
			t.Logf("the database does not take all of q%d", i+1)
		}
	}
}

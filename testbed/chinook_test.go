//go:build interop

package testbed

import (
	"net"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/internal/testkit/sqltest"
)

// chinookAnswers are those of hand-written SQL. Drafts give all three dialects the same vocabulary.
var chinookAnswers = map[string]string{
	`SELECT ?genre (COUNT(*) AS ?n) {
		[] chinook:name "Grunge" ; chinook:track/chinook:genre/chinook:name ?genre
	} GROUP BY ?genre ORDER BY ?genre`: "genre,n\nAlternative,1\nRock,14\n",
	`SELECT ?boss { [] chinook:lastName "Peacock" ; chinook:reportsTo+/chinook:lastName ?boss } ORDER BY ?boss`: "boss\nAdams\nEdwards\n",
	`SELECT ?date ?total {
		[] chinook:customer/chinook:lastName "Köhler" ; chinook:invoiceDate ?date ; chinook:total ?total
	} ORDER BY DESC(?total) LIMIT 1`: "date,total\n2021-02-11T00:00:00,13.86\n",
}

func (o outcome) expectCSV(t *testing.T, want string) {
	t.Helper()
	if got := strings.ReplaceAll(o.stdout, "\r", ""); o.code != 0 || o.stderr != "" || got != want {
		t.Errorf("exit code %d, %s\n%s\nwant\n%s", o.code, o.stderr, got, want)
	}
}

func (o outcome) expectFailure(t *testing.T, cause string) {
	t.Helper()
	if o.code == 0 || o.stdout != "" || !strings.Contains(o.stderr, cause) || strings.Contains(o.stderr, "s3cret") {
		t.Errorf("exit code %d, want a failure with %q and no password\n%s%s", o.code, cause, o.stdout, o.stderr)
	}
}

// draftOf returns the path of what init prints.
func draftOf(t *testing.T, address string) string {
	t.Helper()
	drafted := fedquery(t, "", "", "init", address)
	if drafted.code != 0 || strings.Contains(drafted.stdout, DatabasePassword) {
		t.Fatalf("exit code %d\n%s%s", drafted.code, drafted.stdout, drafted.stderr)
	}
	path := sqltest.File(t, "draft.ttl", drafted.stdout)
	if probed := fedquery(t, "", "", "check", "--fd", path, "--probe"); probed.code != 0 || probed.stderr != "" {
		t.Fatalf("exit code %d\n%s", probed.code, probed.stderr)
	}
	return path
}

func TestChinook(t *testing.T) {
	must(bed.Hosts(PostgreSQL, MariaDB))(t)
	servers := []string{must(bed.LoadChinook(t.Context(), PostgreSQL))(t), must(bed.LoadChinook(t.Context(), MariaDB))(t)}
	for _, address := range servers {
		t.Setenv("CHINOOK_USER", "")
		t.Setenv("CHINOOK_PASSWORD", "")
		fedquery(t, "", "", "init", strings.Replace(address, "://", "://"+DatabaseUser+"@", 1)).
			expectFailure(t, "set the environment variables CHINOOK_USER and CHINOOK_PASSWORD")
		t.Setenv("CHINOOK_USER", DatabaseUser)
		t.Setenv("CHINOOK_PASSWORD", "wrong-s3cret")
		fedquery(t, "", "", "init", address).expectFailure(t, "refused the login; check CHINOOK_USER and CHINOOK_PASSWORD")
	}

	t.Setenv("CHINOOK_PASSWORD", DatabasePassword)
	closed := must(net.Listen("tcp", "127.0.0.1:0"))(t)
	_ = closed.Close()
	fedquery(t, "", "", "init", "postgres://"+closed.Addr().String()+"/chinook").expectFailure(t, "cannot connect")

	file := sqltest.File(t, "chinook.db", "")
	made := strings.TrimPrefix(sqltest.InProcess().Create(t, must(bed.ChinookScript("Sqlite"))(t)), "sqlite:")
	if err := os.Rename(made, file); err != nil {
		t.Fatal(err)
	}
	for _, address := range append(servers, file) {
		description := draftOf(t, address)
		for query, want := range chinookAnswers {
			fedquery(t, "", "", "--fd", description, "-e", query, "--results", "csv").expectCSV(t, want)
		}
	}
	fedquery(t, "", "", "--fd", describe(t, "chinook.ttl"), "--query", "../examples/world/best-sellers.rq", "--results", "csv").
		expectCSV(t, "artist,revenue\nLost,9.95\nU2,8.91\nIron Maiden,4.95\n")
}

// TestDraftsOfAwkwardNames leaves the shapes of mappings to the command's own tests, which use SQLite.
func TestDraftsOfAwkwardNames(t *testing.T) {
	t.Parallel()
	const script = `CREATE TABLE "Order ""Details""" ("the {key}" INT, "Part" VARCHAR(9), "größe" INT, "ABC" INT, "select" INT,
  PRIMARY KEY ("the {key}", "Part"));
CREATE TABLE "it's a.b" (k INT, p VARCHAR(9), FOREIGN KEY (k, p) REFERENCES "Order ""Details""" ("the {key}", "Part"));
CREATE VIEW "Größen" AS SELECT "größe" AS "Wert" FROM "Order ""Details""";
INSERT INTO "Order ""Details""" VALUES (1, 'a/b', 2, 3, 4);
INSERT INTO "it's a.b" VALUES (1, 'a/b'), (1, 'a/b')`
	for _, s := range []*Server{PostgreSQL, MariaDB} {
		description := draftOf(t, must(bed.CreateDatabase(t.Context(), s, script))(t))
		text := must(os.ReadFile(description))(t)
		namespace := regexp.MustCompile(`<http://example.org/\w+#>`).Find(text)
		fedquery(t, "", "", "--fd", description, "--results", "csv", "-e", "PREFIX : "+string(namespace)+` SELECT ?part ?size ?abc ?select {
			[] a :ItSAB ; :orderDetails [ :part ?part ; :größe ?size ; :abc ?abc ; :select ?select ] . [] a :Größen ; :wert ?size
		}`).expectCSV(t, "part,size,abc,select\na/b,2,3,4\na/b,2,3,4\n")
	}
}

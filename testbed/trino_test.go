//go:build interop

package testbed

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/internal/testkit/sqltest"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/testbed/install"
)

var withTrino = flag.Bool("trino", false, "install and test Trino, which takes minutes")

// trino is not among the registered servers, so that neither CI nor "make world" downloads it.
var trino = &Server{
	Name:    "trino",
	Install: func(ctx context.Context) (string, error) { return install.Conda(ctx, "trino-server=434") },
	Start:   startTrino,
}

func startTrino(ctx context.Context, l *Launch) error {
	home := filepath.Join(l.Installed, "..", "opt", "trino-server")
	err := errors.Join(os.MkdirAll(filepath.Join(l.Dir, "etc", "catalog"), 0o755),
		os.Mkdir(filepath.Join(l.Dir, "plugin"), 0o755),
		l.WriteFile("etc/config.properties", fmt.Sprintf(
			"node.environment=test\nnode.bind-ip=127.0.0.1\nnode.internal-address=127.0.0.1\nhttp-server.http.port=%s\ndiscovery.uri=http://%s\n",
			l.Port, l.Host)))
	for _, connector := range []string{"memory", "tpch"} {
		err = errors.Join(err, os.Symlink(filepath.Join(home, "plugin", connector),
			filepath.Join(l.Dir, "plugin", connector)),
			l.WriteFile("etc/catalog/"+connector+".properties", "connector.name="+connector))
	}
	if err == nil {
		err = l.Spawn(filepath.Join(l.Installed, "java"), "-Xmx2g", "-XX:+UseG1GC", "-XX:TieredStopAtLevel=1",
			"-Djdk.attach.allowAttachSelf=true",
			"-Dconfig=etc/config.properties", "-cp", filepath.Join(home, "lib", "*"), "io.trino.server.TrinoServer")
	}
	if err != nil {
		return err
	}
	return l.Await(ctx, func() error {
		_, err := runTrino(ctx, l.Host, "default", "SELECT count(*) FROM tpch.tiny.nation")
		return err
	})
}

// runTrino runs a statement in a schema of the memory connector.
func runTrino(ctx context.Context, host, schema, statement string) (rows [][]any, err error) {
	for method, next := http.MethodPost, "http://"+host+"/v1/statement"; next != ""; method, statement = http.MethodGet,
		"" {
		request, err := http.NewRequestWithContext(ctx, method, next, strings.NewReader(statement))
		if err != nil {
			return nil, err
		}
		request.Header = http.Header{"X-Trino-User": {"test"}, "X-Trino-Catalog": {"memory"},
			"X-Trino-Schema": {schema}}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return nil, err
		}
		var reply struct {
			NextURI string
			Data    [][]any
			Error   *struct{ Message string }
		}
		if err := errors.Join(json.NewDecoder(response.Body).Decode(&reply), response.Body.Close()); err != nil {
			return nil, err
		}
		if reply.Error != nil {
			return nil, errors.New(reply.Error.Message)
		}
		rows, next = append(rows, reply.Data...), reply.NextURI
	}
	return rows, nil
}

func TestTrino(t *testing.T) {
	if !*withTrino {
		t.Skip("run make trino")
	}
	host := must(bed.reuseOrLaunch(trino))(t)
	sqltest.Run(t, sqltest.Server{Dialect: sqltest.Trino, Create: func(t testing.TB, script string) string {
		schema := fmt.Sprintf("test_%d_%d", os.Getpid(), databases.Add(1))
		for statement := range strings.SplitSeq("CREATE SCHEMA "+schema+";\n"+strings.TrimSuffix(script, ";\n"),
			";\n") {
			if _, err := runTrino(t.Context(), host, schema, statement); err != nil {
				t.Fatalf("%v in %s", err, statement)
			}
		}
		return "trino://" + host + "/memory/" + schema
	}})
	t.Run("tpch", func(t *testing.T) { checkTPCH(t, host) })
}

// checkTPCH checks that a join with an aggregate is one statement, with the answer of the SQL that one would write.
func checkTPCH(t *testing.T, host string) {
	mapping := sqltest.File(t, "tpch.ttl", sqltest.Prefixes+`
		[] rr:logicalTable [ rr:sqlQuery "SELECT orderkey, custkey, CAST(totalprice AS decimal(12,2)) AS total FROM orders" ] ;
		  rr:subjectMap [ rr:template "http://example.org/order/{orderkey}" ] ;
		  rr:predicateObjectMap [ rr:predicate :total ; rr:objectMap [ rr:column "total" ] ],
		    [ rr:predicate :customer ; rr:objectMap [ rr:template "http://example.org/customer/{custkey}" ] ] .
		[] rr:logicalTable [ rr:tableName "customer" ] ; rr:subjectMap [ rr:template "http://example.org/customer/{custkey}" ] ;
		  rr:predicateObjectMap [ rr:predicate :nation ; rr:objectMap [ rr:column "nationkey" ] ] .`)
	description := sqltest.Describe(t, "trino://"+host+"/tpch/tiny", mapping)
	const query = `SELECT ?nation (SUM(?total * 100) AS ?cents) { ?order :total ?total ; :customer ?c . ?c :nation ?nation } GROUP BY ?nation`
	var want []string
	for _, row := range must(runTrino(t.Context(), host, "default",
		`SELECT nationkey, CAST(CAST(sum(CAST(totalprice AS decimal(12,2))) * 100
		AS bigint) AS varchar) FROM tpch.tiny.orders JOIN tpch.tiny.customer USING (custkey) GROUP BY 1`))(t) {
		want = append(want, fmt.Sprintf(`"%v"^^<integer> "%v.0"^^<decimal>`, row...))
	}
	got := sqltest.Lines(must(sqltest.Ask(t.Context(), openDescription(t, description), sqltest.Prefixes+query,
		[]string{"nation", "cents"}))(t))
	if len(want) != 25 || !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("got %q\nwant %q", got, want)
	}
	member := must(sqltest.Open(t, description))(t)
	must(0, member.Learn(t.Context()))(t)
	if member.Offer(sqltest.Parse(t, query).Pattern) != members.Exact {
		t.Error("Trino does not get the whole query")
	}
}

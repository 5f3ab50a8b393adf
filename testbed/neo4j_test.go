//go:build interop

package testbed

import (
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/testbed/world"
)

func TestExampleJoinsFiveKindsOfMember(t *testing.T) {
	got := fedquery(t, Token, "", "query", "--fd", describe(t, "federation.ttl"), "--fd", describe(t, "neo4j.ttl"),
		"--fd", describe(t, "atlas.ttl"), "--results", "json", "--query", "../examples/world/five-kinds.rq").answer(t)
	if err := expect(t, must(Example("five-kinds.rq"))(t)).Check(got); err != nil {
		t.Fatal(err)
	}
	t.Logf("%d rows", len(got.Rows))
}

const airPrefixes = "PREFIX label: <" + world.LabelPrefix + "> PREFIX edge: <" + world.EdgePrefix + "> PREFIX property: <" + world.PropertyPrefix + ">\n"

func TestAirRoutesGiveTheOraclesAnswer(t *testing.T) {
	for name, query := range map[string]string{
		"two hops":       `SELECT * { SERVICE world:air { airport:VIE edge:route ?via . ?via edge:route ?to } }`,
		"parallel edges": `SELECT ?to ?miles { SERVICE world:air { << airport:VIE edge:route ?to >> property:dist ?miles FILTER(?miles > 4000) } }`,
		"a path":         `SELECT ?to { SERVICE world:air { country:IS edge:contains/edge:route? ?to } }`,
		"any predicate":  `SELECT * { SERVICE world:air { airport:KEF ?p ?o } }`,
		"a bind join": `SELECT ?city (COUNT(*) AS ?routes) { SERVICE world:air { ?a a label:airport ; property:runways ?n FILTER(?n > 3) }
			OPTIONAL { SERVICE world:air { ?a property:city ?city ; edge:route ?b } } } GROUP BY ?city`,
	} {
		t.Run(name, func(t *testing.T) {
			got := fedquery(t, "", world.Prefixes+airPrefixes+query, "query", "--fd", describe(t, "neo4j.ttl"), "--results", "json", "--query", "-")
			if err := expect(t, airPrefixes+query).Check(got.answer(t)); err != nil {
				t.Fatal(err)
			}
		})
	}
}

func TestMaterializeWritesWholeViews(t *testing.T) {
	for description, s := range map[string]*Server{"neo4j.ttl": Neo4j, "atlas.ttl": GraphQL} {
		got := fedquery(t, "", "", "materialize", "--fd", describe(t, description), "--member", s.Service)
		counts, lines := map[string]int{}, map[string]bool{}
		for _, triple := range must(s.Triples(must(world.Find())(t)))(t) {
			counts[triple.Predicate.String()]++
		}
		for line := range strings.Lines(got.stdout) {
			if !lines[line] {
				lines[line] = true
				counts[strings.Fields(line)[1]]--
			}
		}
		for predicate, missing := range counts {
			if missing != 0 || got.code != 0 {
				t.Fatalf("%s: exit code %d, and %d triples with %s are missing\n%s", s.Name, got.code, missing, predicate, got.stderr)
			}
		}
	}
}

func TestExplainShowsCypherAndGraphQL(t *testing.T) {
	got := fedquery(t, Token, "", "explain", "--fd", describe(t, "federation.ttl"), "--fd", describe(t, "neo4j.ttl"),
		"--fd", describe(t, "atlas.ttl"), "--query", "../examples/world/five-kinds.rq")
	for _, want := range []string{":route]->", `= "VIE"`, "country(id: $"} {
		if !strings.Contains(got.stdout, want) {
			t.Errorf("the plan lacks %s:\n%s%s", want, got.stdout, got.stderr)
		}
	}
}

// behindTLS puts a loopback proxy before a server. It returns its address and the file of its certificate.
func behindTLS(t *testing.T, host string) (proxy, certificate string) {
	donor := httptest.NewTLSServer(nil)
	donor.Close()
	certificate = filepath.Join(t.TempDir(), "ca.pem")
	must(0, os.WriteFile(certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw}), 0o600))(t)
	listener := must(tls.Listen("tcp", "127.0.0.1:0", &tls.Config{Certificates: donor.TLS.Certificates}))(t)
	t.Cleanup(func() { _ = listener.Close() })
	pour := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			if server, err := net.Dial("tcp", host); err == nil {
				go pour(client, server)
				go pour(server, client)
			}
		}
	}()
	return listener.Addr().String(), certificate
}

func TestNeo4jIsReachedOrSaysWhyNot(t *testing.T) {
	proxy, certificate := behindTLS(t, must(bed.Host(EmptyNeo4j))(t))
	key := func(label, property string) string {
		return fmt.Sprintf(`fq:nodeKey [ fq:label %q ; fq:property %q ; fq:prefix <urn:n:> ]`, label, property)
	}
	const plain = "bolt://HOST"
	for _, c := range []struct {
		name, address, settings, configuration, password string
		code                                             int
		stderr                                           string
	}{
		{name: "routing", address: "neo4j://HOST", settings: withPassword},
		{name: "a named database", address: plain, settings: withPassword + `; fq:database "neo4j"`},
		{name: "TLS", address: "bolt+s://" + proxy, settings: withPassword + `; fq:caFile ` + rdf.String(certificate).String()},
		{name: "self-signed TLS", address: "bolt+ssc://" + proxy, settings: withPassword},
		{name: "unchecked TLS", address: "bolt+s://" + proxy, settings: withPassword + `; fq:skipTLSVerify true`, stderr: "skipTLSVerify"},
		{name: "an unknown authority", address: "bolt+s://" + proxy, settings: withPassword, code: 1, stderr: "fq:caFile"},
		{name: "no such database", address: plain, settings: withPassword + `; fq:database "other"`, code: 1, stderr: "check fq:database"},
		{name: "no credentials", address: plain, code: 1, stderr: "add td:hasSecurityConfiguration"},
		{name: "a wrong password", address: plain, settings: withPassword, password: "not-the-password", code: 1, stderr: "check NEO4J_USER and NEO4J_PASSWORD"},
		{name: "a key without a constraint", address: plain, settings: withPassword, configuration: key("City", "name"),
			stderr: "CREATE CONSTRAINT FOR (n:City) REQUIRE n.name IS UNIQUE"},
		{name: "a missing key", address: plain, settings: withPassword, configuration: key("City", "id"), code: 1, stderr: `"City" lacks the property "id"`},
		{name: "a key that is not unique", address: plain, settings: withPassword, configuration: key("Value", "v"), code: 1, stderr: "choose a property that is unique"},
	} {
		t.Run(c.name, func(t *testing.T) {
			description := describeSample(t, c.address, c.settings, c.configuration)
			if c.password != "" {
				t.Setenv("NEO4J_PASSWORD", c.password)
			}
			got := fedquery(t, "", "", "query", "--fd", description, "--results", "csv", "-e", `SELECT * { SERVICE :graph { ?city ?p "City" } }`)
			if got.code != c.code || !strings.Contains(got.stderr, c.stderr) || c.code == 0 && strings.Count(got.stdout, "#label") != 2 {
				t.Errorf("exit code %d, want %d and %q\n%s%s", got.code, c.code, c.stderr, got.stdout, got.stderr)
			}
			if strings.Contains(got.stderr, os.Getenv("NEO4J_PASSWORD")) {
				t.Errorf("the password is shown: %s", got.stderr)
			}
		})
	}
}

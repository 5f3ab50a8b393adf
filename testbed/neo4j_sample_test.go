//go:build interop

package testbed

import (
	"fmt"
	"maps"
	"math"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql"
)

// This file holds a small graph of all that is awkward, and derives its views without the engine's mappings.

const (
	sampleBase = "http://example.org/s/"
	// Text that means something in Cypher, and the same with the escape that Cypher reads as a backtick.
	quotes    = "a\"b'c`d{e}$f) //"
	backslash = `a\u0060b\`
)

func samplePrefixes() map[string]string {
	return map[string]string{"": sampleBase, "rdf": rdf.RDFNamespace, "xsd": rdf.XSDNamespace, "geo": "http://www.opengis.net/ont/geosparql#"}
}

// sampleValue is a Cypher expression and the literals that it stands for, in SPARQL's syntax.
type sampleValue struct {
	cypher   string
	literals []string
}

func is(cypher string, literals ...string) sampleValue { return sampleValue{cypher, literals} }

// same is a value that Cypher and SPARQL spell alike.
func same(text string) sampleValue { return is(text, text) }

func sampleValues() []sampleValue {
	return []sampleValue{
		same(`1`), same(`-7`), same(`9007199254740993`), same(`true`), same(`false`),
		is(`1.0`, `1.0E0`), is(`2.5`, `2.5E0`), is(`-0.0`, `-0.0E0`), is(`0.0`, `0.0E0`), is(`9007199254740992.0`, `9.007199254740992E15`),
		is(`$nan`, `"NaN"^^xsd:double`), is(`$infinity`, `"INF"^^xsd:double`),
		same(`""`), same(`"1"`), same(`"Ada"`), same(`"ada"`), same(`"Zoë"`), same(`"😀"`), same(`"\uFFFD"`),
		is(`$quotes`, rdf.String(quotes).String()), is(`$backslash`, rdf.String(backslash).String()),
		is(`date("2020-02-29")`, `"2020-02-29"^^xsd:date`),
		is(`localtime("12:30:00.25")`, `"12:30:00.25"^^xsd:time`), is(`time("12:30+02:00")`, `"12:30:00+02:00"^^xsd:time`),
		is(`localdatetime("2020-02-29T00:00")`, `"2020-02-29T00:00:00"^^xsd:dateTime`),
		is(`datetime("2020-02-29T00:00Z")`, `"2020-02-29T00:00:00Z"^^xsd:dateTime`),
		is(`datetime("2020-02-29T01:00[Europe/Vienna]")`, `"2020-02-29T01:00:00+01:00"^^xsd:dateTime`),
		is(`duration("P14M3DT4.5S")`, `"P1Y2M3DT4.5S"^^xsd:duration`),
		is(`point({longitude: 16.5, latitude: 48})`, `"POINT(16.5 48)"^^geo:wktLiteral`),
		is(`point({x: 1, y: 2, z: 3})`, `"<http://spatialreference.org/ref/sr-org/9157/> POINT Z(1 2 3)"^^geo:wktLiteral`),
		is(`$bytes`, `"AQI="^^xsd:base64Binary`), is(`[1, 2]`, `1`, `2`), is(`$noBytes`, `""^^xsd:base64Binary`),
		is(`date("+123456789-01-01")`, `"123456789-01-01"^^xsd:date`), is(`date("-0044-03-15")`, `"-0044-03-15"^^xsd:date`),
		is(`[]`), is(`[1, 2, 1]`, `1`, `2`), is(`["Ada", "Bob"]`, `"Ada"`, `"Bob"`), is(`["", "1"]`, `""`, `"1"`), is(`[1.0, 3.5]`, `1.0E0`, `3.5E0`),
		is(`[date("2020-02-29"), date("2021-01-01")]`, `"2020-02-29"^^xsd:date`, `"2021-01-01"^^xsd:date`),
	}
}

type sampleNode struct {
	labels     []string
	properties map[string]sampleValue
	// keyed is the end of the node's IRI if the mapping has keys.
	keyed string
}

type sampleEdge struct {
	from, to   int
	kind       string
	properties map[string]sampleValue
}

func sampleGraph() (nodes []sampleNode, edges []sampleEdge) {
	type has = map[string]sampleValue
	tricky := is(`$quotes`, rdf.String(quotes).String())
	nodes = []sampleNode{
		{[]string{"Person"}, has{"id": same(`"ada"`), "name": same(`"Ada"`), "age": same(`36`)}, "person/ada"},
		{[]string{"Person", "Pilot"}, has{"id": same(`7`), "name": is(`["Bob", "Ada"]`, `"Bob"`, `"Ada"`), "alias": same(`"Bob"`)}, "person/7"},
		{[]string{"Person", quotes}, has{"id": tricky, quotes: tricky, "age": is(`36.0`, `3.6E1`)}, "person/a%22b%27c%60d%7Be%7D%24f%29%20%2F%2F"},
		{[]string{"Person", "City"}, has{"id": same(`"paris"`), "name": same(`"Paris"`), "knows": same(`"Ada"`)}, "city/Paris"},
		{[]string{"City", backslash}, has{"name": same(`"São Paulo"`), backslash: same(`1`)}, "city/São%20Paulo"},
		{[]string{"Pilot", "MATCH"}, has{"id": same(`"ada"`), "null": same(`1`)}, ""},
		{nil, nil, ""},
	}
	edges = []sampleEdge{
		{0, 1, "knows", has{"since": same(`2001`)}}, {0, 1, "knows", has{"since": same(`2001`)}}, {0, 1, "knows", has{"since": same(`2005`)}},
		{0, 1, "likes", nil}, {1, 0, "knows", nil}, {1, 2, "knows", has{"name": same(`"Ada"`)}}, {2, 0, "knows", nil},
		{2, 2, "knows", has{"since": is(`[2001, 2002]`, `2001`, `2002`)}}, {5, 6, "likes", has{"v": same(`1`)}},
		{0, 3, "in", nil}, {1, 4, "in", has{"age": same(`36`)}}, {6, 4, "in", nil},
		{2, 5, quotes, has{quotes: tricky}}, {4, 3, backslash, has{backslash: same(`"Ada"`)}},
	}
	for _, value := range sampleValues() {
		nodes = append(nodes, sampleNode{labels: []string{"Value"}, properties: has{"v": value}})
	}
	for i, amount := range sampleAmounts() {
		nodes = append(nodes, sampleNode{labels: []string{"Sale"}, properties: has{
			"amount": amount, "shop": same(`"` + []string{"north", "south", "west"}[i%3] + `"`),
			"till": []sampleValue{same(`1`), is(`1.0`, `1.0E0`), same(`"1"`), is(`["1", "2"]`, `"1"`, `"2"`)}[i%4],
		}})
	}
	return nodes, edges
}

// sampleAmounts has, in turn, integers whose sum overflows, floats that lose digits if added one by one, and both.
func sampleAmounts() []sampleValue {
	return []sampleValue{
		same(`9223372036854775807`), is(`1.0E16`, `1.0E16`), same(`3`),
		same(`9223372036854775806`), is(`0.1`, `1.0E-1`), is(`-0.3`, `-3.0E-1`),
		same(`-5`), is(`-1.0E16`, `-1.0E16`), is(`3.0`, `3.0E0`),
		same(`-5`), is(`0.0002`, `2.0E-4`), same(`-40`),
	}
}

// A sampleMapping is a configuration, and the same as functions that return the zero Term for what is left out.
type sampleMapping struct {
	name, configuration   string
	node                  func(node sampleNode, id int64) rdf.Term
	labelPredicate        string
	label, kind, property func(string) rdf.Term
}

func sampleMappings() []sampleMapping {
	under := func(prefix string) func(string) rdf.Term {
		escape := strings.NewReplacer(`"`, "%22", "`", "%60", "{", "%7B", "}", "%7D", " ", "%20", `\`, "%5C")
		return func(name string) rdf.Term { return rdf.IRI(prefix + escape.Replace(name)) }
	}
	only := func(terms map[string]string) func(string) rdf.Term {
		return func(name string) rdf.Term {
			term, _ := sparql.ParseTerm(terms[name], samplePrefixes())
			return term
		}
	}
	blank := func(_ sampleNode, id int64) rdf.Term { return rdf.Blank(fmt.Sprint("node", id)) }
	return []sampleMapping{
		{"defaults", "", blank, "http://www.w3.org/2000/01/rdf-schema#label",
			rdf.String, under("http://example.org/relationship/"), under("http://example.org/property/")},
		{"keys and one namespace", `lr:labelPredicate rdf:type ; lr:nodeLabelMapping [ lr:prefixOfIRIs : ] ;
			lr:edgeLabelMapping [ lr:prefixOfIRIs : ] ; lr:propertyNameMapping [ lr:prefixOfIRIs : ] ;
			fq:nodeKey [ fq:label "Person" ; fq:property "id" ; fq:prefix <http://example.org/person/> ] ,
				[ fq:label "City" ; fq:property "name" ; fq:prefix <http://example.org/city/> ]`,
			func(node sampleNode, id int64) rdf.Term {
				if node.keyed == "" {
					return blank(node, id)
				}
				return rdf.IRI("http://example.org/" + node.keyed)
			}, rdf.RDFType, under(sampleBase), under(sampleBase), under(sampleBase)},
		{"ids and merged names", `lr:labelPredicate :name ; lr:nodeMapping [ lr:prefixOfIRIs <http://example.org/id/> ] ;
			lr:nodeLabelMapping [ lr:componentMappings ( [ lr:label "Pilot" ; lr:literal "Ada" ] [ lr:label "City" ; lr:iri :Place ] [ lr:regex "P.*" ] ) ] ;
			lr:edgeLabelMapping [ lr:componentMappings ( [ lr:label "likes" ; lr:iri :knows ] [ lr:regex "[a-z]+" ; lr:prefixOfIRIs : ] ) ] ;
			lr:propertyNameMapping [ lr:componentMappings ( [ lr:propertyName "alias" ; lr:iri :name ] [ lr:regex "name|since|age" ; lr:prefixOfIRIs : ] ) ]`,
			func(_ sampleNode, id int64) rdf.Term { return rdf.IRI(fmt.Sprint("http://example.org/id/", id)) }, sampleBase + "name",
			only(map[string]string{"Pilot": `"Ada"`, "City": ":Place", "Person": `"Person"`}),
			only(map[string]string{"likes": ":knows", "knows": ":knows", "in": ":in"}),
			only(map[string]string{"alias": ":name", "name": ":name", "since": ":since", "age": ":age"})},
	}
}

func (m sampleMapping) view(t *testing.T) (view []rdf.Triple) {
	ids := must(sampleIDs())(t)
	add := func(triple rdf.Triple) {
		if !triple.Predicate.IsZero() && !triple.Object.IsZero() && !slices.Contains(view, triple) {
			view = append(view, triple)
		}
	}
	describe := func(subject rdf.Term, properties map[string]sampleValue) {
		for _, name := range slices.Sorted(maps.Keys(properties)) {
			for _, literal := range properties[name].literals {
				add(rdf.Triple{Subject: subject, Predicate: m.property(name), Object: must(sparql.ParseTerm(literal, samplePrefixes()))(t)})
			}
		}
	}
	nodes, edges := sampleGraph()
	term := func(i int) rdf.Term { return m.node(nodes[i], ids[i]) }
	for i, node := range nodes {
		for _, label := range node.labels {
			add(rdf.Triple{Subject: term(i), Predicate: rdf.IRI(m.labelPredicate), Object: m.label(label)})
		}
		describe(term(i), node.properties)
	}
	for i, edge := range edges {
		if triple := (rdf.Triple{Subject: term(edge.from), Predicate: m.kind(edge.kind), Object: term(edge.to)}); !triple.Predicate.IsZero() {
			reifier := rdf.Blank(fmt.Sprint("edge", i))
			add(triple)
			add(rdf.Triple{Subject: reifier, Predicate: rdf.IRI(rdf.RDFReifies), Object: rdf.TripleTerm(triple)})
			describe(reifier, edge.properties)
		}
	}
	return view
}

// sampleIDs loads the graph, once, and returns the internal ids of its nodes.
var sampleIDs = sync.OnceValues(func() (ids []int64, err error) {
	host, err := bed.Host(EmptyNeo4j)
	if err != nil {
		return nil, err
	}
	driver, err := neo4j.NewDriverWithContext("bolt://"+host, neo4j.BasicAuth("neo4j", Neo4jPassword, ""))
	if err != nil {
		return nil, err
	}
	defer driver.Close(bed.ctx)

	parameters := map[string]any{"quotes": quotes, "backslash": backslash, "bytes": []byte{1, 2},
		"noBytes": []byte{}, "nan": math.NaN(), "infinity": math.Inf(1)}
	// Cypher reads the escape for a backslash only once, before it reads the quotes.
	quote := func(name string) string {
		return "`" + strings.NewReplacer("`", "``", `\`, `\u005C`).Replace(name) + "`"
	}
	var creations, settings, returned []string
	set := func(entity string, properties map[string]sampleValue) {
		for name, value := range properties {
			settings = append(settings, fmt.Sprintf("%s.%s = %s", entity, quote(name), value.cypher))
		}
	}
	nodes, edges := sampleGraph()
	for i, node := range nodes {
		var labels string
		for _, label := range node.labels {
			labels += ":" + quote(label)
		}
		creations = append(creations, fmt.Sprintf("(n%d%s)", i, labels))
		returned = append(returned, fmt.Sprintf("id(n%d)", i))
		set(fmt.Sprint("n", i), node.properties)
	}
	for i, edge := range edges {
		creations = append(creations, fmt.Sprintf("(n%d)-[r%d:%s]->(n%d)", edge.from, i, quote(edge.kind), edge.to))
		set(fmt.Sprint("r", i), edge.properties)
	}
	var result *neo4j.EagerResult
	for _, statement := range []string{
		"MATCH (n) DETACH DELETE n",
		"CREATE CONSTRAINT IF NOT EXISTS FOR (n:Person) REQUIRE n.id IS UNIQUE",
		"CREATE INDEX IF NOT EXISTS FOR (n:Value) ON (n.v)",
		"CALL db.awaitIndexes()",
		"CREATE " + strings.Join(creations, ", ") + " SET " + strings.Join(settings, ", ") + " RETURN " + strings.Join(returned, ", "),
	} {
		if result, err = neo4j.ExecuteQuery(bed.ctx, driver, statement, parameters, neo4j.EagerResultTransformer); err != nil {
			return nil, err
		}
	}
	for _, id := range result.Records[0].Values {
		ids = append(ids, id.(int64))
	}
	return ids, nil
})

const withPassword = `td:hasSecurityConfiguration [ a wotsec:BasicSecurityScheme ; fd:envarForUsername "NEO4J_USER" ; fd:envarForPassword "NEO4J_PASSWORD" ]`

// describeSample loads the graph and describes it as the member :graph. The address may be "", and HOST stands for the server's.
func describeSample(t *testing.T, address, settings, configuration string) string {
	t.Helper()
	must(sampleIDs())(t)
	t.Setenv("NEO4J_USER", "neo4j")
	t.Setenv("NEO4J_PASSWORD", Neo4jPassword)
	at := must(url.Parse(strings.Replace(address, "HOST", must(bed.Host(EmptyNeo4j))(t), 1)))(t)
	text := fmt.Sprintf(`PREFIX fd: <http://w3id.org/hefquin/feddesc#> PREFIX fq: <https://w3id.org/fedquery/ns#>
		PREFIX lr: <http://w3id.org/hefquin/lpg2rdf#> PREFIX td: <https://www.w3.org/2019/wot/td#>
		PREFIX wotsec: <https://www.w3.org/2019/wot/security#> PREFIX rdf: <%s> PREFIX : <%s>
		:graph a fd:WrappedFederationMember ; fd:serviceURI :graph ;
			fd:interface [ a fd:FixedEndpointInterface ; fd:supportedProtocol fd:BoltProtocol ; fd:endpointAddress <%s> ; %s ] ;
			fd:wrapper [ fd:mappingConfiguration [ a lr:LPGtoRDFConfiguration ; %s ] ] .`, rdf.RDFNamespace, sampleBase, at, settings, configuration)
	return must(bed.WriteDescription(text, nil))(t)
}

package fedquery_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
)

// The description names two members: airports in a Turtle file, and countries in a CSV file with an RML mapping.
// Endpoints and APIs are queried in the same way.
func Example() {
	engine, err := fedquery.Open(fedquery.Options{Descriptions: []string{"testdata/example/federation.ttl"}})
	if err != nil {
		log.Fatal(err)
	}
	defer engine.Close()

	result, err := engine.Query(context.Background(), `
		SELECT ?city ?country WHERE {
		  SERVICE :airports  { ?airport :city ?city ; :countryCode ?code }
		  SERVICE :countries { ?c :code ?code ; :name ?country }
		} ORDER BY ?city`)
	if err != nil {
		log.Println(err)
		return
	}
	for row, err := range result.Rows() {
		if err != nil {
			log.Println(err) // The rows so far are not the whole answer.
			return
		}
		fmt.Println(row.Get("city").Value(), "is in", row.Get("country").Value())
	}
	// Output:
	// Lisbon is in Portugal
	// Porto is in Portugal
	// Vienna is in Austria
}

// must keeps the examples short. A real program handles these errors.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func ExampleWithBinding() {
	engine := must(fedquery.Open(fedquery.Options{Descriptions: []string{"testdata/example/federation.ttl"}}))
	defer engine.Close()

	for _, typed := range []string{"Vienna", `" } UNION { ?s ?p ?o } #`} {
		result := must(engine.Query(context.Background(), `ASK { SERVICE :airports { ?airport :city ?city } }`,
			fedquery.WithBinding("city", rdf.String(typed))))
		fmt.Println(must(result.Boolean()))
	}
	// Output:
	// true
	// false
}

func ExampleEngine_Catalog() {
	engine := must(fedquery.Open(fedquery.Options{Descriptions: []string{"testdata/example/federation.ttl"}}))
	defer engine.Close()

	catalog := must(engine.Catalog(context.Background(), engine.Prefixes()[""]+"countries"))
	_, predicates, complete := catalog.Terms()
	fmt.Println(predicates, complete)
	// Output: [http://example.org/code http://example.org/name] true
}

func ExampleResult_Write() {
	engine := must(fedquery.Open(fedquery.Options{Descriptions: []string{"testdata/example/federation.ttl"}}))
	defer engine.Close()

	result := must(engine.Query(context.Background(),
		`SELECT ?code ?name { SERVICE :countries { ?c :code ?code ; :name ?name } } ORDER BY ?code`))
	if err := result.Write(os.Stdout, "text"); err != nil {
		log.Println(err)
	}
	// Output:
	// code | name
	// -----+-----------
	// "AT" | "Austria"
	// "PT" | "Portugal"
}

func ExampleResult_Triples() {
	engine := must(fedquery.Open(fedquery.Options{Data: []string{"testdata/example/airports.ttl"}}))
	defer engine.Close()

	result := must(engine.Query(context.Background(), `
		PREFIX : <http://example.org/>
		CONSTRUCT { ?airport :serves ?city } WHERE { ?airport :city ?city ; :countryCode "AT" }`))
	for triple, err := range result.Triples() {
		if err != nil {
			log.Println(err)
			return
		}
		fmt.Println(triple.Subject, triple.Predicate, triple.Object)
	}
	// Output: <http://example.org/VIE> <http://example.org/serves> "Vienna"
}

func ExampleEngine_Check() {
	engine := must(fedquery.Open(fedquery.Options{}))
	defer engine.Close()

	_, err := engine.Check("SELECT ?name\nWHERE { ?person foaf:name ?name }", fedquery.WithFile("names.rq"))
	if fault, ok := errors.AsType[*fedquery.InputError](err); ok {
		fmt.Println(fault.File, fault.Line, fault.Column)
		fmt.Println(fault.Message)
	}
	// Output:
	// names.rq 2 17
	// the prefix foaf: is not declared; add this line: PREFIX foaf: <http://xmlns.com/foaf/0.1/>
}

// splitter is a member that takes a text and gives its words.
type splitter struct{}

func (splitter) Traits() members.Traits {
	return members.Traits{Kind: "splitter", Parameters: []members.Parameter{{Name: "text", Required: true}}}
}

func (splitter) Load(_ context.Context, call members.Call, add func(rdf.Quad) error) error {
	words := strings.Fields(call.Arguments["text"].Value())
	if len(words) == 0 {
		return errors.New("the text is empty")
	}
	for _, word := range words {
		triple := rdf.Triple{Subject: rdf.Blank("text"), Predicate: rdf.IRI("urn:word"), Object: rdf.String(word)}
		if err := add(rdf.Quad{Triple: triple}); err != nil {
			return err
		}
	}
	return nil
}

// An application adds a member of its own kind by implementing [members.Loader] or [members.Evaluator].
func Example_customMember() {
	engine := must(fedquery.Open(fedquery.Options{Custom: map[string]members.Member{"urn:splitter": splitter{}}}))
	defer engine.Close()

	result := must(engine.Query(context.Background(), `
		SELECT ?word { SERVICE <urn:splitter> PARAMS(?line AS "text") { [] <urn:word> ?word } } ORDER BY ?word`,
		fedquery.WithValues([]string{"line"}, [][]rdf.Term{{rdf.String("one query")}, {rdf.String("many sources")}})))
	if err := result.Write(os.Stdout, "tsv"); err != nil {
		log.Println(err)
	}
	// Output:
	// ?word
	// "many"
	// "one"
	// "query"
	// "sources"
}

func ExampleWithPartialAnswers() {
	engine := must(fedquery.Open(fedquery.Options{Custom: map[string]members.Member{"urn:splitter": splitter{}}}))
	defer engine.Close()

	const query = `SELECT ?word { VALUES ?line { "" "hello" } SERVICE <urn:splitter> PARAMS(?line AS "text") { [] <urn:word> ?word } }`
	for _, err := range must(engine.Query(context.Background(), query)).Rows() {
		if failure, ok := errors.AsType[*fedquery.MemberError](err); ok {
			fmt.Println("failed:", failure.Member)
		}
	}
	for row, err := range must(engine.Query(context.Background(), query, fedquery.WithPartialAnswers())).Rows() {
		switch {
		case errors.Is(err, fedquery.ErrPartial):
			fmt.Println("and something is missing")
		case err != nil:
			log.Println(err)
		default:
			fmt.Println(row.Get("word"))
		}
	}
	// Output:
	// failed: urn:splitter
	// "hello"
	// and something is missing
}

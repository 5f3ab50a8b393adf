package graphql_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/rdf"
	wrapper "github.com/fedquery/fedquery/wrappers/graphql"
)

func selecting(columns, pattern string) string {
	return "SELECT " + columns + " { SERVICE <urn:api> { " + pattern + " } }"
}

func TestAPatternIsOneQueryForItsFieldsAlone(t *testing.T) {
	server := serve(t, librarySchema, library())
	engine := server.open(t, "", withIRIs)
	query := selecting("?friend ?city", `?a p:id_of_Author "a0" ; p:friends_of_Author [ p:name_of_Named ?friend ; p:home_of_Author/p:name_of_Place ?city ]`)
	ask(t, engine, query).is(t, "Ada,Ada; Ada,Ely; ada,Ada; ada,Ely")
	const want = "a0: author(id: $v0) { id friends { id home { name } name } }"
	if sent := server.sent(); len(sent) != 1 || sent[0].Text != "query ($v0: ID!) {\n  "+want+"\n}" {
		t.Errorf("sent %v, want one query with %s", sent, want)
	}
	if plan, err := engine.Explain(t.Context(), query); err != nil || !strings.Contains(plan.String(), want) {
		t.Errorf("the plan lacks %s: %v\n%v", want, err, plan)
	}
}

const itemSchema = `type Query { item(id: ID!): Item } type Item { id: ID!  label: String  parts: [Part] } type Part { id: ID!  mass: Int }`

func items() object {
	return object{"item": func(arguments map[string]any) (any, error) {
		id := arguments["id"].(string)
		return object{"id": id, "label": "L" + id, "parts": []any{object{"id": "of" + id, "mass": len(id)}}}, nil
	}}
}

func countItems(keys int) string {
	var values strings.Builder
	for i := range keys {
		fmt.Fprintf(&values, `"%d" `, i)
	}
	return `SELECT (COUNT(DISTINCT ?label) AS ?n) { VALUES ?id { ` + values.String() + `}
		SERVICE <urn:api> { [] p:id_of_Item ?id ; p:label_of_Item ?label } }`
}

func TestABindJoinOf250KeysTakesAtMostFiveRequests(t *testing.T) {
	server := serve(t, itemSchema, items())
	ask(t, server.open(t, "", ""), countItems(250)).is(t, "250")
	if t.Logf("%d requests", len(server.requests)); len(server.requests) > 5 {
		t.Errorf("%d requests, introspection included", len(server.requests))
	}
}

func TestAQueryThatIsTooLargeIsSplit(t *testing.T) {
	server := serve(t, itemSchema, items())
	server.intercept = func(w http.ResponseWriter, query wrapper.Query) bool {
		if len(query.Variables) > 15 {
			fmt.Fprint(w, `{"errors": [{"message": "Aliases limit of 15 exceeded"}]}`)
		}
		return len(query.Variables) > 15
	}
	ask(t, server.open(t, "", ""), countItems(60)).is(t, "60")
	if sent := len(server.sent()); sent != 6 {
		t.Errorf("%d requests, want two that are refused and four of 15 keys", sent)
	}
}

func TestValuesStayText(t *testing.T) {
	server := serve(t, librarySchema, library())
	engine, text := server.open(t, "", withIRIs), rdf.String(awkward).String()
	const iri = "Author/a%2Fa%22b%60c%7Bd%7De$f%5Cg%0A%29%20%23"
	ask(t, engine, selecting("?a", "?a p:name_of_Author "+text)).is(t, iri)
	ask(t, engine, selecting("?name", "<"+instances+iri+"> p:name_of_Author ?name")).is(t, awkward)
	ask(t, engine, selecting("?a", "VALUES ?id { "+rdf.String("a/"+awkward).String()+` "\") { id } x: author(id: \"a0" } ?a p:id_of_Author ?id`)).is(t, iri)
	ask(t, engine, selecting("(COUNT(*) AS ?n)", "?b a c:Book")).is(t, "5") // Its cursors have a quote and a brace.
	for _, query := range server.sent() {
		if strings.ContainsAny(query.Text, "\"`\\#") {
			t.Errorf("a value has become query text: %s", query.Text)
		}
	}
}

func TestALooseFilterIsCheckedAgain(t *testing.T) {
	server := serve(t, librarySchema, library())
	engine := server.open(t, "", withIRIs)
	ask(t, engine, selecting("?a", `?a p:name_of_Author "Ada"`)).is(t, "Author/a0")
	if sent := server.sent()[0]; sent.Variables["v0"] != "Ada" {
		t.Errorf("the filter was not used: %v", sent)
	}
	ask(t, engine, selecting("?a", `?a p:id_of_Author "A0"`)).is(t, "")
	ask(t, engine, selecting("?b", `?b p:genre_of_Book "no such genre"`)).is(t, "")
}

func TestAnUnreachablePatternSaysWhatToBind(t *testing.T) {
	engine := serve(t, itemSchema, items()).open(t, "", withIRIs)
	ask(t, engine, selecting("*", "?x p:label_of_Item ?label")).fails(t, "argument id of Query.item", "?x <"+properties+"id_of_Item> ?id")
	ask(t, engine, selecting("*", "?x p:mass_of_Part ?mass")).fails(t, "parts_of_Item", "argument id of Query.item")
	ask(t, engine, selecting("*", "?s ?p ?o")).fails(t, "argument id of Query.item")
	ask(t, engine, `SELECT * { VALUES ?x { i:Part\/1 } SERVICE <urn:api> { ?x p:mass_of_Part ?mass } }`).fails(t, "argument id of Query.item")

	search := serve(t, `type Query { search(text: String!): [Hit] } type Hit { title: String }`, nil).open(t, "", "")
	ask(t, search, selecting("*", "?x p:title_of_Hit ?title")).fails(t, "Query.search needs the argument text", "Hit has no field text")
}

func TestJoinsAreOrderedSoThatArgumentsAreBound(t *testing.T) {
	engine := serve(t, itemSchema, items()).open(t, "", "")
	ask(t, engine, selecting("?label", `[] p:id_of_Item ?id ; p:label_of_Item ?label . [] p:id_of_Item "7" ; p:label_of_Item ?id`)).is(t, "LL7")
}

func TestAnObjectWithoutALookupIsAskedForWhereItStood(t *testing.T) {
	engine := serve(t, itemSchema, items()).open(t, "", "")
	ask(t, engine, selecting("?id ?mass", `VALUES ?id { "1" "22" } [] p:id_of_Item ?id ; p:parts_of_Item ?part OPTIONAL { ?part p:mass_of_Part ?mass }`)).
		is(t, "1,1; 22,2")
}

func things(ids ...string) (list []any) {
	for _, id := range ids {
		list = append(list, object{"id": id, "code": id, "name": "N" + id})
	}
	return list
}

func TestNoListPassesForCompleteUnlessItIs(t *testing.T) {
	const types, all = `type Thing { id: ID!  name: String } type Box { things: [Thing] }`, "?x p:id_of_Thing ?id"
	data := object{
		"things": things("1", "2", "3"), "thing": things("1", "2", "3"), "topThings": things("1"), "search": things("1"),
		"boxes": []any{object{"things": things("2", "3")}},
	}
	open := func(query, configuration string) *fedquery.Engine {
		return serve(t, types+"type Query {"+query+"}", data).open(t, "", configuration)
	}
	t.Run("a selection is only one of the ways", func(t *testing.T) {
		ask(t, open("topThings: [Thing] boxes: [Box]", ""), selecting("?id", all)).is(t, "1; 2; 3")
	})
	t.Run("a lookup shows that there may be more", func(t *testing.T) {
		engine := open("topThings: [Thing] thing(id: ID!): Thing", "")
		ask(t, engine, selecting("?id", all)).fails(t, "argument id of Query.thing", `fq:completeField "Query.topThings"`)
		if got := ask(t, engine, selecting("(COUNT(*) AS ?n)", "?s ?p ?o")); got.rows != "3" || !strings.Contains(got.warnings, "more objects of Thing") {
			t.Errorf("got %+v", got)
		}
		ask(t, open("topThings: [Thing] thing(id: ID!): Thing", `fq:completeField "Query.topThings" ;`), selecting("?id", all)).is(t, "1")
	})
	t.Run("a default filter", func(t *testing.T) {
		ask(t, open(`things(name: String = "N1"): [Thing] thing(id: ID!): Thing`, ""), selecting("?id", all)).fails(t, "argument id of Query.thing")
	})
	t.Run("a limit with no way on", func(t *testing.T) {
		if got := ask(t, open("things(limit: Int = 2): [Thing]", ""), selecting("?id", all)); !errors.Is(got.err, fedquery.ErrPartial) ||
			!strings.Contains(got.warnings, "Query.things may have been cut short") {
			t.Errorf("got %+v", got)
		}
		ask(t, open("things(limit: Int = 2, name: String): [Thing]", ""), selecting("?id", all+`; p:name_of_Thing "N3"`)).is(t, "3")
	})
	t.Run("pages shorter than asked for", func(t *testing.T) {
		ask(t, open("things(limit: Int, offset: Int): [Thing]", ""), selecting("?id", all)).is(t, "1; 2; 3")
	})
	t.Run("a search is the last resort", func(t *testing.T) {
		ask(t, open("things: [Thing] search(name: String!): [Thing]", ""), selecting("?id", all+`; p:name_of_Thing "N3"`)).is(t, "3")
		if got := ask(t, open("search(name: String!): [Thing]", ""), selecting("?id", all+`; p:name_of_Thing "N1"`)); got.rows != "1" ||
			!strings.Contains(got.warnings, "Query.search is the only way") {
			t.Errorf("got %+v", got)
		}
	})
}

func TestAnIDThatQueryLooksUpIsAKey(t *testing.T) {
	server := serve(t, `type Query { land(code: ID!): Land } type Land { code: ID!  name: String }`, object{"land": things("AT")})
	ask(t, server.open(t, "", withIRIs), selecting("?name", `i:Land\/AT p:name_of_Land ?name`)).is(t, "NAT")
}

func TestALooseLookupMakesNoSecondObject(t *testing.T) {
	server := serve(t, `type Query { weather(name: String!): Report } type Report { name: String  code: ID }`, object{"weather": things("a")})
	ask(t, server.open(t, "", ""), selecting("?name ?code", `VALUES ?name { "Na" "NA" "N" } [] p:name_of_Report ?name ; p:code_of_Report ?code`)).is(t, "Na,a")
}

func TestALimitStopsPaging(t *testing.T) {
	ids := make([]string, 4000)
	for i := range ids {
		ids[i] = fmt.Sprint(i)
	}
	server := serve(t, `type Query { things(first: Int, after: String): ThingConnection } type Thing { id: ID! }
		type ThingConnection { nodes: [Thing] pageInfo: PageInfo } type PageInfo { hasNextPage: Boolean  endCursor: String }`, object{"things": things(ids...)})
	ask(t, server.open(t, "", ""), selecting("?id", "[] p:id_of_Thing ?id")+" LIMIT 3").is(t, "0; 1; 2")
	if sent := len(server.sent()); sent > 100 {
		t.Errorf("%d of 2,000 pages were asked for", sent)
	}
}

func TestObjectsWithoutAKeyThatFormACycleAreAnError(t *testing.T) {
	ring := object{"name": "x"}
	ring["next"] = ring
	engine := serve(t, `type Query { start: Link } type Link { name: String  next: Link }`, object{"start": ring}).open(t, "", "")
	ask(t, engine, selecting("*", "?s ?p ?o")).fails(t, "Link nest more than 16 deep")
}

func TestFaultyRepliesFail(t *testing.T) {
	const page = `{"data": {"a0": {"edges": [], "pageInfo": %s}}}`
	for _, c := range []struct{ reply, want string }{
		{`{"data": {"a0": null}, "errors": [{"message": "the shelf fell", "path": ["a0", 1, "title"]}, {}]}`, `"the shelf fell" at the field "title", and 1 more`},
		{`{"errors": ["plain"]}`, "plain"},
		{`{"data": null}`, "neither data nor errors"},
		{`<html>Sign in</html>`, "check the member's address"},
		{`{"data": {"a0": {"edges": [`, "not GraphQL's JSON"},
		{`{"data": {}}`, "Query.books is missing"},
		{`{"data": {"a0": {"edges": [{"node": {"id": "b"}}], "pageInfo": {"hasNextPage": false}}}}`, "Book.title is missing"},
		{fmt.Sprintf(page, `{"hasNextPage": true}`), "where its next page is"},
		{fmt.Sprintf(page, `{"hasNextPage": true, "endCursor": "same"}`), "pages of Query.books repeat"},
	} {
		server := serve(t, librarySchema, nil)
		server.intercept = func(w http.ResponseWriter, query wrapper.Query) bool {
			if query.Text != wrapper.Introspection {
				fmt.Fprint(w, c.reply)
			}
			return query.Text != wrapper.Introspection
		}
		got := ask(t, server.open(t, "", ""), selecting("*", "?b p:title_of_Book ?title"))
		got.fails(t, "urn:api", c.want)
		if _, users := errors.AsType[*diag.Error](got.err); users {
			t.Errorf("%v is blamed on the user's input", got.err)
		}
	}
}

func TestASchemaFileStandsInForIntrospection(t *testing.T) {
	server := serve(t, itemSchema, items())
	server.intercept = func(w http.ResponseWriter, query wrapper.Query) bool {
		if query.Text == wrapper.Introspection {
			fmt.Fprint(w, `{"errors": [{"message": "not allowed"}]}`)
		}
		return query.Text == wrapper.Introspection
	}
	ask(t, server.open(t, "", ""), countItems(3)).fails(t, "not allowed", "fq:schemaFile")
	if len(server.requests) != 1 {
		t.Errorf("one query asked for the schema %d times", len(server.requests))
	}
	file := write(t, "items.graphql", "\uFEFF# Items\r\n"+strings.Replace(itemSchema, "type Item", `type Item @key(fields: "id")`, 1))
	ask(t, server.open(t, "", fmt.Sprintf("fq:schemaFile %q ;", file)), countItems(3)).is(t, "3")
}

func TestProblemsOfTheConfigurationAreReportedTogether(t *testing.T) {
	file := write(t, "items.graphql", "type Query {\n  item: Itm\n}")
	description := serve(t, itemSchema, nil).describe(t, "", fmt.Sprintf(`fq:schemaFile %q ; fq:pageSize 0 ; fq:completeField "items" ;`, file))
	_, err := fedquery.Open(fedquery.Options{Descriptions: []string{description}})
	outcome{err: err}.fails(t, "items.graphql:2:9", "type Itm", "fq:pageSize", `such as "Query.people"`)
}

func TestPrefixesAndPlainIntegers(t *testing.T) {
	engine := serve(t, itemSchema, items()).open(t, "fq:normalizeIntegers true ;", "fq:classPrefix <urn:c:> ; fq:propertyPrefix <urn:p:> ; fq:instancePrefix <urn:i:> ;")
	ask(t, engine, selecting("?part ?class", "<urn:i:Item/ab> <urn:p:parts_of_Item> ?part . ?part a ?class ; <urn:p:mass_of_Part> 2")).is(t, "urn:i:Part/ofab,urn:c:Part")
}

func TestAMisspeltPropertyGetsAWarning(t *testing.T) {
	for _, name := range []string{"lable_of_Item", "label"} {
		got := ask(t, serve(t, itemSchema, items()).open(t, "", ""), selecting("*", "?x p:"+name+" ?label"))
		if got.err != nil || got.rows != "" || !strings.Contains(got.warnings, "the nearest is <"+properties+"label_of_Item>") {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestBatchesOfKeysShareAListThatHasNoLookup(t *testing.T) {
	server := serve(t, librarySchema, library())
	ask(t, server.open(t, "fq:batchSize 1 ;", withIRIs), selecting("?b", `VALUES ?title { "Title 0" "Title 1" "None" } ?b p:title_of_Book ?title`)).
		is(t, "Book/b0; Book/b1; Book/b4")
	if sent := len(server.sent()); sent != 3 {
		t.Errorf("%d requests for a list of three pages", sent)
	}
}

func TestAnObjectThatItsLookupDeniesIsAnError(t *testing.T) {
	server := serve(t, `type Query { boxes: [Box]  thing(id: ID!): Thing } type Box { things: [Thing] } type Thing { id: ID!  name: String }`,
		object{"boxes": []any{object{"things": things("1", "2")}}, "thing": things("1")})
	ask(t, server.open(t, "", withIRIs), selecting("?name", "[] p:things_of_Box ?x OPTIONAL { ?x p:name_of_Thing ?name }")).
		fails(t, "Query.thing does not give the object", "Thing/2")
}

func TestTheWholeViewHasObjectsThatTheirListingLacks(t *testing.T) {
	server := serve(t, `type Query { things: [Thing] } type Thing { id: ID!  name: String  next: Thing }`,
		object{"things": []any{object{"id": "1", "next": object{"id": "2", "next": things("3")[0]}}}})
	ask(t, server.open(t, "", withIRIs), selecting("?s ?o", "?s ?p ?o FILTER(isLiteral(?o))")).is(t, "Thing/1,1; Thing/2,2; Thing/3,3; Thing/3,N3")
}

package graphql_test

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/fedquery/fedquery"
	wrapper "github.com/fedquery/fedquery/wrappers/graphql"
)

const (
	thingTypes = `type Thing { id: ID!  name: String } type Things { items: [Thing]  total: Int  nextToken: String }
		scalar PositiveInt `
	thingIDs = "?x p:id_of_Thing ?id"
)

// argument finds a value by one of its names, also in input objects.
func argument(arguments object, names ...string) (number int) {
	for name, value := range arguments {
		if inner, ok := value.(object); ok {
			number += argument(inner, names...)
		} else if slices.Contains(names, name) {
			number, _ = strconv.Atoi(fmt.Sprint(value))
			return number
		}
	}
	return number
}

// pageOf gives two of a list's elements, as a list or wrapped.
func pageOf(list []any, wrapped bool) resolver {
	return func(arguments object) (any, error) {
		start := argument(arguments, "skip", "offset", "start", "nextToken") + 2*(cmp.Or(argument(arguments, "page"), 1)-1)
		start = min(start, len(list))
		end := min(start+2, len(list))
		if !wrapped {
			return list[start:end], nil
		}
		page := object{"items": list[start:end], "total": len(list)}
		if end < len(list) {
			page["nextToken"] = strconv.Itoa(end)
		}
		return page, nil
	}
}

func openThings(t *testing.T, field, types, configuration string) *fedquery.Engine {
	data := object{"things": pageOf(things("1", "2", "3", "4", "5"), strings.HasSuffix(field, ": Things"))}
	sdl := thingTypes + types + " type Query { " + field + " }"
	// graphql-go's introspection does not write a default object as GraphQL.
	if strings.Contains(field, "= {") {
		configuration += fmt.Sprintf("fq:schemaFile %q ;", write(t, "schema.graphql", sdl))
	}
	return serve(t, sdl, data).open(t, "", configuration)
}

func (o outcome) isPartial(t *testing.T, warning string) {
	t.Helper()
	if !errors.Is(o.err, fedquery.ErrPartial) || !strings.Contains(o.warnings, warning) {
		t.Errorf("got %+v, want a partial answer with %q", o, warning)
	}
}

func TestPagingThatTheSchemaShowsIsFollowed(t *testing.T) {
	for field, types := range map[string]string{
		"things(limit: Float = 2, offset: Float): [Thing]":    "",
		"things(take: PositiveInt, skip: Int): [Thing]":       "",
		"things(page: Int = 1, perPage: Int = 2): [Thing]":    "",
		"things(limit: Int, offset: Int): Things":             "",
		"things(limit: Int, nextToken: String): Things":       "",
		"things(options: Options): Things":                    "input Options { skip: Int  take: Int  name: String }",
		"things(options: Options!): [Thing]":                  "input Options { skip: Int!  take: Int! }",
		"things(pagination: PaginationArg = {}): [Thing]":     "input PaginationArg { page: Int  pageSize: Int  start: Int  limit: Int }",
		"things(options: Options): [Thing]":                   "input Options { slice: Slice } input Slice { start: Int  limit: Int }",
		"things(query: Options = {page: 1, size: 2}): Things": "input Options { page: Int  size: Int }",
	} {
		t.Run(field, func(t *testing.T) {
			engine := openThings(t, field, types, "")
			ask(t, engine, selecting("?id", thingIDs)).is(t, "1; 2; 3; 4; 5")
			if strings.HasSuffix(field, ": Things") {
				ask(t, engine, selecting("?total ?id", "[] p:total_of_Things ?total ; p:items_of_Things/p:id_of_Thing ?id")).
					is(t, "5,1; 5,2; 5,3; 5,4; 5,5")
				ask(t, engine, selecting("?name", "?list p:total_of_Things [] OPTIONAL { ?list p:items_of_Things ?x "+
					"OPTIONAL { ?x p:name_of_Thing ?name } }")).is(t, "N1; N2; N3; N4; N5")
			}
		})
	}
}

func TestAWrappedListInAnObjectIsPagedAndItsItemsStayApart(t *testing.T) {
	tags := []any{object{"text": "a"}, object{"text": "a"}, object{"text": "a"}, object{"text": "b"}, object{"text": "c"}}
	server := serve(t, `type Query { boxes: [Box] } type Box { id: ID!  tags(options: Options): Tags }
		input Options { skip: Int  take: Int } type Tags { items: [Tag] } type Tag { text: String }`,
		object{"boxes": []any{object{"id": "1", "tags": pageOf(tags, true)}, object{"id": "2", "tags": pageOf(tags[3:], true)}}})
	ask(t, server.open(t, "", ""), selecting("?id ?text", "[] p:id_of_Box ?id ; p:tags_of_Box/p:items_of_Tags ?tag "+
		"OPTIONAL { ?tag p:text_of_Tag ?text }")).is(t, "1,a; 1,a; 1,a; 1,b; 1,c; 2,b; 2,c")
}

func TestPagingWithNoWayOnAndNarrowingDefaultsMakeTheAnswerPartial(t *testing.T) {
	for _, c := range []struct{ field, types, want string }{
		{"things(limit: Float = 2): [Thing]", "", "the argument limit"},
		{"things(first: PositiveInt): [Thing]", "", "the argument first"},
		{"things(limit: String): [Thing]", "", "the argument limit"},
		{"things(page: String): Things", "", "the argument page"},
		{"things(options: Options): Things", "input Options { take: Int }", "the argument options.take"},
		{"things(options: Options): [Thing]", "input Options { skip: Int  shop: ID! }", "the argument options.skip"},
		{`things(since: String = "7d"): [Thing]`, "", `since is "7d" by default`},
		{"things(includeArchived: Boolean = false): Things", "", "includeArchived is false by default"},
		{`things(where: Filter = {kind: "a"}): [Thing]`, "input Filter { kind: String }", `where.kind is "a" by default`},
		{`things(where: Filter): [Thing]`, `input Filter { name: String = "N1" }`, `where.name is "N1" by default`},
	} {
		t.Run(c.field, func(t *testing.T) {
			ask(t, openThings(t, c.field, c.types, ""), selecting("?id", thingIDs)).isPartial(t, c.want)
			ask(t, openThings(t, c.field, c.types, `fq:completeField "Query.things" ;`), selecting("?id", thingIDs)).is(t, "1; 2")
		})
	}
}

func TestHarmlessArgumentsLeaveTheAnswerWhole(t *testing.T) {
	for field, types := range map[string]string{
		"things(limit: Float = 10): [Thing]": "",
		`things(sortKey: Key = ID, reverse: Boolean = false, locale: String = "en", search: String = ""): [Thing]`: "enum Key { ID }",
		"things(includeArchived: Boolean = true, activeOnly: Boolean = false): [Thing]":                            "",
		"things(price: Range, orderBy: Order = {name: ASC}): [Thing]": "input Range { max: Int  after: String } " +
			"input Order { name: Direction  first: Direction } enum Direction { ASC }",
	} {
		ask(t, openThings(t, field, types, ""), selecting("?id", thingIDs)).is(t, "1; 2")
	}
}

func TestADefaultFilterIsReplacedWhereItCanBe(t *testing.T) {
	invoices := object{"invoices": func(arguments object) (list any, err error) {
		all := []any{object{"id": "1", "state": "OPEN"}, object{"id": "2", "state": "PAID"}, object{"id": "3", "state": "VOID"}}
		return slices.DeleteFunc(all, func(i any) bool { return !strings.Contains(fmt.Sprint(arguments), i.(object)["state"].(string)) }), nil
	}}
	open := func(argument, state string) *fedquery.Engine {
		return serve(t, "enum State { OPEN PAID VOID } type Invoice { id: ID!  state: "+state+" } "+
			"type Query { invoices("+argument+"): [Invoice] }", invoices).open(t, "", "")
	}
	all, paid := selecting("?id", "[] p:id_of_Invoice ?id"), selecting("?id", `[] p:id_of_Invoice ?id ; p:state_of_Invoice "PAID"`)
	ask(t, open("state: State = OPEN", "State!"), all).is(t, "1; 2; 3")
	ask(t, open("state: State = OPEN", "State!"), paid).is(t, "2")
	ask(t, open("states: [State!] = [OPEN]", "State!"), all).is(t, "1; 2; 3")
	ask(t, open("state: State = OPEN", "State"), all).isPartial(t, "its argument state is") // Some may have none.
	ask(t, open(`state: String = "OPEN"`, "String!"), all).isPartial(t, `state is "OPEN" by default`)
	ask(t, open(`state: String = "OPEN"`, "String!"), paid).is(t, "2")
}

func TestARateLimitWithStatus200IsWaitedOut(t *testing.T) {
	for _, refusal := range []string{
		`{"errors": [{"message": "Throttled", "extensions": {"code": "THROTTLED"}}], "extensions": {"cost":
			{"requestedQueryCost": 102, "throttleStatus": {"currentlyAvailable": 101, "restoreRate": 1000}}}}`,
		`{"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]}`,
	} {
		server := serve(t, itemSchema, items())
		var served atomic.Int32
		server.intercept = func(w http.ResponseWriter, _ wrapper.Query) bool {
			refused := served.Add(1)%2 == 0
			if refused {
				fmt.Fprint(w, refusal)
			}
			return refused
		}
		ask(t, server.open(t, "fq:batchSize 2 ;", ""), countItems(6)).is(t, "6")
	}
}

func TestARateLimitThatEndsTooLateFailsAtOnce(t *testing.T) {
	server := serve(t, itemSchema, items())
	server.intercept = func(w http.ResponseWriter, query wrapper.Query) bool {
		if query.Text != wrapper.Introspection {
			w.Header().Set("X-RateLimit-Remaining", "0")
			w.Header().Set("X-RateLimit-Reset", "99999999999")
			fmt.Fprint(w, `{"errors": [{"type": "RATE_LIMIT", "message": "API rate limit exceeded for this cost"}]}`)
		}
		return query.Text != wrapper.Introspection
	}
	ask(t, server.open(t, "", ""), countItems(3)).fails(t, "rate limit exceeded", "try again later")
	if sent := len(server.sent()); sent != 1 {
		t.Errorf("%d requests", sent)
	}
}

func TestPagesShrinkToFitANodeLimit(t *testing.T) {
	server := serve(t, `type Query { things(first: Int, after: String): ThingConnection }
		type Thing { id: ID!  parts(first: Int, after: String): ThingConnection }
		type ThingConnection { nodes: [Thing] pageInfo: PageInfo } type PageInfo { hasNextPage: Boolean  endCursor: String }`,
		object{"things": []any{object{"id": "a", "parts": []any{object{"id": "b", "parts": things("1", "2", "3")}}}}})
	server.intercept = func(w http.ResponseWriter, query wrapper.Query) bool {
		nodes := 1
		for _, size := range regexp.MustCompile(`first: (\d+)`).FindAllStringSubmatch(query.Text, 3) {
			first, _ := strconv.Atoi(size[1])
			nodes *= first
		}
		if nodes > 500_000 {
			fmt.Fprint(w, `{"errors": [{"type": "MAX_NODE_LIMIT_EXCEEDED", "message": "This query requests up to 1,010,100 possible nodes"}]}`)
		}
		return nodes > 500_000
	}
	ask(t, server.open(t, "", ""), selecting("?id", `[] p:id_of_Thing "a" ; p:parts_of_Thing/p:parts_of_Thing/p:id_of_Thing ?id`)).
		is(t, "1; 2; 3")
}

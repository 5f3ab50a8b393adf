package graphql_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	wrapper "github.com/fedquery/fedquery/wrappers/graphql"
)

const storeTypes = `scalar Decimal scalar Date enum Direction { asc desc }
type Order { id: ID!  units: Int  price: Decimal  day: Date  status: String  buyer: Buyer }
type Buyer { id: ID!  login: String }
input Ints { eq: Int  in: [Int!]  gt: Int  gte: Int  lte: Int }
input Texts { eq: String  in: [String!]  gt: String }
input IDs { eq: ID  in: [ID!] }
input Dates { gte: Date }
input BuyerWhere { id: IDs  login: Texts }
input Where { units: Ints  status: Texts  day: Dates  buyer: BuyerWhere  price_lt: Decimal  id: IDs }
input Sort { units: Direction  price: Direction }
type Orders { items: [Order] }
`

func orders(count int) (all []any) {
	for n := range count {
		order := object{
			"id": strconv.Itoa(n), "price": fmt.Sprintf("%d.50", n*7%23), "day": fmt.Sprintf("2026-01-%02d", n%28+1),
			"status": []string{"open", "Paid", "sent"}[n%3], "buyer": object{"id": fmt.Sprint("b", n%5), "login": fmt.Sprint("u", n%5)},
		}
		if n%8 != 0 {
			order["units"] = n % 6
		}
		all = append(all, order)
	}
	return all
}

func compareFields(a, b any) int {
	x, isNumber := strconv.ParseFloat(fmt.Sprint(a), 64)
	y, alsoNumber := strconv.ParseFloat(fmt.Sprint(b), 64)
	if isNumber == nil && alsoNumber == nil {
		return cmp.Compare(x, y)
	}
	return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b))
}

// meets evaluates a Where, or a part of one.
func meets(value any, where object) bool {
	for name, wanted := range where {
		var ok bool
		switch name {
		case "in":
			ok = slices.Contains(wanted.([]any), value)
		case "eq", "gt", "gte", "lte":
			order := compareFields(value, wanted)
			ok = value != nil && map[string]bool{"eq": order == 0, "gt": order > 0, "gte": order >= 0, "lte": order <= 0}[name]
		case "price_lt":
			ok = compareFields(value.(object)["price"], wanted) < 0
		default:
			ok = meets(value.(object)[name], wanted.(object))
		}
		if !ok {
			return false
		}
	}
	return true
}

// listing filters, sorts and pages. A careless one keeps too much, and does not sort.
func listing(all []any, careless bool) resolver {
	return func(arguments map[string]any) (any, error) {
		where, _ := arguments["where"].(object)
		kept := slices.DeleteFunc(slices.Clone(all), func(o any) bool {
			return !meets(o, where) && (!careless || o.(object)["status"] != "open")
		})
		if least, ok := arguments["least"]; ok {
			kept = slices.DeleteFunc(kept, func(o any) bool { return compareFields(o.(object)["price"], least) < 0 })
		}
		by, _ := arguments["orderBy"].(object)
		if arguments["rank"] == "dearest" {
			by = object{"price": "desc"}
		}
		offset, _ := arguments["offset"].(int)
		for field, direction := range by {
			// Ties come in another order on each page.
			if offset > 0 {
				slices.Reverse(kept)
			}
			slices.SortStableFunc(kept, func(a, b any) int {
				if careless {
					return 0
				}
				return compareFields(a.(object)[field], b.(object)[field]) * map[any]int{"asc": 1, "desc": -1}[direction]
			})
		}
		kept = kept[min(offset, len(kept)):]
		return kept[:min(arguments["limit"].(int), len(kept))], nil
	}
}

const (
	ordersField = `type Query { orders(where: Where, orderBy: Sort, least: Decimal, rank: String, limit: Int, offset: Int): [Order] }`
	typed       = withIRIs + "fq:typedScalars true ;"
	xsdDate     = "^^<http://www.w3.org/2001/XMLSchema#date>"
)

func (a *api) first() string {
	sent := a.sent()[0]
	return fmt.Sprint(sent.Text, " ", sent.Variables)
}

func TestFiltersAndOrdersGoIntoArguments(t *testing.T) {
	const declared = typed + `fq:argument [ fq:name "Query.orders.least" ; fq:filters "price" ; fq:comparison ">=" ],
		[ fq:name "Query.orders.rank" ; fq:sorts "price" ; fq:descending "dearest" ] ;`
	for _, c := range []struct {
		where, modifiers, rows, sent string
		requests                     int
	}{
		{`?o p:status_of_Order "open" ; p:units_of_Order ?u FILTER(?u > 2 && ?u <= 3.0 && STRLEN(STR(?o)) = 28)`, "", "Order/3; Order/9",
			"where: {status: {eq: $v0}, units: {gt: $v1, lte: $v2}}", 2},
		{`?o p:price_of_Order ?p FILTER(?p < 1)`, "", "Order/0; Order/23", "where: {price_lt: $v0}", 2},
		{`?o p:price_of_Order ?p FILTER(?p > 22)`, "", "Order/13", "least: $v0", 2},
		{`?o p:day_of_Order ?d FILTER(?d > "2026-01-27"` + xsdDate + `)`, "", "Order/27", "v0:2026-01-27", 2},
		{`VALUES ?o { i:Order\/1 i:Order\/2 } ?o p:day_of_Order []`, "", "Order/1; Order/2", "v0:[1 2]", 2},
		{`?o p:buyer_of_Order/p:login_of_Buyer "u1" ; p:status_of_Order "open"`, "", "Order/21; Order/6", "buyer: {login: {eq: $v0}}", 2},
		{`?o p:status_of_Order ?s ; p:buyer_of_Order i:Buyer\/b1 FILTER(?s > "p")`, "", "Order/11; Order/26", "{buyer: {id: {eq: $v0}}}", 2},
		{`?o a c:Order`, "LIMIT 2", "Order/0; Order/1", "orders(limit: 2, offset: 0)", 1},
		{`?o p:price_of_Order ?p`, "ORDER BY ?p ?o LIMIT 1", "Order/0", "orders(orderBy: $v0, limit: 11, offset: 0)", 1},
		{`?o p:price_of_Order ?p`, "ORDER BY DESC(?p) LIMIT 1", "Order/13", "v0:dearest", 1},
	} {
		server := serve(t, storeTypes+ordersField, object{"orders": listing(orders(30), false)})
		ask(t, server.open(t, "", declared), selecting("?o", c.where)+c.modifiers).is(t, c.rows)
		if !strings.Contains(server.first(), c.sent) || len(server.sent()) != c.requests {
			t.Errorf("%s %s: %d requests, the first of them %s", c.where, c.modifiers, len(server.sent()), server.first())
		}
	}
}

func TestArgumentsChangeNoAnswer(t *testing.T) {
	data, random := orders(30), rand.New(rand.NewPCG(2, 15))
	const small = typed + "fq:pageSize 7 ;"
	plain := serve(t, storeTypes+`type Query { orders: [Order] }`, object{"orders": data}).open(t, "", small)
	exact := serve(t, storeTypes+ordersField, object{"orders": listing(data, false)}).open(t, "", small)
	careless := serve(t, storeTypes+ordersField, object{"orders": listing(data, true)}).open(t, "", small)
	wrapped := serve(t, storeTypes+strings.Replace(ordersField, "[Order]", "Orders", 1), object{
		"orders": func(arguments map[string]any) (any, error) {
			items, err := listing(data, false)(arguments)
			return object{"items": items}, err
		},
	}).open(t, "", small)
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 60 {
		where := "?o p:units_of_Order ?u ; p:price_of_Order ?p . "
		for range random.IntN(3) {
			n, compare := strconv.Itoa(random.IntN(7)), pick("<", "<=", "=", ">=", ">")
			where += pick(
				"FILTER(?u "+compare+" "+n+pick("", ".0", ".5", "e0")+")", "FILTER(1"+n+".5 "+compare+" ?p)", "FILTER(?u IN (1, "+n+", 'x'))",
				`?o p:status_of_Order ?s FILTER(?s `+compare+` "open")`, `?o p:status_of_Order "Paid" .`, "FILTER(?u = 1 || ?u = "+n+")",
				`?o p:day_of_Order ?d FILTER(?d `+compare+` "2026-01-1`+n+`"`+xsdDate+`)`,
				`VALUES ?b { i:Buyer\/b`+n+` i:Buyer\/b1 i:Order\/1 } ?o p:buyer_of_Order ?b .`,
				`VALUES ?l { "u`+n+`" "u2" } ?o p:buyer_of_Order/p:login_of_Buyer ?l .`,
			) + " "
		}
		query := selecting("?o ?u ?p", where)
		if random.IntN(2) == 0 {
			query += fmt.Sprintf(" ORDER BY %s(%s) ?o LIMIT %d", pick("ASC", "DESC"), pick("?u", "?p"), 1+random.IntN(9))
		}
		want := ask(t, plain, query)
		for i, got := range []outcome{ask(t, exact, query), ask(t, careless, query), ask(t, wrapped, query)} {
			if got != want || want.err != nil {
				t.Fatalf("%s\nserver %d gave %v\nwant %v", query, i, got, want)
			}
		}
	}
}

func TestCustomScalarsGetDatatypesIfAsked(t *testing.T) {
	server := serve(t, storeTypes+`type Query { orders: [Order] }`, object{"orders": orders(30)})
	query := selecting("(MAX(?p) AS ?most)", "?o p:price_of_Order ?p")
	ask(t, server.open(t, "", ""), query).is(t, "9.50")
	ask(t, server.open(t, "", typed), query).is(t, "22.50")
	ask(t, server.open(t, "", `fq:scalar [ fq:name "Decimal" ; fq:datatype <http://www.w3.org/2001/XMLSchema#double> ] ;`), query).is(t, "22.50")
}

func TestLookups(t *testing.T) {
	const types = `interface Owner { login: String } type User implements Owner { id: ID!  login: String  email: String }
		type Repository { id: ID!  name: String  stars: Int  owner: Owner } input Unique { id: ID  name: String }`
	ada := object{"__typename": "User", "id": "1", "login": "ada", "email": "a@example.org"}
	repository := object{"id": "r", "name": "engine", "stars": 7, "owner": ada}
	data := object{"users": []any{ada}, "userByEmail": []any{ada}}
	data["repository"] = func(map[string]any) (any, error) { return repository, nil }
	data["repositoriesByIds"] = func(map[string]any) (any, error) { return []any{repository}, nil }
	const byOwner = `VALUES (?l ?n) { ("ada" "engine") ("bo" "engine") }
		?r p:owner_of_Repository/p:login_of_Owner ?l ; p:name_of_Repository ?n ; p:stars_of_Repository ?x`
	for _, c := range []struct{ field, configuration, where, sent string }{
		{"repository(owner: String!, name: String!): Repository", "", byOwner, "a1: repository(name: $v2, owner: $v3)"},
		{"repository(by: String!, name: String!): Repository",
			`fq:argument [ fq:name "Query.repository.by" ; fq:filters "owner.login" ] ;`, byOwner, "repository(by: $v0, name: $v1)"},
		{"repository(where: Unique!): Repository", "", `i:Repository\/r p:stars_of_Repository ?x`, "repository(where: {id: $v0})"},
		{"repositoriesByIds(ids: [ID!]!): [Repository]", "",
			`VALUES ?r { i:Repository\/r i:Repository\/s } ?r p:stars_of_Repository ?x`, "v0:[r s]"},
	} {
		server := serve(t, types+"type Query { "+c.field+" }", data)
		if ask(t, server.open(t, "", withIRIs+c.configuration), selecting("?x", c.where)).is(t, "7"); len(server.sent()) != 1 ||
			!strings.Contains(server.first(), c.sent) {
			t.Errorf("%s: sent %v", c.field, server.sent())
		}
	}

	server := serve(t, types+"type Query { users: [User]  userByEmail(email: String!): User }", data)
	query := selecting("?x", `[] p:email_of_User "a@example.org" ; p:login_of_User ?x`)
	if o := ask(t, server.open(t, "", ""), query); o.rows != "ada" || !strings.Contains(o.warnings, `add fq:completeField "Query.userByEmail"`) {
		t.Errorf("no lookup is suggested: %v", o)
	}
	ask(t, server.open(t, "", `fq:completeField "Query.userByEmail" ;`), query).is(t, "ada")
	if o := ask(t, server.open(t, "", `fq:argument [ fq:name "Query.users.mail" ; fq:filters "email" ] ;`), query); !strings.Contains(o.warnings, "has no effect") {
		t.Errorf("an argument that the schema lacks gives %v", o)
	}
}

func TestPageNumbersAndCursorsWithoutDefaults(t *testing.T) {
	data := orders(5)
	numbered := func(first int) resolver {
		return func(arguments map[string]any) (any, error) {
			number, given := arguments["page"].(int)
			if !given {
				number = first
			}
			return data[min(2*(number-first), 5):min(2*(number-first+1), 5)], nil
		}
	}
	byCursor := func(arguments map[string]any) (any, error) {
		from, _ := strconv.Atoi(fmt.Sprint(arguments["after"]))
		page := object{"items": data[from:min(from+2, 5)]}
		if from+2 < 5 {
			page["nextCursor"] = strconv.Itoa(from + 2)
		}
		return page, nil
	}
	for _, c := range []struct {
		field, configuration string
		resolve              resolver
		requests             int
	}{
		{"orders(page: Int): [Order]", "", numbered(0), 4},
		{"orders(page: Int): [Order]", "", numbered(1), 5},
		{"orders(page: Int!): [Order]", `fq:argument [ fq:name "Query.orders.page" ; fq:start 1 ] ;`, numbered(1), 4},
		{"orders(after: String): Page", "", byCursor, 3},
	} {
		server := serve(t, storeTypes+"type Page { items: [Order]  nextCursor: String } type Query { "+c.field+" }", object{"orders": c.resolve})
		ask(t, server.open(t, "", c.configuration), selecting("?id", "?o p:id_of_Order ?id")).is(t, "0; 1; 2; 3; 4")
		if len(server.sent()) != c.requests {
			t.Errorf("%s: sent %v", c.field, server.sent())
		}
	}
}

func TestAPageThatIsTooLongIsMadeShorter(t *testing.T) {
	server := serve(t, storeTypes+ordersField, object{"orders": listing(orders(30), false)})
	server.intercept = func(w http.ResponseWriter, query wrapper.Query) bool {
		tooLong := strings.Contains(query.Text, "limit: 100") || strings.Contains(query.Text, "limit: 50")
		if tooLong {
			fmt.Fprint(w, `{"errors": [{"message": "limit must be at most 25"}]}`)
		}
		return tooLong
	}
	ask(t, server.open(t, "", ""), selecting("(COUNT(*) AS ?n)", "?o a c:Order")).is(t, "30")
}

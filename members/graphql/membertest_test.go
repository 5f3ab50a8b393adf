package graphql_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/members/graphql"
	"github.com/fedquery/fedquery/members/membertest"
	"github.com/fedquery/fedquery/rdf"
)

// libraryTypes has no entry of its own for Publisher, whose objects form a cycle, nor for the types without an id.
const libraryTypes = `
interface Node { id: ID! }
interface Named { name: String }
union Topic = Author | Place
enum Genre { NOVEL POETRY }
scalar JSON
type Author implements Node & Named {
  id: ID!  name: String  born: Int  alive: Boolean  home: Place  friends: [Author]
  books(first: Int, after: String): BookConnection
  greeting(language: String!): String
}
type Book implements Node {
  id: ID!  title: String  genre: Genre  price: Float  extra: JSON  grid: [[Int]]  about: [Topic]  publisher: Publisher
  reviews(limit: Int, offset: Int): [Review]
}
type Publisher implements Named { id: Int!  name: String  parent: Publisher }
type Place { name: [String]  within: Place }
type Review { stars: Int  by: Author }
type Library { name: String  pick: Book  sponsor: Publisher }
type BookConnection { edges: [BookEdge]  pageInfo: PageInfo! }
type BookEdge { node: Book }
type PageInfo { hasNextPage: Boolean!  endCursor: String }
`

const (
	libraryLists   = `authors(name: String): [Author!]!  books(first: Int!, after: String, genre: Genre): BookConnection  library: Library`
	libraryLookups = `author(id: ID!): Author  node(id: ID!): Node`
	librarySchema  = libraryTypes + "type Query {" + libraryLists + " " + libraryLookups + "}"

	awkward = "a\"b`c{d}e$f\\g\n) #"
)

func library() object {
	var authors, books, publishers []any
	for i, name := range []string{"Ada", "ada", "Adam", awkward, "Zoë"} {
		authors = append(authors, object{"__typename": "Author", "id": []string{"a0", "a1", "a2", "a/" + awkward, "a@4"}[i], "name": name, "born": 1900 + i/2, "alive": i%2 == 0})
	}
	for i := range 7 {
		publishers = append(publishers, object{"__typename": "Publisher", "id": i, "name": fmt.Sprint("Press ", i%4)})
	}
	for i, p := range publishers {
		p.(object)["parent"] = publishers[[]int{2, 2, 3, 4, 5, 3, 6}[i]]
	}
	place := func(name string, within any) object {
		return object{"__typename": "Place", "name": []any{name, "Ada"}, "within": within}
	}
	for i := range 5 {
		var reviews []any
		for j := range i {
			reviews = append(reviews, object{"__typename": "Review", "stars": 1 + j/2, "by": authors[j%2]})
		}
		books = append(books, object{
			"__typename": "Book", "id": fmt.Sprint("b", i), "title": fmt.Sprint("Title ", i%4), "genre": []string{"NOVEL", "POETRY"}[i%2],
			"price": 1.5 * float64(i), "about": []any{authors[i], nil, place("Troy", nil)}[:i%4], "reviews": reviews, "publisher": publishers[i%2],
		})
	}
	books[0].(object)["extra"], books[1].(object)["grid"] = map[string]string{"a": "<b>"}, []any{[]any{1, 2}, []any{2, nil, 3}}
	for i, a := range authors {
		maps.Copy(a.(object), object{"friends": []any{authors[i*i%5], authors[(i+1)%5]}, "books": books[i:]})
		if i < 3 {
			a.(object)["home"] = place("Ely", place("Fens", []any{nil, place("England", nil)}[i%2]))
		}
	}
	return object{
		"authors": authors, "author": authors, "books": books, "node": slices.Concat(authors, books),
		"library": object{"__typename": "Library", "name": "City", "pick": books[1], "sponsor": publishers[6]},
	}
}

// libraryView walks the data, with no regard to the schema's entry points.
func libraryView(iris bool) (view []rdf.Triple) {
	supertypes := map[string]string{"Author": " Node Named Topic", "Book": " Node", "Publisher": " Named", "Place": " Topic"}
	seen := map[rdf.Term]bool{}
	var terms func(value any) []rdf.Term
	describe := func(o object) rdf.Term {
		kind, subject := o["__typename"].(string), rdf.Blank(fmt.Sprint(len(seen)))
		if id, ok := o["id"]; ok {
			if subject = rdf.IRI(instances + kind + "/" + url.PathEscape(fmt.Sprint(id))); !iris {
				subject = rdf.Blank(subject.Value())
			}
		}
		if seen[subject] {
			return subject
		}
		seen[subject] = true
		for class := range strings.FieldsSeq(kind + supertypes[kind]) {
			view = append(view, rdf.Triple{Subject: subject, Predicate: rdf.IRI(rdf.RDFType), Object: rdf.IRI(classes + class)})
		}
		for _, name := range slices.Sorted(maps.Keys(o))[1:] {
			for _, value := range terms(o[name]) {
				for class := range strings.FieldsSeq(kind + supertypes[kind]) {
					if class == kind || name+class == "idNode" || name+class == "nameNamed" {
						view = append(view, rdf.Triple{Subject: subject, Predicate: rdf.IRI(properties + name + "_of_" + class), Object: value})
					}
				}
			}
		}
		return subject
	}
	terms = func(value any) (all []rdf.Term) {
		switch value := value.(type) {
		case []any:
			for _, element := range value {
				all = append(all, terms(element)...)
			}
		case object:
			all = append(all, describe(value))
		case map[string]string:
			all = append(all, rdf.String(`{"a":"<b>"}`))
		case string:
			all = append(all, rdf.String(value))
		case int:
			all = append(all, rdf.Literal(fmt.Sprint(value), rdf.XSDNamespace+"int"))
		case bool:
			all = append(all, rdf.Literal(fmt.Sprint(value), rdf.XSDBoolean))
		case float64:
			text, _ := json.Marshal(value)
			all = append(all, rdf.Literal(string(text), rdf.XSDDouble))
		}
		return all
	}
	data := library()
	terms([]any{data["node"], data["library"]})
	return view
}

func TestMember(t *testing.T) {
	for i, c := range []struct{ name, query, configuration string }{
		{"lookups and IRIs", libraryLists + " " + libraryLookups, withIRIs},
		{"lists and blank nodes", libraryLists, ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			membertest.Run(t, func(t *testing.T) membertest.Fixture {
				server := serve(t, libraryTypes+"type Query {"+c.query+"}", library())
				described, err := federation.Load(server.describe(t, "fd:parallelRequestLimit 2 ;", c.configuration))
				if err != nil {
					t.Fatal(err)
				}
				descriptor := described.Members[0]
				member, err := graphql.New(descriptor, access.New("api", descriptor.Access, descriptor.Address))
				if err != nil {
					t.Fatal(err)
				}
				return membertest.Fixture{Member: member, View: libraryView(c.configuration != ""), Seed: uint64(i), Rounds: 2}
			})
		})
	}
}

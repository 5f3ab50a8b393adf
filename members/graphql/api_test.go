package graphql_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/graphql-go/graphql"
	goast "github.com/graphql-go/graphql/language/ast"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/fedquery/fedquery"
	wrapper "github.com/fedquery/fedquery/wrappers/graphql"
)

// object is a value of a test API. Its type is under "__typename". A field may hold a resolver.
type (
	object   = map[string]any
	resolver = func(arguments map[string]any) (any, error)
)

// serverPage is the API's own limit on pages, which is below what it is asked for.
const serverPage = 2

// api is a graphql-go server for a schema in SDL. Lists are filtered loosely by their arguments, and paged.
type api struct {
	*httptest.Server
	// intercept, unless nil, may answer a request itself.
	intercept func(http.ResponseWriter, wrapper.Query) bool

	mu       sync.Mutex
	requests []wrapper.Query
}

func serve(t testing.TB, sdl string, root object) *api {
	t.Helper()
	schema, a := buildSchema(t, sdl), &api{}
	a.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var query wrapper.Query
		if err := json.NewDecoder(r.Body).Decode(&query); err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		a.mu.Lock()
		a.requests = append(a.requests, query)
		a.mu.Unlock()
		if w.Header().Set("Content-Type", "application/json"); a.intercept == nil || !a.intercept(w, query) {
			result := graphql.Do(graphql.Params{Schema: schema, RequestString: query.Text, VariableValues: query.Variables, RootObject: root})
			_ = json.NewEncoder(w).Encode(result)
		}
	}))
	t.Cleanup(a.Close)
	return a
}

// sent returns the requests so far, apart from introspection.
func (a *api) sent() []wrapper.Query {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(a.requests), func(q wrapper.Query) bool { return q.Text == wrapper.Introspection })
}

func buildSchema(t testing.TB, sdl string) graphql.Schema {
	t.Helper()
	parsed := gqlparser.MustLoadSchema(&ast.Source{Input: sdl})
	types := map[string]graphql.Type{"ID": graphql.ID, "String": graphql.String, "Int": graphql.Int, "Float": graphql.Float, "Boolean": graphql.Boolean}
	var named func(string) graphql.Type
	var typeOf func(*ast.Type) graphql.Type
	typeOf = func(of *ast.Type) (built graphql.Type) {
		if of.Elem != nil {
			built = graphql.NewList(typeOf(of.Elem))
		} else {
			built = named(of.NamedType)
		}
		if of.NonNull {
			return graphql.NewNonNull(built)
		}
		return built
	}
	concrete := func(p graphql.ResolveTypeParams) *graphql.Object {
		return types[p.Value.(object)["__typename"].(string)].(*graphql.Object)
	}
	named = func(name string) graphql.Type {
		d := parsed.Types[name]
		fields := graphql.FieldsThunk(func() graphql.Fields {
			all := graphql.Fields{}
			for _, f := range d.Fields {
				if !strings.HasPrefix(f.Name, "__") {
					all[f.Name] = &graphql.Field{Type: typeOf(f.Type), Args: graphql.FieldConfigArgument{}, Resolve: resolve(f)}
					for _, a := range f.Arguments {
						all[f.Name].Args[a.Name] = &graphql.ArgumentConfig{Type: typeOf(a.Type), DefaultValue: preset(a.DefaultValue)}
					}
				}
			}
			return all
		})
		switch {
		case types[name] != nil:
		case d.Kind == ast.Object:
			var interfaces []*graphql.Interface
			for _, i := range d.Interfaces {
				interfaces = append(interfaces, named(i).(*graphql.Interface))
			}
			types[name] = graphql.NewObject(graphql.ObjectConfig{Name: name, Fields: fields, Interfaces: interfaces})
		case d.Kind == ast.Interface:
			types[name] = graphql.NewInterface(graphql.InterfaceConfig{Name: name, Fields: fields, ResolveType: concrete})
		case d.Kind == ast.Union:
			var members []*graphql.Object
			for _, member := range d.Types {
				members = append(members, named(member).(*graphql.Object))
			}
			types[name] = graphql.NewUnion(graphql.UnionConfig{Name: name, Types: members, ResolveType: concrete})
		case d.Kind == ast.InputObject:
			inputs := graphql.InputObjectConfigFieldMap{}
			for _, f := range d.Fields {
				inputs[f.Name] = &graphql.InputObjectFieldConfig{Type: typeOf(f.Type), DefaultValue: preset(f.DefaultValue)}
			}
			types[name] = graphql.NewInputObject(graphql.InputObjectConfig{Name: name, Fields: inputs})
		case d.Kind == ast.Enum:
			values := graphql.EnumValueConfigMap{}
			for _, value := range d.EnumValues {
				values[value.Name] = &graphql.EnumValueConfig{Value: value.Name}
			}
			types[name] = graphql.NewEnum(graphql.EnumConfig{Name: name, Values: values})
		default:
			same := func(value any) any { return value }
			types[name] = graphql.NewScalar(graphql.ScalarConfig{Name: name, Serialize: same, ParseValue: same, ParseLiteral: goast.Value.GetValue})
		}
		return types[name]
	}
	config := graphql.SchemaConfig{Query: named("Query").(*graphql.Object)}
	for name, d := range parsed.Types {
		if !d.BuiltIn {
			config.Types = append(config.Types, named(name))
		}
	}
	schema, err := graphql.NewSchema(config)
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func preset(written *ast.Value) any {
	value, _ := written.Value(nil)
	if number, ok := value.(int64); ok {
		return int(number)
	}
	return value
}

func resolve(f *ast.FieldDefinition) graphql.FieldResolveFn {
	return func(p graphql.ResolveParams) (any, error) {
		value := p.Source.(object)[f.Name]
		if own, ok := value.(resolver); ok {
			return own(p.Args)
		}
		list, isList := value.([]any)
		if !isList || len(f.Arguments) == 0 {
			return value, nil
		}
		list = slices.DeleteFunc(slices.Clone(list), func(element any) bool { return !resembles(element, p.Args) })
		start, _ := p.Args["offset"].(int)
		if cursor, ok := p.Args["after"].(string); ok {
			start, _ = strconv.Atoi(strings.TrimPrefix(cursor, `"}`))
		}
		start = min(start, len(list))
		end := min(start+serverPage, len(list))
		switch {
		case strings.HasSuffix(f.Type.Name(), "Connection"):
			var edges []any
			for _, node := range list[start:end] {
				edges = append(edges, object{"node": node})
			}
			return object{"nodes": list[start:end], "edges": edges, "pageInfo": object{"hasNextPage": end < len(list), "endCursor": fmt.Sprint(`"}`, end)}}, nil
		case f.Arguments.ForName("limit") != nil:
			return list[start:end], nil
		case f.Type.Elem != nil:
			return list, nil
		case len(list) > 0:
			return list[0], nil
		}
		return nil, nil
	}
}

// resembles ignores letter case, and takes a part of a name for the whole.
func resembles(element any, arguments map[string]any) bool {
	fields, _ := element.(object)
	for name, wanted := range arguments {
		have, want := strings.ToLower(fmt.Sprint(fields[name])), strings.ToLower(fmt.Sprint(wanted))
		if !slices.Contains([]string{"first", "after", "limit", "offset"}, name) && have != want && (name != "name" || !strings.Contains(have, want)) {
			return false
		}
	}
	return true
}

const (
	classes    = "http://example.org/c/"
	properties = "http://example.org/p/"
	instances  = "http://example.org/i/"
	withIRIs   = "fq:instancePrefix i: ;"
)

// describe writes a description of the API as the member <urn:api>.
func (a *api) describe(t testing.TB, member, configuration string) string {
	t.Helper()
	return write(t, "federation.ttl", fmt.Sprintf(`PREFIX fd: <http://w3id.org/hefquin/feddesc#>
PREFIX fq: <https://w3id.org/fedquery/ns#>
PREFIX c: <%s> PREFIX p: <%s> PREFIX i: <%s>
[] a fd:WrappedFederationMember ; fd:serviceURI <urn:api> ; %s
   fd:interface [ fd:supportedProtocol fd:GraphQLProtocol ; fd:endpointAddress <%s> ] ;
   fd:wrapper [ fd:mappingConfiguration [ %s a fd:GraphQLToRDFConfiguration ] ] .`, classes, properties, instances, member, a.URL, configuration))
}

func write(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func (a *api) open(t testing.TB, member, configuration string) *fedquery.Engine {
	t.Helper()
	engine, err := fedquery.Open(fedquery.Options{Descriptions: []string{a.describe(t, member, configuration)}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = engine.Close() })
	return engine
}

// outcome holds the values of an answer's rows, sorted and apart by "; ".
type outcome struct {
	rows, warnings string
	err            error
}

func ask(t testing.TB, engine *fedquery.Engine, query string) (o outcome) {
	result, err := engine.Query(t.Context(), query)
	if err != nil {
		return outcome{err: err}
	}
	var lines []string
	for row, err := range result.Rows() {
		if o.err = err; err == nil {
			var values []string
			for _, term := range row.Terms() {
				values = append(values, strings.TrimPrefix(term.Value(), instances))
			}
			lines = append(lines, strings.Join(values, ","))
		}
	}
	slices.Sort(lines)
	o.rows, o.warnings = strings.Join(lines, "; "), strings.Join(result.Warnings(), "\n")
	return o
}

func (o outcome) is(t testing.TB, rows string) {
	t.Helper()
	if o != (outcome{rows: rows}) {
		t.Errorf("got  %s\nwant %s\nerror: %v\nwarnings: %s", o.rows, rows, o.err, o.warnings)
	}
}

func (o outcome) fails(t testing.TB, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if o.err == nil || !strings.Contains(o.err.Error(), part) {
			t.Errorf("got the rows %q and the error %v, want an error with %q", o.rows, o.err, part)
		}
	}
}

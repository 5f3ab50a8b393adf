package faults_test

import (
	"compress/gzip"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/graphql-go/graphql"

	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/sparql/results"
)

// pageSize makes every table take several pages.
const pageSize = 6

// kind is one way to serve a table, and to describe the server.
type kind struct {
	name string
	// In the interface's statements, ADDRESS stands for the server's.
	iface   string
	wrapper func(table) string
	serve   func(table) http.Handler
}

const (
	fixed    = `a fd:FixedEndpointInterface ; fd:endpointAddress <ADDRESS/data> ; fd:supportedProtocol `
	fragment = `a fd:FragmentInterface ; fd:exampleFragmentAddress <ADDRESS/data> ; fd:supportedProtocol `
	webAPI   = fixed + `fd:GenericWebAPIProtocol ; fq:pagination `
	file     = `a fq:FileInterface ; fq:location <ADDRESS/`
)

var kinds = []kind{
	{"sparql json", fixed + "fd:SPARQLProtocol", nil, endpoint(results.JSON, 1000)},
	{"sparql xml", fixed + `fd:SPARQLProtocol ; fq:method "POST"`, nil, endpoint(results.XML, 1000)},
	{"sparql capped", fixed + "fd:SPARQLProtocol", nil, endpoint(results.JSON, pageSize)},
	{"tpf trig", fragment + "fd:TPFProtocol", nil, fragments(standin.TPFOptions{})},
	{"tpf turtle", fragment + "fd:TPFProtocol", nil, fragments(standin.TPFOptions{TriplesOnly: true})},
	{"brtpf", fragment + "fd:brTPFProtocol", nil, fragments(standin.TPFOptions{Bindings: true})},
	{"api json", webAPI + `[ a fq:NextURL ; fq:reference "$.next" ]`, jsonMapping, pages(writeJSON)},
	{"api offset", webAPI + `[ a fq:Offset ; fq:parameter "from" ; fq:reference "$.items[*]" ]`, jsonMapping, pages(writeJSON)},
	{"api xml", webAPI + `[ a fq:Offset ; fq:parameter "from" ; fq:reference "/items/item" ]`, xmlMapping, pages(writeXML)},
	{"api csv", webAPI + `[ a fq:LinkHeader ]`, csvMapping, pages(writeCSV)},
	{"api turtle", webAPI + `[ a fq:LinkHeader ]`, nil, pages(writeRDF(syntax.Turtle))},
	{"api rdf/xml", webAPI + `[ a fq:LinkHeader ]`, nil, pages(writeRDF(syntax.RDFXML))},
	{"graphql", fixed + "fd:GraphQLProtocol", graphQLView, graphQL},
	{"file turtle", file + "data.ttl>", nil, whole(writeRDF(syntax.Turtle))},
	{"file gzip", file + "data.nt.gz>", nil, whole(gzipped(writeRDF(syntax.NTriples)))},
	{"file csv", file + "data.csv>", csvMapping, whole(writeCSV)},
	{"file json", file + "data.json>", jsonMapping, whole(writeJSON)},
	{"file xml", file + "data.xml>", xmlMapping, whole(writeXML)},
}

// lookup is the kind of the member :town.
var lookup = kind{"api lookup", `a fd:TemplateBasedInterface ; fd:supportedProtocol fd:GenericWebAPIProtocol ;
	fd:uriTemplate [ hydra:template "ADDRESS/data/{id}" ; hydra:mapping [ hydra:variable "id" ; hydra:required true ] ]`,
	jsonMapping, func(t table) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			at := slices.IndexFunc(t.rows, func(row []string) bool { return row[0] == path.Base(r.URL.Path) })
			if at < 0 {
				http.NotFound(w, r)
				return
			}
			writeJSON(w, t.with(t.rows[at:at+1]), "")
			// A reply this long waits in a temporary file.
			if at == 1 {
				_, _ = io.WriteString(w, strings.Repeat(" ", 1<<20+1<<16))
			}
		})
	}}

// endpoint cuts its replies at a number of rows, and says so as Virtuoso does.
func endpoint(format results.Format, maxRows int) func(table) http.Handler {
	return func(t table) http.Handler {
		var data graph.DatasetBuilder
		for _, triple := range t.triples() {
			data.Add(rdf.Quad{Triple: triple})
		}
		inner := standin.SPARQL(data.Dataset())
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			recorded := httptest.NewRecorder()
			inner.ServeHTTP(recorded, r)
			answer, err := results.ReadAll(recorded.Body, results.JSON)
			if err != nil {
				http.Error(w, err.Error(), http.StatusBadRequest)
				return
			}
			w.Header().Set("Content-Type", format.MediaType())
			if answer.IsBoolean {
				_ = results.WriteBoolean(w, format, answer.Boolean)
				return
			}
			if len(answer.Rows) >= maxRows {
				w.Header().Set("X-SPARQL-MaxRows", strconv.Itoa(maxRows))
				answer.Rows = answer.Rows[:maxRows]
			}
			out := results.NewWriter(w, format, answer.Vars, nil)
			for _, row := range answer.Rows {
				_ = out.Row(row)
			}
			_ = out.Close()
		})
	}
}

func fragments(options standin.TPFOptions) func(table) http.Handler {
	options.PageSize = pageSize
	return func(t table) http.Handler { return standin.TPF(graph.Of(t.triples()...), options) }
}

// writer writes a table as one document, which may name the next page.
type writer func(w http.ResponseWriter, t table, next string)

func pages(write writer) func(table) http.Handler {
	return func(t table) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			from, _ := strconv.Atoi(r.FormValue("from"))
			to, next := min(from+pageSize, len(t.rows)), ""
			if to < len(t.rows) {
				next = fmt.Sprint("?from=", to)
				w.Header().Set("Link", "<"+next+">; rel=next")
			}
			write(w, t.with(t.rows[from:to]), next)
		})
	}
}

func whole(write writer) func(table) http.Handler {
	return func(t table) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { write(w, t, "") })
	}
}

func gzipped(write writer) writer {
	return func(w http.ResponseWriter, t table, next string) {
		plain := httptest.NewRecorder()
		write(plain, t, next)
		w.Header().Set("Content-Type", "application/gzip")
		packed, _ := gzip.NewWriterLevel(w, gzip.HuffmanOnly)
		_, _ = plain.Body.WriteTo(packed)
		_ = packed.Close()
	}
}

// cacheable gives a server's replies, and so the proxy's broken copies of them, a lifetime or a validator.
func cacheable(server http.Handler, control string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if control != "" {
			w.Header().Set("Cache-Control", control)
			w.Header().Set("ETag", `"1"`)
		}
		if r.Header.Get("If-None-Match") == `"1"` {
			w.WriteHeader(http.StatusNotModified)
			return
		}
		server.ServeHTTP(w, r)
	})
}

func (t table) objects() []map[string]any {
	objects := []map[string]any{}
	for _, row := range t.rows {
		object := map[string]any{}
		for i, column := range t.columns {
			object[column] = row[i]
		}
		objects = append(objects, object)
	}
	return objects
}

func writeJSON(w http.ResponseWriter, t table, next string) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(map[string]any{"items": t.objects(), "next": next})
}

func writeXML(w http.ResponseWriter, t table, _ string) {
	w.Header().Set("Content-Type", "application/xml")
	fmt.Fprintln(w, `<?xml version="1.0"?>`+"\n<items>")
	for _, row := range t.rows {
		fmt.Fprint(w, "<item>")
		for i, column := range t.columns {
			fmt.Fprintf(w, "<%s>%s</%[1]s>", column, row[i])
		}
		fmt.Fprintln(w, "</item>")
	}
	fmt.Fprintln(w, "</items>")
}

func writeCSV(w http.ResponseWriter, t table, _ string) {
	w.Header().Set("Content-Type", "text/csv")
	_ = csv.NewWriter(w).WriteAll(append([][]string{t.columns}, t.rows...))
}

func writeRDF(format syntax.Format) writer {
	return func(w http.ResponseWriter, t table, _ string) {
		w.Header().Set("Content-Type", format.MediaType())
		out := syntax.NewWriter(w, format, nil)
		for _, triple := range t.triples() {
			_ = out.Write(rdf.Quad{Triple: triple})
		}
		_ = out.Close()
	}
}

func jsonMapping(t table) string { return mapping(t, `rml:JSONPath ; rml:iterator "$.items[*]"`) }
func xmlMapping(t table) string  { return mapping(t, `rml:XPath ; rml:iterator "/items/item"`) }
func csvMapping(t table) string  { return mapping(t, "rml:CSV") }

func mapping(t table, formulation string) string {
	text := fmt.Sprintf(`fd:rmlTriplesMaps ( [ rml:logicalSource [ rml:source INTERFACE ; rml:referenceFormulation %s ] ;
		rml:subjectMap [ rml:template "%s%s/{id}" ]`, formulation, namespace, t.class)
	for _, column := range t.columns {
		text += fmt.Sprintf(" ;\n rml:predicateObjectMap [ rml:predicate :%s_of_%s ; rml:objectMap [ rml:reference %[1]q ] ]", column, t.class)
	}
	return text + " ] )"
}

func graphQLView(table) string {
	return `fd:mappingConfiguration [ a fd:GraphQLToRDFConfiguration ; fq:completeField "Query.all" ;
		fq:classPrefix : ; fq:propertyPrefix : ; fq:instancePrefix : ]`
}

// graphQL has a lookup by id and a paged list. It remembers its replies, since graphql-go is slow to introspect.
func graphQL(t table) http.Handler {
	fields, objects := graphql.Fields{}, t.objects()
	for _, column := range t.columns {
		fields[column] = &graphql.Field{Type: graphql.String}
	}
	fields["id"].Type = graphql.NewNonNull(graphql.ID)
	class := graphql.NewObject(graphql.ObjectConfig{Name: t.class, Fields: fields})
	schema, err := graphql.NewSchema(graphql.SchemaConfig{Query: graphql.NewObject(graphql.ObjectConfig{Name: "Query", Fields: graphql.Fields{
		"one": {Type: class, Args: graphql.FieldConfigArgument{"id": {Type: fields["id"].Type}}, Resolve: func(p graphql.ResolveParams) (any, error) {
			if at := slices.IndexFunc(t.rows, func(row []string) bool { return row[0] == p.Args["id"] }); at >= 0 {
				return objects[at], nil
			}
			return nil, nil
		}},
		"all": {
			Type: graphql.NewList(class), Args: graphql.FieldConfigArgument{"limit": {Type: graphql.Int}, "offset": {Type: graphql.Int}},
			Resolve: func(p graphql.ResolveParams) (any, error) {
				from, _ := p.Args["offset"].(int)
				return objects[min(from, len(objects)):min(from+pageSize, len(objects))], nil
			},
		},
	}})})
	if err != nil {
		panic(err)
	}
	var mu sync.Mutex
	replies := map[string]*graphql.Result{}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var request struct {
			Query     string
			Variables map[string]any
		}
		_ = json.Unmarshal(body, &request)
		mu.Lock()
		defer mu.Unlock()
		if replies[string(body)] == nil {
			replies[string(body)] = graphql.Do(graphql.Params{Schema: schema, RequestString: request.Query, VariableValues: request.Variables})
		}
		w.Header().Set("Content-Type", "application/json")
		_ = json.NewEncoder(w).Encode(replies[string(body)])
	})
}

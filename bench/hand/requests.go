package main

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
)

// parallelLimit is the number of requests that an engine may have in flight at one member.
const parallelLimit = 10

const (
	base     = "http://example.org/world/"
	xsd      = "http://www.w3.org/2001/XMLSchema#"
	prologue = "PREFIX w: <" + base + "ns#> PREFIX airport: <" + base + "airport/> "
)

type term struct {
	Type     string `json:"type"`
	Value    string `json:"value"`
	Datatype string `json:"datatype,omitempty"`
	Language string `json:"xml:lang,omitempty"`
}

// String writes a term, which has no language, as SPARQL.
func (t term) String() string {
	switch {
	case t.Type == "uri":
		return "<" + t.Value + ">"
	case t.Datatype == xsd+"integer":
		return t.Value
	case t.Datatype != "":
		return strconv.Quote(t.Value) + "^^<" + t.Datatype + ">"
	}
	return strconv.Quote(t.Value)
}

type row map[string]term

type results struct {
	Head struct {
		Vars []string `json:"vars"`
	} `json:"head"`
	Results struct {
		Bindings []row `json:"bindings"`
	} `json:"results"`
}

var client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: parallelLimit}}

// fetch makes a GET, or a POST if there is a form. Headers come as name, value, ….
func fetch(address string, form url.Values, headers ...string) []byte {
	method, body := http.MethodGet, io.Reader(nil)
	if form != nil {
		method, body = http.MethodPost, strings.NewReader(form.Encode())
		headers = append(headers, "Content-Type", "application/x-www-form-urlencoded")
	}
	request, err := http.NewRequest(method, address, body)
	check(err)
	for header := range slices.Chunk(headers, 2) {
		request.Header.Set(header[0], header[1])
	}
	response, err := client.Do(request)
	check(err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	check(err)
	if response.StatusCode != http.StatusOK {
		check(fmt.Errorf("%s: %s: %.300s", address, response.Status, reply))
	}
	return reply
}

// sparql asks a member of the world federation.
func sparql(member, query string) []row { return ask(member, prologue+query) }

func ask(member, query string) []row {
	var document results
	const longestGet = 2000
	address, form := addresses[member], url.Values{"query": {query}}
	if get := address + "?" + form.Encode(); len(get) <= longestGet { // Stores answer a GET sooner.
		address, form = get, nil
	}
	// Virtuoso takes the first of these, and Fuseki the second.
	reply := fetch(address, form, "Accept", "application/sparql-results+xml, application/sparql-results+json")
	if bytes.HasPrefix(reply, []byte("<")) {
		return readXML(string(reply))
	}
	check(json.Unmarshal(reply, &document))
	return document.Results.Bindings
}

// fragment reads the first page of a triple pattern over the cities, as rows of the subject and, if it is a plain
// string, the object.
func fragment(subject, property, object, subjectName, objectName string) []row {
	predicate := base + "ns#" + property
	pattern := url.Values{"subject": {subject}, "predicate": {predicate}, "object": {object}}
	var rows []row
	for line := range bytes.Lines(fetch(addresses["cities"]+"?"+pattern.Encode(), nil, "Accept", "application/n-quads")) {
		s, o, found := strings.Cut(string(line), "> <"+predicate+"> ")
		if !found || !strings.HasPrefix(s, "<"+base) {
			continue
		}
		r := row{subjectName: {Type: "uri", Value: s[1:]}}
		if text, err := strconv.Unquote(strings.TrimRight(o, " .\n")); err == nil {
			r[objectName] = term{Type: "literal", Value: text}
		}
		rows = append(rows, r)
	}
	return rows
}

func countryName(code string) term {
	var country struct {
		Name struct {
			Common string `json:"common"`
		} `json:"name"`
	}
	reply := fetch(addresses["countries"]+code, nil, "Authorization", "Bearer "+os.Getenv("WORLD_API_TOKEN"))
	check(json.Unmarshal(reply, &country))
	return term{Type: "literal", Value: country.Name.Common}
}

// keys gives the distinct values of a variable.
func keys(rows []row, name string) []string {
	set := map[string]bool{}
	for _, r := range rows {
		set[r[name].Value] = true
	}
	return slices.Collect(maps.Keys(set))
}

// values writes the distinct values that some variables take as a VALUES block.
func values(rows []row, names ...string) string {
	tuples := map[string]bool{}
	for _, r := range rows {
		tuples[r.text(names)] = true
	}
	open, end := "(", ") "
	if len(names) == 1 {
		open, end = "", " "
	}
	return "VALUES " + open + "?" + strings.Join(names, " ?") + end +
		"{ " + open + strings.Join(slices.Sorted(maps.Keys(tuples)), end+open) + end + "} "
}

func (r row) text(names []string) string {
	terms := make([]string, len(names))
	for i, name := range names {
		terms[i] = r[name].String()
	}
	return strings.Join(terms, " ")
}

// each makes a request to one member for each input, side by side, and gathers the rows.
func each[T any](inputs []T, request func(T) []row) []row {
	return gather(inputs, parallelLimit, request)
}

func gather[T any](inputs []T, atOnce int, request func(T) []row) []row {
	parts := make([][]row, len(inputs))
	slots := make(chan struct{}, atOnce)
	var requests sync.WaitGroup
	for i, input := range inputs {
		slots <- struct{}{}
		requests.Go(func() {
			parts[i] = request(input)
			<-slots
		})
	}
	requests.Wait()
	return slices.Concat(parts...)
}

// meanwhile starts work and returns a function that waits for its rows.
func meanwhile(work func() []row) func() []row {
	result := sync.OnceValue(work)
	go result()
	return result
}

func index(rows []row, name string) map[string][]row {
	byKey := map[string][]row{}
	for _, r := range rows {
		byKey[r[name].Value] = append(byKey[r[name].Value], r)
	}
	return byKey
}

func join(left, right []row, name string) []row {
	var joined []row
	matches := index(right, name)
	for _, l := range left {
		for _, r := range matches[l[name].Value] {
			merged := maps.Clone(l)
			maps.Copy(merged, r)
			joined = append(joined, merged)
		}
	}
	return joined
}

// unmatched gives the left rows that join with none on the right.
func unmatched(left, right []row, name string) []row {
	matches := index(right, name)
	return slices.DeleteFunc(slices.Clone(left), func(l row) bool { return matches[l[name].Value] != nil })
}

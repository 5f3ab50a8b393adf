//go:build linux && !race

// The race detector would need more memory and time than the caps allow.

package main

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/internal/limits"
)

// caps allow the command 1.25 GiB of memory and 30 seconds of processor time.
const caps = "ulimit -d 1310720; ulimit -t 30; export " + lowLimits + "=1; "

// lowLimits is the variable that makes the test binary, run as the command, reach its limits on sizes soon.
// Each has a value of its own, so that a message shows which one was met.
const lowLimits = "FEDQUERY_TEST_LOW_LIMITS"

func init() {
	if os.Getenv(lowLimits) != "" {
		limits.Query, limits.Description, limits.Record = 1<<20, 2<<20, 3<<20
		limits.Document, limits.MappedFile = 8<<20, 9<<20
	}
}

const limitsPrefixes = `PREFIX fd: <http://w3id.org/hefquin/feddesc#> PREFIX fq: <https://w3id.org/fedquery/ns#>
PREFIX rml: <http://w3id.org/rml/> PREFIX hydra: <http://www.w3.org/ns/hydra/core#> PREFIX rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#>
`

// Each input is endless, or unpacks to 4 GiB, so a missing limit would break a cap.
func TestInputPastALimitIsRefused(t *testing.T) {
	if testing.Short() {
		t.Skip("it follows tens of thousands of pages")
	}
	t.Parallel()
	mebibyte := func(text string) string { return strings.Repeat(text, 1<<20/len(text)) }
	letters := mebibyte("a")
	const resultsJSON, bindings = "application/sparql-results+json", `{"head":{"vars":["s"]},"results":{"bindings":[`
	const form = limitsPrefixes + `<> hydra:search [ hydra:template "{?s,p,o}" ; hydra:mapping [ hydra:variable "s" ; hydra:property rdf:subject ],
		[ hydra:variable "p" ; hydra:property rdf:predicate ], [ hydra:variable "o" ; hydra:property rdf:object ] ] .`
	const endpoint, fragments, api, graphQL = "fd:SPARQLProtocol ]", "fd:TPFProtocol ]", "fd:GenericWebAPIProtocol ]",
		"fd:GraphQLProtocol ] ; fd:wrapper [ fd:mappingConfiguration [ a fd:GraphQLToRDFConfiguration ] ]"
	const member, data, mapped = `fedquery --fd fd.ttl -e 'SELECT * { SERVICE <urn:m> { ?s ?p ?o } }'`, `fedquery -e 'ASK {}' --data `, "fedquery materialize --mapping map.ttl"

	for name, c := range map[string]struct {
		command string
		// The command reads a file, perhaps through a logical source, or a member of a protocol.
		file, source string
		content      []byte
		protocol     string
		reply        http.HandlerFunc
		code         int
		want         string
	}{
		"query":       {command: "yes '#' | fedquery --query -", code: 2, want: "limit of 1 MiB"},
		"description": {command: "fedquery check --fd a.ttl.gz", file: "a.ttl.gz", content: bomb("", mebibyte("# no more\n")), code: 2, want: "limit of 2 MiB"},
		"term in Turtle": {command: data + "a.ttl.gz", file: "a.ttl.gz", content: bomb(`<a> <b> "`, letters), code: 2,
			want: "a statement is larger than the limit of 3 MiB"},
		"term in RDF/XML": {command: data + "a.rdf.gz", file: "a.rdf.gz", content: bomb(`<T xmlns="urn:"><p>`, letters), code: 2,
			want: "a statement is larger than the limit of 3 MiB"},
		"JSON-LD": {command: "ln -s /dev/stdin a.jsonld; yes '   ' | " + data + "a.jsonld", code: 2, want: "document is larger than the limit of 8 MiB"},
		"cell in CSV": {command: mapped, file: "a", source: `rml:CSV ; rml:source [ rml:path "a" ; rml:compression rml:gzip ]`,
			content: bomb("id\n", letters), code: 2, want: "a row is larger than the limit of 3 MiB"},
		"compressed file": {command: mapped, file: "a", source: `rml:CSV ; rml:source [ rml:path "a" ; rml:compression rml:gzip ]`,
			content: bomb("id,rest\n", "1,"+letters+"\n"), code: 2, want: "500 times its compressed size"},
		"workbook": {command: mapped, file: "a", source: `fq:XLSX ; rml:source [ rml:path "a" ]`, content: hollowArchive(4 << 30), code: 2,
			want: "500 times its compressed size"},
		"mapped JSON": {command: `(echo '{"rest":['; yes '"` + letters[:4000] + `",') | ` + mapped,
			source: `rml:JSONPath ; rml:iterator "$.items[*]" ; rml:source [ rml:path "/dev/stdin" ]`, code: 2, want: "limit of 9 MiB"},

		"term in JSON results": {command: member, protocol: endpoint, reply: endless(resultsJSON, bindings+`{"s":{"value":"`, letters), code: 1,
			want: "a solution is larger than the limit of 3 MiB"},
		"term in XML results": {command: member, protocol: endpoint, code: 1, want: "a solution is larger than the limit of 3 MiB",
			reply: endless("application/sparql-results+xml", `<sparql><results><result><binding name="s"><literal>`, letters)},
		"nesting in results": {command: member, protocol: endpoint, code: 1, want: "limit of 1000",
			reply: endless("application/sparql-results+xml", `<sparql><results><result><binding name="s">`, mebibyte("<triple><subject>"))},
		"compressed reply": {command: member, protocol: endpoint, code: 1, want: "500 times its compressed size",
			reply: func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", resultsJSON)
				w.Header().Set("Content-Encoding", "gzip")
				_, _ = w.Write(bomb(bindings, `{"other":"`+letters+`"},`))
			}},
		"page of a web API": {command: member, protocol: api, reply: endless("text/turtle", "", letters), code: 1, want: "is larger than the limit of"},
		"GraphQL reply":     {command: member, protocol: graphQL, reply: endless("application/json", `"`, letters), code: 1, want: "MiB"},
		"page of a fragment": {command: member, protocol: fragments, reply: endless("text/turtle", form+"<a> <b> ", mebibyte("1,")), code: 1,
			want: "limit of 1000000 statements"},
		"pages of a fragment": {command: member, protocol: fragments, code: 1, want: "limit of 10000 pages",
			reply: func(w http.ResponseWriter, r *http.Request) {
				page, _ := strconv.Atoi(r.FormValue("n"))
				w.Header().Set("Content-Type", "text/turtle")
				fmt.Fprintf(w, "%s <> hydra:next <?n=%d> . <urn:a> <urn:b> %[2]d .", form, page+1)
			}},
		"pages of an endpoint": {command: member, protocol: endpoint, code: 1, want: "limit of 10000 pages",
			reply: func(w http.ResponseWriter, _ *http.Request) {
				w.Header().Set("Content-Type", resultsJSON)
				w.Header().Set("X-SPARQL-MaxRows", "2")
				_, _ = io.WriteString(w, bindings+"{},{}]}}")
			}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folder := t.TempDir()
			files := map[string][]byte{"map.ttl": fmt.Appendf(nil, limitsPrefixes+
				`[] rml:logicalSource [ rml:referenceFormulation %s ] ; rml:subjectMap [ rml:template "urn:{id}" ; rml:class <urn:T> ] .`, c.source)}
			if c.file != "" {
				files[c.file] = c.content
			}
			if c.reply != nil {
				server := httptest.NewServer(c.reply)
				defer server.Close()
				iface := "a fd:FixedEndpointInterface ; fd:endpointAddress"
				if c.protocol == fragments {
					iface = "a fd:FragmentInterface ; fd:exampleFragmentAddress"
				}
				files["fd.ttl"] = fmt.Appendf(nil, limitsPrefixes+"[] fd:serviceURI <urn:m> ; fd:interface [ %s <%s/> ; fd:supportedProtocol %s .",
					iface, server.URL, c.protocol)
			}
			for name, content := range files {
				if err := os.WriteFile(filepath.Join(folder, name), content, 0o600); err != nil {
					t.Fatal(err)
				}
			}
			var said strings.Builder
			command := exec.CommandContext(t.Context(), "sh", "-c", caps+c.command)
			command.Dir, command.Stderr = folder, &said
			if err := command.Run(); command.ProcessState.ExitCode() != c.code || !strings.Contains(said.String(), c.want) {
				t.Errorf("got %v, want the exit code %d and %q:\n%.1000s", err, c.code, c.want, &said)
			}
			t.Logf("%v of processor time: %.300s", command.ProcessState.UserTime()+command.ProcessState.SystemTime(), &said)
		})
	}
}

func endless(mediaType, start, repeated string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", mediaType)
		for _, err := io.WriteString(w, start); err == nil; {
			_, err = io.WriteString(w, repeated)
		}
	}
}

// bomb returns a gzip stream of start and 4,096 times repeated.
func bomb(start, repeated string) []byte {
	pack := func(text string) []byte {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = io.WriteString(w, text)
		w.Close()
		return packed.Bytes()
	}
	return append(pack(start), bytes.Repeat(pack(repeated), 4096)...)
}

// hollowArchive returns a zip archive whose one file claims a size.
func hollowArchive(size uint64) []byte {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	_, _ = archive.CreateRaw(&zip.FileHeader{Name: "xl/worksheets/sheet1.xml", Method: zip.Deflate, UncompressedSize64: size})
	archive.Close()
	return packed.Bytes()
}

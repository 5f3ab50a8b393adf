package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestDeepNestingIsRefused(t *testing.T) {
	t.Parallel()
	const rdfxml = `<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="urn:x:">%s</rdf:RDF>`
	var script, files strings.Builder
	for _, c := range []struct{ file, frame, open, middle, shut string }{
		{"groups.rq", "ASK %s", "{", "", "}"},
		{"brackets.rq", "ASK { FILTER %s }", "(", "1", ")"},
		{"path.rq", "ASK { ?s %s ?o }", "(", "a", ")"},
		{"blanks.rq", "ASK { ?s ?p %s }", "[ a ", "1", "]"},
		{"lists.ttl", "<a> <b> %s .", "(", "1", ")"},
		{"terms.nt", "<urn:a> <urn:b> %s .", "<<( <urn:a> <urn:b> ", "<urn:c>", ")>>"},
		{"objects.jsonld", "%s", `{"urn:p":`, "1", "}"},
		{"elements.rdf", rdfxml, "<T><p>", "", "</p></T>"},
	} {
		const depth = 50_000
		fmt.Fprintf(&files, "-- %s --\n"+c.frame+"\n", c.file, strings.Repeat(c.open, depth)+c.middle+strings.Repeat(c.shut, depth))
		uses := []string{"-e 'ASK {}' --data", "check --fd"}
		if strings.HasSuffix(c.file, ".rq") {
			uses = []string{"--query"}
		}
		for _, use := range uses {
			fmt.Fprintf(&script, "exits 2 fedquery %s %s\nstderr '%[2]s.*1,?000'\n", use, c.file)
		}
	}
	runScript(t, script.String()+files.String())
}

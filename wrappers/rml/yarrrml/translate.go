package yarrrml

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/fedquery/fedquery/internal/charset"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/limits"
	"github.com/fedquery/fedquery/internal/resource"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/vocab"
)

// IsFile reports whether a path is that of a YARRRML file.
func IsFile(path string) bool {
	return slices.Contains([]string{".yml", ".yaml", ".yarrrml", ".yarrr"}, strings.ToLower(filepath.Ext(path)))
}

// AddFile adds the RML of a file to a document, and reports whether it has no faults.
// Those are problems of the document.
func AddFile(document *resource.Document, path string) bool {
	text, err := readFile(path)
	if err != nil {
		document.Problemf(diag.Position{File: path}, "cannot read the file: %v", err)
		return false
	}
	return Add(document, path, text)
}

func readFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", errors.Unwrap(err)
	}
	defer file.Close()
	text, err := limits.Description.ReadAll(charset.NewReader(file, ""), "it")
	return string(text), err
}

// Add is [AddFile] for a text that stands in for a file.
func Add(document *resource.Document, file, text string) bool {
	root, err := parseYAML(file, text)
	if fault, ok := errors.AsType[*diag.Error](err); ok {
		document.Problemf(fault.Position, "%s", fault.Message)
		return false
	}
	if root == nil {
		root = &node{position: diag.Position{File: file}}
	}
	t := &translator{document: document, logicalSources: map[string]rdf.Term{}}
	t.translate(root)
	return !t.failed
}

type translator struct {
	document *resource.Document
	failed   bool
	triples  int

	prefixes           map[string]string
	external, sources  map[string]*node
	logicalSources     map[string]rdf.Term
	mappings           map[string]*mapping
	hasWarnedOfTargets bool
}

func (t *translator) translate(root *node) {
	if !root.isMap() {
		t.problemf(root, `a YARRRML file is a map with the key "mappings"`)
		return
	}
	top := t.fields(root, documentKeys)
	t.declarePrefixes(top.get("prefixes"))
	t.external, t.sources = t.named(top.get("external")), t.named(top.get("sources"))
	written := top.get("mappings")
	if len(t.named(written)) == 0 {
		t.problemf(root, `there is no mapping; add one under the key "mappings"`)
		return
	}
	// A mapping may refer to a later one, so all get their triples maps before any gets its rules.
	t.mappings = map[string]*mapping{}
	for i, name := range written.keys {
		t.mappings[name.text] = t.mapping(name, written.items[i])
	}
	for _, name := range written.keys {
		t.addRules(t.mappings[name.text])
	}
}

func (t *translator) declarePrefixes(declared *node) {
	t.prefixes = predefinedPrefixes()
	for prefix, namespace := range t.named(declared) {
		t.prefixes[prefix] = t.text(namespace)
	}
	for prefix, namespace := range t.prefixes {
		t.document.AddPrefix(prefix, namespace)
	}
	for prefix, namespace := range settingPrefixes {
		t.document.AddPrefix(prefix, namespace)
	}
}

func (t *translator) problemf(at *node, format string, args ...any) {
	t.failed = true
	t.document.Problemf(at.position, format, args...)
}

// text returns "" for a missing value.
func (t *translator) text(n *node) string {
	if n == nil {
		return ""
	}
	if !n.isText() {
		t.problemf(n, "a text must stand here; if this is one, put it in quotes")
	}
	return n.text
}

// named returns the values of a map whose keys the user chooses.
func (t *translator) named(n *node) map[string]*node {
	if n == nil {
		return nil
	}
	if !n.isMap() {
		t.problemf(n, `a map must stand here, with a line such as "name: …" for each entry`)
		return nil
	}
	values := map[string]*node{}
	for i, key := range n.keys {
		earlier, repeated := values[t.text(key)]
		if value := n.items[i]; repeated && (!earlier.isText() || !value.isText() || earlier.text != value.text) {
			t.problemf(key, "the key %q is given twice; keep only one", key.text)
		}
		values[key.text] = n.items[i]
	}
	return values
}

// lookUp returns the entry that a text names.
func lookUp[T any](t *translator, entries map[string]T, name *node, what string) (T, bool) {
	entry, found := entries[t.text(name)]
	if !found {
		t.problemf(name, "there is no %s %q%s", what, name.text, nearest(name.text, slices.Sorted(maps.Keys(entries))))
	}
	return entry, found
}

func nearest(word string, candidates []string) string {
	if len(candidates) == 0 {
		return ""
	}
	return "; the nearest is " + strconv.Quote(diag.Nearest(word, candidates))
}

// blank returns a new node of the RML.
func (t *translator) blank() rdf.Term {
	t.triples++
	return rdf.Blank("yarrrml" + strconv.Itoa(t.triples))
}

// add adds a triple whose predicate is the local name of one of RML's, or a whole IRI.
func (t *translator) add(subject rdf.Term, predicate string, object rdf.Term, at *node) {
	if !strings.Contains(predicate, ":") {
		predicate = vocab.RML + predicate
	}
	t.triples++
	t.document.Add(rdf.Triple{Subject: subject, Predicate: rdf.IRI(predicate), Object: object}, at.position)
}

// child adds a new node as a value of its parent.
func (t *translator) child(parent rdf.Term, predicate string, at *node) rdf.Term {
	value := t.blank()
	t.add(parent, predicate, value, at)
	return value
}

// hasRoom is asked where lists multiply: sources by subjects, and those by rules and by the parents of joins.
func (t *translator) hasRoom(at *node) bool {
	if t.triples > maxNodes && !t.failed {
		t.problemf(at, "the mappings come to more than the limit of %d terms and triples of RML", maxNodes)
	}
	return t.triples <= maxNodes
}

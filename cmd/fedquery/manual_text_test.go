package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/vocab"
)

const projectRoot = "../.."

// manualPages returns the text of each page, by its path from the project's root.
func manualPages(t *testing.T) map[string]string {
	paths, err := filepath.Glob(filepath.Join(projectRoot, "docs", "*.md"))
	if err != nil || len(paths) == 0 {
		t.Fatal("the manual has no pages", err)
	}
	pages := map[string]string{}
	for _, path := range append(paths, filepath.Join(projectRoot, "README.md")) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[strings.TrimPrefix(filepath.ToSlash(path), projectRoot+"/")] = strings.ReplaceAll(string(text), "\r", "")
	}
	return pages
}

func TestManualLinksLeadSomewhere(t *testing.T) {
	pages := manualPages(t)
	link, heading, punctuation := regexp.MustCompile(`\]\(([\w./-]*)(?:#([\w-]+))?\)`), regexp.MustCompile(`(?m)^#+ (.*)`), regexp.MustCompile(`[^\w -]`)
	for page, text := range pages {
		for _, found := range link.FindAllStringSubmatch(text, -1) {
			target := page
			if found[1] != "" {
				target = filepath.ToSlash(filepath.Join(filepath.Dir(page), found[1]))
			}
			isAnchor := func(title []string) bool {
				return strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-") == found[2]
			}
			_, err := os.Stat(filepath.Join(projectRoot, target))
			if err != nil || found[2] != "" && !slices.ContainsFunc(heading.FindAllStringSubmatch(pages[target], -1), isAnchor) {
				t.Errorf("%s: [%s leads nowhere", page, found[0])
			}
		}
	}
}

func TestManualHasOnlyKnownTerms(t *testing.T) {
	known := slices.Concat(vocab.FQTerms(), vocab.FDTerms())
	namespaces := map[string]string{"fq": vocab.FQ, "fd": vocab.FD}
	// The first is the example of a slip, and the others are references of a mapping.
	others := []string{"fd:endpointAdress", "fq:fileName", "fq:filePath", "fq:folder", "fq:place"}
	for page, text := range manualPages(t) {
		for _, found := range regexp.MustCompile(`\b(f[dq]):(\w+)`).FindAllStringSubmatch(text, -1) {
			if !slices.Contains(known, namespaces[found[1]]+found[2]) && !slices.Contains(others, found[0]) {
				t.Errorf("%s: %s is unknown", page, found[0])
			}
		}
	}
}

func TestManualTurtleParses(t *testing.T) {
	prologue := "BASE <urn:base:>\n"
	for _, prefix := range strings.Fields(": ex: fd: fq: geo: hydra: local: owl: rdfs: rml: schema: td: wotsec: xsd:") {
		prologue += "PREFIX " + prefix + " <urn:" + prefix + ">\n"
	}
	for page, text := range manualPages(t) {
		for _, block := range regexp.MustCompile("(?s)```turtle\n(.*?)```").FindAllStringSubmatch(text, -1) {
			turtle := block[1]
			if strings.HasPrefix(turtle, " ") { // An indented block leaves out its subject.
				turtle = "[]" + turtle
			}
			if err := syntax.Read(strings.NewReader(prologue+turtle), syntax.Turtle, syntax.Options{}, func(rdf.Quad) error { return nil }); err != nil {
				t.Errorf("%s: %v in\n%s", page, err, block[1])
			}
		}
	}
}

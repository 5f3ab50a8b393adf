package resource

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/limits"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
)

// AddFile merges a file, in the RDF syntax that its name tells, into the document. Named graphs are merged too.
// A file that is there already is skipped. AddFile reports whether the file could be read; if not, that is a problem.
func (d *Document) AddFile(path string) bool {
	if info, err := os.Stat(path); err == nil {
		for _, earlier := range d.files {
			if other, err := os.Stat(earlier); err == nil && os.SameFile(info, other) {
				return true
			}
		}
	}
	return d.read(path, func(options syntax.Options, emit func(rdf.Quad) error) error {
		return syntax.ReadFile(path, options, emit)
	})
}

// AddReader is like AddFile, for text that stands in for a file with the given name.
func (d *Document) AddReader(name string, r io.Reader, format syntax.Format) bool {
	return d.read(name, func(options syntax.Options, emit func(rdf.Quad) error) error {
		return syntax.Read(r, format, options, emit)
	})
}

func (d *Document) read(name string, parse func(syntax.Options, func(rdf.Quad) error) error) bool {
	d.files = append(d.files, name)
	position := diag.Position{File: name}
	options := syntax.Options{
		File:        name,
		Base:        syntax.FileURL(name),
		BlankPrefix: fmt.Sprintf("d%d_", len(d.files)),
		MaxSize:     limits.Description,
		OnPrefix:    d.AddPrefix,
		OnPosition:  func(_ rdf.Quad, at diag.Position) { position = at },
	}
	err := parse(options, func(quad rdf.Quad) error {
		d.Add(quad.Triple, position)
		return nil
	})
	if err == nil {
		return true
	}
	fault, ok := errors.AsType[*diag.Error](err)
	if !ok {
		fault = diag.At(diag.Position{File: name}, "cannot read the file: %v", err)
	}
	fault.Message, fault.Source = hideUserinfo(fault.Message), hideUserinfo(fault.Source)
	d.problems = append(d.problems, fault)
	return false
}

// AddPrefix declares a prefix, unless that has been done.
func (d *Document) AddPrefix(prefix, namespace string) {
	if d.prefixes == nil {
		d.prefixes = map[string]string{}
	}
	if _, declared := d.prefixes[prefix]; !declared {
		d.prefixes[prefix] = namespace
	}
}

var userinfo = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`://[^/"<>]*@`) })

// hideUserinfo stars out the username and password of every address in a text. Columns stay as they are.
func hideUserinfo(text string) string {
	return userinfo().ReplaceAllStringFunc(text, func(match string) string {
		return "://" + strings.Repeat("*", utf8.RuneCountInString(match)-len("://@")) + "@"
	})
}

package syntax

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/piprate/json-gold/ld"

	"github.com/fedquery/fedquery/internal/charset"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/lexical"
	"github.com/fedquery/fedquery/internal/limits"
	"github.com/fedquery/fedquery/rdf"
)

func readJSONLD(r io.Reader, options Options, emit func(rdf.Quad) error) error {
	content, err := limits.Document.ReadAll(r, "the JSON-LD document")
	if err != nil {
		return err
	}
	document, err := decodeJSON(content, options.File)
	if err != nil {
		return err
	}
	base, taken := takeBase(document, options.Base)
	expanded, err := expand(document, options, taken)
	if err != nil {
		return err
	}
	if len(expanded) == 0 && isPlainJSON(document) {
		return diag.At(diag.Position{File: options.File}, "this JSON has no @context and no IRIs as keys, so it is not JSON-LD")
	}
	announcePrefixes(document, options.OnPrefix)
	w := expandedWalker{options: options, emit: emit, base: base, blanks: blanks{prefix: options.BlankPrefix}}
	w.nodes(expanded, rdf.Term{})
	return w.err
}

// decodeJSON refuses a repeated key, which would lose a value, and keeps numbers as they are written.
func decodeJSON(content []byte, file string) (any, error) {
	s := scanner{file: file, window: content}
	tokens := jsontext.NewDecoder(bytes.NewReader(content))
	if kind := tokens.PeekKind(); kind != '{' && kind != '[' {
		s.failAt(0, `a JSON-LD document starts with "{" or "["`)
	}
	for more := true; more && s.err == nil; more = tokens.StackDepth() > 0 {
		_, err := tokens.ReadToken()
		if fault, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			s.failAt(int(fault.ByteOffset), "this is not valid JSON: %v", fault.Err)
		} else if err != nil {
			s.failAt(len(content), "this is not valid JSON: %v", err)
		} else if tokens.StackDepth() > diag.MaxNesting {
			s.failAt(int(tokens.InputOffset())-1, tooDeep, diag.MaxNesting)
		}
	}
	if rest := bytes.TrimLeft(content[tokens.InputOffset():], " \t\r\n"); len(rest) > 0 {
		s.failAt(len(content)-len(rest), "more text follows the end of the JSON document")
	}
	if s.err != nil {
		return nil, s.err
	}
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.UseNumber()
	var document any
	err := decoder.Decode(&document)
	return document, err
}

func expand(document any, options Options, keepRelative bool) (expanded []any, err error) {
	loader := &contextLoader{base: options.Base, fetch: options.FetchContext, loaded: map[string]any{}}
	defer func() {
		// json-gold asserts types without checking them, so a value of the wrong kind can make it panic.
		if recover() != nil {
			err = errors.New("a keyword has a value of the wrong kind")
		}
		if loader.err != nil {
			err = diag.At(diag.Position{File: options.File}, "%v", loader.err)
		} else if err != nil {
			err = diag.At(diag.Position{File: options.File}, "this is not valid JSON-LD: %.300v", err)
		}
	}()
	settings := ld.NewJsonLdOptions(options.Base)
	if keepRelative {
		settings.Base = ""
	}
	settings.DocumentLoader = loader
	return ld.NewJsonLdProcessor().Expand(document, settings)
}

// maxContexts bounds the remote contexts of one document, since each can name another.
const maxContexts = 100

// contextLoader stands in for json-gold's loader, which would fetch any URL and open any file.
type contextLoader struct {
	base   string
	fetch  func(url string) ([]byte, error)
	loaded map[string]any
	err    error
}

func (l *contextLoader) LoadDocument(url string) (*ld.RemoteDocument, error) {
	url = lexical.ResolveIRI(l.base, url)
	if l.loaded[url] == nil && l.err == nil {
		l.loaded[url], l.err = l.load(url)
	}
	return &ld.RemoteDocument{DocumentURL: url, Document: l.loaded[url]}, l.err
}

func (l *contextLoader) load(url string) (any, error) {
	if l.fetch == nil {
		return nil, fmt.Errorf("the JSON-LD context %s is in another document; allow fetching it with --fetch-contexts, "+
			"or copy it into this one", url)
	}
	if len(l.loaded) >= maxContexts {
		return nil, fmt.Errorf("the document needs more than the limit of %d remote contexts", maxContexts)
	}
	content, err := l.fetch(url)
	if err == nil {
		content, err = io.ReadAll(charset.NewReader(bytes.NewReader(content), ""))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot fetch the JSON-LD context %s: %w", url, err)
	}
	return decodeJSON(content, url)
}

// isPlainJSON reports whether a document holds something, yet no keyword at its top.
func isPlainJSON(document any) bool {
	return slices.ContainsFunc(ld.Arrayify(document), func(item any) bool {
		object, isObject := item.(map[string]any)
		return !isObject || len(object) > 0 && !slices.ContainsFunc(ld.GetKeys(object), func(key string) bool {
			return strings.HasPrefix(key, "@") || lexical.IsAbsoluteIRI(key)
		})
	})
}

// announcePrefixes reports the terms of the outermost context that can serve as prefixes.
func announcePrefixes(document any, onPrefix func(prefix, namespace string)) {
	root, _ := document.(map[string]any)
	for _, context := range ld.Arrayify(root["@context"]) {
		terms, _ := context.(map[string]any)
		for _, term := range slices.Sorted(maps.Keys(terms)) {
			namespace, _ := terms[term].(string)
			if onPrefix != nil && !strings.HasPrefix(term, "@") && lexical.IsAbsoluteIRI(namespace) &&
				strings.ContainsAny(namespace[len(namespace)-1:], ":/?#[]@") {
				onPrefix(term, namespace)
			}
		}
	}
}

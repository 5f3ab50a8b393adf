package syntax

import (
	"maps"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/lexical"
)

// takeBase removes the @base from a document's outermost context and returns the base that holds throughout, so
// that relative IRIs pass through json-gold as they are. It would resolve them with net/url, which percent-encodes
// "café" and drops an empty fragment, and so makes other terms than the same text in Turtle.
//
// Where the base changes within the document, or a later @vocab depends on it, ok is false and @base stays.
func takeBase(document any, base string) (_ string, ok bool) {
	root, _ := document.(map[string]any)
	var outermost []map[string]any
	for i, item := range items(root["@context"]) {
		context, _ := item.(map[string]any)
		if value, declared := context["@base"].(string); declared {
			base, outermost = lexical.ResolveIRI(base, value), append(outermost, context)
		}
		if vocabulary, declared := context["@vocab"].(string); declared && i == 0 && !strings.HasPrefix(vocabulary, "_:") {
			context["@vocab"] = lexical.ResolveIRI(base, vocabulary) // No earlier @vocab or term can bear on the first.
		}
	}
	if usesOfBase(document, len(outermost) > 0) > len(outermost) {
		return "", false
	}
	for _, context := range outermost {
		delete(context, "@base")
	}
	return base, true
}

// usesOfBase counts the entries that set the base or depend on it. A null context sets it back, if it has been moved.
func usesOfBase(value any, moved bool) (uses int) {
	children, _ := value.([]any)
	if object, ok := value.(map[string]any); ok {
		children = slices.Collect(maps.Values(object))
		if _, declared := object["@base"]; declared {
			uses++
		}
		if vocabulary, declared := object["@vocab"].(string); declared && !lexical.IsAbsoluteIRI(vocabulary) {
			uses++
		}
		if context, declared := object["@context"]; declared && moved && (context == nil || slices.Contains(items(context), nil)) {
			uses++
		}
	}
	for _, child := range children {
		uses += usesOfBase(child, moved)
	}
	return uses
}

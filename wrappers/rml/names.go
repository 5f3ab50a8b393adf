package rml

import (
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/resource"
	"github.com/fedquery/fedquery/vocab"
)

var namespaces = []string{vocab.RML, vocab.R2RML, vocab.LegacyRML, vocab.QL, vocab.FNML}

// named returns the IRIs that local names have in each edition of RML.
func named(locals ...string) []string {
	var iris []string
	for _, local := range locals {
		for _, namespace := range namespaces {
			iris = append(iris, namespace+local)
		}
	}
	return iris
}

// localName returns an IRI's name in any edition of RML, or "".
func localName(iri string) string {
	for _, namespace := range namespaces {
		if local, ok := strings.CutPrefix(iri, namespace); ok {
			return local
		}
	}
	return ""
}

// unsupported are the properties of the RML modules that are not implemented, with the feature that each belongs to.
var unsupported = map[string]string{
	"gather": "collections", "gatherAs": "collections",
	"viewOn": "logical views", "field": "logical views",
	"quotedTriplesMap": "RML-star",
}

// checkProperties is [checkRML] for a node that takes no settings.
func checkProperties(node resource.Node, expected ...string) (supported bool) {
	warnOfSettings(node, nil)
	return checkRML(node, expected...)
}

// checkRML reports the RML properties that would be ignored on a node, which most often are misspelt.
// It returns false if the node rests on a feature that is not supported.
func checkRML(node resource.Node, expected ...string) (supported bool) {
	supported = true
	for _, predicate := range node.Predicates() {
		local := localName(predicate)
		feature := unsupported[local]
		value := node.All(predicate)[0]
		switch {
		case feature != "":
			value.Problemf("%s is not supported: mappings cannot use %s", node.Short(predicate), feature)
			supported = false
		case local == "logicalTarget":
			value.Warnf("%s is ignored; all triples go to one output", node.Short(predicate))
		case local != "" && local != "inverseExpression" && !slices.Contains(expected, local):
			value.Warnf("%s has no meaning here and is ignored; the nearest that has is %s",
				node.Short(predicate), node.Short(strings.TrimSuffix(predicate, local)+diag.Nearest(local, expected)))
		}
	}
	return supported
}

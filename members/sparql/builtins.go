package sparql

import (
	"slices"
	"strings"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// Some stores offer functions in the guise of services. They read the solutions of the pattern around them.

const labelService = "http://wikiba.se/ontology#label"

// builtinVocabularies are whole IRIs, apart from their fragments. Prefixes would not do: a store that lacks such a
// service takes its IRI for an address, which a query must not be able to choose.
var builtinVocabularies = []string{
	"http://wikiba.se/ontology",
	"http://www.bigdata.com/rdf",
	"http://www.bigdata.com/rdf/gas",
	"http://www.bigdata.com/rdf/search",
	"http://www.bigdata.com/rdf/geospatial",
	"https://qlever.cs.uni-freiburg.de/pathSearch/",
	"https://qlever.cs.uni-freiburg.de/spatialSearch/",
	"https://qlever.cs.uni-freiburg.de/textSearch/",
}

// IsBuiltinService reports whether SERVICE <iri> is a function of the store that must travel with the pattern
// around it.
func (*Member) IsBuiltinService(iri string) bool { return IsBuiltinService(iri) }

// IsBuiltinService reports whether an IRI names a service that is built into Wikidata, Blazegraph or QLever.
func IsBuiltinService(iri string) bool {
	vocabulary, _, _ := strings.Cut(iri, "#")
	return slices.Contains(builtinVocabularies, vocabulary)
}

// BuiltinBinds reports whether that service binds the variable unasked, as the label service binds ?itemLabel, and
// from which variable.
func (*Member) BuiltinBinds(iri, variable string) (from string, ok bool) {
	if iri != labelService {
		return "", false
	}
	return labelled(variable)
}

// labelled returns the variable whose label the label service binds to name, such as item for itemLabel.
func labelled(name string) (string, bool) {
	for _, suffix := range [...]string{"AltLabel", "Label", "Description"} {
		if base, ok := strings.CutSuffix(name, suffix); ok && base != "" {
			return base, true
		}
	}
	return "", false
}

func isLabelService(op algebra.Op) bool {
	service, ok := op.(*algebra.Service)
	return ok && service.Name == rdf.IRI(labelService)
}

func hasLabelService(pattern algebra.Op) bool {
	for op := range algebra.All(pattern) {
		if isLabelService(op) {
			return true
		}
	}
	return false
}

package yarrrml

import (
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/lexical"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/vocab"
	"github.com/fedquery/fedquery/wrappers/rml/fno"
)

// expand replaces the prefix that a text starts with. A colon with a space after it ends no prefix.
func (t *translator) expand(text string) (expanded string, isPrefixed bool) {
	prefix, local, found := strings.Cut(text, ":")
	namespace, declared := t.prefixes[prefix]
	if !found || !declared || strings.HasPrefix(local, "//") || strings.HasPrefix(local, " ") {
		return text, false
	}
	return namespace + local, true
}

// schemes are those in common use whose IRIs have no "//". Any other name before a colon is taken for a prefix.
var schemes = []string{"urn", "mailto", "tel", "file", "data", "tag", "info", "did", "doi", "ark"}

// iri expands an IRI or the start of one, in which a prefix must be declared.
func (t *translator) iri(n *node) string {
	iri, isPrefixed := t.expand(t.text(n))
	prefix, rest, found := strings.Cut(iri, ":")
	if found && !isPrefixed && lexical.IsPrefix(prefix) && !strings.HasPrefix(rest, "//") &&
		!slices.Contains(schemes, strings.ToLower(prefix)) {
		t.problemf(n, `the prefix %s: is not declared; add it under "prefixes", or if it is a scheme, write %[1]s\:`,
			prefix)
	}
	return iri
}

// predefinedPrefixes returns those of RDFa's initial context, which YARRRML takes over, and those of the functions.
func predefinedPrefixes() map[string]string {
	const w3, purl = "http://www.w3.org/", "http://purl.org/"
	return map[string]string{
		"as": "https://www.w3.org/ns/activitystreams#", "cc": "http://creativecommons.org/ns#", "csvw": vocab.CSVW,
		"ctag": "http://commontag.org/ns#", "dc": purl + "dc/terms/", "dc11": purl + "dc/elements/1.1/",
		"dcat": w3 + "ns/dcat#", "dcterms": purl + "dc/terms/", "dqv": w3 + "ns/dqv#",
		"duv": "https://www.w3.org/ns/duv#", "foaf": "http://xmlns.com/foaf/0.1/", "gr": purl + "goodrelations/v1#",
		"grddl": w3 + "2003/g/data-view#", "ical": w3 + "2002/12/cal/icaltzd#", "ldp": w3 + "ns/ldp#",
		"ma": w3 + "ns/ma-ont#", "oa": w3 + "ns/oa#", "odrl": w3 + "ns/odrl/2/", "og": "http://ogp.me/ns#",
		"org": w3 + "ns/org#", "owl": w3 + "2002/07/owl#", "prov": w3 + "ns/prov#", "qb": purl + "linked-data/cube#",
		"rdf": rdf.RDFNamespace, "rdfa": w3 + "ns/rdfa#", "rdfs": vocab.RDFS, "rev": purl + "stuff/rev#",
		"rif": w3 + "2007/rif#", "rr": vocab.R2RML, "schema": "http://schema.org/",
		"sd": w3 + "ns/sparql-service-description#", "sioc": "http://rdfs.org/sioc/ns#",
		"skos": w3 + "2004/02/skos/core#", "skosxl": w3 + "2008/05/skos-xl#", "sosa": w3 + "ns/sosa/",
		"ssn": w3 + "ns/ssn/", "time": w3 + "2006/time#", "v": "http://rdf.data-vocabulary.org/#",
		"vcard": w3 + "2006/vcard/ns#", "void": "http://rdfs.org/ns/void#", "wdr": w3 + "2007/05/powder#",
		"wdrs": w3 + "2007/05/powder-s#", "xhv": w3 + "1999/xhtml/vocab#", "xml": w3 + "XML/1998/namespace",
		"xsd": rdf.XSDNamespace,

		"grel": fno.GREL, "idlab-fn": fno.IDLab,
	}
}

package vocab

// LR is the namespace of HeFQUIN's configurations for RDF views of labelled property graphs.
// Its terms are read by local name, because those for labels, edge types and property names follow one scheme.
const LR = "http://w3id.org/hefquin/lpg2rdf#"

// Terms for the keys of nodes. fq.ttl says what each means.
const (
	FQNodeKey  = FQ + "nodeKey"
	FQLabel    = FQ + "label"
	FQProperty = FQ + "property"
	FQPrefix   = FQ + "prefix"
)

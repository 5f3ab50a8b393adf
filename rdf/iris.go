package rdf

// Namespaces that RDF itself rests on.
const (
	XSDNamespace = "http://www.w3.org/2001/XMLSchema#"
	RDFNamespace = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
)

// Datatypes that the RDF and SPARQL syntaxes have a short form for.
const (
	XSDString        = XSDNamespace + "string"
	XSDInteger       = XSDNamespace + "integer"
	XSDDecimal       = XSDNamespace + "decimal"
	XSDDouble        = XSDNamespace + "double"
	XSDBoolean       = XSDNamespace + "boolean"
	RDFLangString    = RDFNamespace + "langString"
	RDFDirLangString = RDFNamespace + "dirLangString"
)

// IRIs that the RDF and SPARQL syntaxes have a short form for.
const (
	RDFType    = RDFNamespace + "type"
	RDFFirst   = RDFNamespace + "first"
	RDFRest    = RDFNamespace + "rest"
	RDFNil     = RDFNamespace + "nil"
	RDFReifies = RDFNamespace + "reifies"
)

package federation

import (
	"errors"
	"strings"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/resource"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/vocab"
	"github.com/fedquery/fedquery/wrappers/lpg"
	"github.com/fedquery/fedquery/wrappers/rml"
	"github.com/fedquery/fedquery/wrappers/vocabmap"
)

// readWrapper returns the value of Member.Mapping: an *rml.Mapping for a web API, files or a database, a graphql.Config
// for GraphQL, and an *lpg.Mapping for Bolt.
func readWrapper(member resource.Node, protocol Protocol) any {
	switch protocol {
	case WebAPI, File, SQL:
		if mapping := readRML(member.Optional(vocab.FDWrapper), protocol); mapping != nil {
			return mapping
		}
	case Bolt, GraphQL:
		if !member.Has(vocab.FDWrapper) {
			class := vocab.FDLPGToRDFConfiguration
			if protocol == GraphQL {
				class = vocab.FDGraphQLToRDFConfiguration
			}
			member.Problemf("fd:wrapper is missing; for the default view add fd:wrapper [ fd:mappingConfiguration [ a %s ] ]", short(class))
		}
		configuration := member.Optional(vocab.FDWrapper).One(vocab.FDMappingConfiguration)
		if configuration.Term.IsLiteral() {
			configuration.Problemf("fd:mappingConfiguration must be a resource such as [ … ], not a literal")
		}
		if protocol == GraphQL {
			return readGraphQLConfiguration(configuration)
		}
		return lpg.Parse(configuration)
	}
	return nil
}

// readRML returns nil if there is no wrapper, or no mapping in it.
func readRML(wrapper resource.Node, protocol Protocol) (mapping *rml.Mapping) {
	value := wrapper.One(vocab.FDRMLTriplesMaps, vocab.FQMappingFile)
	switch {
	case wrapper.Has(vocab.FQMappingFile):
		mapping = readMappingFile(value)
	case value.Term == rdf.IRI(rdf.RDFNil):
		value.Problemf("fd:rmlTriplesMaps is empty; list the triples maps, or remove fd:wrapper if the data is RDF")
	default:
		mapping = rml.Parse(value.List())
	}
	if mapping == nil || mapping.IsEmpty() {
		return nil
	}
	switch relational, others := mapping.Relational(); {
	case protocol == SQL && others > 0:
		value.Problemf("a triples map of a database needs rr:tableName or rr:sqlQuery, and %d of these have neither", others)
	case protocol != SQL && relational > 0:
		value.Problemf("the mapping reads a database, so its member needs fd:supportedProtocol fq:SQLProtocol")
	case protocol == SQL:
		for _, place := range mapping.Computed() {
			value.Document().Problemf(place, "a mapping of a database cannot have functions, expressions or "+
				"conditions; write this in the SQL query of its logical source")
		}
	default:
		for _, place := range mapping.Unstable() {
			value.Document().Problemf(place, "this function would give the member other triples each time that it "+
				"is read; use it with materialize --mapping only")
		}
	}
	return mapping
}

// readMappingFile keeps the file apart from the description, so that it takes all of the file's triples maps and no others.
func readMappingFile(value resource.Node) (mapping *rml.Mapping) {
	path, file := value.Path(), &resource.Document{}
	if path == "" {
		return nil
	}
	mapping = rml.ParseFile(file, path)
	for _, problem := range file.Problems() {
		value.Document().Problemf(problem.Position, "%s", problem.Message)
	}
	for _, warning := range file.Warnings() {
		value.Document().Warnf(warning.Position, "%s", warning.Message)
	}
	if file.Err() == nil && mapping.IsEmpty() {
		value.Problemf("%s has no triples map; check that its prefix is <%s> or <%s>", path, vocab.RML, vocab.R2RML)
	}
	return mapping
}

// vocabularyMappings returns the address or absolute path of the member's mappings. A local file is checked now.
func (r reader) vocabularyMappings(member resource.Node, protocol Protocol) string {
	value := member.Optional(vocab.FDVocabularyMappingsFile)
	if protocol == SQL || protocol == Bolt {
		value.Problemf("fd:vocabularyMappingsFile is not for databases; remove it, and use the global terms in " +
			"the wrapper")
		return ""
	}
	if isHTTP(strings.TrimSpace(value.Term.Value())) {
		return readAddress(value, SPARQL)
	}
	path := value.Path()
	if path == "" || r.checked[path] {
		return path
	}
	r.checked[path] = true
	mapping, err := vocabmap.Read(func(emit func(rdf.Quad) error) error {
		return syntax.ReadFile(path, syntax.Options{}, emit)
	})
	if fault, ok := errors.AsType[*diag.Error](err); ok {
		value.Problemf("cannot use its vocabulary mappings: %v", fault)
	} else if err != nil {
		value.Problemf("cannot use its vocabulary mappings: %s: %v", path, err)
	} else if mapping.IsEmpty() {
		value.Warnf("%s maps nothing; it needs statements with owl:sameAs, owl:equivalentClass, owl:equivalentProperty, "+
			"owl:unionOf, rdfs:subClassOf or rdfs:subPropertyOf", path)
	}
	return path
}

package lpg

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dlclark/regexp2"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/resource"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/vocab"
)

const (
	lrLabelPredicate = vocab.LR + "labelPredicate"
	lrNodeMapping    = vocab.LR + "nodeMapping"
	lrLabelMapping   = vocab.LR + "nodeLabelMapping"
	lrTypeMapping    = vocab.LR + "edgeLabelMapping"
	lrNameMapping    = vocab.LR + "propertyNameMapping"
	lrPrefix         = vocab.LR + "prefixOfIRIs"
	lrRegex          = vocab.LR + "regex"
	lrIRI            = vocab.LR + "iri"
	lrLiteral        = vocab.LR + "literal"
	lrLabel          = vocab.LR + "label"
	lrPropertyName   = vocab.LR + "propertyName"
	lrComponents     = vocab.LR + "componentMappings"
)

// The classes of mappings are named by one of these sorts, then what they map, then "Mapping".
const (
	blankBased       = "BNodeBased"
	prefixBased      = "IRIPrefixBased"
	literalBased     = "LiteralBased"
	regexBased       = "RegexBased"
	singletonIRI     = "SingletonIRI"
	singletonLiteral = "SingletonLiteral"
	composite        = "Composite"
)

// Parse reads a configuration, and records its faults in the node's document. What it leaves out has the default.
func Parse(configuration resource.Node) *Mapping {
	m := Default()
	checkProperties(configuration, lrLabelPredicate, lrNodeMapping, lrLabelMapping, lrTypeMapping, lrNameMapping)
	if predicate := configuration.Optional(lrLabelPredicate); predicate.Exists() {
		m.labelPredicate = rdf.IRI(predicate.IRI())
	}
	if node := configuration.Optional(lrLabelMapping); node.Exists() {
		m.labels = readNaming(node, "NodeLabel", false)
	}
	if node := configuration.Optional(lrTypeMapping); node.Exists() {
		m.types = readNaming(node, "EdgeLabel", false)
	}
	if node := configuration.Optional(lrNameMapping); node.Exists() {
		m.properties = readNaming(node, "PropertyName", false)
	}
	m.readNodeMapping(configuration.Optional(lrNodeMapping))
	for _, node := range configuration.All(vocab.FQNodeKey) {
		m.readKey(node)
	}
	slices.SortFunc(m.keys, func(a, b NodeKey) int { return cmp.Compare(a.Label, b.Label) })
	return m
}

func (m *Mapping) readNodeMapping(node resource.Node) {
	if !node.Exists() {
		return
	}
	sorts, ok := declaredSorts(node, "Node", blankBased, prefixBased)
	switch {
	case !ok:
	case len(sorts) > 1:
		node.Problemf("the node mapping has two classes; keep one")
	case slices.Contains(sorts, blankBased):
		checkProperties(node)
	case len(sorts) == 0 && !node.Has(lrPrefix):
		node.Problemf("the node mapping needs lr:prefixOfIRIs, or the class lr:BNodeBasedNodeMapping")
	default:
		checkProperties(node, lrPrefix)
		m.idPrefix = node.One(lrPrefix).IRI()
		node.Warnf("the IRIs of nodes without an fq:nodeKey rest on Neo4j's internal ids, " +
			"which change when data is reloaded and are reused after a deletion; " +
			"for lasting IRIs add fq:nodeKey [ fq:label … ; fq:property … ; fq:prefix … ]")
	}
}

func (m *Mapping) readKey(node resource.Node) {
	prefix := node.One(vocab.FQPrefix)
	key := NodeKey{readName(node.One(vocab.FQLabel)), readName(node.One(vocab.FQProperty)), prefix.IRI()}
	if key.Label == "" || key.Prefix == "" {
		return
	}
	if slices.ContainsFunc(m.keys, func(other NodeKey) bool { return other.Label == key.Label }) {
		node.Problemf("the label %q has two fq:nodeKey values; keep one", key.Label)
	}
	for _, other := range m.nodePrefixes() {
		if continues(other, key.Prefix) || continues(key.Prefix, other) {
			prefix.Problemf("the prefixes <%s> and <%s> can give two nodes one IRI; "+
				"make them differ, and end each with / or #",
				other, key.Prefix)
		}
	}
	m.keys = append(m.keys, key)
}

func readName(node resource.Node) string {
	name := node.Text()
	if node.Term.IsLiteral() && !isName(name) {
		node.Problemf("%s cannot be a name in Neo4j; give the label or property as the database spells it", node.Name())
	}
	return name
}

// readNaming reads the mapping of what is a NodeLabel, an EdgeLabel or a PropertyName.
func readNaming(node resource.Node, what string, nested bool) naming {
	name, known := lrLabel, []string{prefixBased, regexBased, singletonIRI, composite}
	switch what {
	case "NodeLabel":
		known = append(known, literalBased, singletonLiteral)
	case "PropertyName":
		name = lrPropertyName
	}
	sorts, ok := declaredSorts(node, what, known...)
	if !ok {
		return nil
	}
	// A regex-based mapping may also have the class that says what it makes.
	needsRegex := slices.Contains(sorts, regexBased)
	if needsRegex && (slices.Contains(sorts, prefixBased) || slices.Contains(sorts, literalBased)) {
		sorts = slices.DeleteFunc(sorts, func(sort string) bool { return sort == regexBased })
	}
	if len(sorts) > 1 {
		node.Problemf("the mapping is both lr:%s%sMapping and lr:%s%[2]sMapping; keep one class",
			sorts[0], what, sorts[1])
		return nil
	}
	sort := inferSort(node, name, slices.Contains(known, literalBased))
	if len(sorts) == 1 {
		sort = sorts[0]
	}
	if needsRegex {
		node.One(lrRegex)
	}
	if sort == regexBased {
		sort = prefixBased
		if slices.Contains(known, literalBased) && !node.Has(lrPrefix) {
			sort = literalBased
		}
	}

	switch sort {
	case prefixBased:
		checkProperties(node, lrPrefix, lrRegex)
		return naming{{prefix: node.One(lrPrefix).IRI(), regex: readRegex(node.Optional(lrRegex))}}
	case literalBased:
		checkProperties(node, lrRegex)
		return naming{{regex: readRegex(node.Optional(lrRegex))}}
	case singletonIRI:
		checkProperties(node, name, lrLabel, lrIRI)
		return naming{{name: readName(node.One(name, lrLabel)), term: rdf.IRI(node.One(lrIRI).IRI())}}
	case singletonLiteral:
		checkProperties(node, name, lrLiteral)
		literal := node.One(lrLiteral)
		literal.Text() // reports anything but a literal
		return naming{{name: readName(node.One(name)), term: literal.Term}}
	case composite:
		return readComponents(node, what, nested)
	}
	node.Problemf("the mapping does not say how it maps; "+
		"give it lr:prefixOfIRIs, lr:%s with lr:iri, or lr:componentMappings",
		strings.TrimPrefix(name, vocab.LR))
	return nil
}

func readComponents(node resource.Node, what string, nested bool) (rules naming) {
	if nested {
		node.Problemf("a composite mapping cannot hold another; move its components to the outer list")
		return nil
	}
	checkProperties(node, lrComponents)
	list := node.One(lrComponents)
	if list.Term == rdf.IRI(rdf.RDFNil) {
		list.Problemf("lr:componentMappings is empty; list at least one mapping")
	}
	for _, component := range list.List() {
		rules = append(rules, readNaming(component, what, true)...)
	}
	return rules
}

// inferSort goes by the properties of a mapping, in HeFQUIN's order. It returns "" if they tell nothing.
func inferSort(node resource.Node, name string, literals bool) string {
	switch {
	case node.Has(lrRegex):
		return regexBased
	case node.Has(lrPrefix):
		return prefixBased
	case literals && node.Has(lrLiteral) && !node.Has(lrIRI):
		return singletonLiteral
	case node.Has(name, lrLabel, lrIRI):
		return singletonIRI
	case node.Has(lrComponents):
		return composite
	}
	return ""
}

// declaredSorts returns the sorts of a mapping's lr: classes. The abstract class has none.
func declaredSorts(node resource.Node, what string, known ...string) (sorts []string, ok bool) {
	classes := make([]string, len(known))
	for i, sort := range known {
		classes[i] = "lr:" + sort + what + "Mapping"
	}
	for _, class := range node.Types() {
		local, isLR := strings.CutPrefix(class, vocab.LR)
		if i := slices.Index(classes, "lr:"+local); i >= 0 {
			sorts = append(sorts, known[i])
		} else if isLR && local != what+"Mapping" {
			node.Problemf("lr:%s is not a class of lr:%sMapping; the nearest is %s",
				local, what, diag.Nearest("lr:"+local, classes))
			return nil, false
		}
	}
	return sorts, true
}

// checkProperties reports the lr: properties of a node that nothing reads. One that does not exist is a problem, since
// a default would silently take its place.
func checkProperties(node resource.Node, read ...string) {
	known := []string{lrLabelPredicate, lrNodeMapping, lrLabelMapping, lrTypeMapping, lrNameMapping,
		lrPrefix, lrRegex, lrIRI, lrLiteral, lrLabel, lrPropertyName, lrComponents}
	short := func(iri string) string { return "lr:" + strings.TrimPrefix(iri, vocab.LR) }
	for _, predicate := range node.Predicates() {
		switch value := node.All(predicate)[0]; {
		case strings.HasPrefix(predicate, strings.Replace(vocab.LR, "http:", "https:", 1)):
			value.Problemf("unknown namespace in <%s>; lr: is <%s>", predicate, vocab.LR)
		case !strings.HasPrefix(predicate, vocab.LR) || slices.Contains(read, predicate):
		case slices.Contains(known, predicate):
			value.Warnf("%s is ignored here; remove it", short(predicate))
		default:
			value.Problemf("unknown term %s; the nearest known term is %s",
				short(predicate), short(diag.Nearest(predicate, known)))
		}
	}
}

func readRegex(node resource.Node) *regexp2.Regexp {
	if !node.Exists() {
		return nil
	}
	// The expression is first compiled alone, so that a stray parenthesis cannot escape the anchors.
	regex, err := regexp2.Compile(node.Text(), regexp2.RE2)
	if err == nil {
		regex, err = regexp2.Compile(`\A(?:`+node.Text()+`)\z`, regexp2.RE2)
	}
	if err != nil {
		node.Problemf("lr:regex is not a regular expression: %v", err)
	}
	return regex
}

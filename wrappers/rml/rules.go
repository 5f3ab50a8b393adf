package rml

import (
	"slices"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

// Rule gives one triple for each row of a logical source. A mapping's rules are what package unfold runs backwards.
type Rule struct {
	Source                     *LogicalSource
	Subject, Predicate, Object *TermMap
	Graphs                     []*TermMap
	// Parent, unless nil, is the source that Object reads, in the rows that meet the Join conditions.
	Parent *LogicalSource
	Join   []JoinCondition
}

// References returns what the rule reads in the rows of its Source.
func (r Rule) References() (references []string) {
	maps := []*TermMap{r.Subject, r.Predicate}
	if r.Parent == nil {
		maps = append(maps, r.Object)
	}
	for _, condition := range r.Join {
		maps = append(maps, condition.Child)
	}
	for _, m := range maps {
		references = append(references, m.References...)
	}
	return references
}

// JoinCondition says that two values are equal.
type JoinCondition struct{ Child, Parent *TermMap }

// LogicalSource is an iteration over rows. Rules that read the same rows share one.
type LogicalSource struct {
	Source
	// Format is a [Relation] for a database.
	Format   sources.Format
	Iterator string
	// Nulls are the texts that mean no value.
	Nulls []string

	own *logicalSource
}

// TermMap is a constant, a reference, a template, a computation or, with none of these, a blank node for each row.
type TermMap struct {
	Constant   rdf.Term
	References []string
	// Computed says that a function, an expression or a condition has a part in the terms, which then cannot be worked
	// backwards. References lists all that it reads, and may be empty. Only Kind, Base, ID and Position are set besides,
	// and a literal may have any datatype or language.
	Computed bool
	// Texts stand around the references of a template, and are nil otherwise.
	Texts []string
	// Kind is that of the terms. The sides of a join condition are literals.
	Kind               rdf.Kind
	Encoding           Encoding
	Language, Datatype *TermMap
	// Base is the base IRI that the triples map declares, or "".
	Base string
	// HasNotation says that the map declares how its numbers or dates are spelt.
	HasNotation bool
	// ID tells apart the blank nodes that different maps make for one row.
	ID       int
	Position diag.Position

	own      *termMap
	shortcut shortcut
}

// Encoding says which characters of a value are percent-encoded when it is put into a template.
type Encoding uint8

// The encodings.
const (
	Verbatim Encoding = iota
	IRISafe
	URISafe
)

// Append appends the encoded text.
func (e Encoding) Append(b []byte, text string) []byte {
	if e == Verbatim {
		return append(b, text...)
	}
	return appendSafe(b, text, e == URISafe)
}

// HasScheme reports whether an IRI is absolute.
func HasScheme(iri string) bool { return hasScheme(iri) }

// IsLanguageTag reports whether a text has the shape of a language tag.
func IsLanguageTag(tag string) bool { return isLanguageTag(tag) }

// Rules returns a rule for each combination of a predicate map and an object map.
func (m *Mapping) Rules() (rules []Rule) {
	shared := map[*logicalSource]*LogicalSource{}
	export := func(s *logicalSource) *LogicalSource {
		if shared[s] == nil {
			shared[s] = &LogicalSource{Source: s.document.Source, Format: s.document.format, Iterator: s.iterator,
				Nulls: s.nulls, own: s}
		}
		return shared[s]
	}
	for _, triples := range m.maps {
		for _, r := range triples.rules {
			rule := Rule{Source: export(triples.source), Subject: triples.export(triples.subject)}
			for _, graph := range slices.Concat(triples.graphs, r.graphs) {
				rule.Graphs = append(rule.Graphs, triples.export(graph))
			}
			for _, predicate := range r.predicates {
				rule.Predicate = triples.export(predicate)
				for _, object := range r.objects {
					rule.Object = triples.export(object)
					rules = append(rules, rule)
				}
				for _, j := range r.joins {
					joined := rule
					joined.Object = j.parent.export(j.parent.subject)
					for i, child := range j.childKeys {
						joined.Parent = export(j.parent.source)
						joined.Join = append(joined.Join, JoinCondition{triples.export(child),
							j.parent.export(j.parentKeys[i])})
					}
					rules = append(rules, joined)
				}
			}
		}
	}
	return rules
}

func (t *triplesMap) export(m *termMap) *TermMap {
	if m == nil {
		return nil
	}
	exported := &TermMap{Computed: m.isComputed(), Kind: rdf.KindIRI, Base: t.base, ID: m.id, Position: m.position,
		own:      m,
		shortcut: shortcutOf(m)}
	if exported.Computed {
		m.reads(func(reference int) {
			if name := t.source.references[reference]; !slices.Contains(exported.References, name) {
				exported.References = append(exported.References, name)
			}
		})
	} else {
		exported.Constant, exported.Texts, exported.HasNotation = m.constant, m.texts, m.notation != notation{}
		exported.Language, exported.Datatype = t.export(m.language), t.export(m.datatype)
		for _, reference := range m.references {
			exported.References = append(exported.References, t.source.references[reference])
		}
	}
	switch {
	case m.termType == blankType:
		exported.Kind = rdf.KindBlank
	case m.termType == literalType, m.termType == keyType:
		exported.Kind = rdf.KindLiteral
	case m.termType == iriType && m.texts != nil:
		exported.Encoding = IRISafe
	case m.termType == uriType && m.texts != nil:
		exported.Encoding = URISafe
	}
	return exported
}

package sql

import (
	"strings"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml"
)

// directMapping returns the rules of the W3C Direct Mapping, for the tables and views that need no schema's name.
func (s *schema) directMapping(base string) []rml.Rule {
	encode := func(name string) string { return string(rml.IRISafe.Append(nil, name)) }
	iri := func(text string) *rml.TermMap { return &rml.TermMap{Constant: rdf.IRI(text)} }
	reference := func(t *table, index int) *rml.TermMap {
		return &rml.TermMap{Kind: rdf.KindLiteral, References: []string{t.columns[index].Name}}
	}
	sources, subjects := map[*table]*rml.LogicalSource{}, map[*table]*rml.TermMap{}
	for i, t := range s.tables {
		if !t.isMapped() {
			continue
		}
		sources[t] = &rml.LogicalSource{Format: rml.Relation{Table: t.sql}}
		subjects[t] = &rml.TermMap{Kind: rdf.KindBlank, ID: i}
		if t.primary == nil {
			continue
		}
		subject, before := &rml.TermMap{Kind: rdf.KindIRI, Encoding: rml.IRISafe}, base+encode(t.name)+"/"
		for _, index := range t.primary {
			name := t.columns[index].Name
			subject.Texts, subject.References = append(subject.Texts, before+encode(name)+"="),
				append(subject.References, name)
			before = ";"
		}
		subject.Texts, subjects[t] = append(subject.Texts, ""), subject
	}

	rules := []rml.Rule{}
	for _, t := range s.tables {
		if !t.isMapped() {
			continue
		}
		class := base + encode(t.name)
		rule := func(predicate string, object *rml.TermMap) rml.Rule {
			return rml.Rule{Source: sources[t], Subject: subjects[t], Predicate: iri(predicate), Object: object}
		}
		rules = append(rules, rule(rdf.RDFType, iri(class)))
		for index, c := range t.columns {
			rules = append(rules, rule(class+"#"+encode(c.Name), reference(t, index)))
		}
		for _, l := range t.links {
			if !l.parent.isMapped() {
				continue
			}
			var names []string
			var conditions []rml.JoinCondition
			for i, index := range l.columns {
				names = append(names, encode(t.columns[index].Name))
				conditions = append(conditions, rml.JoinCondition{Child: reference(t, index),
					Parent: reference(l.parent, l.parentColumns[i])})
			}
			joined := rule(class+"#ref-"+strings.Join(names, ";"), subjects[l.parent])
			joined.Parent, joined.Join = sources[l.parent], conditions
			rules = append(rules, joined)
		}
	}
	return rules
}

// isMapped reports whether a mapping that is made from the catalog covers the table.
func (t *table) isMapped() bool { return t.visible && t.kind != partTable && len(t.columns) > 0 }

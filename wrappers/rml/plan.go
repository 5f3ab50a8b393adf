package rml

import (
	"slices"

	"github.com/fedquery/fedquery/rdf"
)

// pass is one reading of a document.
type pass struct {
	document *document
	scans    []*scan
}

// scan is the work to do for each row of a logical source.
type scan struct {
	source *logicalSource
	needed []bool
	// parents are the joins whose index this scan builds, and maps the triples maps that it runs.
	parents []*join
	maps    []*triplesMap
}

type passes []*pass

// plan returns the passes that index the parents of joins, followed by those that give triples.
// Unless predicates is nil, it leaves out the rules that cannot give one of them.
func (m *Mapping) plan(predicates []rdf.Term) passes {
	var indexing, giving passes
	for _, whole := range m.maps {
		triples := *whole
		if predicates != nil {
			triples.rules = slices.DeleteFunc(slices.Clone(whole.rules), func(r *rule) bool { return !r.canGive(predicates) })
			if len(triples.rules) == 0 {
				continue
			}
		}
		child := giving.scanOf(triples.source)
		child.maps = append(child.maps, &triples)
		child.need(triples.subject)
		child.need(triples.graphs...)
		for _, rule := range triples.rules {
			child.need(slices.Concat(rule.predicates, rule.objects, rule.graphs)...)
			for _, join := range rule.joins {
				parent := child
				if len(join.childKeys) > 0 {
					parent = indexing.scanOf(join.parent.source)
					parent.parents = append(parent.parents, join)
				}
				child.need(join.childKeys...)
				parent.need(join.parentKeys...)
				parent.need(join.parent.subject)
			}
		}
	}
	return append(indexing, giving...)
}

func (all *passes) scanOf(source *logicalSource) *scan {
	at := slices.IndexFunc(*all, func(p *pass) bool { return p.document == source.document })
	if at < 0 {
		at, *all = len(*all), append(*all, &pass{document: source.document})
	}
	p := (*all)[at]
	for _, s := range p.scans {
		if s.source == source {
			return s
		}
	}
	s := &scan{source: source, needed: make([]bool, len(source.references))}
	p.scans = append(p.scans, s)
	return s
}

func (s *scan) need(maps ...*termMap) {
	for _, m := range maps {
		m.reads(func(reference int) { s.needed[reference] = true })
	}
}

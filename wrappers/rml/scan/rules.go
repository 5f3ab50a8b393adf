package scan

import (
	"context"
	"slices"

	"github.com/fedquery/fedquery/internal/spool"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml"
)

// armRule is a rule of the mapping that may match an arm. It does not change, and workers share it.
type armRule struct {
	*rml.Rule
	arm int
	// The tests are nil where any term will do.
	hasPredicate, hasObject func(rdf.Term) bool
	// graphOf returns the graph of a match for a triple of some graph, if the arm can see that.
	graphOf func(rdf.Term) (rdf.Term, bool)
	// A rule with a join gives keys, under which parents has the objects.
	childKeys []*rml.TermMap
	parents   *spool.Index
}

// newArmRule reads the parent of a rule that has one. The caller closes the index of it.
func (e *evaluation) newArmRule(ctx context.Context, rule *rml.Rule, number int) (_ *armRule, err error) {
	arm := e.Arms[number]
	r := &armRule{Rule: rule, arm: number, graphOf: e.graphTest(arm.Graph, arm.Optional),
		hasPredicate: e.admits(arm.Predicate, arm.Optional), hasObject: e.admits(arm.Object, arm.Optional)}
	if arm.Object.IsLiteral() {
		watch := e.slips.constant(arm.Triple)
		r.hasObject = func(term rdf.Term) bool { return watch.equals(term, arm.Object) }
	}
	if rule.Parent != nil {
		r.parents, err = e.indexParents(ctx, r)
	}
	return r, err
}

func (e *evaluation) graphTest(pattern rdf.Term, optional bool) func(rdf.Term) (rdf.Term, bool) {
	dataset, admits := e.request.Dataset, e.admits(pattern, optional)
	return func(graph rdf.Term) (rdf.Term, bool) {
		switch {
		case pattern.IsZero() && dataset == nil:
			return graph, graph.IsZero()
		case pattern.IsZero():
			return rdf.Term{}, graph.IsIRI() && slices.Contains(dataset.Default, graph.Value())
		case graph.IsZero(), dataset != nil && (!graph.IsIRI() || !slices.Contains(dataset.Named, graph.Value())):
			return graph, false
		}
		return graph, admits == nil || admits(graph)
	}
}

// maps returns the term maps that read the rule's own source, but for its subject.
func (r *armRule) maps() []*rml.TermMap {
	maps := append(slices.Concat(r.Graphs, r.childKeys), r.Predicate)
	if r.Parent == nil {
		maps = append(maps, r.Object)
	}
	return maps
}

// scratch holds the terms of one row while they are combined.
type scratch struct{ predicates, objects, graphs []rdf.Term }

// appendMatches appends what the rule gives in a row. For a join, the objects are its keys.
func (r *armRule) appendMatches(matches []match, row *rml.Row, s *scratch) []match {
	s.objects = s.objects[:0]
	if r.parents == nil {
		s.objects = only(row.Terms(s.objects, r.Object), r.hasObject)
	} else {
		for _, key := range row.JoinKeys(r.childKeys) {
			s.objects = append(s.objects, rdf.String(key))
		}
	}
	if len(s.objects) == 0 {
		return matches
	}
	s.predicates = only(row.Terms(s.predicates[:0], r.Predicate), r.hasPredicate)
	s.graphs = row.Graphs(s.graphs[:0], r.Graphs)
	for _, graph := range s.graphs {
		graph, seen := r.graphOf(graph)
		for i := 0; seen && i < len(s.predicates); i++ {
			for _, object := range s.objects {
				matches = append(matches, match{s.predicates[i], object, graph})
			}
		}
	}
	return matches
}

func only(terms []rdf.Term, test func(rdf.Term) bool) []rdf.Term {
	if test == nil {
		return terms
	}
	return slices.DeleteFunc(terms, func(term rdf.Term) bool { return !test(term) })
}

// resolve replaces the keys in the matches from some place on by the objects that they join with.
func (r *armRule) resolve(matches []match, from int, s *scratch) (_ []match, err error) {
	if r.parents == nil {
		return matches, nil
	}
	end := len(matches)
	for i := from; i < end && err == nil; i++ {
		m := matches[i]
		s.objects, err = r.parents.Find(s.objects[:0], m[objectPlace])
		for _, m[objectPlace] = range s.objects {
			matches = append(matches, m)
		}
	}
	return slices.Delete(matches, from, end), err
}

// withoutRepeats keeps the first of equal matches.
func withoutRepeats(matches []match) []match {
	const few = 8
	if len(matches) < 2 {
		return matches
	}
	kept := matches[:0]
	var seen map[match]bool
	if len(matches) > few {
		seen = make(map[match]bool, len(matches))
	}
	for _, m := range matches {
		if seen == nil && slices.Contains(kept, m) || seen[m] {
			continue
		}
		if kept = append(kept, m); seen != nil {
			seen[m] = true
		}
	}
	return kept
}

// indexParents reads the parent of a join, and keeps those of its subjects that can be objects of the arm.
func (e *evaluation) indexParents(ctx context.Context, r *armRule) (*spool.Index, error) {
	var keys []*rml.TermMap
	for _, condition := range r.Join {
		r.childKeys, keys = append(r.childKeys, condition.Child), append(keys, condition.Parent)
	}
	rows, maps := spool.NewDistinct(e.memory, 2, 1), append(slices.Clone(keys), r.Object)
	defer rows.Close()
	p := &pass{evaluation: e, source: r.Parent, maps: maps,
		start: func(out *outbox) worker { return &parentWorker{r, keys, maps, out} },
		take:  func(_ blockKind, block spool.Block) error { return rows.AddBlock(block) }}
	if err := p.run(ctx); err != nil {
		return nil, err
	}
	if err := p.report(ctx, true); err != nil {
		return nil, err
	}
	return rows.Index(ctx)
}

type parentWorker struct {
	rule       *armRule
	keys, maps []*rml.TermMap
	out        *outbox
}

func (w *parentWorker) read(part rml.Part) error {
	var subjects []rdf.Term
	return part.Rows(w.maps, func(row *rml.Row) error {
		subjects = only(row.Terms(subjects[:0], w.rule.Object), w.rule.hasObject)
		for _, subject := range subjects {
			for _, key := range row.JoinKeys(w.keys) {
				if err := w.out.write(keyedRows, []rdf.Term{rdf.String(key), subject}); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (*parentWorker) finish() error { return nil }
func (*parentWorker) release()      {}

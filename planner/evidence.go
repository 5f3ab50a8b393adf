package planner

import (
	"slices"
	"sync"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/summary"
)

// evidence is what is known of the matches of one triple pattern at one member. The zero evidence knows nothing.
type evidence struct {
	// none is proof that there is no match.
	none bool
	// rows is set if counted is, and is a lower bound if capped is.
	rows            float64
	counted, capped bool
	// terms and blanks describe subject, predicate and object.
	terms  [3]*summary.Terms
	blanks [3]presence
}

type presence uint8

const (
	unseen presence = iota
	absent
	present
)

func presenceOf(seen bool) presence {
	if seen {
		return present
	}
	return absent
}

// witness is the source of evidence about one member of the union: a summary, or the probes of this query.
type witness struct {
	summary *summary.Member
	probed  map[rdf.Triple]evidence
}

// shapeOf returns a pattern with zero terms for its variables, and for whatever else a probe cannot ask about.
func shapeOf(t rdf.Triple) rdf.Triple {
	terms := t.Terms()
	for i, term := range terms {
		if term.IsVariable() || term.IsTriple() || !sendable(term) {
			terms[i] = rdf.Term{}
		}
	}
	return rdf.Triple{Subject: terms[0], Predicate: terms[1], Object: terms[2]}
}

// gatherEvidence finds a witness for each member, side by side.
func (p *planner) gatherEvidence(sources []*source, triples []rdf.Triple) {
	var shapes []rdf.Triple
	for _, t := range triples {
		if shape := shapeOf(t); !cannotMatch(patternOf(shape)) && !slices.Contains(shapes, shape) {
			shapes = append(shapes, shape)
		}
	}
	if p.Offline || p.dataset != nil || len(shapes) == 0 {
		return
	}
	witnesses := make([]witness, len(sources))
	var probes sync.WaitGroup
	for i, s := range sources {
		known := p.summaryOf(s)
		if known != nil && known.Validator == "" {
			witnesses[i].summary = known
			continue
		}
		probes.Go(func() {
			if known != nil && p.isCurrent(s, known.Validator) {
				witnesses[i].summary = known
			} else {
				witnesses[i].probed = p.probeShapes(s, shapes)
			}
		})
	}
	probes.Wait()
	p.witnesses = make(map[*source]witness, len(sources))
	for i, s := range sources {
		p.witnesses[s] = witnesses[i]
	}
	p.probeFamilies(sources, triples)
}

func (p *planner) summaryOf(s *source) *summary.Member {
	if p.Summaries == nil {
		return nil
	}
	return p.Summaries(s.member)
}

// isCurrent asks a member whether its data is still in the state that a summary describes.
func (p *planner) isCurrent(s *source, validator string) bool {
	versioned, ok := members.As[members.Versioned](s.member.Source)
	if !ok {
		return false
	}
	version, known := p.Knowledge.versions.get(p.ctx, s.member.Name, evidenceLifetime, func() (string, error) { return versioned.Version(p.ctx) })
	return known && version == validator
}

// about returns the evidence for a shape. Substitution makes shapes that nobody has probed for, but all that holds of
// a wider shape holds of them too.
func (w witness) about(shape rdf.Triple) evidence {
	if w.summary != nil {
		return summarised(w.summary, shape)
	}
	s, p, o := shape.Subject, shape.Predicate, shape.Object
	for i, wider := range [...]rdf.Triple{shape, {Predicate: p, Object: o}, {Subject: s, Predicate: p}, {Predicate: p}} {
		if e, ok := w.probed[wider]; ok {
			e.counted = e.counted && (i == 0 || wider == shape)
			return e
		}
	}
	return evidence{}
}

func summarised(member *summary.Member, shape rdf.Triple) evidence {
	triples := &member.All
	if !shape.Predicate.IsZero() {
		triples = member.Predicates[shape.Predicate.Value()]
	}
	if triples == nil || triples.Count == 0 {
		return evidence{none: true, counted: true}
	}
	e := evidence{rows: float64(triples.Count), counted: true, terms: [3]*summary.Terms{&triples.Subjects, nil, &triples.Objects}}
	e.blanks = [3]presence{presenceOf(triples.Subjects.Blanks), absent, presenceOf(triples.Objects.Blanks)}
	for i, term := range shape.Terms() {
		if i == 1 || term.IsZero() {
			continue
		}
		if !e.terms[i].MayContain(summary.KeyOf(term)) {
			return evidence{none: true, counted: true}
		}
		e.rows /= float64(max(e.terms[i].Distinct, 1))
	}
	if instances, ok := member.Classes[shape.Object.Value()]; ok && shape.Subject.IsZero() && shape.Predicate.Value() == rdf.RDFType {
		e.rows = float64(instances)
	}
	return e
}

// tally is the size of a triple pattern, summed over the members of a source.
type tally struct {
	rows          float64
	known, capped bool
}

// tallyOf counts a triple pattern from the evidence that source selection has gathered.
func (p *planner) tallyOf(s *source, t rdf.Triple) tally {
	if _, ok := p.witnesses[s.members()[0]]; !ok {
		return tally{}
	}
	type key struct {
		*source
		rdf.Triple
	}
	shape := shapeOf(t)
	if known, ok := p.tallies.Load(key{s, shape}); ok {
		return known.(tally)
	}
	sum := tally{known: true}
	for _, part := range s.members() {
		e := p.witnesses[part].about(shape)
		sum = tally{sum.rows + e.rows, sum.known && e.counted, sum.capped || e.capped}
	}
	p.tallies.Store(key{s, shape}, sum)
	return sum
}

// patternOf returns a triple pattern with the given shape.
func patternOf(shape rdf.Triple) rdf.Triple {
	terms := shape.Terms()
	for i, name := range [...]string{"s", "p", "o"} {
		if terms[i].IsZero() {
			terms[i] = rdf.Variable(name)
		}
	}
	return rdf.Triple{Subject: terms[0], Predicate: terms[1], Object: terms[2]}
}

// occurrence is a position in a triple pattern.
type occurrence struct {
	shape    rdf.Triple
	position int
}

// occurrences returns the places in which every solution of a pattern matches a variable.
func occurrences(op algebra.Op, name string) (found []occurrence) {
	inputs := algebra.Inputs(op)
	switch op := op.(type) {
	case *algebra.BGP:
		for _, t := range op.Patterns {
			for i, term := range t.Terms() {
				if term == rdf.Variable(name) {
					found = append(found, occurrence{shapeOf(t), i})
				}
			}
		}
	case *algebra.Project:
		if !slices.Contains(op.Vars, name) {
			return nil
		}
	case *algebra.LeftJoin, *algebra.Minus:
		inputs = inputs[:1]
	case *algebra.Join, *algebra.Filter, *algebra.Distinct, *algebra.Extend:
	default:
		return nil
	}
	for _, input := range inputs {
		found = append(found, occurrences(input, name)...)
	}
	return found
}

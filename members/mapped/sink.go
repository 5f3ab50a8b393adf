package mapped

import (
	"context"
	"crypto/sha256"
	"slices"

	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/wrappers/vocabmap"
)

// sink passes on the global solutions of local ones, each once.
type sink struct {
	query *vocabmap.Query
	out   members.Sink
	// indexes holds each output column's place in a global solution, or -1.
	indexes []int
	row     []rdf.Term
	text    []byte

	// seen holds only the solutions that can come twice.
	seen map[digest]struct{}
	// sentUnrecorded is set once a solution has gone out that would not be recognised in another response.
	sentUnrecorded bool

	// Where labels hold for one response only, solutions with blank nodes go into seenInResponse instead, and
	// outlines has the response in which each was first seen if its labels are disregarded.
	scopedBlanks   bool
	seenInResponse map[digest]struct{}
	outlines       map[digest]int
	response       int
	responseIsOpen bool
	// unsure is set if solutions of two responses differ in nothing but blank nodes, and so may be one.
	unsure bool
}

// digest stands for a solution, whatever its size. At 128 bits, two solutions do not share one.
type digest [16]byte

func newSink(query *vocabmap.Query, vars []string, blanks members.BlankScope, out members.Sink) *sink {
	s := &sink{
		query: query, out: out, row: make([]rdf.Term, len(vars)), scopedBlanks: blanks == members.BlanksPerResponse,
		seen: map[digest]struct{}{}, seenInResponse: map[digest]struct{}{}, outlines: map[digest]int{},
	}
	for _, name := range vars {
		index := -1
		if query.Shows(name) {
			index = query.Index(name)
		}
		s.indexes = append(s.indexes, index)
	}
	return s
}

func (s *sink) Row(local []rdf.Term) error {
	s.responseIsOpen = true
	for solution, mayRepeat := range s.query.Solutions(local) {
		if !mayRepeat {
			s.sentUnrecorded = true
		} else if !s.isNew(solution) {
			continue
		}
		for i, index := range s.indexes {
			s.row[i] = rdf.Term{}
			if index >= 0 {
				s.row[i] = solution[index]
			}
		}
		if err := s.out.Row(s.row); err != nil {
			return err
		}
	}
	return nil
}

func (s *sink) EndResponse() error {
	s.response++
	s.responseIsOpen = false
	clear(s.seenInResponse)
	return s.out.EndResponse()
}

// startRequest ends a response that the inner member left open, as it may with its last one.
func (s *sink) startRequest() error {
	if s.responseIsOpen {
		return s.EndResponse()
	}
	return nil
}

// canRepeatAll reports whether every solution so far would be dropped if it came again in another response.
func (s *sink) canRepeatAll() bool { return !s.sentUnrecorded }

func (s *sink) isNew(solution []rdf.Term) bool {
	seen := s.seen
	if s.scopedBlanks && slices.ContainsFunc(solution, hasBlank) {
		seen, s.sentUnrecorded = s.seenInResponse, true
		outline := s.digest(withoutLabels(solution))
		if first, known := s.outlines[outline]; !known {
			s.outlines[outline] = s.response
		} else if first != s.response {
			s.unsure = true
		}
	}
	before := len(seen)
	seen[s.digest(solution)] = struct{}{}
	return len(seen) > before
}

func (s *sink) digest(solution []rdf.Term) digest {
	s.text = s.text[:0]
	for _, term := range solution {
		s.text = append(term.Append(s.text), ' ')
	}
	sum := sha256.Sum256(s.text)
	return digest(sum[:len(digest{})])
}

func hasBlank(term rdf.Term) bool {
	return term.IsBlank() || term.IsTriple() && (hasBlank(term.Triple().Subject) || hasBlank(term.Triple().Object))
}

func withoutLabels(solution []rdf.Term) []rdf.Term {
	outline := make([]rdf.Term, len(solution))
	for i, term := range solution {
		outline[i] = algebra.MapTerm(term, func(part rdf.Term) rdf.Term {
			if part.IsBlank() {
				return rdf.Blank("b")
			}
			return part
		})
	}
	return outline
}

func warnOfBlanks(ctx context.Context) {
	journal.From(ctx).Warn("a member with vocabulary mappings sent matches with blank nodes in several responses; " +
		"blank nodes cannot be compared across responses, so a match that it states under two local terms counts twice")
}

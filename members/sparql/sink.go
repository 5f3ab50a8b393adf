package sparql

import (
	"context"
	"sync"

	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/lexical"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
)

// cleanSink looks over the rows of one request, and keeps the receiver's errors apart from the member's.
type cleanSink struct {
	members.Sink
	ctx    context.Context
	member *Member
	used   bool
	err    error
}

// malformedWarning is the key of the warning that a query gives once for each member.
type malformedWarning struct{ member *Member }

func (s *cleanSink) Row(terms []rdf.Term) error {
	for _, term := range terms {
		if term.IsIRI() && lexical.HasNonIRIChar(term.Value()) {
			journal.PerQuery[sync.Once](s.ctx, malformedWarning{s.member}).Do(func() {
				journal.From(s.ctx).Warn("<%s> returned malformed IRIs, such as %.200q; they are kept as they are",
					s.member.client.Member(), term.Value())
			})
		}
	}
	s.used, s.err = true, s.Sink.Row(terms)
	return s.err
}

func (s *cleanSink) EndResponse() error {
	s.err = s.Sink.EndResponse()
	return s.err
}

// normalizeIntegers gives xsd:integer to the literals of its derived types, such as xsd:int.
func normalizeIntegers(row []rdf.Term) {
	for i, term := range row {
		if family(term) == rdf.XSDInteger {
			row[i] = rdf.Literal(term.Value(), rdf.XSDInteger)
		}
	}
}

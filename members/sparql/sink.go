package sparql

import (
	"context"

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

func (m *Member) sinkFor(ctx context.Context, out members.Sink) *cleanSink {
	return &cleanSink{Sink: out, ctx: ctx, member: m}
}

// The subjects of warnings that a query gives once for each member.
type (
	malformedWarning struct{ member *Member }
	taglessWarning   struct{ member *Member }
)

func (s *cleanSink) Row(terms []rdf.Term) error {
	for _, term := range terms {
		switch {
		case term.IsIRI():
			if lexical.HasNonIRIChar(term.Value()) {
				journal.WarnOnce(s.ctx, malformedWarning{s.member}, "<%s> returned malformed IRIs, such as %.200q; "+
					"they are kept as they are", s.member.client.Member(), term.Value())
			}
		case term.Datatype() == rdf.RDFLangString && term.Language() == "":
			journal.WarnOnce(s.ctx, taglessWarning{s.member}, "<%s> returned literals of the type rdf:langString that have no "+
				"language tag, such as %.200q; they are kept in solutions, and left out of graphs, which cannot hold them",
				s.member.client.Member(), term.Value())
		}
	}
	s.used, s.err = true, s.Sink.Row(terms)
	return s.err
}

func (s *cleanSink) EndResponse() error {
	s.err = s.Sink.EndResponse()
	return s.err
}

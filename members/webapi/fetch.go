package webapi

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/rdf"
)

// Input is what one call is made with.
type Input struct {
	Arguments map[string]rdf.Term
	// Body, unless nil, is sent in place of the described body.
	Body []byte
	// ContentType is that of Body, unless the description has one.
	ContentType string
	// raw asks for a reply even if its way to the next page cannot be read.
	raw bool
	// enough, unless nil, reports whether the pages so far give all that is wanted.
	enough func() bool
	// oneByOne asks for no page before it is needed.
	oneByOne bool
	// gap, unless nil, is told why items are missing, in place of the query.
	gap func(string)
}

// WithoutBody returns a member whose calls bring their own bodies. The parameters of the described one fall away.
func WithoutBody(member federation.Member) federation.Member {
	member.Method, member.Call.BodyTemplate = cmp.Or(member.Method, http.MethodPost), ""
	if t, err := newRequestTemplate(member, ""); err == nil { // New reports a fault
		member.Parameters = slices.DeleteFunc(slices.Clone(member.Parameters), func(p members.Parameter) bool { return !t.uses(p.Name) })
	}
	return member
}

// Writes reports whether the member's call changes something, so that only Write can make it.
func (m *Member) Writes() bool { return m.template.writes }

// Preview returns the request for a call's first page without sending it. It lacks what the client adds: the
// credentials and the fixed headers.
func (m *Member) Preview(input Input) (access.Request, error) {
	return m.request(input, m.pagination.first())
}

// Fetch makes a call and gives each page's reply, unmapped, to each. It refuses a call that writes. Its errors are
// those of Load, except that a status with fq:KeepRow stays an [*access.StatusError].
func (m *Member) Fetch(ctx context.Context, input Input, each func(*Reply) error) error {
	if m.Writes() {
		return m.refuseWrite()
	}
	return m.Write(ctx, input, each)
}

// Write is Fetch for a caller who has allowed writes. A write is never sent again once it may have arrived.
func (m *Member) Write(ctx context.Context, input Input, each func(*Reply) error) error {
	input.raw = true
	return m.settle(ctx, input.Arguments, m.walk(ctx, input, each))
}

// Map gives the quads of a reply to add, as Load would.
func (m *Member) Map(ctx context.Context, reply *Reply, add func(rdf.Quad) error) error {
	return m.client.RedactError(m.graph(ctx, reply, nil, add))
}

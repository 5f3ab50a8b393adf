package sql

import (
	"reflect"
	"slices"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/wrappers/rml/unfold"
)

// translation is a request with its plan and statement, or the reason why it has none.
type translation struct {
	request members.Request
	plan    *unfold.Plan
	printed statement
	err     error
}

// translate remembers its last result, since a query that goes to the member whole is offered and then asked.
// Translating a lookup takes longer than running it.
func (s *schema) translate(request members.Request) (*unfold.Plan, statement, error) {
	t := s.last.Load()
	if t == nil || !sameRequest(t.request, request) {
		t = &translation{request: request}
		t.plan, t.err = s.view.Unfold(request)
		if t.err == nil && t.plan.Query != nil {
			t.printed, t.err = s.print(t.plan.Query)
		}
		if len(request.KeyVars) == 0 {
			s.last.Store(t)
		}
	}
	return t.plan, t.printed, t.err
}

func sameRequest(a, b members.Request) bool {
	return len(b.KeyVars) == 0 && slices.Equal(a.Vars, b.Vars) && reflect.DeepEqual(a, b)
}

package access

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
)

// pager is an Evaluator that gets one row from each of its addresses.
type pager struct {
	members.Evaluator
	client    *Client
	addresses []string
}

func (p pager) Evaluate(ctx context.Context, _ members.Request, out members.Sink) error {
	for _, address := range p.addresses {
		_, err := fetch(ctx, p.client, Request{URL: address})
		if err == nil {
			err = out.Row(nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

type rowCount int

func (n *rowCount) Row([]rdf.Term) error { *n++; return nil }
func (n *rowCount) EndResponse() error   { return nil }

func TestHandlersOfEvaluators(t *testing.T) {
	on := func(from, to int, action federation.Action) federation.StatusHandler {
		return federation.StatusHandler{Status: federation.StatusRange{From: from, To: to}, Action: action}
	}
	c, address := onLoopback(t, federation.Access{OnStatus: []federation.StatusHandler{
		on(400, 599, federation.SkipAndRecord), on(404, 404, federation.NoResults), on(409, 409, federation.MapBody), on(202, 202, federation.Fail),
	}}, func(w http.ResponseWriter, r *http.Request) {
		var status int
		if _, err := fmt.Sscanf(r.URL.Path, "/%d", &status); err == nil {
			w.WriteHeader(status)
		}
	})
	for _, test := range []struct {
		statuses string
		keys     int
		want     string
	}{
		{"404", 1, "0 rows, 0 recorded, partial false: <nil>"},
		{"404", 2, "0 rows, 0 recorded, partial false: the request is too large"},
		{"200 404", 0, "1 rows, 0 recorded, partial false: replied 404"},
		{"409", 0, "1 rows, 0 recorded, partial false: <nil>"},
		{"202", 0, "0 rows, 0 recorded, partial false: replied 202"},
		{"500", 3, "0 rows, 3 recorded, partial true: <nil>"},
		{"200 403", 0, "1 rows, 1 recorded, partial true: <nil>"},
	} {
		member, request := pager{client: c}, members.Request{KeyVars: []string{"x"}}
		for status := range strings.FieldsSeq(test.statuses) {
			member.addresses = append(member.addresses, address+"/"+status)
		}
		for i := range test.keys {
			request.Keys = append(request.Keys, []rdf.Term{rdf.String(fmt.Sprint(i))})
		}
		var rows rowCount
		var rejects strings.Builder
		ctx, j := newQuery(t)
		j.WriteRejectsTo(&rejects)
		err := c.WithHandlers(member).(members.Evaluator).Evaluate(ctx, request, &rows)
		got := fmt.Sprintf("%d rows, %d recorded, partial %v: %v", rows, strings.Count(rejects.String(), "\n"), j.Partial(), err)
		if !strings.HasPrefix(got, test.want) {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

// able has every optional ability, and one that no release has yet.
type able struct {
	members.Evaluator
	members.Restricted
	members.Explainer
	members.Negotiator
	members.Vocabulary
	members.Versioned
	io.Closer
	fmt.Stringer
}

func finds[T any](member, owner members.Member) bool {
	ability, ok := members.As[T](member)
	return ok && any(ability) == any(owner)
}

func TestHandlersKeepEveryAbilityAndAddNone(t *testing.T) {
	c := New("member", federation.Access{OnStatus: []federation.StatusHandler{{Action: federation.NoResults}}}, "")
	inner := &able{}
	decorated := c.WithHandlers(inner)
	if decorated == members.Member(inner) {
		t.Fatal("the member is not decorated")
	}
	for i, kept := range []func(_, _ members.Member) bool{
		finds[members.Restricted], finds[members.Explainer], finds[members.Negotiator], finds[members.Vocabulary],
		finds[members.Versioned], finds[io.Closer], finds[fmt.Stringer],
	} {
		if !kept(decorated, inner) {
			t.Errorf("ability %d is lost", i)
		}
	}
	// Any other method would claim an ability for members that lack it.
	for method := range reflect.TypeOf(decorated).Methods() {
		if _, ok := reflect.TypeFor[members.Evaluator]().MethodByName(method.Name); !ok && method.Name != "Unwrap" {
			t.Errorf("the decorator has a method %s of its own", method.Name)
		}
	}
}

package mapped_test

import (
	"context"
	"reflect"
	"slices"
	"testing"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/members/mapped"
	"github.com/fedquery/fedquery/members/sparql"
	"github.com/fedquery/fedquery/members/tpf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

func newMapped(inner members.Evaluator, descriptor federation.Member) members.Evaluator {
	return mapped.New(inner, descriptor, new(access.Pool))
}

// Every method of the members that can have mappings must be passed on, future ones too.
func TestKeepsEveryAbility(t *testing.T) {
	// Members of one dialect answer offers alike, which does not hold under different mappings.
	withheld := []string{"Dialect"}
	for _, inner := range []members.Evaluator{&sparql.Member{}, &tpf.Member{}} {
		outer := reflect.ValueOf(newMapped(inner, federation.Member{VocabularyMappings: "rules.ttl"}))
		for i := range reflect.TypeOf(inner).NumMethod() {
			name := reflect.TypeOf(inner).Method(i).Name
			passed := outer.MethodByName(name)
			if has := passed.IsValid() && passed.Type() == reflect.ValueOf(inner).Method(i).Type(); has == slices.Contains(withheld, name) {
				t.Errorf("%T.%s: passed on is %t", inner, name, has)
			}
		}
		if outer.MethodByName("Unwrap").IsValid() {
			t.Error("a member that translates patterns must not be unwrapped")
		}
	}
}

// wary answers offers of unions in a given way.
type wary struct {
	members.Evaluator
	unions members.Support
}

func (wary) Learn(context.Context) error { return nil }

func (w wary) Offer(pattern algebra.Op) members.Support {
	for op := range algebra.All(pattern) {
		if _, ok := op.(*algebra.Union); ok {
			return w.unions
		}
	}
	return members.Exact
}

func TestOfferJudgesTheLocalPattern(t *testing.T) {
	rules := writeRules(t, t.TempDir(), ":l owl:equivalentProperty :g . :m owl:equivalentProperty :g .")
	for unions, want := range map[members.Support]members.Support{
		members.Exact: members.Exact, members.Undecided: members.Undecided,
		members.Inexact: members.Declined, members.Declined: members.Declined,
	} {
		member := newMapped(wary{&memory{triples: triples("a l 1 . b m 2")}, unions}, rules)
		if got := members.Offer(member, ask("?s g ?o . ?s p ?x").Pattern); got != want {
			t.Errorf("the inner member answers %d: got %d, want %d", unions, got, want)
		}
		// One triple pattern is always taken, if need be in parts.
		one := ask("?s g ?o")
		if got := answer(t.Context(), t, member, one); members.Offer(member, one.Pattern) != members.Exact || len(got) != 2 {
			t.Errorf("the inner member answers %d: got %q", unions, got)
		}
	}
}

package bolt

import (
	"errors"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// The tests against Neo4j are in package testbed.

type rowFunc func([]rdf.Term) error

func (f rowFunc) Row(terms []rdf.Term) error { return f(terms) }
func (rowFunc) EndResponse() error           { return nil }

func TestFailuresSayWhatToDo(t *testing.T) {
	// The listener accepts connections and never answers.
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer silent.Close()
	host := silent.Addr().String()
	for _, c := range []struct {
		scheme string
		access federation.Access
		want   string
	}{
		{"http", federation.Access{}, "write the address as bolt://127.0.0.1:7687"},
		{"https", federation.Access{}, "write the address as bolt+s://127.0.0.1:7687"},
		{"bolt", federation.Access{Auth: federation.Auth{Scheme: federation.Bearer, TokenEnv: "UNSET_TOKEN"}}, "UNSET_TOKEN"},
		{"bolt", federation.Access{ReadTimeout: 50 * time.Millisecond}, "fq:readTimeout allows more time"},
	} {
		descriptor := federation.Member{Protocol: federation.Bolt, Address: c.scheme + "://" + host, Access: c.access}
		member, err := New(descriptor, access.New("graph", descriptor.Access, descriptor.Address))
		if err != nil {
			t.Fatal(err)
		}
		all := &algebra.BGP{Patterns: []rdf.Triple{{Subject: rdf.Variable("s"), Predicate: rdf.Variable("p"), Object: rdf.Variable("o")}}}
		err = member.Evaluate(t.Context(), members.Request{Pattern: all}, rowFunc(func([]rdf.Term) error { return nil }))
		err = errors.Join(err, member.Close())
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

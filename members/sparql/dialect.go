package sparql

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// dialect is the kind of store behind an endpoint. Once it is known, it never changes.
type dialect int32

const (
	unknown dialect = iota
	// standard stores are sent all of SPARQL.
	standard
	// virtuoso runs many public endpoints, and answers much of standard SPARQL wrongly, with status 200.
	virtuoso
	// unrecognized stores gave no usable answer when asked what they are. They are sent only portable patterns.
	unrecognized
)

func (m *Member) dialect() dialect { return dialect(m.learned.Load()) }

func (m *Member) setDialect(d dialect) { m.learned.CompareAndSwap(int32(unknown), int32(d)) }

// Dialect returns "" until the kind of store is known. Members with the same other result answer offers alike.
func (m *Member) Dialect() string {
	name := [...]string{standard: "standard", virtuoso: "virtuoso", unrecognized: "unrecognized"}[m.dialect()]
	if name == "" {
		return ""
	}
	return fmt.Sprintf("%s fullPushdown=%t typedStrings=%t", name, m.settings.FullPushdown, m.settings.TypedStrings)
}

// Offer is exact at once for what every store answers correctly, and for the rest only at a standard store.
func (m *Member) Offer(pattern algebra.Op) members.Support {
	known := m.dialect()
	switch {
	case !m.Accepts(pattern):
		return members.Declined
	case m.settings.FullPushdown, needsTheStore(pattern):
		return members.Exact
	case known != virtuoso && bindsRegionalTag(pattern):
		return members.Declined
	case known == standard, isPortable(pattern):
		return members.Exact
	case asTopK(pattern) != nil, known == virtuoso && asSplittableGroup(pattern) != nil:
		return members.Inexact
	case known == unknown:
		return members.Undecided
	}
	return members.Declined
}

// half tells Virtuoso from other stores, behind a proxy too: it divides integers as SQL does.
var half = algebra.Apply("/", integer(1), integer(2))

// learnFromHalf takes the store's value for half.
func (m *Member) learnFromHalf(answer rdf.Term) {
	value, err := strconv.ParseFloat(answer.Value(), 64)
	switch {
	case err != nil:
	case value == 0.5:
		m.setDialect(standard)
	case value == 0:
		m.setDialect(virtuoso)
	}
}

func (m *Member) learnFromHeader(header http.Header) {
	if strings.HasPrefix(header.Get("Server"), "Virtuoso") {
		m.setDialect(virtuoso)
	}
}

// Learn finds out what kind of store this is, unless an earlier reply has shown it.
func (m *Member) Learn(ctx context.Context) error {
	if m.dialect() != unknown {
		return nil
	}
	columns := []string{"half"}
	pattern := &algebra.Extend{Input: algebra.JoinOf(), Var: columns[0], Expr: half}
	response, err := m.send(ctx, &algebra.Query{Pattern: &algebra.Project{Input: pattern, Vars: columns}}, access.Request{NoRetry: true})
	if err != nil {
		return err
	}
	err = m.read(response, columns, nil, func(row []rdf.Term) error {
		m.learnFromHalf(row[0])
		return nil
	})
	if err == nil {
		m.setDialect(unrecognized)
	}
	return err
}

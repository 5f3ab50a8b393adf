package spool

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/rdf"
)

// The failure is io.EOF, as that of a broken connection may be.
func TestRelayPassesOnEveryTermAndThenTheFailure(t *testing.T) {
	statement := rdf.Triple{Subject: rdf.Blank("n1"), Predicate: rdf.IRI("e:knows"), Object: rdf.IRI("n:ada")}
	want := []rdf.Term{{}, rdf.String(strings.Repeat("long", 5000)), rdf.String(""), rdf.Literal("1", rdf.XSDInteger),
		rdf.DirLangString("a", "ar", "rtl"), rdf.TripleTerm(statement)}
	const count = 100
	rows, produced := 0, make(chan struct{})
	produce := func(_ context.Context, emit RowFunc) error {
		defer close(produced)
		for range count {
			if err := emit(want); err != nil {
				return err
			}
		}
		return io.EOF
	}
	err := Relay(t.Context(), len(want), produce, func(got []rdf.Term) error {
		<-produced // The producer must not wait for the consumer.
		rows++
		if !slices.Equal(got, want) {
			t.Errorf("row %d is %.200v", rows, got)
		}
		return nil
	})
	if rows != count || !errors.Is(err, io.EOF) {
		t.Errorf("got %d rows and %v", rows, err)
	}
}

func TestRelayStopsAnEndlessProducerWhenTheConsumerFails(t *testing.T) {
	full := errors.New("full")
	produce := func(_ context.Context, emit RowFunc) (err error) {
		for err == nil {
			err = emit(nil)
		}
		return err
	}
	if err := Relay(t.Context(), 0, produce, func([]rdf.Term) error { return full }); !errors.Is(err, full) {
		t.Errorf("got %v", err)
	}
}

package cdt

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/rdf"
)

func TestParseList(t *testing.T) {
	text := ` [ 01, -2.5, 1e3, true, null, 'a\n\u00E9\'', """b"c""", "x"@EN--rtl, '1' ^^ <urn:t>, <urn:a>, _:b.c, [ 1 ], {1:2},
		<<( _:b <urn:p> "o" )>> ] `
	want := []rdf.Term{
		rdf.Literal("01", rdf.XSDInteger), rdf.Literal("-2.5", rdf.XSDDecimal), rdf.Literal("1e3", rdf.XSDDouble),
		rdf.Literal("true", rdf.XSDBoolean), {}, rdf.String("a\né'"), rdf.String(`b"c`), rdf.DirLangString("x", "en", "rtl"),
		rdf.Literal("1", "urn:t"), rdf.IRI("urn:a"), rdf.Blank("b.c"), rdf.Literal("[ 1 ]", List), rdf.Literal("{1:2}", Map),
		rdf.TripleTerm(rdf.Triple{Subject: rdf.Blank("b"), Predicate: rdf.IRI("urn:p"), Object: rdf.String("o")}),
	}
	if got, err := ParseList(rdf.Literal(text, List)); err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v\nwant %v", got, err, want)
	}
}

func TestIllFormed(t *testing.T) {
	for _, text := range []string{
		``, `1`, `[`, `[1,]`, `[,]`, `[1 2]`, `[1.]`, `[1e]`, `[+]`, `[nul]`, `['a]`, `['\q']`, `['\uD800']`, `[<a b>]`, `[_:]`,
		`['a'@]`, `['a'@en--up]`, `['a'^^x]`, `[] x`, `[{1}]`, `[{1:2,1:3}]`, `[{_:b:1}]`, `[{null:1}]`, `[{[1]:1}]`, `[<<(1 2 3)>>]`,
	} {
		if _, err := ParseList(rdf.Literal(text, List)); !errors.Is(err, ErrIllFormed) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestNestingLimit(t *testing.T) {
	nest := func(n int) rdf.Term { return rdf.Literal(strings.Repeat("[", n)+strings.Repeat("]", n), List) }
	if _, err := ParseList(nest(MaxDepth)); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	if _, err := ParseList(nest(1_000_000)); !errors.Is(err, ErrTooDeep) {
		t.Errorf("reading past the limit: %v", err)
	}
	if _, err := NewList([]rdf.Term{nest(MaxDepth)}); !errors.Is(err, ErrTooDeep) {
		t.Errorf("writing past the limit: %v", err)
	}
}

func TestLanguageTagCannotAddElements(t *testing.T) {
	if list, err := NewList([]rdf.Term{rdf.LangString("a", "en, 5")}); err == nil {
		t.Errorf("got %v", list)
	}
}

func TestRelabel(t *testing.T) {
	for text, want := range map[string]string{
		`[ _:a , '_:a', {1: [_:b]} ]`:       `[ _:f_-3Aa , '_:a', {1: [_:f_-3Ab]} ]`,
		`[1, '[\u005F:a]'^^<` + List + `>]`: `[1, [_:f_-3Aa]]`,
		`[_:a,`:                             `[_:a,`,
	} {
		if got := Relabel(rdf.Literal(text, List), func(label string) string { return "f:" + label }); got.Value() != want {
			t.Errorf("%s: got %s, want %s", text, got.Value(), want)
		}
	}
}

// FuzzParse checks that what is read can be written and read again, and that any text survives as any kind of element.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		``, `_-41`, `a b`, `[1, -2.5e3, null, true]`, `{'a'@en--ltr: [_:b], <urn:x>: {}}`, `["""a\u0041""", <<(_:a <p> 1)>>]`,
		`['[_:b]'^^<` + List + `>]`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		roundTrip := func(elements []rdf.Term) {
			list, err := NewList(elements)
			if errors.Is(err, ErrTooDeep) {
				return
			}
			if again, err := ParseList(list); err != nil || !slices.Equal(again, elements) {
				t.Fatalf("%v came back from %v as %v, %v", elements, list, again, err)
			}
		}
		asList, asMap := rdf.Literal(text, List), rdf.Literal(text, Map)
		roundTrip([]rdf.Term{rdf.Blank(text), rdf.IRI(text), rdf.String(text), rdf.Literal(text, rdf.XSDDouble), asList, asMap})
		if elements, err := ParseList(asList); err == nil {
			roundTrip(elements)
			relabelled := Relabel(asList, func(label string) string { return "é " + label })
			if again, err := ParseList(relabelled); err != nil || len(again) != len(elements) {
				t.Fatalf("relabelling gave %v: %v", relabelled, err)
			}
		}
		if entries, err := ParseMap(asMap); err == nil {
			written, err := NewMap(entries)
			if again, _ := ParseMap(written); !errors.Is(err, ErrTooDeep) && !slices.Equal(again, entries) {
				t.Fatalf("%v came back from %v as %v, %v", entries, written, again, err)
			}
		}
	})
}

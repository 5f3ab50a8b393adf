package rml_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/iotest"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/resource"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml"
)

const (
	cityMapping = `
		:cities rml:logicalSource [ rml:source :one; rml:iterator "$.cities[*]" ];
			rml:subjectMap [ rml:template "e:{name}" ];
			rml:predicateObjectMap [ rml:predicate :name, :label; rml:objectMap [ rml:reference "name" ] ],
				[ rml:predicate :in; rml:objectMap [ rml:parentTriplesMap :regions;
					rml:joinCondition [ rml:child "country"; rml:parent "country" ], [ rml:child "region[*]"; rml:parent "code" ] ] ] .
		:regions rml:logicalSource [ rml:source :another; rml:iterator "$.regions[*]" ];
			rml:subjectMap [ rml:template "e:{country}-{code}"; rml:class :Region ] .`
	cityData = `{"cities": [{"name": "x", "country": "a", "region": ["bc", 1]}, {"name": "y", "country": "a"}],
		"regions": [{"country": "ab", "code": "c"}, {"country": "a", "code": "bc"}, {"country": "a", "code": "bc"}, {"country": "a", "code": "1"}]}`
)

func only(predicates ...string) rml.Input {
	input := rml.Input{Predicates: []rdf.Term{}}
	for _, predicate := range predicates {
		input.Predicates = append(input.Predicates, rdf.IRI(predicate))
	}
	return input
}

func TestJoinOnSeveralConditions(t *testing.T) {
	runOver(t, mappingOf(t, cityMapping), cityData, only("e:in")).want(t, "<e:x> <e:in> <e:a-bc>", "<e:x> <e:in> <e:a-1>")
}

// Rows that share a subject and a key give their join's triples once, for each predicate and graph that they name.
func TestJoinsDoNotRepeat(t *testing.T) {
	mapping := mappingOf(t, `
		:points rml:logicalSource [ `+csvRows+` ]; rml:subjectMap [ rml:template "e:point{n}" ] .
		:tracks rml:logicalSource [ `+csvRows+` ]; rml:subjectMap [ rml:template "e:track{track}" ];
			rml:predicateObjectMap [ rml:predicateMap [ rml:template "e:{p}" ]; rml:graphMap [ rml:template "e:{g}" ];
				rml:objectMap [ rml:parentTriplesMap :points; rml:joinCondition [ rml:child "track"; rml:parent "track" ] ] ] .`)
	data := "track,n,p,g\n"
	for n := range 300 {
		data += fmt.Sprintf("%d,%d,%d,%d\n", n%2, n, n%3, n%5)
	}
	got := runOver(t, mapping, data, rml.Input{}).quads
	if distinct := slices.Compact(slices.Sorted(slices.Values(got))); len(got) != 300*3*5 || len(distinct) != len(got) {
		t.Errorf("got %d quads, %d of them distinct; want %d", len(got), len(distinct), 300*3*5)
	}
}

func TestOnlyWhatIsNeededIsRead(t *testing.T) {
	mapping := mappingOf(t, cityMapping)
	for _, c := range []struct {
		input         rml.Input
		quads, opened int
	}{{rml.Input{}, 10, 2}, {only("e:label", rdf.RDFType), 6, 1}, {only("e:other"), 0, 0}, {only(), 0, 0}} {
		if got := runOver(t, mapping, cityData, c.input); len(got.quads) != c.quads || got.opened != c.opened {
			t.Errorf("%v: got %q from %d readings, want %d from %d", c.input.Predicates, got.quads, got.opened, c.quads, c.opened)
		}
	}
}

func TestParentOutsideTheListGivesNoTriples(t *testing.T) {
	mapping := rml.Parse([]resource.Node{documentOf(t, cityMapping).Node(rdf.IRI("e:cities"))})
	runOver(t, mapping, cityData, only("e:in", rdf.RDFType)).want(t, "<e:x> <e:in> <e:a-bc>", "<e:x> <e:in> <e:a-1>")
}

func TestEmptyCellsDoNotJoin(t *testing.T) {
	mapping := mappingOf(t, `:m rml:logicalSource [ `+csvRows+` ]; rml:subjectMap [ rml:template "e:{id}" ];
		rml:predicateObjectMap [ rml:predicate :p; rml:objectMap [ rml:parentTriplesMap :m; rml:joinCondition [ rml:child "k"; rml:parent "k" ] ] ] .`)
	runOver(t, mapping, "id,k\n1,\n2,\n3,a\n", rml.Input{}).want(t, "<e:3> <e:p> <e:3>")
}

func TestBlankNodesOfRowsAreRepeatable(t *testing.T) {
	mapping := mappingOf(t, `:m rml:logicalSource [ rml:iterator "$.*.n" ]; rml:subjectMap [ rml:termType rml:BlankNode ];
		rml:predicateObjectMap [ rml:predicate :self; rml:objectMap [ rml:parentTriplesMap :m; rml:joinCondition [ rml:child "$"; rml:parent "$" ] ] ] .`)
	const data = `{"a":{"n":1},"b":{"n":2},"c":{"n":3},"d":{"n":4},"e":{"n":5},"f":{"n":6},"g":{"n":7},"h":{"n":8},"i":{"n":9}}`
	first, second := runOver(t, mapping, data, rml.Input{Part: "1"}), runOver(t, mapping, data, rml.Input{Part: "2"})
	runOver(t, mapping, data, rml.Input{Part: "1"}).want(t, first.quads...)
	for _, quad := range first.quads {
		if terms := strings.Fields(quad); terms[0] != terms[2] {
			t.Errorf("a row has two blank nodes: %s", quad)
		}
	}
	if distinct := slices.Compact(slices.Sorted(slices.Values(append(first.quads, second.quads...)))); len(distinct) != 18 {
		t.Errorf("two parts with 9 rows each gave %q", distinct)
	}
}

func TestFaultyDataIsNotTheUsersFault(t *testing.T) {
	for source, data := range map[string]string{csvRows: "w\n", jsonItems: `[{"v":[]}]`} {
		err := runOver(t, mappingOf(t, oneObject(source, `rml:reference "v"`)), data, rml.Input{Strict: true}).err
		_, isData := errors.AsType[*rml.DataError](err)
		if _, isUsers := errors.AsType[*diag.Error](err); isUsers || !isData {
			t.Errorf("got %#v", err)
		}
	}
}

func TestErrorsFromOutsidePassUnchanged(t *testing.T) {
	broken := fmt.Errorf("the connection broke: %w", io.EOF)
	for source, data := range map[string]string{csvRows: "v\na\n", jsonItems: `[{"v":"a"}]`, `rml:iterator "/i"`: "<i><v>a</v></i>"} {
		mapping := mappingOf(t, oneObject(source, `rml:reference "v"`))
		run := func(ctx context.Context, tail io.Reader, emitted error) error {
			return mapping.Run(ctx, rml.Input{Open: func(rml.Source) (io.ReadCloser, error) {
				return io.NopCloser(io.MultiReader(strings.NewReader(data), tail)), nil
			}}, func(rdf.Quad) error { return emitted })
		}
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		for want, got := range map[error]error{
			broken:           run(t.Context(), iotest.ErrReader(broken), nil),
			io.EOF:           run(t.Context(), strings.NewReader(""), io.EOF),
			context.Canceled: run(cancelled, strings.NewReader(""), nil),
		} {
			if !errors.Is(got, want) {
				t.Errorf("%s: got %v, want %v", source, got, want)
			}
		}
	}
}

// endless repeats a text for ever.
type endless struct {
	text string
	at   int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.at:])
	e.at = (e.at + n) % len(e.text)
	return n, nil
}

func TestLongSourcesStream(t *testing.T) {
	for source, parts := range map[string][2]string{csvRows: {"v\n", "a\n"}, `rml:iterator "$.all[*]"`: {`{"all":[`, `{"v":"a"},`}} {
		ctx, cancel := context.WithCancel(t.Context())
		quads, rest := 0, &io.LimitedReader{R: &endless{text: parts[1]}, N: 1 << 24}
		err := mappingOf(t, oneObject(source, `rml:reference "v"`)).Run(ctx, rml.Input{Open: func(rml.Source) (io.ReadCloser, error) {
			return io.NopCloser(io.MultiReader(strings.NewReader(parts[0]), rest)), nil
		}}, func(rdf.Quad) error {
			quads++
			cancel()
			return nil
		})
		if cancel(); !errors.Is(err, context.Canceled) || quads != 1 || rest.N < 1<<23 {
			t.Errorf("%s: got %d quads and %v with %d bytes unread, want to stop early after one", source, quads, err, rest.N)
		}
	}
}

func TestConcurrentRuns(t *testing.T) {
	cities, items := mappingOf(t, cityMapping), mappingOf(t, oneObject(`rml:iterator "//i"`, `rml:reference "concat(v, '!')"`))
	var runs sync.WaitGroup
	for i := range 8 {
		runs.Go(func() {
			runOver(t, cities, cityData, only("e:in")).want(t, "<e:x> <e:in> <e:a-bc>", "<e:x> <e:in> <e:a-1>")
			runOver(t, items, fmt.Sprintf("<i><v>%d</v></i>", i), rml.Input{}).want(t, fmt.Sprintf(`<e:s> <e:p> "%d!"`, i))
		})
	}
	runs.Wait()
}

package syntax

import (
	"errors"
	"io"
	"reflect"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/fedquery/fedquery/internal/limits"
	"github.com/fedquery/fedquery/rdf"
)

func TestParallelReadingGivesTheSameQuadsAndErrors(t *testing.T) {
	defer func(usual int) { chunkSize = usual }(chunkSize)
	sound := rapid.SampledFrom([]string{
		`<a:s> <a:p> <a:o> .`, `_:s <a:p> "" .`, `<a:s> <a:p> "a\nb"@en <a:g> .`, `<a:\u00e9x> <a:p> "é"^^<a:t> . # é`,
		`<a:s> <a:p> <<( _:s <a:p> "o" )>> _:g .`, `# <a:s>`, ``, `VERSION "1.2"`, `<a:s> <a:p> "x\"" .`,
	})
	faulty := rapid.SampledFrom([]string{`<a:s> <a:p> "open`, `<a:s> <a:p`, `<s> <a:p> <a o> .`, "<a:s> <a:p> \"\xff\" .", `<a:s>`})
	rapid.Check(t, func(t *rapid.T) {
		chunkSize = rapid.IntRange(1, 80).Draw(t, "chunk size")
		text := rapid.SampledFrom([]string{"", "\ufeff"}).Draw(t, "mark")
		for _, line := range rapid.SliceOfN(sound, 0, 20).Draw(t, "lines") {
			text += line + rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "break")
		}
		text += rapid.OneOf(sound, faulty).Draw(t, "last") + rapid.SampledFrom([]string{"", "\n<a:s> <a:p> <a:z> .\n"}).Draw(t, "end")
		end := rapid.SampledFrom([]error{io.EOF, io.EOF, io.ErrUnexpectedEOF}).Draw(t, "error")
		options := Options{File: "f", BlankPrefix: "b_", Lenient: rapid.Bool().Draw(t, "lenient")}
		read := func(parallel bool) (quads []rdf.Quad, err error) {
			options.Parallel = parallel
			err = Read(io.MultiReader(strings.NewReader(text), iotest.ErrReader(end)), NQuads, options, func(q rdf.Quad) error {
				quads = append(quads, q)
				return nil
			})
			return quads, err
		}
		want, wantErr := read(false)
		if got, err := read(true); !reflect.DeepEqual(got, want) || !reflect.DeepEqual(err, wantErr) {
			t.Fatalf("got %v and %#v, want %v and %#v", got, err, want, wantErr)
		}
	})
}

func TestParallelReadingRefusesAnEndlessLine(t *testing.T) {
	defer func(usual limits.Size) { limits.Record = usual }(limits.Record)
	limits.Record = 1 << 20
	for size, refused := range map[int]bool{1<<20 - 100: false, 1<<20 + 100: true} {
		line := `<a:s> <a:p> "` + strings.Repeat("x", size) + "\" .\n"
		err := Read(strings.NewReader(line+line), NTriples, Options{Parallel: true}, func(rdf.Quad) error { return nil })
		if _, is := errors.AsType[*limits.Error](err); is != refused || !is && err != nil {
			t.Errorf("%d bytes: got %v", size, err)
		}
	}
}

package bolt

import (
	"bufio"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/fedquery/fedquery/internal/spool"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
)

// relay passes the rows of produce on to out. Produce never waits for out, so it frees its slot as soon as it can.
func relay(ctx context.Context, width int, out members.Sink, produce func(context.Context, func([]rdf.Term) error) error) error {
	ctx, cancel := context.WithCancel(ctx)
	pipe, done := spool.NewPipe(), make(chan struct{})
	defer func() {
		cancel()
		pipe.Close()
		<-done
	}()
	go func() {
		defer close(done)
		// Waking the reader for each row would cost more than the row. Neo4j holds back as much before it sends.
		buffered := bufio.NewWriter(pipe)
		var encoded []byte
		err := produce(ctx, func(row []rdf.Term) error {
			encoded = append(encoded[:0], 0) // Even a row without columns takes a byte.
			for _, term := range row {
				encoded = appendTerm(encoded, term)
			}
			_, err := buffered.Write(encoded)
			return err
		})
		pipe.Finish(cmp.Or(buffered.Flush(), err, errFinished))
	}()

	in, row := decoder{in: bufio.NewReader(pipe)}, make([]rdf.Term, width)
	for {
		in.byte()
		for i := range row {
			row[i] = in.term()
		}
		switch {
		case errors.Is(in.err, errFinished):
			return nil
		case in.err != nil:
			return in.err
		case ctx.Err() != nil:
			return ctx.Err()
		}
		if err := out.Row(row); err != nil {
			return err
		}
	}
}

// errFinished ends the pipe in place of io.EOF, which the error of a broken connection may wrap.
var errFinished = errors.New("all rows have been read")

func appendTerm(encoded []byte, term rdf.Term) []byte {
	encoded = append(encoded, byte(term.Kind()))
	switch term.Kind() {
	case rdf.KindIRI, rdf.KindBlank:
		return appendText(encoded, term.Value())
	case rdf.KindLiteral:
		for _, text := range [...]string{term.Value(), term.Datatype(), term.Language(), term.Direction()} {
			encoded = appendText(encoded, text)
		}
	case rdf.KindTriple:
		for _, part := range term.Triple().Terms() {
			encoded = appendTerm(encoded, part)
		}
	default:
	}
	return encoded
}

func appendText(encoded []byte, text string) []byte {
	return append(binary.AppendUvarint(encoded, uint64(len(text))), text...)
}

// decoder is the reverse of appendTerm. After an error it reads zero values.
type decoder struct {
	in     *bufio.Reader
	buffer []byte
	err    error
}

func (d *decoder) byte() (b byte) {
	if d.err == nil {
		b, d.err = d.in.ReadByte()
	}
	return b
}

func (d *decoder) text() string {
	var size uint64
	if d.err == nil {
		size, d.err = binary.ReadUvarint(d.in)
	}
	if d.err != nil {
		return ""
	}
	d.buffer = slices.Grow(d.buffer[:0], int(size))[:size]
	_, d.err = io.ReadFull(d.in, d.buffer)
	return string(d.buffer)
}

func (d *decoder) term() rdf.Term {
	switch rdf.Kind(d.byte()) {
	case rdf.KindIRI:
		return rdf.IRI(d.text())
	case rdf.KindBlank:
		return rdf.Blank(d.text())
	case rdf.KindLiteral:
		text, datatype, language, direction := d.text(), d.text(), d.text(), d.text()
		if language != "" {
			return rdf.DirLangString(text, language, direction)
		}
		return rdf.Literal(text, datatype)
	case rdf.KindTriple:
		return rdf.TripleTerm(rdf.Triple{Subject: d.term(), Predicate: d.term(), Object: d.term()})
	default:
		return rdf.Term{}
	}
}

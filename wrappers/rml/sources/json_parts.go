package sources

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/fedquery/fedquery/internal/limits"
)

// Split implements [Splitter]. A part holds elements of the array that the iterator selects, or else whole values
// from the top of the document, such as the lines of JSON Lines.
func (j JSON) Split(document Document, scan Scan, each func(Part) error) error {
	// A row's number must not depend on which references are needed.
	all := scan
	all.Needed = slices.Repeat([]bool{true}, len(scan.References))
	iterator := scan.Iterator.(*jsonPath)
	next := jsonPart{format: j, scan: scan, warn: document.Warn, elements: iterator.elements && !all.usesPlaces()}
	var refusal error
	give := func() error {
		part := next
		next.values, next.lines, next.before, next.number = nil, nil, next.before+len(next.lines), next.number+1
		refusal = each(&part)
		return refusal
	}
	line := 1
	add := func(value []byte) error {
		next.values, next.lines = append(append(next.values, value...), '\n'), append(next.lines, line)
		if len(next.values) < limits.PartBytes {
			return nil
		}
		return give()
	}
	err := eachTopValue(document, func(tokens *jsontext.Decoder, held *limits.Reader) error {
		if next.elements {
			dealer := jsonScan{held: held, deal: add}
			return dealer.stream(tokens, iterator.keys)
		}
		unread := tokens.UnreadBuffer()
		line += bytes.Count(unread[:len(unread)-len(bytes.TrimLeft(unread, " \t\r\n"))], []byte("\n"))
		value, err := tokens.ReadValue()
		if err == nil {
			err = add(value)
		}
		line += bytes.Count(value, []byte("\n"))
		return err
	})
	if refusal != nil {
		return refusal
	}
	if err != nil || len(next.lines) == 0 {
		return err
	}
	return give()
}

type jsonPart struct {
	format   JSON
	scan     Scan
	warn     func(string)
	elements bool
	// values are valid JSON, and lines holds where each starts if they are not elements.
	values []byte
	lines  []int
	// number counts the parts before this one, and before their values.
	number, before int
}

func (p *jsonPart) Read(needed []bool, visit func(*Row) error) error {
	scan := p.scan
	scan.Needed, scan.Visit = needed, visit
	s := jsonScan{JSON: p.format, Scan: scan, iterator: scan.Iterator.(*jsonPath), row: scan.newRow(), warn: p.warn}
	// A value at the top may give any number of rows.
	if s.row.Number = p.number << 32; p.elements {
		s.row.Number = p.before
	}
	areItems := p.elements || s.iterator.onlyKeys && len(s.iterator.keys) == 0 && !s.usesPlaces()
	tokens := jsontext.NewDecoder(bytes.NewBuffer(p.values), jsontext.AllowDuplicateNames(true))
	decoder := s.newItemDecoder()
	for i, line := range p.lines {
		if s.top = p.before + i + 1; !p.elements && p.number > 0 {
			s.row.Line = line
		}
		decode, use := decodeJSON, s.iterateIn
		if areItems {
			decode, use = decoder.decode, s.iterate
		}
		value, err := decode(tokens)
		if err == nil {
			err = use(value)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// itemDecoder decodes only those members of an item that references read.
type itemDecoder struct {
	// keys maps each wanted key to itself. It is nil if any may be read.
	keys   map[string]string
	object map[string]any
	key    []byte
}

func (s *jsonScan) newItemDecoder() *itemDecoder {
	d := &itemDecoder{keys: map[string]string{}, object: map[string]any{}}
	for i, reference := range s.References {
		path := reference.(*jsonPath)
		switch {
		case !s.Needed[i]:
		case len(path.keys) == 0 || !path.onlyKeys && !path.elements:
			return &itemDecoder{}
		default:
			d.keys[path.keys[0]], d.keys[path.written] = path.keys[0], path.written
		}
	}
	return d
}

// decode returns an item that is valid until the next call.
func (d *itemDecoder) decode(tokens *jsontext.Decoder) (any, error) {
	if d.keys == nil || tokens.PeekKind() != '{' {
		return decodeJSON(tokens)
	}
	clear(d.object)
	_, err := tokens.ReadToken()
	for err == nil && tokens.PeekKind() != '}' {
		var quoted jsontext.Value
		if quoted, err = tokens.ReadValue(); err != nil {
			return nil, err
		}
		d.key, _ = jsontext.AppendUnquote(d.key[:0], quoted) // The decoder has checked it.
		if key, wanted := d.keys[string(d.key)]; wanted {
			d.object[key], err = decodeJSON(tokens)
		} else {
			err = tokens.SkipValue()
		}
	}
	if err == nil {
		_, err = tokens.ReadToken()
	}
	return d.object, err
}

package draft

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/fedquery/fedquery/internal/charset"
)

const (
	// maxDepth bounds the nesting that a mapping follows. Deeper JSON stays text.
	maxDepth = 16
	// maxShapes bounds the places in one document.
	maxShapes = 100_000
)

var errIrregular = fmt.Errorf("its values lie at more than %d different paths, so its keys seem to be data; "+
	"write an RML mapping for it", maxShapes)

type jsonReader struct {
	*jsontext.Decoder
	shapes int
}

func newJSONReader(input io.Reader) *jsonReader {
	return &jsonReader{Decoder: jsontext.NewDecoder(charset.NewReader(input, ""), jsontext.AllowDuplicateNames(true))}
}

// ReadJSON returns the merged shape of the documents in JSON or JSON Lines, and their number.
func ReadJSON(input io.Reader) (shape *Shape, documents int, err error) {
	r, shape := newJSONReader(input), &Shape{}
	for ; err == nil; documents++ {
		err = r.add(shape, 0)
	}
	if fault, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return nil, 0, fmt.Errorf("invalid JSON at byte %d: %w", fault.ByteOffset+1, fault.Err)
	} else if !errors.Is(err, io.EOF) {
		return nil, 0, err
	}
	return shape, documents - 1, nil
}

func (r *jsonReader) add(s *Shape, depth int) error {
	kind := r.PeekKind()
	if (kind == '{' || kind == '[') && (depth == maxDepth || s.kinds&crowdedKind != 0) {
		s.kinds |= crowdedKind
		return r.SkipValue()
	}
	if kind == '0' {
		text, err := r.ReadValue()
		s.kinds |= kindOfNumber(text)
		return err
	}
	token, err := r.ReadToken()
	if err != nil {
		return err
	}
	switch kind {
	case '"':
		if s.kinds |= textKind; !s.texts.isPlainlyText() {
			s.texts.addText(token.String(), date)
		}
	case 't', 'f':
		s.kinds |= booleanKind
	case '[':
		for elements := s.List(); r.PeekKind() != ']' && err == nil; {
			err = r.add(elements, depth+1)
		}
		if err == nil {
			_, err = r.ReadToken()
		}
	case '{':
		return r.addFields(s, depth)
	}
	return err
}

func (r *jsonReader) addFields(s *Shape, depth int) error {
	for {
		key, err := r.ReadToken()
		if err != nil || key.Kind() == '}' {
			return err
		}
		known := len(s.Fields)
		field := s.Field(key.String())
		if r.shapes += len(s.Fields) - known; r.shapes > maxShapes {
			return errIrregular
		}
		if err := r.add(field, depth+1); err != nil {
			return err
		}
	}
}

func kindOfNumber(text []byte) kinds {
	switch {
	case bytes.ContainsAny(text, "eE"):
		return doubleKind
	case bytes.IndexByte(text, '.') >= 0:
		return decimalKind
	}
	return integerKind
}

// isJSONLD reports whether one of the first outermost objects has a keyword or an IRI for a key. Other JSON says
// nothing as JSON-LD.
func isJSONLD(input io.Reader) bool {
	const objectsToSee = 100
	r := newJSONReader(input)
	if r.PeekKind() == '[' {
		_, _ = r.ReadToken()
	}
	for seen := 0; seen < objectsToSee && r.PeekKind() == '{'; seen++ {
		_, _ = r.ReadToken()
		keys, prefixed := 0, 0
		for ; r.PeekKind() == '"'; keys++ {
			token, err := r.ReadToken()
			if err != nil {
				return false
			}
			switch key := token.String(); {
			case key == "@context", key == "@id", key == "@graph", key == "@type", strings.Contains(key, "://"):
				return true
			case strings.Contains(key, ":"):
				prefixed++
			}
			if r.SkipValue() != nil {
				return false
			}
		}
		if _, err := r.ReadToken(); err == nil && keys > 0 && prefixed == keys {
			return true
		}
	}
	return false
}

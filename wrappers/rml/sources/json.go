package sources

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/fedquery/fedquery/internal/limits"
)

// JSON is JSON, or JSON Lines, with JSONPath.
type JSON struct {
	// SpreadArrays lets an array stand for its elements, as mappings with ql:JSONPath expect.
	SpreadArrays bool
	// VisitNulls makes an iteration, with no values, of each null that the iterator selects.
	VisitNulls bool
}

// MediaType implements [Format].
func (JSON) MediaType() string { return "application/json" }

// Read streams a single scan over the elements of an array, and holds the document in memory for any other.
func (j JSON) Read(document Document, scans []Scan) error {
	running := make([]jsonScan, len(scans))
	for i, scan := range scans {
		running[i] = jsonScan{JSON: j, Scan: scan, iterator: scan.Iterator.(*jsonPath), row: scan.newRow(), warn: document.Warn}
	}
	return eachTopValue(document, func(tokens *jsontext.Decoder, held *limits.Reader) error {
		for i := range running {
			running[i].top, running[i].held = running[i].top+1, held
		}
		return readJSONValue(tokens, running)
	})
}

// eachTopValue has read take one value after the other from the top of a document.
func eachTopValue(document Document, read func(*jsontext.Decoder, *limits.Reader) error) error {
	held := limits.MappedFile.Reader(document.text(), "the JSON that must be read at once")
	tokens := jsontext.NewDecoder(held, jsontext.AllowDuplicateNames(true))
	for first := true; ; first = false {
		if tokens.PeekKind() == 0 {
			_, err := tokens.ReadToken()
			if !errors.Is(err, io.EOF) {
				return explainJSON(held.Cause(err))
			} else if first {
				return errors.New("it is empty, where JSON was expected")
			}
			return nil
		}
		held.Restart()
		if err := read(tokens, held); err != nil {
			return explainJSON(held.Cause(err))
		}
	}
}

func explainJSON(err error) error {
	if fault, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		remedy := ""
		if strings.Contains(fault.Err.Error(), "UTF-8") {
			remedy = "; " + remedies.Encoding
		}
		return fmt.Errorf("invalid JSON at byte %d: %w%s", fault.ByteOffset+1, fault.Err, remedy)
	}
	return err
}

func readJSONValue(tokens *jsontext.Decoder, scans []jsonScan) error {
	if len(scans) == 1 && scans[0].iterator.elements && !scans[0].usesPlaces() {
		return scans[0].stream(tokens, scans[0].iterator.keys)
	}
	root, err := decodeJSON(tokens)
	for i := 0; i < len(scans) && err == nil; i++ {
		err = scans[i].iterateIn(root)
	}
	return err
}

// iterateIn visits what the iterator selects in a value from the top of the document.
func (s *jsonScan) iterateIn(root any) error {
	if s.usesPlaces() {
		return s.iteratePlaces(root)
	}
	for _, item := range s.iterator.items(root) {
		if err := s.iterate(item); err != nil {
			return err
		}
	}
	return nil
}

// decodeJSON reads one value. Numbers stay text, so none loses digits.
func decodeJSON(tokens *jsontext.Decoder) (any, error) {
	token, err := tokens.ReadToken()
	if err != nil {
		return nil, err
	}
	switch token.Kind() {
	case '"':
		return token.String(), nil
	case '0':
		return json.Number(token.String()), nil
	case 't', 'f':
		return token.Bool(), nil
	case '[':
		array := []any{}
		err := eachElement(tokens, func(element any) error { array = append(array, element); return nil })
		return array, err
	case '{':
		object := map[string]any{}
		err := eachKey(tokens, func(key string) (err error) { object[key], err = decodeJSON(tokens); return err })
		return object, err
	}
	return nil, nil
}

// eachElement reads the rest of an array that has been opened.
func eachElement(tokens *jsontext.Decoder, visit func(any) error) error {
	for tokens.PeekKind() != ']' {
		element, err := decodeJSON(tokens)
		if err == nil {
			err = visit(element)
		}
		if err != nil {
			return err
		}
	}
	_, err := tokens.ReadToken()
	return err
}

// eachKey reads the rest of an object that has been opened. The function must read the key's value.
func eachKey(tokens *jsontext.Decoder, readValue func(key string) error) error {
	for {
		token, err := tokens.ReadToken()
		if err != nil || token.Kind() == '}' {
			return err
		}
		if err := readValue(token.String()); err != nil {
			return err
		}
	}
}

type jsonScan struct {
	JSON
	Scan
	iterator *jsonPath
	row      *Row
	warn     func(string)
	warned   bool
	held     *limits.Reader
	// top counts the values at the top of the document. place is the item's, if the scan uses places.
	top   int
	place *place
	// deal, unless nil, gets the text of each streamed element in place of a visit.
	deal func(element []byte) error
}

// stream follows keys down to an array and iterates over its elements as they arrive.
func (s *jsonScan) stream(tokens *jsontext.Decoder, keys []string) error {
	switch kind := tokens.PeekKind(); {
	case kind == '[' && len(keys) == 0:
		_, err := tokens.ReadToken()
		for err == nil && tokens.PeekKind() != ']' {
			err = s.takeElement(tokens)
			s.held.Restart()
		}
		if err == nil {
			_, err = tokens.ReadToken()
		}
		return err
	case kind == '{' && len(keys) > 0:
		if _, err := tokens.ReadToken(); err != nil {
			return err
		}
		return eachKey(tokens, func(key string) error {
			if key == keys[0] {
				return s.stream(tokens, keys[1:])
			}
			return tokens.SkipValue()
		})
	case kind == '{':
		node, err := decodeJSON(tokens)
		for _, value := range children(node) {
			if err == nil && s.deal != nil {
				err = s.deal([]byte(jsonText(value)))
			} else if err == nil {
				err = s.iterate(value)
			}
		}
		return err
	}
	return tokens.SkipValue()
}

func (s *jsonScan) takeElement(tokens *jsontext.Decoder) error {
	if s.deal != nil {
		element, err := tokens.ReadValue()
		if err != nil {
			return err
		}
		return s.deal(element)
	}
	element, err := decodeJSON(tokens)
	if err != nil {
		return err
	}
	return s.iterate(element)
}

func (s *jsonScan) iterate(item any) error {
	array, isArray := item.([]any)
	if !isArray || !s.SpreadArrays || !s.iterator.onlyKeys {
		return s.visit(item)
	}
	for _, element := range array {
		if err := s.visit(element); err != nil {
			return err
		}
	}
	return nil
}

func (s *jsonScan) visit(item any) error {
	if item == nil && !s.VisitNulls {
		return nil
	}
	s.row.Number++
	array, _ := item.([]any)
	for i, reference := range s.References {
		if !s.Needed[i] {
			continue
		}
		path := reference.(*jsonPath)
		if path.up > 0 || path.isPlace {
			s.row.Values[i] = s.selectAround(s.row.Values[i][:0], path)
			continue
		}
		s.row.Values[i] = s.selectValues(s.row.Values[i][:0], path, item)
		if len(array) > 0 && len(path.keys) > 0 && !s.warned {
			s.warned = true
			s.warn(fmt.Sprintf("the iterator %q selects an array, in which %q finds nothing; end the iterator with [*]",
				s.iterator.written, path.written))
		}
	}
	return s.Visit(s.row)
}

func (j JSON) selectValues(values []Value, path *jsonPath, item any) []Value {
	if !path.onlyKeys {
		for _, node := range path.nodes(item) {
			values = j.appendValue(values, node)
		}
		return values
	}
	node := path.follow(item)
	if object, ok := item.(map[string]any); ok && node == nil {
		node = object[path.written] // A key with dots in it.
	}
	return j.appendValue(values, node)
}

func (j JSON) appendValue(values []Value, node any) []Value {
	switch node := node.(type) {
	case string:
		return append(values, Value{node, Text})
	case json.Number:
		if strings.ContainsAny(string(node), ".eE") {
			return append(values, Value{string(node), Double})
		}
		return append(values, Value{string(node), Integer})
	case bool:
		return append(values, Value{strconv.FormatBool(node), Boolean})
	case map[string]any:
		return append(values, Value{jsonText(node), Map})
	case []any:
		if !j.SpreadArrays {
			return append(values, Value{jsonText(node), List})
		}
		for _, element := range node {
			values = j.appendValue(values, element)
		}
	}
	return values
}

// jsonText writes JSON that is also a valid cdt:List or cdt:Map: it has no "\/" and no surrogate pairs.
func jsonText(node any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(node) // What was decoded from JSON can be encoded.
	return strings.TrimSuffix(text.String(), "\n")
}

package sources

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/antchfx/xmlquery"
	"github.com/antchfx/xpath"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/limits"
)

// XML is XML with XPath 1.0. A document is held in memory.
type XML struct {
	// Namespaces maps prefixes to IRIs. If it is nil, expressions use the document's own prefixes.
	Namespaces map[string]string
}

// MediaType implements [Format].
func (XML) MediaType() string { return "application/xml" }

// Compile only checks the expression: a compiled one has state, so each reading makes its own.
func (x XML) Compile(expression string) (Path, error) {
	if expression == "" {
		expression = "/"
	}
	_, err := x.compile(expression)
	return expression, err
}

func (x XML) compile(expression Path) (*xpath.Expr, error) {
	compiled, err := xpath.CompileWithNS(expression.(string), x.Namespaces)
	if err != nil {
		return nil, fmt.Errorf("%q is not valid XPath: %w", expression, err)
	}
	return compiled, nil
}

// Read implements [Format].
func (x XML) Read(document Document, scans []Scan) error {
	root, err := parseXML(document)
	if fault, ok := errors.AsType[*xml.SyntaxError](err); ok {
		return diag.At(diag.Position{Line: fault.Line}, "invalid XML: %s", fault.Msg)
	} else if err != nil {
		return fmt.Errorf("invalid XML: %w", err)
	}
	// A login page in place of the data would be well-formed, match nothing, and pass for an empty source.
	forPages := slices.ContainsFunc(scans, func(scan Scan) bool { return strings.Contains(strings.ToLower(scan.Iterator.(string)), "html") })
	if top := root.SelectElement("*"); top != nil && strings.EqualFold(top.Data, "html") && !forPages {
		return errors.New("it is a web page, where data was expected; to map a web page, start the iterator with /html")
	}
	for _, scan := range scans {
		if err := x.scan(root, scan); err != nil {
			return err
		}
	}
	return nil
}

func parseXML(document Document) (*xmlquery.Node, error) {
	raw := bufio.NewReader(limits.MappedFile.Reader(document.Reader, "the document"))
	document.Reader = raw
	start, _ := raw.Peek(2)
	options := xmlquery.DecoderOptions{Strict: true}
	if document.Encoding != "" || bytes.Equal(start, []byte{0xFF, 0xFE}) || bytes.Equal(start, []byte{0xFE, 0xFF}) {
		// The text is UTF-8 by now, whatever its XML declaration says.
		options.CharsetReader = func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
	} else {
		options.CharsetReader = func(label string, text io.Reader) (io.Reader, error) {
			return Document{Reader: text, Encoding: label}.text(), CheckEncoding(label)
		}
	}
	root, err := xmlquery.ParseWithOptions(document.text(), xmlquery.ParserOptions{Decoder: &options})
	if err == nil && tooDeep(root, diag.MaxNesting) {
		err = fmt.Errorf("elements are nested deeper than the limit of %d", diag.MaxNesting)
	}
	return root, err
}

func tooDeep(node *xmlquery.Node, allowed int) bool {
	for child := node.FirstChild; child != nil; child = child.NextSibling {
		if child.Type == xmlquery.ElementNode && (allowed == 0 || tooDeep(child, allowed-1)) {
			return true
		}
	}
	return false
}

func (x XML) scan(root *xmlquery.Node, scan Scan) error {
	iterator, err := x.compile(scan.Iterator)
	if err != nil {
		return err
	}
	references := make([]*xpath.Expr, len(scan.References))
	for i, reference := range scan.References {
		if references[i], err = x.compile(reference); err != nil {
			return err
		}
	}
	var items []xpath.NodeNavigator
	if err := evaluating(iterator, func() {
		for nodes := iterator.Select(xmlquery.CreateXPathNavigator(root)); nodes.MoveNext(); {
			items = append(items, nodes.Current().Copy())
		}
	}); err != nil {
		return err
	}
	row := scan.newRow()
	for _, item := range items {
		row.Number++
		for i, reference := range references {
			if !scan.Needed[i] {
				continue
			}
			if err := evaluating(reference, func() { row.Values[i] = appendXPath(row.Values[i][:0], reference.Evaluate(item.Copy())) }); err != nil {
				return err
			}
		}
		if err := scan.Visit(row); err != nil {
			return err
		}
	}
	return nil
}

// evaluating turns the panic with which the XPath library reports a wrong argument into an error.
func evaluating(expression *xpath.Expr, evaluate func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the XPath %q cannot be evaluated: %v", expression, cause)
		}
	}()
	evaluate()
	return nil
}

func appendXPath(values []Value, result any) []Value {
	switch result := result.(type) {
	case *xpath.NodeIterator:
		for result.MoveNext() {
			node := result.Current().(*xmlquery.NodeNavigator)
			text := node.Value()
			if node.NodeType() != xpath.AttributeNode && node.NodeType() != xpath.CommentNode {
				text = node.Current().InnerText() // The navigator has no value for CDATA sections and the root.
			}
			values = append(values, Value{Text: text})
		}
	case string:
		values = append(values, Value{Text: result})
	case bool:
		values = append(values, Value{strconv.FormatBool(result), Boolean})
	case float64:
		kind := Double
		if result == math.Trunc(result) {
			kind = Integer
		}
		if !math.IsNaN(result) && !math.IsInf(result, 0) {
			values = append(values, Value{strconv.FormatFloat(result, 'f', -1, 64), kind})
		}
	}
	return values
}

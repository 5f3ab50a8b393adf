package sources

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/limits"
	"github.com/fedquery/fedquery/internal/xpath"
	"github.com/fedquery/fedquery/rdf/syntax"
)

// XML is XML with XPath 1.0. A document is held in memory.
type XML struct {
	// Namespaces maps prefixes to IRIs. If it is nil, expressions use the document's own prefixes.
	Namespaces map[string]string
}

// MediaType implements [Format].
func (XML) MediaType() string { return "application/xml" }

// Compile implements [Format].
func (x XML) Compile(expression string) (Path, error) {
	compiled, err := xpath.Compile(cmp.Or(expression, "/"), x.Namespaces)
	if err != nil {
		return nil, fmt.Errorf("%q is not valid XPath: %w", expression, err)
	}
	return compiled, nil
}

// Read implements [Format].
func (XML) Read(document Document, scans []Scan) error {
	tree, err := syntax.ReadXML(limits.MappedFile.Reader(document.Reader, "the document"), document.Encoding)
	if fault, ok := errors.AsType[*diag.Error](err); ok {
		message := strings.TrimPrefix(fault.Message, "this is not well-formed XML: ")
		return diag.At(diag.Position{Line: fault.Line}, "invalid XML: %s", message)
	} else if err != nil {
		return err
	}
	// A login page in place of the data would be well-formed, match nothing, and pass for an empty source.
	if strings.EqualFold(tree.Outermost().Local, "html") && !slices.ContainsFunc(scans, isForWebPages) {
		return errors.New("it is a web page, where data was expected; to map a web page, start the iterator with /html")
	}
	for _, scan := range scans {
		if err := scanXML(tree, scan); err != nil {
			return err
		}
	}
	return nil
}

func isForWebPages(scan Scan) bool {
	return strings.Contains(strings.ToLower(scan.Iterator.(*xpath.Expression).String()), "html")
}

func scanXML(tree *xpath.Document, scan Scan) error {
	selected, err := evaluateXPath(scan.Iterator, tree, xpath.Root)
	if err != nil {
		return err
	}
	items, areNodes := selected.([]xpath.Node)
	if !areNodes {
		return fmt.Errorf("the iterator %q gives a single value, where it must select nodes", scan.Iterator)
	}
	row := scan.newRow()
	for _, item := range items {
		row.Number++
		for i, reference := range scan.References {
			if !scan.Needed[i] {
				continue
			}
			result, err := evaluateXPath(reference, tree, item)
			if err != nil {
				return err
			}
			row.Values[i] = appendXPath(row.Values[i][:0], tree, result)
		}
		if err := scan.Visit(row); err != nil {
			return err
		}
	}
	return nil
}

func evaluateXPath(path Path, tree *xpath.Document, context xpath.Node) (any, error) {
	result, err := path.(*xpath.Expression).Evaluate(tree, context)
	if err != nil {
		return nil, fmt.Errorf("the XPath %q cannot be evaluated: %w", path, err)
	}
	return result, nil
}

func appendXPath(values []Value, tree *xpath.Document, result any) []Value {
	switch result := result.(type) {
	case []xpath.Node:
		for _, node := range result {
			values = append(values, Value{Text: tree.Text(node)})
		}
	case string:
		values = append(values, Value{Text: result})
	case bool:
		values = append(values, Value{Text: strconv.FormatBool(result), Kind: Boolean})
	case float64:
		kind := Double
		if result == math.Trunc(result) {
			kind = Integer
		}
		if !math.IsNaN(result) && !math.IsInf(result, 0) {
			values = append(values, Value{Text: xpath.FormatNumber(result), Kind: kind})
		}
	}
	return values
}

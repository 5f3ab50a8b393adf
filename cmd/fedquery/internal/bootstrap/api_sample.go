package bootstrap

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/cmd/fedquery/internal/openapi"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml/draft"
)

// Sample describes a call by one reply in JSON or XML. The pairs of the address's query stay as they are, except
// those for paging.
func Sample(address *url.URL, header http.Header, body []byte, format draft.Format) (Call, error) {
	op := &openapi.Operation{Server: address.Scheme + "://" + address.Host, Path: cmp.Or(address.EscapedPath(), "/")}
	c := Call{Operation: op, IRI: op.Server + op.Path}
	var shape *draft.Shape
	var err error
	if format == draft.XML {
		shape, c.Root, err = draft.ReadXML(bytes.NewReader(body))
	} else {
		shape, _, err = draft.ReadJSON(bytes.NewReader(body))
	}
	if err != nil {
		return c, err
	}
	loosen(shape, "", format)
	op.Reply = func() (*draft.Shape, error) {
		if hasOnlyEmptyLists(shape) {
			return nil, fmt.Errorf("its reply has no item; sample an address that gives some")
		}
		return shape, nil
	}
	op.Headers = slices.DeleteFunc(slices.Sorted(maps.Keys(header)), func(name string) bool {
		// A Link header may be there for other things than pages.
		links := strings.Join(header.Values(name), ",")
		return name == "Link" && !strings.Contains(links, "next") && !strings.Contains(links, "first")
	})
	c.takeQuery(address.RawQuery)
	c.takeKey(body, shape)
	return c, nil
}

func hasOnlyEmptyLists(shape *draft.Shape) bool {
	isEmpty := func(s *draft.Shape) bool { return s != nil && s.Elements != nil && s.Elements.IsEmpty() }
	return isEmpty(shape) || shape.Lookup("id") == nil &&
		slices.ContainsFunc(draft.ListNames, func(name string) bool { return isEmpty(shape.Lookup(name)) })
}

// loosen makes a shape fit the replies that were not seen: a field that was null has a value in some, and a number
// that was whole may have a fraction, unless it is a key.
func loosen(shape *draft.Shape, name string, format draft.Format) {
	for _, field := range shape.Fields {
		loosen(field.Shape, field.Name, format)
		if field.IsEmpty() {
			field.Declared = &draft.Type{}
		}
	}
	if shape.Elements != nil {
		loosen(shape.Elements, name, format)
	}
	last := singular(words(name, "value"))
	switch isKey := last[len(last)-1] == "id"; {
	case shape.Type().Datatype != rdf.XSDInteger || isKey:
	case format == draft.XML:
		shape.Declared = &draft.Type{Datatype: rdf.XSDDecimal}
	default:
		shape.Declared = &draft.Type{}
	}
}

func (c *Call) takeQuery(query string) {
	var fixed []string
	for pair := range strings.SplitSeq(query, "&") {
		name, value, _ := strings.Cut(pair, "=")
		name, _ = url.QueryUnescape(name)
		if isPagingName(name) && !has(sizeParameters, plain(name)) {
			c.Parameters = append(c.Parameters, openapi.Parameter{Name: name, In: "query", Default: value})
		} else if pair != "" {
			fixed = append(fixed, strings.NewReplacer("{", "%7B", "}", "%7D").Replace(pair))
		}
	}
	c.Fixed = strings.Join(fixed, "&")
}

// takeKey makes a lookup of an address that ends in the key of the record that it gave.
func (c *Call) takeKey(body []byte, shape *draft.Shape) {
	var record map[string]json.RawMessage
	if json.Unmarshal(body, &record) != nil {
		return
	}
	folder, last := path.Split(c.Path)
	for _, name := range strings.Fields(generic) {
		if last != "" && url.PathEscape(strings.Trim(string(record[name]), `"`)) == last {
			c.Path, c.IRI = folder+"{"+name+"}", c.Server+folder
			c.Parameters = append(c.Parameters,
				openapi.Parameter{Name: name, In: "path", Datatype: shape.Lookup(name).Type().Datatype})
			return
		}
	}
}

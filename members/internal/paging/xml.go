package paging

import (
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"
)

// maxDepth is enough for a value in a group of a SOAP reply: Envelope/Body/Response/Result/Paging/HasMore.
const maxDepth = 6

// xmlElement is an element that has been opened.
type xmlElement struct {
	// key is the same for all elements with the same names from the root.
	key  string
	text strings.Builder
}

// readXML takes for the envelope the elements that occur once, in ancestors that occur once. Since a list of one item
// cannot be told from a group, everyday names count only as attributes of the root, and as Atom's links.
func readXML(page Page) *envelope {
	e := &envelope{}
	decoder := xml.NewDecoder(page.text())
	// The names that matter are in ASCII, whatever the declaration says.
	decoder.Strict, decoder.CharsetReader = false, func(_ string, text io.Reader) (io.Reader, error) { return text, nil }
	var open []*xmlElement
	var keys []string // of each field's element
	occurrences := map[string]int{}
	for depth := 0; ; {
		token, err := decoder.RawToken()
		if err != nil {
			break
		}
		switch token := token.(type) {
		case xml.StartElement:
			depth++
			if depth > maxDepth {
				continue
			}
			element := &xmlElement{key: "/" + token.Name.Local}
			if depth == 1 {
				e.root = token.Name.Local
			} else {
				element.key = open[len(open)-1].key + element.key
			}
			open = append(open, element)
			occurrences[element.key]++
			e.items = max(e.items, occurrences[element.key])
			for _, f := range attributeFields(token, depth) {
				e.fields, keys = append(e.fields, f), append(keys, element.key[:strings.LastIndexByte(element.key, '/')])
			}
		case xml.CharData:
			if depth > 0 && depth <= maxDepth && occurrences[open[depth-1].key] == 1 {
				open[depth-1].text.Write(token)
			}
		case xml.EndElement:
			if depth > 0 && depth <= maxDepth {
				element := open[depth-1]
				if occurrences[element.key] == 1 {
					e.fields, keys = append(e.fields, elementField(token.Name.Local, element)), append(keys, element.key)
				}
				open = open[:depth-1]
			}
			depth = max(depth-1, 0)
		}
	}
	var single []field
	for i, f := range e.fields {
		if !isRepeated(keys[i], occurrences) {
			single = append(single, f)
		}
	}
	e.fields = single
	return e
}

func isRepeated(key string, occurrences map[string]int) bool {
	for ; key != ""; key = key[:strings.LastIndexByte(key, '/')] {
		if occurrences[key] > 1 {
			return true
		}
	}
	return false
}

func elementField(name string, element *xmlElement) field {
	f := field{written: name, name: plain(name), text: strings.TrimSpace(element.text.String()), mayBeData: true}
	f.path = fmt.Sprintf("//*[local-name()='%s']", name)
	// Which elements are the items is not known, so a total cannot be compared with their number.
	if totals.has(f.name) {
		f.name = ""
	}
	return f
}

func attributeFields(element xml.StartElement, depth int) (fields []field) {
	isNext := depth <= 3 && element.Name.Local == "link" && slices.ContainsFunc(element.Attr, func(a xml.Attr) bool {
		return a.Name.Local == "rel" && a.Value == "next"
	})
	for _, a := range element.Attr {
		switch name := plain(a.Name.Local); {
		case isNext && name == "href":
			path := strings.Repeat("/*", depth) + "[local-name()='link'][@rel='next']/@href"
			fields = append(fields, field{written: "next", name: "next", path: path, text: a.Value})
		case depth == 1 && !totals.has(name) && a.Name.Space != "xmlns" && name != "xmlns":
			fields = append(fields, field{written: a.Name.Local, name: name, path: "/*/@" + a.Name.Local, text: a.Value})
		}
	}
	return fields
}

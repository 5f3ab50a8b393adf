package webapi

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"

	"github.com/fedquery/fedquery/internal/payload"
	"github.com/fedquery/fedquery/members/internal/paging"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

// reference is a place in a reply: a JSONPath, an XPath or a header.
type reference struct {
	header string
	// format is nil for a header.
	format sources.Format
	scan   sources.Scan
}

func compileReference(text string) (r reference, err error) {
	if name, inHeader := strings.CutPrefix(text, payload.HeaderReference); inHeader {
		return reference{header: name}, nil
	}
	self := "$"
	if r.format = (sources.JSON{SpreadArrays: true}); strings.HasPrefix(text, "/") {
		r.format, self = sources.XML{}, "."
	}
	r.scan = sources.Scan{References: make([]sources.Path, 1), Needed: []bool{true}}
	if r.scan.Iterator, err = r.format.Compile(text); err == nil {
		r.scan.References[0], err = r.format.Compile(self)
	}
	return r, err
}

// in returns what the reference selects in a reply, without nulls.
func (r reference) in(reply *Reply) ([]sources.Value, error) {
	if r.format == nil {
		return r.read(reply.Header, nil, "")
	}
	content, err := reply.Bytes()
	if err != nil || reply.isEmpty() {
		return nil, err
	}
	values, err := r.read(reply.Header, content, paging.Charset(reply.Header))
	if err != nil {
		return nil, reply.unreadable(err)
	}
	return values, nil
}

func (r reference) read(header http.Header, content []byte, encoding string) (values []sources.Value, err error) {
	if r.format == nil {
		for _, text := range header.Values(r.header) {
			// GitLab leaves such a header empty on the last page, and Salesforce writes null.
			if text == "null" {
				text = ""
			}
			values = append(values, sources.Value{Text: text})
		}
		return values, nil
	}
	scan := r.scan
	scan.Visit = func(row *sources.Row) error {
		value := sources.Value{Text: fmt.Sprint(row.Values[0]), Kind: sources.List}
		if len(row.Values[0]) == 1 {
			value = row.Values[0][0]
		}
		values = append(values, value)
		return nil
	}
	document := sources.Document{Reader: bytes.NewReader(content), Encoding: encoding, Warn: func(string) {}}
	err = r.format.Read(document, []sources.Scan{scan})
	return values, err
}

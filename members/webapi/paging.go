package webapi

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

const defaultMaxPages = 10_000

// paging is a member's pagination, with its reference compiled.
type paging struct {
	federation.Pagination
	format sources.Format
	scan   sources.Scan
}

// position says which page to ask for: by its address, or by the value of the paging parameter.
type position struct {
	address *url.URL
	value   rdf.Term
	// count is the value of an offset or a page number.
	count int
}

// step is what a page says of the one after it.
type step struct {
	position
	// last is set if there is none. blank is set if this page has no items either.
	last, blank bool
	// fault is why the next page cannot be had. It is no error until that page is wanted.
	fault error
}

func newPaging(settings federation.Pagination) (p paging, err error) {
	p = paging{Pagination: settings, format: sources.JSON{SpreadArrays: true}}
	p.MaxPages = cmp.Or(max(p.MaxPages, 0), defaultMaxPages)
	self := "$"
	if strings.HasPrefix(p.Reference, "/") {
		p.format, self = sources.XML{}, "."
	}
	switch takesValue := p.Kind == federation.Cursor || p.counts(); {
	case p.Kind == "" || p.Kind == federation.LinkHeader:
		return p, nil
	case !takesValue && p.Kind != federation.NextURL:
		return p, fmt.Errorf("there is no pagination of the kind %q", p.Kind)
	case takesValue && p.Parameter == "", p.Reference == "" && p.Kind != federation.PageNumber:
		return p, fmt.Errorf("its %s pagination lacks a Parameter or a Reference", p.Kind)
	}
	p.scan = sources.Scan{References: make([]sources.Path, 1), Needed: []bool{true}}
	if p.scan.Iterator, err = p.format.Compile(p.Reference); err == nil {
		p.scan.References[0], err = p.format.Compile(self)
	}
	return p, err
}

// counts reports whether pages are found by counting, so that only an empty one shows the end.
func (p paging) counts() bool { return p.Kind == federation.Offset || p.Kind == federation.PageNumber }

func (p paging) first() position {
	if p.counts() {
		return numbered(p.Start)
	}
	return position{}
}

func numbered(count int) position {
	return position{value: rdf.Literal(strconv.Itoa(count), rdf.XSDInteger), count: count}
}

// selected returns what the reference selects in a page, without nulls.
func (p paging) selected(reply *Reply) (values []sources.Value, err error) {
	text, err := reply.text()
	if err != nil || reply.isEmpty() {
		return nil, err
	}
	scan := p.scan
	scan.Visit = func(row *sources.Row) error {
		value := sources.Value{Text: fmt.Sprint(row.Values[0]), Kind: sources.List}
		if len(row.Values[0]) == 1 {
			value = row.Values[0][0]
		}
		values = append(values, value)
		return nil
	}
	if err := p.format.Read(sources.Document{Reader: bytes.NewReader(text), Warn: func(string) {}}, []sources.Scan{scan}); err != nil {
		return nil, reply.unreadable(err)
	}
	return values, nil
}

// turn finds the page after a reply.
func (w *walk) turn(ctx context.Context, reply *Reply) (step, error) {
	switch w.paging.Kind {
	case "", federation.LinkHeader:
		next, found := nextLink(reply.Header)
		if found && w.paging.Kind != "" {
			return w.follow(reply, next), nil
		} else if found {
			journal.From(ctx).Warn("%s has more pages, which were not read; to read them add fq:pagination [ a fq:LinkHeader ]", w.client.Member())
		}
		return step{last: true}, nil
	case federation.Offset, federation.PageNumber:
		return w.count(ctx, reply)
	}
	values, err := w.paging.selected(reply)
	values = slices.Compact(values)
	switch {
	case err != nil:
		return step{}, err
	case len(values) > 1 || len(values) == 1 && (values[0].Kind == sources.Map || values[0].Kind == sources.List):
		return step{}, fmt.Errorf("the pagination's fq:reference %q selects more than one value; make it select the next page alone", w.paging.Reference)
	case len(values) == 0 || strings.TrimSpace(values[0].Text) == "" || values[0] == sources.Value{Text: "false", Kind: sources.Boolean}:
		return step{last: true}, nil
	case w.paging.Kind == federation.NextURL:
		return w.follow(reply, values[0].Text), nil
	}
	cursor := rdf.String(values[0].Text)
	if values[0].Kind == sources.Integer {
		cursor = rdf.Literal(values[0].Text, rdf.XSDInteger)
	}
	if !w.repeats(cursor.Value()) {
		return step{position: position{value: cursor}}, nil
	}
	// Some servers, Solr among them, end with an empty page that has the cursor they were sent.
	if blank, err := w.mapsToNothing(ctx, reply); err != nil || blank && cursor == w.at.value {
		return step{last: true}, err
	}
	return step{fault: fmt.Errorf("its pages run in a loop: a cursor came twice; check that %q is the parameter that it reads", w.paging.Parameter)}, nil
}

// count goes on until a page is empty. A short page proves nothing, because servers cap the size that is asked for.
func (w *walk) count(ctx context.Context, reply *Reply) (step, error) {
	var items []sources.Value
	var blank bool
	var err error
	if w.paging.Reference == "" {
		blank, err = w.mapsToNothing(ctx, reply)
	} else if items, err = w.paging.selected(reply); err == nil && len(items) == 0 {
		if blank = true; w.page == 1 {
			err = w.checkReference(ctx, reply)
		}
	}
	if err != nil || blank {
		return step{last: true, blank: true}, err
	}
	// The items say more than the whole page, which may have the time in it. Those of XML lack their attributes.
	content := string(reply.content)
	if _, isJSON := w.paging.format.(sources.JSON); isJSON && items != nil {
		content = fmt.Sprint(items)
	}
	if w.repeats(content) {
		return step{}, fmt.Errorf("its pages run in a loop: this one repeats an earlier one; check that %q is the parameter that it reads", w.paging.Parameter)
	}
	if w.paging.Kind == federation.Offset {
		return step{position: numbered(w.at.count + len(items))}, nil
	}
	return step{position: numbered(w.at.count + 1)}, nil
}

// checkReference warns of a first page that has data but no items: a misspelt reference would end every call there.
func (w *walk) checkReference(ctx context.Context, reply *Reply) error {
	blank, err := w.mapsToNothing(ctx, reply)
	if err == nil && !blank {
		journal.From(ctx).Warn("%s: the pagination's fq:reference %q selects no items in a first page that has data, "+
			"so no more pages were read; check it", w.client.Member(), w.paging.Reference)
	}
	return err
}

func (m *Member) mapsToNothing(ctx context.Context, reply *Reply) (nothing bool, err error) {
	nothing = true
	err = m.graph(journal.With(ctx, nil), reply, nil, func(rdf.Quad) error { nothing = false; return nil })
	return nothing, err
}

var (
	link = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<([^>]*)>((?:"(?:[^"\\]|\\.)*"|[^",<])*)`) })

	linkParameter = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`;\s*([\w*-]+)\s*=\s*("(?:[^"\\]|\\.)*"|[^;\s]*)`)
	})
)

// nextLink returns the target of the RFC 8288 link whose relations include "next".
func nextLink(header http.Header) (target string, found bool) {
	for _, line := range header.Values("Link") {
		for _, entry := range link().FindAllStringSubmatch(line, -1) {
			for _, parameter := range linkParameter().FindAllStringSubmatch(strings.ToLower(entry[2]), -1) {
				if parameter[1] == "rel" && slices.Contains(strings.Fields(strings.Trim(parameter[2], `"'`)), "next") {
					return entry[1], true
				}
			}
		}
	}
	return "", false
}

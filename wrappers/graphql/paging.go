package graphql

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// paging says how to get all of a field's values. With the zero paging they come at once.
type paging struct {
	// connection is "nodes" or "edges" for a Relay connection.
	connection string
	// items, unless empty, is the list that is paged in the field's one value, as in ProductList { items total }.
	items string
	// size is sent the page size. Of the others, at most one is set: offset is sent the number of values so far,
	// number that of the page, and cursor a connection's endCursor or the value of nextCursor, which stands beside items.
	size, offset, number, cursor *parameter
	nextCursor                   string
	// cappedBy shows that the server may cut the values short, with no known way to the rest.
	cappedBy *parameter
	// cap, if positive, is the server's own page size. Fewer values than that are all.
	cap int
}

func (p paging) isPaged() bool { return p.offset != nil || p.number != nil || p.cursor != nil }

// startIsUnknown reports whether pages may count from 0 or from 1. The first is then asked for with no number.
func (p paging) startIsUnknown() bool { return p.number != nil && p.number.start == nil }

// sent returns the parameters that the engine fills in.
func (p paging) sent() []*parameter {
	return slices.DeleteFunc([]*parameter{p.size, p.offset, p.number, p.cursor}, func(p *parameter) bool { return p == nil })
}

// fills reports whether paging gives an argument its value.
func (p paging) fills(argument string) bool {
	return slices.ContainsFunc(p.sent(), func(p *parameter) bool { return p.path[0] == argument })
}

// The names of paging parameters, in plain spelling. A loose one can mean something else in an input object, as in
// price: {max: 5} and created: {after: "2026"}.
const (
	sizeNames          = "limit first take pagesize perpage itemsperpage hitsperpage maxresults maxitems"
	looseSizeNames     = "last top count size max"
	offsetNames        = "offset skip"
	numberNames        = "page pagenumber currentpage pageindex pageno pagenum"
	tokenNames         = "nexttoken pagetoken continuationtoken"
	loosePositionNames = "after cursor pagination paging paginate"
)

// candidates are the parameters of a field that may be about paging.
type candidates []*parameter

func (c candidates) find(names string, test func(*parameter) bool) *parameter {
	for name := range strings.FieldsSeq(names) {
		if i := slices.IndexFunc(c, func(p *parameter) bool { return p.name == name && test(p) }); i >= 0 {
			return c[i]
		}
	}
	return nil
}

func anyType(*parameter) bool { return true }

func isOpenly(p *parameter) bool { return p.within == nil || p.within.isForPaging() }

// findPaging sets a field's paging, and the defaults that narrow it.
func (v *View) findPaging(f *field) {
	if len(f.arguments) == 0 || f.isLeaf() && !f.list {
		return
	}
	parameters := v.parametersOf(f)
	if node, through := v.connectionOf(f); node != nil {
		all := candidates(parameters)
		f.of, f.list, f.connection = node, true, through
		f.size = all.find("first", func(p *parameter) bool { return p.within == nil && p.isNumber() })
		f.cursor = all.find("after", func(p *parameter) bool { return p.within == nil })
		f.defaults = narrowingDefaults(f, parameters, node)
		return
	}
	element, items := f.of, v.onlyListOf(f)
	if items != nil {
		element = v.schema.byName[items.Type.Name()]
	}
	v.findPosition(f, parameters, element, items)
	if f.list || items != nil {
		f.defaults = narrowingDefaults(f, parameters, element)
	}
}

// findPosition sets the paging of a field that is no connection. items is nil unless its value wraps one list.
func (v *View) findPosition(f *field, parameters []*parameter, element *ast.Definition, items *ast.FieldDefinition) {
	// In an input object, the name of one of the elements' fields is a filter.
	all := candidates(slices.DeleteFunc(slices.Clone(parameters), func(p *parameter) bool {
		return p.within != nil && (p.isFieldOf(element) && !p.within.isForPaging() || p.of.Kind == ast.Enum)
	}))
	size := all.find(sizeNames, (*parameter).isScalar)
	if size == nil {
		size = all.find(looseSizeNames, func(p *parameter) bool {
			return p.isNumber() && (f.list && p.within == nil || items != nil && isOpenly(p) || p.within.isForPaging())
		})
	}
	if size != nil && size.preset != nil && (f.list || items != nil) {
		preset, _ := strconv.ParseFloat(size.preset.Raw, 64) // 0 if it is no number
		f.cap = int(preset)
	}
	if way, ok := wayOn(f, all, size, element, items); ok && way.leavesNothingOut(parameters) {
		f.paging = way
		return
	}
	if size != nil && size.required && size.within == nil && size.isNumber() {
		f.size = size
	}
	if !f.vouched {
		positions := strings.Join([]string{numberNames, offsetNames, tokenNames}, " ")
		f.cappedBy = cmp.Or(size, all.find(positions, anyType), all.find(loosePositionNames, isOpenly))
	}
}

// wayOn returns the paging by which a field's parameters lead to all its values.
func wayOn(f *field, all candidates, size *parameter, element *ast.Definition, items *ast.FieldDefinition,
) (way paging, ok bool) {
	offset := cmp.Or(all.find(offsetNames, (*parameter).isNumber), all.find("start", func(p *parameter) bool {
		return p.isNumber() && p.within.isForPaging()
	}))
	// With no known start a page may come twice, which does no harm only if its objects have ids.
	number := all.find(numberNames, func(p *parameter) bool {
		return p.isNumber() && (p.start != nil ||
			p.preset == nil && !p.required && !p.isFieldOf(element) && element.Fields.ForName("id") != nil)
	})
	if i := slices.IndexFunc(all, func(p *parameter) bool { return p.isPageNumber }); i >= 0 {
		number, offset = all[i], nil
	}
	if size != nil && size.isNumber() {
		way.size = size
	}
	if items != nil {
		way.items = items.Name
	}
	token := all.find(tokenNames+" cursor after", (*parameter).isScalar)
	next := slices.IndexFunc(f.of.Fields, func(d *ast.FieldDefinition) bool {
		name, isNext := strings.CutPrefix(plain(d.Name), "next")
		return token != nil && isNext && d.Type.NamedType == token.of.Name &&
			(name == strings.TrimPrefix(token.name, "next") || name == "cursor" || strings.HasSuffix(name, "token"))
	})
	switch {
	case f.list && offset != nil:
		way.offset = offset
	case f.vouched || !f.list && items == nil:
		return way, false
	case offset != nil:
		way.offset = offset
	case items != nil && next >= 0:
		way.cursor, way.nextCursor = token, f.of.Fields[next].Name
	case number != nil:
		// The size is left to the server, since numbered pages fit together only while it stays the same.
		way.number, way.size, way.cap = number, nil, f.cap
	default:
		return way, false
	}
	return way, true
}

// leavesNothingOut reports whether the input objects that paging sends need no other values.
func (p paging) leavesNothingOut(parameters []*parameter) bool {
	used := map[*parameter]bool{}
	for _, sent := range p.sent() {
		for ; sent != nil; sent = sent.within {
			used[sent] = true
		}
	}
	return !slices.ContainsFunc(parameters, func(p *parameter) bool { return p.required && used[p.within] && !used[p] })
}

// onlyListOf returns the list in a field's value, if that is an object which has no identity and just one list.
func (v *View) onlyListOf(f *field) (list *ast.FieldDefinition) {
	if f.list || f.of.Kind != ast.Object {
		return nil
	}
	for _, d := range f.of.Fields {
		isList := d.Type.Elem != nil
		if d.Name == "id" || d.Type.NamedType == "ID" || isList && (list != nil || len(d.Arguments) > 0) {
			return nil
		}
		if isList {
			list = d
		}
	}
	return list
}

// connectionOf returns the type of the nodes, if the field is a Relay connection that can be paged forwards.
func (v *View) connectionOf(f *field) (node *ast.Definition, through string) {
	child := func(d *ast.Definition, name string) *ast.Definition {
		if d == nil || d.Fields.ForName(name) == nil {
			return nil
		}
		return v.schema.byName[d.Fields.ForName(name).Type.Name()]
	}
	info := child(f.of, "pageInfo")
	if f.list || f.arguments.ForName("after") == nil || child(info, "hasNextPage") == nil || child(info, "endCursor") == nil {
		return nil, ""
	}
	if node := child(f.of, "nodes"); node != nil {
		return node, "nodes"
	}
	return child(child(f.of, "edges"), "node"), "edges"
}

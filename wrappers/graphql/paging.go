package graphql

import (
	"slices"
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// paging says how to get all of a field's values. With the zero paging they come at once.
type paging struct {
	// connection is "nodes" or "edges" for a Relay connection.
	connection string
	// sizeArgument is sent the page size, and offsetArgument the number of values so far.
	sizeArgument, offsetArgument string
	// cappedBy is an argument which shows that the server may cut the values short, with no known way to the rest.
	// Fewer values than a positive cap are all.
	cappedBy string
	cap      int
}

func (p paging) isPaged() bool { return p.connection != "" || p.offsetArgument != "" }

// plain drops what differs between the naming styles of APIs.
func plain(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

func (f *field) argumentAmong(names string, integer bool) *ast.ArgumentDefinition {
	for name := range strings.FieldsSeq(names) {
		for _, a := range f.arguments {
			if plain(a.Name) == name && (!integer || a.Type.NamedType == "Int") {
				return a
			}
		}
	}
	return nil
}

func (v *View) findPaging(f *field) {
	if node, through := v.connectionOf(f); node != nil {
		f.of, f.list, f.connection = node, true, through
		if first := f.argumentAmong("first", true); first != nil {
			f.sizeArgument = first.Name
		}
		return
	}
	if f.isLeaf() && !f.list {
		return
	}
	sizes := "limit first take pagesize perpage maxresults"
	if f.list {
		sizes += " last top count size max"
	}
	size, offset := f.argumentAmong(sizes, true), f.argumentAmong("offset skip", true)
	position := f.argumentAmong("page pagenumber offset skip after cursor nexttoken pagetoken pagination paging", false)
	switch {
	case f.list && offset != nil:
		if f.offsetArgument = offset.Name; size != nil {
			f.sizeArgument = size.Name
		}
	case size != nil:
		if f.cappedBy = size.Name; size.DefaultValue != nil && f.list {
			f.cap, _ = strconv.Atoi(size.DefaultValue.Raw)
		}
		if slices.Contains(f.required(), size) {
			f.sizeArgument = size.Name
		}
	case position != nil:
		f.cappedBy = position.Name
	}
	if f.vouched {
		f.cappedBy = ""
	}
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

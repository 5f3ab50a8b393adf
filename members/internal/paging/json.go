package paging

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

// shape is what a mapping reads at one place in JSON.
type shape struct {
	members  map[string]*shape
	elements *shape
	// list is set if any number of values are read here, and leadsToList if that is so here or below.
	list, leadsToList bool
	// selected is set if an iterator or a reference ends here.
	selected bool
}

func shapeOf(paths [][]sources.Step) *shape {
	root := &shape{}
	for _, path := range paths {
		at := root
		for i, step := range path {
			at.leadsToList = at.leadsToList || slices.Contains(path[i:], sources.Step{Kind: sources.ListStep})
			at = at.child(step)
		}
		at.selected = true
	}
	return root
}

func (s *shape) child(step sources.Step) *shape {
	if step.Kind != sources.MemberStep {
		s.list = s.list || step.Kind == sources.ListStep
		s.elements = cmp.Or(s.elements, &shape{})
		return s.elements
	}
	if s.members == nil {
		s.members = map[string]*shape{}
	}
	s.members[step.Name] = cmp.Or(s.members[step.Name], &shape{})
	return s.members[step.Name]
}

// anyList is the shape of a reply of which nothing is known.
func anyList() *shape { return shapeOf([][]sources.Step{nil, {{Kind: sources.ListStep}}}) }

// read streams a document, and skips the items unless they have lists that are read in their turn.
func (s *shape) read(page Page) *envelope {
	r := jsonReader{
		tokens: jsontext.NewDecoder(page.text(), jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)),
		whole:  &envelope{},
	}
	if kind := r.tokens.PeekKind(); kind == '{' || kind == '[' {
		r.whole.root = kind.String()
	}
	r.value(r.whole, s, "$")
	return r.whole
}

type jsonReader struct {
	tokens *jsontext.Decoder
	whole  *envelope
	// broken is set after a fault of syntax.
	broken bool
}

func (r *jsonReader) token() jsontext.Token {
	token, err := r.tokens.ReadToken()
	r.broken = r.broken || err != nil
	return token
}

func (r *jsonReader) skip() { r.broken = r.broken || r.tokens.SkipValue() != nil }

// each reads an array or an object. visit must read one value. In an array its key is "".
func (r *jsonReader) each(visit func(key string)) (count int) {
	isObject := r.token().Kind() == '{'
	for !r.broken {
		if next := r.tokens.PeekKind(); next == '}' || next == ']' || next == 0 {
			r.token()
			break
		}
		key := ""
		if isObject {
			key = r.token().String()
		}
		visit(key)
		count++
	}
	return count
}

// value reads a value that the mapping reads or passes through, and reports whether a list that it reads is there.
func (r *jsonReader) value(e *envelope, s *shape, path string) (hasList bool) {
	switch r.tokens.PeekKind() {
	case '[':
		count := r.each(func(string) { r.item(s.elements, path+"[*]") })
		hasList = s.list || s.selected
		if hasList {
			e.noteList(path, count)
		}
	case '{':
		hasList = r.object(e, s, path)
	case 'n':
		e.hasNullList = e.hasNullList || s.leadsToList
		r.skip()
	default:
		r.skip()
	}
	e.hasList = e.hasList || hasList
	return hasList
}

func (e *envelope) noteList(path string, count int) {
	if e.list == "" || count > e.items {
		e.list, e.items = path, count
	}
}

// object adds an object's fields to the envelope if it stands on the way to a list.
func (r *jsonReader) object(e *envelope, s *shape, path string) (hasList bool) {
	own := &envelope{}
	identified := false
	r.each(func(key string) {
		name, child, kind := plain(key), s.members[key], r.tokens.PeekKind()
		if path == "$" && len(e.names) < maxFields {
			e.names = append(e.names, key)
		}
		switch at := pathTo(path, key); {
		case path == "$" && failures.has(name) && child == nil:
			e.failed = r.isFilled() || e.failed
		case child.isList(), child != nil && (kind == '[' || kind == '{' && !groups.has(name)):
			hasList = r.value(e, child, at) || hasList
		case kind == '[' && name != "links" && name != "link":
			// A total may be about this list.
			if count := r.each(func(string) { r.skip() }); s.list || count > e.items {
				e.noteList(at, count)
			}
		default:
			identified = identified || name == "id"
			// OData writes the link of a list that is not the reply's own as Orders@odata.nextLink.
			if list, term, found := strings.Cut(key, "@"); found && s.members[list] != nil {
				name = plain(term)
			}
			r.field(own, field{written: key, name: name, path: at, mayBeData: child != nil && child.selected}, 0)
		}
	})
	hasList = hasList || s.list
	if hasList || s.leadsToList {
		for _, f := range own.fields {
			f.mayBeData = f.mayBeData || identified && s.selected
			e.add(f)
		}
	}
	return hasList
}

func (s *shape) isList() bool { return s != nil && s.leadsToList }

// isFilled reads a value, and reports whether it is more than null, false, zero or empty.
func (r *jsonReader) isFilled() bool {
	if kind := r.tokens.PeekKind(); kind == '[' || kind == '{' {
		return r.each(func(string) { r.skip() }) > 0
	}
	return !field{text: r.scalar()}.isEmpty()
}

func (r *jsonReader) scalar() string {
	if token := r.token(); token.Kind() != 'n' && !r.broken {
		return token.String()
	}
	return ""
}

// maxNesting is enough for meta.pagination.links.next.href.
const maxNesting = 4

// field reads a value of the envelope, with the groups and pointers in it.
func (r *jsonReader) field(e *envelope, f field, depth int) {
	isPointer := pointers.has(f.name)
	switch kind := r.tokens.PeekKind(); {
	case kind == '[' && (f.name == "links" || f.name == "link"):
		r.each(func(string) { r.link(e, f) })
	case kind == '{' && (isPointer || groups.has(f.name) || f.name == "total") && depth < maxNesting:
		r.each(func(key string) {
			inner := field{written: key, name: plain(key), group: f.name, path: pathTo(f.path, key), mayBeData: f.mayBeData}
			switch {
			case f.name == "total" && inner.name == "value": // Elasticsearch
				inner.name = "totalhits"
			case !isPointer || linkDetails.has(inner.name) || moreFlags.has(inner.name):
			case f.name == "cursor" && !pointers.has(inner.name): // a group, in some APIs
			case addressNames.has(inner.name):
				inner.written, inner.name = f.written, f.name
			case !pointers.has(inner.name) || inner.name == "offset":
				inner.name = "nextcursor"
				if f.mayBeData || f.name == "next" && f.group == "" {
					inner.name = "" // "next": {"id": 7} is a neighbour and no page
				}
			}
			r.field(e, inner, depth+1)
		})
	case kind == '[' || kind == '{':
		r.skip()
	default:
		f.text = r.scalar()
		e.add(f)
	}
}

// link reads an element of a list of links, such as {"rel": "next", "href": "…"}.
func (r *jsonReader) link(e *envelope, list field) {
	if r.tokens.PeekKind() != '{' {
		r.skip()
		return
	}
	var relation, target, address string
	r.each(func(key string) {
		switch {
		case r.tokens.PeekKind() != '"':
			r.skip()
		case key == "rel" || key == "relation":
			if r.scalar() == "next" {
				relation = key
			}
		case addressNames.has(key):
			target, address = key, r.scalar()
		default:
			r.skip()
		}
	})
	if relation != "" && target != "" {
		path := list.path + "[?@." + relation + "=='next']." + target
		e.add(field{written: "next", name: "next", path: path, text: address, mayBeData: list.mayBeData})
	}
}

// item reads an element of a list. Its own members are data, whatever their names. But a list in it that the mapping
// reads may have an envelope of its own, as the lines of a Stripe invoice do.
func (r *jsonReader) item(s *shape, path string) {
	if !s.isList() || r.whole.cutList != "" {
		r.skip()
		return
	}
	if r.tokens.PeekKind() != '{' {
		r.value(&envelope{}, s, path)
		return
	}
	r.each(func(key string) {
		inner := &envelope{}
		list, term, _ := strings.Cut(key, "@")
		switch {
		case s.members[key].isList():
			r.value(inner, s.members[key], pathTo(path, key))
		case s.members[list].isList():
			r.field(inner, field{written: key, name: plain(term), path: pathTo(path, key)}, 0)
		default:
			r.skip()
			return
		}
		r.whole.cutList = cmp.Or(r.whole.cutList, inner.evidence().Place)
	})
}

func pathTo(parent, key string) string {
	const shorthand = "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	if key != "" && strings.Trim(key, shorthand) == "" {
		return parent + "." + key
	}
	if !strings.ContainsAny(key, `'\`) && strconv.CanBackquote(key) {
		return parent + "['" + key + "']"
	}
	return parent + "[" + strconv.Quote(key) + "]"
}

package graphql

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/sparql/algebra"
)

// selection says what to ask of the objects at one place in a query, for each type that matters there.
type selection []*shape

// shape is what to ask of the objects of one type, besides their key.
type shape struct {
	of    *objectType
	picks []*pick
	// root is set if the picks include all that the pattern needs of its root.
	root bool
	// A crawl either visits the objects here, following their links, or puts them off for another request.
	visits, putsOff bool
	// passing is set on the way to an object that is asked for again. Nothing here is read.
	passing bool
}

// pick is one selected field.
type pick struct {
	*call
	sub selection
}

// call is a field with its arguments.
type call struct {
	field     *field
	arguments []argument
	page      page
}

type argument struct {
	input
	value any
	// text is the lexical form that the value was made from.
	text string
}

// name tells calls apart, but not their pages.
func (c *call) name() string {
	var text strings.Builder
	text.WriteString(c.field.name)
	for _, a := range c.arguments {
		fmt.Fprintf(&text, "(%s:%q)", a.Name, a.text)
	}
	return text.String()
}

func (s selection) shapeOf(t *objectType) *shape {
	for _, candidate := range s {
		if candidate.of == t {
			return candidate
		}
	}
	return nil
}

// crawl finds all objects of some types, by following every link that can lead to one.
type crawl struct {
	wanted map[*objectType]bool
	// via holds the wanted types and those on the way to them.
	via map[*objectType]bool
	// thorough follows links to listed types as well, in case they lead to objects that the listing lacks.
	thorough bool
}

func (p *Plan) newCrawl(wanted []*objectType) *crawl {
	c := &crawl{wanted: map[*objectType]bool{}, via: map[*objectType]bool{}}
	// ?s ?p ?o selects every link as it is.
	c.thorough = len(p.keyVars) == 0 && len(p.order) == 1 && len(algebra.TripleVars(p.order...)) == 3
	var include func(*objectType)
	include = func(t *objectType) {
		if c.via[t] || !t.free {
			return
		}
		if c.via[t] = true; t.listing == nil {
			for _, f := range t.incoming {
				include(f.owner)
			}
		}
	}
	for _, t := range wanted {
		c.wanted[t] = true
		include(t)
	}
	return c
}

// startsAt reports whether an entry is one of the crawl's beginnings. A listing makes all other ways to its type needless.
func (c *crawl) startsAt(e *entry) bool {
	return c.via[e.target] && !e.needsInput() && (e.target.listing == nil || e.target.listing == e)
}

func (c *crawl) follows(t *objectType) bool {
	return c != nil && c.via[t] && (t.listing == nil || c.thorough)
}

// maxCrawlNesting bounds the size of a crawl's query, which would otherwise have every path through the schema.
const maxCrawlNesting = 4

// rootSelection selects what the pattern needs of the objects of the given types.
func (p *Plan) rootSelection(types []*objectType) (s selection) {
	for _, t := range types {
		root := p.shape(t, []*node{p.root}, nil, nil)
		root.root, s = true, append(s, root)
	}
	return s
}

// visit selects what a crawl needs of an object. path holds the types of the objects that it is nested in.
func (p *Plan) visit(t *objectType, nodes []*node, c *crawl, path []*objectType) *shape {
	if slices.Contains(path, t) || len(path) >= maxCrawlNesting || len(path) > 0 && t.listing != nil {
		s := p.shape(t, nodes, nil, nil)
		s.putsOff = true
		return s
	}
	if c.wanted[t] {
		nodes = append(slices.Clip(nodes), p.root)
	}
	s := p.shape(t, nodes, c, append(slices.Clip(path), t))
	s.visits, s.root = true, c.wanted[t]
	return s
}

// shape selects the fields that the nodes' patterns read, and those that the crawl, unless nil, follows.
func (p *Plan) shape(t *objectType, nodes []*node, c *crawl, path []*objectType) *shape {
	s := &shape{of: t}
	for _, f := range t.fields {
		var children []*node
		for _, n := range nodes {
			for _, e := range n.star {
				if p.view.reads(e, f) && !slices.Contains(children, e.child) {
					children = append(children, e.child)
				}
			}
		}
		var sub selection
		for _, target := range f.targets {
			fitting := slices.DeleteFunc(slices.Clone(children), func(n *node) bool { return !n.types[target] })
			if c.follows(target) {
				sub = append(sub, p.visit(target, fitting, c, path))
			} else if len(fitting) > 0 {
				sub = append(sub, p.shape(target, fitting, nil, nil))
			}
		}
		if len(children) > 0 || len(sub) > 0 {
			s.picks = append(s.picks, &pick{&call{field: f}, sub})
		}
	}
	return s
}

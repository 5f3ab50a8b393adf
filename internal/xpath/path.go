package xpath

import "slices"

// path is a start and the steps that lead on from it.
type path struct {
	start *expression // nil for the context node
	steps []step
	// above counts the leading steps that go up. It is -1 where the path neither goes up nor has a start.
	above int
}

// step is an axis with a node test, or else an inner expression, and then predicates.
type step struct {
	axis       axis
	goesUp     bool
	test       nodeTest
	inner      *expression
	predicates []*expression
}

// nodeTest matches a kind of node, and the parts of its name that it has.
type nodeTest struct {
	kind                    kind
	name                    Name
	hasPrefix, hasNamespace bool
}

func (t *nodeTest) matches(d *Document, n Node) bool {
	if t.kind != anyKind && t.kind != d.nodes[n].kind {
		return false
	}
	name := &d.names[d.nodes[n].name]
	return (t.name.Local == "" || t.name.Local == name.Local) &&
		(!t.hasPrefix || t.name.Prefix == name.Prefix) &&
		(!t.hasNamespace || t.name.Namespace == name.Namespace)
}

// selection is what the rest of a path selects from one node.
type selection struct {
	from  Node
	nodes []Node
}

func newPath(start *expression, steps []step) *expression {
	p := &path{start: start, steps: steps}
	for p.above < len(steps) && steps[p.above].goesUp {
		p.above++
	}
	if p.above == len(steps) || p.above == 0 && start == nil {
		p.above = -1
	}
	return &expression{result: nodeSetType, evaluate: p.evaluate}
}

func (p *path) evaluate(f focus) any {
	nodes := []Node{f.node}
	if p.start != nil {
		nodes = p.start.nodes(f)
	}
	if p.above < 0 {
		return f.follow(p.steps, nodes)
	}
	nodes = f.follow(p.steps[:p.above], nodes)
	if len(nodes) != 1 {
		return f.follow(p.steps[p.above:], nodes)
	}
	// Each of many siblings asks for ../title or /list/title, which would walk over all of them every time.
	latest, known := f.latest[p]
	if !known || latest.from != nodes[0] {
		latest = selection{nodes[0], f.follow(p.steps[p.above:], nodes)}
		f.latest[p] = latest
	}
	return latest.nodes
}

func (d *Document) follow(steps []step, nodes []Node) []Node {
	for i := range steps {
		var selected []Node
		for _, origin := range nodes {
			selected = steps[i].appendNodes(selected, d, origin)
			if len(selected) > 2*len(d.nodes) { // Duplicates must not pile up.
				selected = inDocumentOrder(selected)
			}
		}
		nodes = inDocumentOrder(selected)
	}
	return nodes
}

func inDocumentOrder(nodes []Node) []Node {
	slices.Sort(nodes)
	return slices.Compact(nodes)
}

func (s *step) appendNodes(selected []Node, d *Document, origin Node) []Node {
	start := len(selected)
	if s.inner != nil {
		selected = append(selected, s.inner.nodes(focus{d, origin, 1, 1})...)
		return selected[:start+d.filter(selected[start:], s.predicates)]
	}
	needed := len(d.nodes)
	if len(s.predicates) > 0 && s.predicates[0].index > 0 {
		needed = s.predicates[0].index // preceding-sibling::a[1] need not go back to the first sibling.
	}
	at := origin
	if !s.axis.withSelf {
		at = s.axis.next(d.nodes, origin, at)
	}
	for ; at != noNode && len(selected)-start < needed; at = s.axis.next(d.nodes, origin, at) {
		if s.test.matches(d, at) {
			selected = append(selected, at)
		}
	}
	return selected[:start+d.filter(selected[start:], s.predicates)]
}

// filter moves the nodes that pass the predicates to the front, and counts them.
func (d *Document) filter(nodes []Node, predicates []*expression) int {
	for _, predicate := range predicates {
		kept := nodes[:0]
		for i, n := range nodes {
			value := predicate.evaluate(focus{d, n, i + 1, len(nodes)})
			if predicate.result == numberType {
				value = value.(float64) == float64(i+1)
			}
			if toBoolean(value) {
				kept = append(kept, n)
			}
		}
		nodes = kept
	}
	return len(nodes)
}

func filtered(primary *expression, predicates []*expression) *expression {
	return &expression{result: nodeSetType, evaluate: func(f focus) any {
		nodes := slices.Clone(primary.nodes(f))
		return nodes[:f.filter(nodes, predicates)]
	}}
}

func union(left, right *expression) *expression {
	return &expression{result: nodeSetType, evaluate: func(f focus) any {
		return inDocumentOrder(slices.Concat(left.nodes(f), right.nodes(f)))
	}}
}

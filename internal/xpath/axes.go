package xpath

// axis gives the nodes that it leads to from an origin, nearest first: called with the origin as at, it returns the
// first, then with each the next, and at last noNode.
type axis struct {
	next func(nodes []node, origin, at Node) Node
	// withSelf puts the origin before them.
	withSelf bool
}

var axes = map[string]axis{
	"self":               {next: func([]node, Node, Node) Node { return noNode }, withSelf: true},
	"attribute":          {next: nextAttribute},
	"child":              {next: nextChild},
	"descendant":         {next: nextDescendant},
	"descendant-or-self": {next: nextDescendant, withSelf: true},
	"parent":             {next: onlyParent},
	"ancestor":           {next: nextAncestor},
	"ancestor-or-self":   {next: nextAncestor, withSelf: true},
	"following-sibling":  {next: nextSibling},
	"preceding-sibling":  {next: func(nodes []node, _, at Node) Node { return nodes[at].previous }},
	"following":          {next: nextFollowing},
	"preceding":          {next: nextPreceding},
}

func nextAttribute(nodes []node, origin, at Node) Node {
	if at+1 < nodes[origin].end && nodes[at+1].kind == attributeKind {
		return at + 1
	}
	return noNode
}

// firstIn returns the first node from start up to end that is not an attribute.
func firstIn(nodes []node, start, end Node) Node {
	for n := start; n < end; n++ {
		if nodes[n].kind != attributeKind {
			return n
		}
	}
	return noNode
}

func nextDescendant(nodes []node, origin, at Node) Node {
	return firstIn(nodes, at+1, nodes[origin].end)
}

func nextChild(nodes []node, origin, at Node) Node {
	if at == origin {
		return nextDescendant(nodes, origin, at)
	}
	return nextSibling(nodes, origin, at)
}

func nextSibling(nodes []node, _, at Node) Node {
	if at == Root || nodes[at].kind == attributeKind {
		return noNode
	}
	return firstIn(nodes, nodes[at].end, nodes[nodes[at].parent].end)
}

func onlyParent(nodes []node, origin, at Node) Node {
	if at != origin {
		return noNode
	}
	return nodes[at].parent
}

func nextAncestor(nodes []node, _, at Node) Node { return nodes[at].parent }

func nextFollowing(nodes []node, origin, at Node) Node {
	return firstIn(nodes, max(at+1, nodes[origin].end), Node(len(nodes)))
}

func nextPreceding(nodes []node, origin, at Node) Node {
	for n := at - 1; n > Root; n-- {
		if nodes[n].kind != attributeKind && nodes[n].end <= origin { // An ancestor ends after the origin.
			return n
		}
	}
	return noNode
}

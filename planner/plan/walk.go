package plan

import "slices"

// Any reports whether test holds for node or for a node beneath it.
func Any(node Node, test func(Node) bool) bool {
	return test(node) || slices.ContainsFunc(node.Inputs(), func(input Node) bool { return Any(input, test) })
}

// IsRemote reports whether running node may make a request for each batch of keys.
func IsRemote(node Node) bool {
	return Any(node, func(node Node) bool {
		switch node := node.(type) {
		case *Request, *Deferred:
			return true
		case *Load:
			return len(node.Params) > 0
		}
		return false
	})
}

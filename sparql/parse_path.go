package sparql

import "github.com/fedquery/fedquery/sparql/algebra"

// separated reads one item or more, with a sign between them.
func separated[T any](p *parser, sign string, item func() T) []T {
	items := []T{item()}
	for p.accept(sign) {
		items = append(items, item())
	}
	return items
}

func (p *parser) path() algebra.Path {
	choices := separated(p, "|", p.pathSequence)
	if len(choices) == 1 {
		return choices[0]
	}
	return &algebra.Alternative{Choices: choices}
}

func (p *parser) pathSequence() algebra.Path {
	steps := separated(p, "/", p.pathStep)
	if len(steps) == 1 {
		return steps[0]
	}
	return &algebra.Sequence{Steps: steps}
}

func (p *parser) pathStep() algebra.Path {
	inverse := p.accept("^")
	path := p.pathPrimary()
	if p.is("?") || p.is("*") || p.is("+") {
		sign := p.advance().text
		path = &algebra.Repeat{Path: path, Zero: sign != "+", More: sign != "?"}
	}
	if p.is("{") {
		p.fail("expected an object; a path cannot be repeated with {n,m}, so write :p{2,3} as :p/:p/:p?")
	}
	if inverse {
		return &algebra.Inverse{Path: path}
	}
	return path
}

func (p *parser) pathPrimary() algebra.Path {
	switch {
	case p.is("("):
		p.open("(")
		path := p.path()
		p.close(")")
		return path
	case p.accept("!"):
		return p.negatedSet()
	}
	return &algebra.Link{Predicate: p.predicate()}
}

func (p *parser) negatedSet() algebra.Path {
	set := &algebra.NegatedSet{}
	bracketed := p.accept("(")
	for more := !bracketed || !p.is(")"); more; more = bracketed && p.accept("|") {
		if p.accept("^") {
			set.Backward = append(set.Backward, p.predicate())
		} else {
			set.Forward = append(set.Forward, p.predicate())
		}
	}
	if bracketed {
		p.expect(")")
	}
	return set
}

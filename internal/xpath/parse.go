package xpath

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/fedquery/fedquery/internal/diag"
)

var (
	knownFunctions = sync.OnceValue(functions)
	nodeTypes      = map[string]kind{
		"node": anyKind, "text": textKind, "comment": commentKind, "processing-instruction": instructionKind,
	}
)

func constant(result valueType, value any) *expression {
	return &expression{result: result, evaluate: func(focus) any { return value }}
}

func (p *parser) expression() *expression {
	p.depth++
	if p.depth > diag.MaxNesting {
		p.fail("it is nested deeper than the limit of %d", diag.MaxNesting)
	}
	e := p.binary(0)
	p.depth--
	return e
}

func (p *parser) binary(level int) *expression {
	if level == len(precedence) {
		return p.unary()
	}
	left := p.binary(level + 1)
	for {
		operator := operatorAt(p.skipSpace())
		if !slices.Contains(precedence[level], operator) {
			return left
		}
		p.expect(operator)
		left = binary(operator, left, p.binary(level+1))
	}
}

func (p *parser) unary() *expression {
	signs := 0
	for p.accept("-") {
		signs++
	}
	e := p.path()
	for p.accept("|") {
		e = union(p.nodeSet(e, "|"), p.nodeSet(p.path(), "|"))
	}
	for range signs {
		e = binary("*", constant(numberType, -1.0), e)
	}
	return e
}

func (p *parser) nodeSet(e *expression, user string) *expression {
	if e.result != nodeSetType {
		p.fail("%s needs nodes, not a string, number or boolean", user)
	}
	return e
}

func (p *parser) path() *expression {
	root := constant(nodeSetType, []Node{Root})
	switch rest := p.skipSpace(); {
	case strings.HasPrefix(rest, "//"):
		return newPath(root, p.moreSteps(nil))
	case p.accept("/"):
		rest = p.skipSpace()
		if rest == "" || nameAt(rest) == "" && strings.IndexByte(".@*(", rest[0]) < 0 {
			return root
		}
		return newPath(root, p.moreSteps([]step{p.step()}))
	}
	primary := p.primary()
	if primary == nil {
		return newPath(nil, p.moreSteps([]step{p.step()}))
	}
	if predicates := p.predicates(); len(predicates) > 0 {
		primary = filtered(p.nodeSet(primary, "a predicate"), predicates)
	}
	if steps := p.moreSteps(nil); len(steps) > 0 {
		return newPath(p.nodeSet(primary, "/"), steps)
	}
	return primary
}

// moreSteps reads steps for as long as a slash comes next.
func (p *parser) moreSteps(steps []step) []step {
	for {
		if p.accept("//") {
			steps = append(steps, step{axis: axes["descendant-or-self"]})
		} else if !p.accept("/") {
			return steps
		}
		steps = append(steps, p.step())
	}
}

func (p *parser) step() step {
	var s step
	switch {
	case p.accept(".."):
		s = step{axis: axes["parent"], goesUp: true}
	case p.accept("."):
		s.axis = axes["self"]
	case p.accept("("):
		s.inner = p.nodeSet(p.expression(), "a step")
		for p.accept(",") {
			s.inner = union(s.inner, p.nodeSet(p.expression(), "a step"))
		}
		p.expect(")")
	default:
		name := p.axisName()
		s = step{axis: axes[name], goesUp: name == "parent" || name == "ancestor", test: p.nodeTest(name)}
	}
	s.predicates = p.predicates()
	return s
}

func (p *parser) axisName() string {
	if p.accept("@") {
		return "attribute"
	}
	name := p.nameBefore("::")
	if name == "" {
		return "child"
	}
	if _, known := axes[name]; !known {
		p.fail("there is no axis %s here; the axes are %s", name, strings.Join(slices.Sorted(maps.Keys(axes)), ", "))
	}
	p.expect(name)
	p.expect("::")
	return name
}

func (p *parser) nodeTest(axis string) nodeTest {
	if name := p.nameBefore("("); name != "" {
		return p.typeTest(name)
	}
	start := p.at
	test := nodeTest{kind: elementKind}
	prefix, local := "", p.nameOrStar()
	if strings.HasPrefix(p.text[p.at:], ":") {
		p.at++
		prefix, local = local, p.nameOrStar()
	}
	written := p.text[start:p.at]
	if axis == "attribute" {
		test.kind, written = attributeKind, "@"+written
	}
	switch {
	case written == "@xmlns" || prefix == "xmlns":
		p.fail("%s declares a namespace and is no attribute; use namespace-uri()", written)
	case prefix == "*", prefix == "" && local == "*":
	case prefix == "", prefix == "xml", p.namespaces == nil:
		test.name.Prefix, test.hasPrefix = prefix, true
	default:
		test.name.Namespace, test.hasNamespace = p.namespaces[prefix]
		if !test.hasNamespace {
			p.fail("the prefix %s is not declared", prefix)
		}
	}
	if local != "*" {
		test.name.Local = local
		p.names = append(p.names, written)
	}
	return test
}

func (p *parser) nameOrStar() string {
	name := nameAt(p.text[p.at:])
	if strings.HasPrefix(p.text[p.at:], "*") {
		name = "*"
	} else if name == "" {
		p.expected("a name")
	}
	p.at += len(name)
	return name
}

func (p *parser) typeTest(name string) nodeTest {
	kind, known := nodeTypes[name]
	if !known {
		p.fail("in XPath 1.0 a function cannot be a step; write %s(PATH)", name)
	}
	test := nodeTest{kind: kind}
	p.expect(name)
	p.expect("(")
	if kind == instructionKind && isQuoted(p.skipSpace()) {
		test.name.Local = p.quoted()
	}
	p.expect(")")
	return test
}

func (p *parser) predicates() (predicates []*expression) {
	for p.accept("[") {
		predicates = append(predicates, p.expression())
		p.expect("]")
	}
	return predicates
}

// primary reads a literal, a number, a call or an expression in parentheses. It returns nil where a step comes next.
func (p *parser) primary() *expression {
	rest := p.skipSpace()
	number, name := numberAt(rest), p.nameBefore("(")
	_, isNodeType := nodeTypes[name]
	var e *expression
	switch {
	case isQuoted(rest):
		e = constant(stringType, p.quoted())
		e.literal = true
	case number != "":
		p.expect(number)
		e = constant(numberType, parseNumber(number))
		e.index, _ = strconv.Atoi(number) // A fraction gives 0.
	case name != "" && !isNodeType:
		e = p.call(name)
	case p.accept("("):
		e = p.expression()
		p.expect(")")
	case p.accept("$"):
		p.fail("there are no variables, and an XPath does not start with $ as a JSONPath does")
	}
	return e
}

func (p *parser) call(name string) *expression {
	f, known := knownFunctions()[name]
	if !known {
		nearest := diag.Nearest(name, slices.Sorted(maps.Keys(knownFunctions())))
		p.fail("there is no function %s() here; the nearest is %s()", name, nearest)
	}
	p.expect(name)
	p.expect("(")
	var given arguments
	for !p.accept(")") {
		if len(given) > 0 && !p.accept(",") {
			p.expected(", or )")
		}
		given = append(given, p.expression())
	}
	if len(given) == 0 && f.onContext {
		given = arguments{newPath(nil, nil)}
	}
	switch {
	case len(given) < f.least:
		p.fail("%s() has too few arguments", name)
	case len(given) > f.most:
		p.fail("%s() has too many arguments", name)
	case f.onNodes:
		p.nodeSet(given[0], name+"()")
	case f.withPattern:
		given[1] = compiled(given[1])
	}
	return &expression{result: f.result, evaluate: func(at focus) any { return f.call(at, given) }}
}

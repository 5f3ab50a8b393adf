package expr

import (
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// truth is SPARQL's three-valued logic.
type truth uint8

const (
	unknown truth = iota
	no
	yes
)

func truthOf(b bool) truth {
	if b {
		return yes
	}
	return no
}

func (t truth) not() truth { return [...]truth{unknown, yes, no}[t] }

func (t truth) and(other truth) truth {
	if t == no || other == no {
		return no
	}
	return min(t, other)
}

func (t truth) or(other truth) truth { return t.not().and(other.not()).not() }

func (t truth) asValue() value {
	switch t {
	case yes:
		return value{term: rdf.Literal("true", rdf.XSDBoolean)}
	case no:
		return value{term: rdf.Literal("false", rdf.XSDBoolean)}
	}
	return value{}
}

func parseBoolean(lexical string) truth {
	switch lexical {
	case "true", "1":
		return yes
	case "false", "0":
		return no
	}
	return unknown
}

// effective returns the effective boolean value as SPARQL 1.2 defines it.
func effective(v value) truth {
	switch v.term.Datatype() {
	case rdf.XSDBoolean:
		return parseBoolean(v.text())
	case rdf.XSDString:
		return truthOf(v.text() != "")
	}
	if n := v.asNumber(); n.Valid() {
		return truthOf(n.Sign() != 0)
	}
	return unknown
}

func (c *compiler) test(e algebra.Expr) tester {
	if call, ok := e.(*algebra.Call); ok {
		if test := c.logical(call); test != nil {
			return test
		}
	}
	evaluate := c.compile(e)
	return func(row []rdf.Term) truth {
		v := evaluate(row)
		t := effective(v)
		if t == unknown {
			c.refused(v)
		}
		return t
	}
}

// logical compiles the operators that give a truth value, and returns nil for other calls.
func (c *compiler) logical(e *algebra.Call) tester {
	switch n := len(e.Args); e.Name {
	case "&&":
		return c.connective(Conjuncts(e), no)
	case "||":
		return c.connective(mergeLists("||", flatten(nil, "||", e)), yes)
	case "!":
		if n == 1 {
			return negated(c.test(e.Args[0]))
		}
	case "=", "IN":
		if n >= 1 {
			return c.membership(e.Args[0], e.Args[1:])
		}
	case "!=", "NOT IN":
		if n >= 1 {
			return negated(c.membership(e.Args[0], e.Args[1:]))
		}
	case "<", "<=", ">", ">=":
		if n == 2 {
			return c.inequality(e.Name, e.Args[0], e.Args[1])
		}
	}
	return nil
}

func negated(test tester) tester { return func(row []rdf.Term) truth { return test(row).not() } }

// connective compiles && or ||. One decisive operand settles the result even beside errors.
func (c *compiler) connective(args []algebra.Expr, decisive truth) tester {
	tests := make([]tester, len(args))
	for i, arg := range args {
		tests[i] = c.test(arg)
	}
	return func(row []rdf.Term) truth {
		result := decisive.not()
		for _, test := range tests {
			switch test(row) {
			case decisive:
				return decisive
			case unknown:
				result = unknown
			}
		}
		return result
	}
}

// side is an operand of a comparison. A constant is decoded once.
type side struct {
	evaluate evaluator
	constant *operand
}

func (c *compiler) side(e algebra.Expr) side {
	if t, ok := constantOf(e); ok {
		decoded := decode(value{term: t})
		return side{constant: &decoded}
	}
	return side{evaluate: c.compile(e)}
}

func (s side) in(row []rdf.Term, scratch *operand) *operand {
	if s.constant != nil {
		return s.constant
	}
	scratch.set(s.evaluate(row))
	return scratch
}

func (c *compiler) inequality(operator string, leftArg, rightArg algebra.Expr) tester {
	left, right := c.side(leftArg), c.side(rightArg)
	verdicts := [...]truth{
		incomparable: unknown,
		less:         truthOf(operator[0] == '<'),
		same:         truthOf(len(operator) == 2),
		greater:      truthOf(operator[0] == '>'),
		unordered:    no,
	}
	return func(row []rdf.Term) truth {
		var x, y operand
		a := left.in(row, &x)
		held, ok := c.reserve(a.term)
		defer c.release(held)
		if !ok {
			return unknown
		}
		b := right.in(row, &y)
		found := compare(a, b)
		if found == incomparable {
			c.refused(a.value, b.value)
		}
		return verdicts[found]
	}
}

func compileIf(c call) evaluator {
	test, then, otherwise := c.test(c.args[0]), c.compile(c.args[1]), c.compile(c.args[2])
	return func(row []rdf.Term) value {
		switch test(row) {
		case yes:
			return then(row)
		case no:
			return otherwise(row)
		}
		return value{}
	}
}

func compileCoalesce(c call) evaluator {
	args := c.evaluators()
	return func(row []rdf.Term) value {
		for _, arg := range args {
			if v := arg(row); !v.isError() {
				return v
			}
		}
		return value{}
	}
}

func compileBound(c call) evaluator {
	arg := c.compile(c.args[0])
	return func(row []rdf.Term) value { return booleanValue(!arg(row).isError()) }
}

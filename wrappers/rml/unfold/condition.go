package unfold

import (
	"slices"
	"strings"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

var (
	searches = map[string]Op{"STRSTARTS": StartsWith, "STRENDS": EndsWith, "CONTAINS": Contains}
	// termTests look at no more than a term's kind and language.
	termTests = []string{"ISIRI", "ISBLANK", "ISLITERAL", "ISTRIPLE", "HASLANG", "HASLANGDIR"}
)

// holds returns the rows of a block that pass a filter. All pass the nil filter.
func (u *unfolder) holds(e algebra.Expr, b block) *Expr {
	if e == nil {
		return always
	}
	return u.outcome(e, b).holds
}

func (u *unfolder) outcome(e algebra.Expr, b block) outcome {
	if o, ok := u.logical(e, b); ok {
		return o
	}
	return overPairs(u.value(e, b), bindingOf(constantForm(boolean(true))), func(o, _ operand) outcome {
		return effectiveValue(o)
	})
}

// logical translates the expressions whose value is a boolean.
func (u *unfolder) logical(e algebra.Expr, b block) (result outcome, ok bool) {
	if exists, ok := e.(*algebra.Exists); ok {
		return decided(u.exists(exists.Pattern, b)), true
	}
	call, ok := e.(*algebra.Call)
	if !ok {
		return outcome{}, false
	}
	arg := func(i int) binding { return u.value(call.Args[i], b) }
	comparing := func(operator string, left, right binding) outcome {
		return overPairs(left, right, func(x, y operand) outcome { return compare(operator, x, y) })
	}
	switch name := call.Name; name {
	case "!":
		return u.outcome(call.Args[0], b).negated(), true
	case "||":
		return either(mapped(call.Args, func(e algebra.Expr) outcome { return u.outcome(e, b) })), true
	case "&&":
		negations := mapped(call.Args, func(e algebra.Expr) outcome { return u.outcome(e, b).negated() })
		return either(negations).negated(), true
	case "=", "<", "<=", ">", ">=":
		return comparing(name, arg(0), arg(1)), true
	case "!=":
		return comparing("=", arg(0), arg(1)).negated(), true
	case "IN", "NOT IN":
		tested := arg(0)
		result = either(mapped(call.Args[1:], func(e algebra.Expr) outcome {
			return comparing("=", tested, u.value(e, b))
		}))
		if len(call.Args) == 1 {
			return unknowable, true
		}
		if name == "NOT IN" {
			result = result.negated()
		}
		return result, true
	case "BOUND":
		return decided(arg(0).bound()), true
	case "SAMETERM":
		left, right := arg(0), arg(1)
		identical := sameBinding(left, right)
		return outcome{identical, and(left.bound(), right.bound(), not(identical))}, true
	case "STRSTARTS", "STRENDS", "CONTAINS":
		return overPairs(arg(0), arg(1), func(x, y operand) outcome { return search(searches[name], x, y) }), true
	case "REGEX":
		return u.regex(call.Args, b), true
	}
	return outcome{}, false
}

// either is the outcome of ||.
func either(outcomes []outcome) outcome {
	holds := or(mapped(outcomes, func(o outcome) *Expr { return o.holds })...)
	return outcome{holds, and(mapped(outcomes, func(o outcome) *Expr { return o.fails })...)}
}

// regex translates the patterns that are plain text, perhaps after a ^. Databases differ in all else.
func (u *unfolder) regex(args []algebra.Expr, b block) outcome {
	pattern, ok := args[1].(*algebra.Term)
	if !ok || len(args) > 2 || pattern.Term != rdf.String(pattern.Term.Value()) {
		return unknowable
	}
	text, anchored := strings.CutPrefix(pattern.Term.Value(), "^")
	if strings.ContainsAny(text, `\.^$|?*+()[]{}`) {
		return unknowable
	}
	op := Contains
	if anchored {
		op = StartsWith
	}
	return overPairs(u.value(args[0], b), bindingOf(constantForm(rdf.String(text))), func(x, y operand) outcome {
		return search(op, x, y)
	})
}

// value translates an expression. It is unbound where the expression is an error.
func (u *unfolder) value(e algebra.Expr, b block) (result binding) {
	if o, ok := u.logical(e, b); ok {
		result.add(o.holds, constantForm(boolean(true)))
		result.add(o.fails, constantForm(boolean(false)))
		return result
	}
	if term, ok := e.(*algebra.Term); ok {
		switch {
		case term.Term.IsVariable():
			return b.vars[term.Term.Value()]
		case term.Term.IsZero():
			return binding{}
		case !term.Term.IsTriple():
			return bindingOf(constantForm(term.Term))
		}
	}
	call, ok := e.(*algebra.Call)
	if !ok {
		u.declined = true
		return binding{}
	}
	if call.Name == "IF" {
		o := u.outcome(call.Args[0], b)
		return binding{variants: slices.Concat(u.value(call.Args[1], b).only(o.holds).variants,
			u.value(call.Args[2], b).only(o.fails).variants)}
	}
	result = applyFunction(call.Name, mapped(call.Args, func(e algebra.Expr) binding { return u.value(e, b) }))
	u.declined = u.declined || result.unknown
	return result
}

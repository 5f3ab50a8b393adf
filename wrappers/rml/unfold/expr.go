package unfold

import "slices"

// The functions that make expressions also simplify them, which is how impossible branches vanish.

var (
	always        = &Expr{Op: And}
	never         = &Expr{Op: Or}
	inexpressible = &Expr{Op: unknown}
)

func truth(holds bool) *Expr {
	if holds {
		return always
	}
	return never
}

// maxParts bounds an expression. Each OPTIONAL that may bind the same variable doubles the size of its conditions.
const maxParts = 50000

func apply(op Op, t Type, args ...*Expr) *Expr {
	e := &Expr{Op: op, Type: t, Args: args}
	for _, arg := range args {
		e.parts += 1 + arg.parts
	}
	if e.parts > maxParts {
		return inexpressible
	}
	return e
}

func test(op Op, args ...*Expr) *Expr    { return apply(op, Text, args...) }
func constant(t Type, text string) *Expr { return &Expr{Op: Constant, Type: t, Text: text} }
func ordinal(n int) *Expr                { return &Expr{Op: Ordinal, Type: Integer, Index: n} }

func (s *Source) column(index int) *Expr {
	return &Expr{Op: ColumnValue, Type: s.Table.Columns[index].Type, Source: s, Index: index}
}

func same(a, b *Expr) bool {
	if a.Op == Equal && b.Op == Equal && same(a.Args[0], b.Args[1]) && same(a.Args[1], b.Args[0]) {
		return true
	}
	return a == b || a.Op == b.Op && a.Type == b.Type && a.Text == b.Text &&
		a.Source == b.Source && a.Index == b.Index && a.Select == b.Select &&
		slices.EqualFunc(a.Args, b.Args, same) && slices.EqualFunc(a.Tuples, b.Tuples, slices.Equal)
}

func indexOf(exprs []*Expr, e *Expr) int {
	return slices.IndexFunc(exprs, func(other *Expr) bool { return same(e, other) })
}

func (e *Expr) purity() (purity Purity) {
	switch e.Op {
	case ColumnValue:
		return e.Column().Purity
	case Case:
		for i := 1; i < len(e.Args); i += 2 {
			purity = max(purity, e.Args[i].purity())
		}
	case Sum, Min, Max:
		return e.Args[0].purity()
	default:
	}
	return purity
}

// terms returns the arguments of an And or an Or, or else the expression alone.
func (e *Expr) terms(op Op) []*Expr {
	if e.Op == op {
		return e.Args
	}
	return []*Expr{e}
}

func and(conditions ...*Expr) *Expr { return connect(And, always, never, conditions) }
func or(conditions ...*Expr) *Expr  { return connect(Or, never, always, gatherIn(conditions)) }

func connect(op Op, neutral, decisive *Expr, conditions []*Expr) *Expr {
	var args []*Expr
	for _, condition := range conditions {
		for _, arg := range condition.terms(op) {
			if arg == decisive {
				return decisive
			}
			// Looking for repeats in a long list would take quadratic time.
			if len(args) > 200 || indexOf(args, arg) < 0 {
				args = append(args, arg)
			}
		}
	}
	switch len(args) {
	case 0:
		return neutral
	case 1:
		return args[0]
	}
	return test(op, args...)
}

// gatherIn turns the alternatives that compare the same values with constants into one In.
func gatherIn(alternatives []*Expr) (gathered []*Expr) {
	var lists []*Expr
	for _, alternative := range alternatives {
		values, tuple, ok := equatedConstants(alternative)
		if !ok {
			gathered = append(gathered, alternative)
			continue
		}
		at := slices.IndexFunc(lists, func(list *Expr) bool { return slices.EqualFunc(list.Args, values, same) })
		if at < 0 {
			at, lists = len(lists), append(lists, test(In, values...))
		}
		lists[at].Tuples = append(lists[at].Tuples, tuple)
	}
	for _, list := range lists {
		if len(list.Tuples) == 1 {
			tuple := list.Tuples[0]
			list = equalAll(list.Args, func(i int) *Expr { return constant(list.Args[i].Type, tuple[i]) })
		}
		gathered = append(gathered, list)
	}
	return gathered
}

func equatedConstants(e *Expr) (values []*Expr, tuple []string, ok bool) {
	for _, term := range e.terms(And) {
		if term.Op != Equal || term.Args[1].Op != Constant || term.Args[0].Type != term.Args[1].Type {
			return nil, nil, false
		}
		values, tuple = append(values, term.Args[0]), append(tuple, term.Args[1].Text)
	}
	return values, tuple, len(values) > 0
}

func not(e *Expr) *Expr {
	switch {
	case e == always, e == never:
		return truth(e == never)
	case e.Op == Not:
		return e.Args[0]
	}
	return test(Not, e)
}

// equal takes two values of one type that are not null.
func equal(a, b *Expr) *Expr {
	switch {
	case same(a, b):
		return always
	case a.Op == Constant && b.Op == Constant:
		return never
	case a.Op == Constant:
		return test(Equal, b, a)
	}
	return test(Equal, a, b)
}

func equalAll(values []*Expr, other func(int) *Expr) *Expr {
	conditions := make([]*Expr, len(values))
	for i, value := range values {
		conditions[i] = equal(value, other(i))
	}
	return and(conditions...)
}

func wellFormed(e *Expr) *Expr {
	if e.purity() == Pure {
		return always
	}
	return test(WellFormed, e)
}

func lexicalOf(e *Expr) *Expr {
	switch {
	case e.Type == Text:
		return e
	case e.Op == Constant:
		return constant(Text, e.Text)
	}
	return apply(Lexical, Text, e)
}

// concat returns the text that has the values between the fixed texts.
func concat(texts []string, values []*Expr) *Expr {
	var parts []*Expr
	for i, text := range texts {
		if text != "" || len(values) == 0 {
			parts = append(parts, constant(Text, text))
		}
		if i < len(values) {
			parts = append(parts, lexicalOf(values[i]))
		}
	}
	if len(parts) == 1 {
		return parts[0]
	}
	return apply(Concat, Text, parts...)
}

// choose makes a Case of conditions and values in turn.
func choose(t Type, pairs ...*Expr) *Expr {
	var args []*Expr
	for pair := range slices.Chunk(pairs, 2) {
		if pair[0] != never {
			args = append(args, pair...)
		}
	}
	switch {
	case len(args) == 0:
		return apply(Null, t)
	case args[0] == always, len(args) == 2 && same(args[0], test(NotNull, args[1])):
		return args[1]
	}
	return apply(Case, t, args...)
}

// redirect returns the expression with the columns of one source read from another.
func (e *Expr) redirect(from, to *Source) *Expr {
	if !e.Reads(from) {
		return e
	}
	copied := *e
	copied.Args = redirectAll(e.Args, from, to)
	switch e.Op {
	case ColumnValue:
		copied.Source = to
	case Exists:
		inner := *e.Select
		inner.Where, inner.Optional = redirectAll(inner.Where, from, to), redirectOptional(inner.Optional, from, to)
		copied.Select = &inner
	case And:
		return and(copied.Args...)
	case Equal, Collates:
		if same(copied.Args[0], copied.Args[1]) {
			return present(copied.Args[0], true)
		}
	default:
	}
	return &copied
}

// present holds where a value is not null. Declarations count only in a source that no outer join has padded.
func present(e *Expr, trustDeclaration bool) *Expr {
	if trustDeclaration && e.Op == ColumnValue && e.Column().NotNull {
		return always
	}
	return test(NotNull, e)
}

func redirectAll(exprs []*Expr, from, to *Source) []*Expr {
	return mapped(exprs, func(e *Expr) *Expr { return e.redirect(from, to) })
}

func redirectOptional(joins []Optional, from, to *Source) []Optional {
	return mapped(joins, func(o Optional) Optional { return Optional{o.Sources, redirectAll(o.On, from, to)} })
}

package exec

import (
	"hash/maphash"
	"iter"
	"slices"

	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr"
)

// joinKey is what the rows of one side of a join are hashed by: the variables that the sides share, and this side's
// operands of the equalities in the condition. Rows that match have the same hash, or one of them has none.
type joinKey struct {
	columns  []int
	operands []keyOperand
}

// keyOperand is one side of a conjunct such as ?a = ?b or sameTerm(STR(?a), ?b).
type keyOperand struct {
	evaluate func(Row) rdf.Term
	// shared are the columns that it reads and that the other side has too. Where one is unbound, the value depends on
	// the other row.
	shared  []int
	byValue bool
	// errorHash differs between the sides, since an error equals nothing.
	errorHash uint64
}

func (c compiler) joinKeys(node *plan.Join) (leftKey, rightKey *joinKey) {
	left, right := node.Left.Shape(), node.Right.Shape()
	shared := left.Vars.Only(right.Vars)
	leftKey, rightKey = &joinKey{}, &joinKey{}
	for _, conjunct := range algebra.Conjuncts(node.Condition) {
		l, r, byValue := equalityAcross(conjunct, left.Vars, right.Vars)
		if l == nil {
			continue
		}
		operand := func(e algebra.Expr, vars algebra.Vars, errorHash uint64) keyOperand {
			read := columnsOf(vars, algebra.ExprVars(e).Only(shared))
			return keyOperand{expr.Compile(e, c.environment(vars)), read, byValue, errorHash}
		}
		leftKey.operands = append(leftKey.operands, operand(l, left.Vars, 1))
		rightKey.operands = append(rightKey.operands, operand(r, right.Vars, 2))
	}
	// A variable that may be unbound leaves rows without a hash, so it is used only if there is nothing better.
	hashed := shared.Only(left.Certain).Only(right.Certain)
	if len(hashed) == 0 && len(leftKey.operands) == 0 {
		hashed = shared
	}
	leftKey.columns, rightKey.columns = columnsOf(left.Vars, hashed), columnsOf(right.Vars, hashed)
	return leftKey, rightKey
}

// equalityAcross takes apart an equality between an expression over left and one over right. For any other
// expression it returns nil.
func equalityAcross(e algebra.Expr, left, right algebra.Vars) (l, r algebra.Expr, byValue bool) {
	call, ok := e.(*algebra.Call)
	if !ok || call.Name != "=" && call.Name != "SAMETERM" || len(call.Args) != 2 || expr.Volatile(e) {
		return nil, nil, false
	}
	isOver := func(e algebra.Expr, side algebra.Vars) bool {
		vars := algebra.ExprVars(e)
		return len(vars) > 0 && side.Covers(vars)
	}
	for i := range call.Args {
		if isOver(call.Args[i], left) && isOver(call.Args[1-i], right) {
			return call.Args[i], call.Args[1-i], call.Name == "="
		}
	}
	return nil, nil, false
}

// hash goes by the text of the terms, so it also holds for rows on disk. A row without one may match any row.
func (k *joinKey) hash(row Row, precision expr.Precision) (hash uint64, ok bool) {
	if !bindsAll(row, k.columns) {
		return 0, false
	}
	hash = hashText(row, k.columns)
	for i := range k.operands {
		part, ok := k.operands[i].hash(row, precision)
		if !ok {
			return 0, false
		}
		hash = hash*31 + part
	}
	return hash, true
}

func (o *keyOperand) hash(row Row, precision expr.Precision) (hash uint64, ok bool) {
	if !bindsAll(row, o.shared) {
		return 0, false
	}
	term := o.evaluate(row)
	// Blank nodes from two responses of a member must meet, so that the join finds that it cannot compare them.
	if member, _, ok := responseOf(term); ok {
		return maphash.String(hashSeed, member), true
	}
	switch {
	case term.IsZero():
		return o.errorHash, true
	case o.byValue:
		return expr.HashValue(term, precision)
	}
	return expr.HashTerm(term), true
}

func bindsAll(row Row, columns []int) bool {
	return !slices.ContainsFunc(columns, func(column int) bool { return at(row, column).IsZero() })
}

// joinIndex finds the rows of one side that may match a row of the other.
type joinIndex struct {
	byTerm rowIndex
	// byValue, unless nil, is used instead.
	byValue *expr.ValueIndex
}

func (k *joinKey) index(rows *rowList) joinIndex {
	if len(k.operands) == 0 || rows.len() < worthHashing {
		return joinIndex{byTerm: indexRows(rows, k.columns)}
	}
	hash := func(i int, precision expr.Precision) (uint64, bool) { return k.hash(rows.view(i), precision) }
	return joinIndex{byValue: expr.NewValueIndex(rows.len(), hash)}
}

// candidates yields the positions of all rows that match probe, and perhaps of others. key is that of probe's side.
func (x *joinIndex) candidates(probe Row, key *joinKey) iter.Seq[int] {
	return func(yield func(int) bool) {
		if x.byValue == nil {
			x.byTerm.candidates(probe, key.columns)(yield)
			return
		}
		x.byValue.Candidates(func(precision expr.Precision) (uint64, bool) { return key.hash(probe, precision) })(yield)
	}
}

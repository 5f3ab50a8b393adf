package exec

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"go.uber.org/goleak"

	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr"
	"github.com/fedquery/fedquery/sparql/expr/cdt"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// With the tight budget every operator spills that can.
const roomy, tight = 1 << 30, 1 << 10

var prefixes = map[string]string{"": "x:", "xsd": rdf.XSDNamespace, "cdt": cdt.Namespace}

func parseExpr(text string) algebra.Expr {
	if text == "" {
		return nil
	}
	query, err := sparql.Parse("SELECT ("+text+" AS ?result) {}", sparql.Options{Prefixes: prefixes})
	if err != nil {
		panic(err)
	}
	return query.Pattern.(*algebra.Project).Input.(*algebra.Extend).Expr
}

// parseRow reads terms with spaces between them. A dash is unbound.
func parseRow(text string) (row Row) {
	for field := range strings.FieldsSeq(text) {
		var term rdf.Term
		if field != "-" {
			term = parseExpr(field).(*algebra.Term).Term
		}
		row = append(row, term)
	}
	return row
}

func integer(i int) rdf.Term { return rdf.Literal(strconv.Itoa(i), rdf.XSDInteger) }

func tableOf(vars string, rows []Row) *plan.Table {
	node := &plan.Table{Data: rows}
	node.Vars = strings.Fields(vars)
	for column, name := range node.Vars {
		if !slices.ContainsFunc(rows, func(row Row) bool { return row[column].IsZero() }) {
			node.Certain = append(node.Certain, name)
		}
	}
	return node
}

func table(vars string, rows ...string) *plan.Table {
	var data []Row
	for _, row := range rows {
		data = append(data, parseRow(row))
	}
	return tableOf(vars, data)
}

// numbers has the one column name, with the integers below count.
func numbers(name string, count int) *plan.Table {
	rows := make([]Row, count)
	for i := range rows {
		rows[i] = Row{integer(i)}
	}
	return tableOf(name, rows)
}

func over(input plan.Node, more ...string) plan.Unary {
	shape := input.Shape()
	return plan.Unary{Input: input, Output: plan.Output{Vars: shape.Vars.With(more...), Certain: shape.Certain}}
}

func filter(input plan.Node, condition string) plan.Node {
	return &plan.Filter{Unary: over(input), Condition: parseExpr(condition)}
}

func bind(input plan.Node, value, name string) plan.Node {
	return &plan.Extend{Unary: over(input, name), Expr: parseExpr(value)}
}

func project(input plan.Node, vars ...string) plan.Node {
	return &plan.Project{Unary: plan.Unary{Input: input, Output: plan.Output{Vars: vars}}}
}

func distinct(input plan.Node) plan.Node { return &plan.Distinct{Unary: over(input)} }

func orderBy(input plan.Node, key string, limit int64) plan.Node {
	return &plan.Sort{Unary: over(input), Keys: []algebra.OrderKey{{Expr: parseExpr(key)}}, Limit: limit}
}

func slice(input plan.Node, offset, limit int64) plan.Node {
	return &plan.Slice{Unary: over(input), Offset: offset, Limit: limit}
}

func aggregate(input plan.Node, name, arg string, keys ...string) plan.Node {
	return &plan.Group{
		Unary: plan.Unary{Input: input, Output: plan.Output{Vars: algebra.Vars(keys).With("result")}}, Keys: keys,
		Aggregates: []algebra.Aggregate{{Var: "result", Name: name, Args: []algebra.Expr{parseExpr(arg)}}},
	}
}

func union(branches ...plan.Node) plan.Node {
	return &plan.Union{Output: *branches[0].Shape(), Branches: branches}
}

func joinOf(kind plan.JoinKind, left, right plan.Node, condition string, keyVars ...string) *plan.Join {
	node := &plan.Join{
		Output: *left.Shape(), Kind: kind, Left: left, Right: right, Condition: parseExpr(condition),
		KeyVars: keyVars, MaxKeys: 7, Parallel: 3,
	}
	switch kind {
	case plan.Inner, plan.Optional:
		node.Vars = node.Vars.With(right.Shape().Vars...)
	case plan.Exists:
		node.Vars = node.Vars.With("found")
	case plan.Minus:
		node.Domain = node.Vars.Only(right.Shape().Vars)
	}
	return node
}

func match(pattern string) plan.Node {
	terms := parseRow(pattern)
	triple := rdf.Triple{Subject: terms[0], Predicate: terms[1], Object: terms[2]}
	return &plan.Match{Unary: over(&plan.Keys{}, algebra.TripleVars(triple)...), Pattern: triple}
}

// evaluator is a member that runs a function for each request.
type evaluator struct {
	members.Evaluator
	evaluate func(context.Context, members.Request, members.Sink) error
}

func (e evaluator) Evaluate(ctx context.Context, request members.Request, out members.Sink) error {
	return e.evaluate(ctx, request, out)
}

var memberIDs atomic.Int32

func member(source members.Member, traits members.Traits) *plan.Member {
	return &plan.Member{ID: int(memberIDs.Add(1)), Name: "x:member", Source: source, Traits: traits}
}

func request(shape plan.Node, evaluate func(context.Context, members.Request, members.Sink) error, keyVars ...string,
) *plan.Request {
	traits := members.Traits{MaxKeys: 7, Parallel: 3, Blanks: members.BlanksPerResponse}
	return &plan.Request{
		Leaf: plan.Leaf{Output: *shape.Shape()}, KeyVars: keyVars, Member: member(evaluator{evaluate: evaluate}, traits),
	}
}

// serve answers requests with the rows of a table that have one of the keys.
func serve(data *plan.Table) func(context.Context, members.Request, members.Sink) error {
	return func(_ context.Context, request members.Request, out members.Sink) error {
		columns := columnsOf(data.Vars, request.KeyVars)
		for _, row := range data.Data {
			key := pick(make(Row, len(columns)), row, columns)
			if len(key) > 0 && !slices.ContainsFunc(request.Keys, func(k Row) bool { return slices.Equal(k, key) }) {
				continue
			}
			if err := out.Row(row); err != nil {
				return err
			}
		}
		return nil
	}
}

func remote(data *plan.Table, keyVars ...string) *plan.Request {
	return request(data, serve(data), keyVars...)
}

// loader is a member that runs a function for each call.
type loader struct {
	members.Loader
	load func(members.Call, func(rdf.Quad) error) error
}

func (l loader) Load(_ context.Context, call members.Call, add func(rdf.Quad) error) error {
	return l.load(call, add)
}

func load(input plan.Node, load func(members.Call, func(rdf.Quad) error) error) *plan.Load {
	return &plan.Load{Unary: over(input), Member: member(loader{load: load}, members.Traits{})}
}

// run is one execution of a plan, with its settings and then its outcome.
type run struct {
	limit        int64
	data         *graph.Graph
	allowPartial bool
	// each, unless nil, is called after every batch.
	each func(x *Execution)

	rows     []string
	warnings []string
	err      error
}

func show(row Row) string {
	texts := make([]string, len(row))
	for i, term := range row {
		texts[i] = "-"
		if !term.IsZero() {
			texts[i] = sparql.PrintExpr(&algebra.Term{Term: term}, prefixes)
		}
	}
	return strings.Join(texts, " ")
}

// of runs a plan, and checks that all memory was given back however it ended.
func (r run) of(t *testing.T, root plan.Node) run {
	t.Helper()
	return r.under(t.Context(), t, root)
}

func (r run) under(ctx context.Context, t *testing.T, root plan.Node) run {
	t.Helper()
	x, j := New(r.limit), &journal.Journal{}
	x.AllowPartial = r.allowPartial
	r.err = x.Run(journal.With(ctx, j), root, &graph.Dataset{Default: r.data}, func(rows []Row) error {
		for _, row := range rows {
			r.rows = append(r.rows, show(row))
		}
		if r.each != nil {
			r.each(x)
		}
		return nil
	})
	if used, pinned := x.budget.Used(), x.budget.Pinned(); used != 0 || pinned != 0 {
		t.Errorf("%d bytes are still counted, %d as pinned", used, pinned)
	}
	r.warnings = j.Warnings()
	return r
}

func (r run) sorted() run {
	slices.Sort(r.rows)
	return r
}

func (r run) want(t *testing.T, rows ...string) {
	t.Helper()
	if r.err != nil || !slices.Equal(r.rows, rows) {
		t.Errorf("got %d rows %.400s and %v\nwant %d rows %.400s",
			len(r.rows), fmt.Sprintf("%q", r.rows), r.err, len(rows), fmt.Sprintf("%q", rows))
	}
}

// mustSpill checks that a plan fails without a place for temporary files.
func mustSpill(t *testing.T, limit int64, root plan.Node) {
	t.Helper()
	t.Run("spills", func(t *testing.T) {
		t.Setenv("TMPDIR", t.TempDir()+"/missing")
		if err := (run{limit: limit}).of(t, root).err; err == nil || !strings.Contains(err.Error(), "TMPDIR") {
			t.Errorf("got %v", err)
		}
	})
}

// naiveJoin compares every pair of rows.
func naiveJoin(node *plan.Join, left, right *plan.Table) (rows []string) {
	vars := left.Vars.With(right.Vars...)
	passes := func(Row) bool { return true }
	if node.Condition != nil {
		passes = expr.CompileCondition(node.Condition, expr.Env{Slot: func(name string) int { return columnOf(vars, name) }})
	}
	for _, l := range left.Data {
		padded, matched := slices.Concat(l, make(Row, len(vars)-len(l))), false
		for _, r := range right.Data {
			merged, compatible, overlaps := slices.Clone(padded), true, false
			for i, column := range columnsOf(vars, right.Vars) {
				if merged[column].IsZero() {
					merged[column] = r[i]
				} else if !r[i].IsZero() {
					compatible, overlaps = compatible && merged[column] == r[i], true
				}
			}
			if compatible && passes(merged) && (overlaps || node.Kind != plan.Minus) {
				matched = true
				if node.Kind == plan.Inner || node.Kind == plan.Optional {
					rows = append(rows, show(merged))
				}
			}
		}
		switch {
		case node.Kind == plan.Exists:
			rows = append(rows, show(l)+" "+strconv.FormatBool(matched))
		case node.Kind == plan.Optional && !matched:
			rows = append(rows, show(padded))
		case node.Kind == plan.Minus && !matched:
			rows = append(rows, show(l))
		}
	}
	slices.Sort(rows)
	return rows
}

package exec

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fedquery/fedquery/internal/budget"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/internal/spool"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/graph"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr"
)

// Row is a solution, in the order of its node's columns.
type Row = []rdf.Term

type (
	emitFunc func([]Row) error
	operator func(ctx context.Context, in scope, emit emitFunc) error
)

// scope is what one run of an operator is evaluated against.
type scope struct {
	// keys all have the same columns bound.
	keys    []Row
	dataset *graph.Dataset
	graph   *graph.Graph
}

func (s scope) withKeys(keys []Row) scope {
	s.keys = keys
	return s
}

// Execution is one run of a plan.
type Execution struct {
	// AllowPartial, if set before Run, lets the query go on without the rows of a request that failed.
	AllowPartial  bool
	firstFailures sync.Map
	// Repeatable, if set before Run, gives up the quick first row so that a second run makes the same requests.
	Repeatable bool

	// ctx is the context of Run. cancel ends it, and aborted then holds the reason.
	ctx     context.Context
	cancel  context.CancelFunc
	aborted atomic.Pointer[error]

	budget  *budget.Budget
	kept    planMemory
	slips   slipLog
	journal *journal.Journal
	disk    spool.Store
	// scopes numbers the responses and calls, whose blank nodes are kept apart.
	scopes atomic.Int64
	// memberNames maps the member IDs in blank node labels back to names.
	memberNames sync.Map
	calls       callLog
	// loaded maps a call of a Loader to its *loadedCall, and keptGraphs is the size of those.
	loaded     sync.Map
	keptGraphs atomic.Int64
	// replanned maps a *plan.Replan to the plan that has taken the place of its input.
	replanned sync.Map

	mu       sync.Mutex
	emitted  map[plan.Node]*atomic.Int64
	received map[string]*atomic.Int64
}

// New returns an Execution whose operators may hold maxMemory bytes in all.
func New(maxMemory int64) *Execution {
	return &Execution{
		budget:   budget.New(maxMemory),
		emitted:  map[plan.Node]*atomic.Int64{},
		received: map[string]*atomic.Int64{},
	}
}

// Run streams the rows of root, with data as the local dataset. It may be called once.
func (x *Execution) Run(ctx context.Context, root plan.Node, data *graph.Dataset, emit func([]Row) error) error {
	x.journal = journal.From(ctx)
	if data == nil {
		data = &graph.Dataset{}
	}
	x.ctx, x.cancel = context.WithCancel(budget.With(ctx, x.budget))
	defer x.cancel()
	defer x.disk.Close()
	defer x.kept.close()
	err := panics.Call(func() error {
		run := compiler{Execution: x, planMemory: &x.kept}.compile(root)
		// Expressions give up once the query has ended, so what comes after that must not pass for an answer.
		err := run(x.ctx, scope{keys: []Row{{}}, dataset: data, graph: data.Default}, func(rows []Row) error {
			if err := x.ctx.Err(); err != nil {
				return err
			}
			return emit(rows)
		})
		err = cmp.Or(err, x.ctx.Err())
		if err == nil {
			x.slips.report(x.journal)
		}
		return err
	})
	if reason := x.aborted.Load(); reason != nil {
		err = *reason
	}
	return cmp.Or(err, x.calls.report(x.journal))
}

// abort fails the query from a place that cannot return an error.
func (x *Execution) abort(reason error) {
	x.aborted.CompareAndSwap(nil, &reason)
	x.cancel()
}

// Emitted returns how many rows a node of the plan has given so far.
func (x *Execution) Emitted(node plan.Node) int64 { return counter(x, x.emitted, node).Load() }

// Received returns how many rows have come from each member so far.
func (x *Execution) Received() map[string]int64 {
	x.mu.Lock()
	defer x.mu.Unlock()
	rows := make(map[string]int64, len(x.received))
	for member, count := range x.received {
		rows[member] = count.Load()
	}
	return rows
}

func counter[K comparable](x *Execution, counters map[K]*atomic.Int64, key K) *atomic.Int64 {
	x.mu.Lock()
	defer x.mu.Unlock()
	if counters[key] == nil {
		counters[key] = new(atomic.Int64)
	}
	return counters[key]
}

// compiler turns nodes into operators.
type compiler struct {
	*Execution
	// repeated is set beneath an operator that runs its input more than once.
	repeated bool
	// deferred is set in plans made at run time, of which there may be too many to keep counts for.
	deferred bool
	// silenced is set beneath SILENT.
	silenced bool
	// nonMonotonic names an enclosing operator, such as MINUS or an aggregate, that gives wrong rows if some of its
	// input is missing. It is empty if there is none.
	nonMonotonic string
	// wanted, if positive, is the LIMIT that may end this part of the plan early.
	wanted int64
	// planMemory belongs to the plan that is being compiled: the query's, or one made at run time.
	planMemory *planMemory
	// replaced holds the operators of nodes whose rows an enclosing operator supplies.
	replaced map[plan.Node]operator
}

func (c compiler) repeating() compiler {
	c.repeated = true
	return c
}

func (c compiler) compile(node plan.Node) operator {
	if run, ok := c.replaced[node]; ok {
		return run
	}
	run, count := c.operatorOf(node), new(atomic.Int64)
	if !c.deferred {
		count = counter(c.Execution, c.emitted, node)
	}
	firstNew := firstNewColumn(node)
	return func(ctx context.Context, in scope, emit emitFunc) error {
		return run(ctx, in, func(rows []Row) error {
			if err := ctx.Err(); err != nil || len(rows) == 0 {
				return err
			}
			size := sizeOfBatch(rows, firstNew)
			if err := c.budget.Reserve(size); err != nil {
				return err
			}
			defer c.budget.Release(size)
			count.Add(int64(len(rows)))
			return emit(rows)
		})
	}
}

// firstNewColumn returns the column from which a node's rows hold text that the node has brought into memory, or
// noColumn. The text in other columns is counted where it came from.
func firstNewColumn(node plan.Node) int {
	switch node := node.(type) {
	case *plan.Request:
		return 0
	case *plan.Match:
		return len(node.Input.Shape().Vars)
	case *plan.Unfold:
		return len(node.Input.Shape().Vars)
	case *plan.Extend:
		if _, copies := node.Expr.(*algebra.Term); !copies {
			return len(node.Input.Shape().Vars)
		}
	}
	return noColumn
}

func sizeOfBatch(rows []Row, firstNew int) int64 {
	size := int64(len(rows)) * int64(sliceBytes+termBytes*len(rows[0]))
	if firstNew != noColumn {
		for _, row := range rows {
			size += sizeOfText(row[firstNew:])
		}
	}
	return size
}

func (c compiler) operatorOf(node plan.Node) operator {
	switch node := node.(type) {
	case *plan.Keys:
		return func(_ context.Context, in scope, emit emitFunc) error { return emitAll(in.keys, emit) }
	case *plan.Table:
		return func(_ context.Context, _ scope, emit emitFunc) error { return emitAll(node.Data, emit) }
	case *plan.Request:
		return c.request(node)
	case *plan.Load:
		return c.load(node)
	case *plan.Match:
		return c.match(node)
	case *plan.InGraph:
		return c.inGraph(node)
	case *plan.Silent:
		return c.silent(node)
	case *plan.Deferred:
		return c.planLater(node)
	case *plan.Closure:
		return c.closure(node)
	case *plan.Join:
		return c.join(node)
	case *plan.Replan:
		return c.replan(node)
	case *plan.Counted:
		return c.compile(node.Input)
	case *plan.Widen:
		return c.widen(node)
	case *plan.Union:
		return c.union(node)
	case *plan.Filter:
		return c.filter(node)
	case *plan.Extend:
		return c.extend(node)
	case *plan.Unfold:
		return c.unfold(node)
	case *plan.Group:
		return c.group(node)
	case *plan.Sort:
		return c.sort(node)
	case *plan.Project:
		return c.compileAs(node.Input, node.Vars)
	case *plan.Distinct:
		return c.distinct(node)
	case *plan.Slice:
		return c.slice(node)
	case *plan.Construct:
		return c.construct(node)
	}
	panic(fmt.Sprintf("exec: no operator for %T", node))
}

// environment lets expressions read rows with the given columns. The planner has given every variable a column.
func (c compiler) environment(vars algebra.Vars) expr.Env {
	return expr.Env{
		Slot:   func(name string) int { return columnOf(vars, name) },
		Now:    time.Now(),
		Warn:   func(message string) { c.journal.Warn("%s", message) },
		Memory: operandMemory{c.Execution},
	}
}

// MemberError is the failure of a member.
type MemberError struct {
	// Member is the service IRI.
	Member string
	Err    error
}

func (e *MemberError) Error() string { return fmt.Sprintf("member <%s>: %v", e.Member, e.Err) }

// Unwrap returns the cause.
func (e *MemberError) Unwrap() error { return e.Err }

// memberFailure returns the failure of a member in err, if it is one that SILENT and a partial answer can cover.
// Cancellation is not, and nor is a panic, after which nothing that the member gave can be trusted.
func memberFailure(ctx context.Context, err error) (*MemberError, bool) {
	failure, ok := errors.AsType[*MemberError](err)
	_, panicked := errors.AsType[*panics.Error](err)
	return failure, ok && !panicked && ctx.Err() == nil
}

// blame names the member in err, unless the query was cancelled, which is no fault of the member.
func blame(ctx context.Context, member string, err error) error {
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if errors.Is(err, budget.ErrMemory) { // That is the query's fault, which neither SILENT nor skipping may hide.
		return err
	}
	return &MemberError{member, err}
}

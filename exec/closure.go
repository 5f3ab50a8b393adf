package exec

import (
	"context"

	"github.com/fedquery/fedquery/internal/budget"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
)

func (c compiler) closure(node *plan.Closure) operator {
	steps := c.repeating()
	forward, backward := steps.compile(node.Forward), steps.compile(node.Backward)
	var nodes operator
	if node.Nodes != nil {
		nodes = steps.compile(node.Nodes)
	}
	// The path's ends are matched like those of a triple pattern.
	ends := compileTriple(rdf.Triple{Subject: node.Path.Subject, Object: node.Path.Object}, node.Vars)
	keyColumns := columnsOf(node.KeyVars, node.Vars)
	return func(ctx context.Context, in scope, emit emitFunc) error {
		w := &walk{x: c.Execution, node: node, in: in, step: forward, memory: c.budget.Open()}
		defer w.memory.Close()
		out, rows, from := batcher{emit: emit}, make([]Row, len(in.keys)), 0
		for i, key := range in.keys {
			rows[i] = pick(out.row(len(keyColumns)), key, keyColumns)
		}
		if known := ends.known(rows[0]); known.Subject.IsZero() && !known.Object.IsZero() {
			w.step, from = backward, 2
		}
		starts := make([]rdf.Term, len(rows))
		for i, row := range rows {
			starts[i] = ends[from].known(row)
		}
		if err := w.explore(ctx, starts, nodes); err != nil {
			return err
		}
		scratch := make(Row, len(node.Vars))
		for i, row := range rows {
			member, response, endsInBlank := responseOf(ends[2-from].known(row))
			err := w.pairs(ctx, starts[i], func(start, end rdf.Term) error {
				// A blank node that the path reaches may be the wanted one under another label.
				if other, later, _ := responseOf(end); endsInBlank && other == member && later != response {
					return c.blankIdentityError(member, [...]rdf.Term{node.Path.Object, {}, node.Path.Subject}[from].Value())
				}
				if from != 0 {
					start, end = end, start
				}
				copy(scratch, row)
				if !ends.bind(rdf.Triple{Subject: start, Object: end}, scratch) {
					return nil
				}
				return out.push(out.clone(scratch))
			})
			if err != nil {
				return err
			}
		}
		return out.flush()
	}
}

// walk is the part of a graph that the starts of one batch reach.
type walk struct {
	x      *Execution
	node   *plan.Closure
	in     scope
	step   operator
	memory *budget.Account

	// nodes numbers the terms.
	nodes keySet
	terms []rdf.Term
	next  [][]int32
	// absent marks the starts that the graph does not hold. A path between two variables matches none of them.
	absent map[rdf.Term]bool
}

var firstColumn, secondColumn = []int{0}, []int{1}

func (w *walk) number(row Row, column []int) int {
	number, added := w.nodes.intern(row, column)
	if added {
		w.terms, w.next = append(w.terms, row[column[0]]), append(w.next, nil)
	}
	return number
}

// explore asks for the steps from all starts, level by level, so that each level is one batch of keys.
// A zero start stands for every node, and needs just one level.
func (w *walk) explore(ctx context.Context, starts []rdf.Term, nodes operator) error {
	everywhere := starts[0].IsZero()
	frontier := []Row{{{}}}
	if !everywhere {
		for _, start := range starts {
			w.number(Row{start}, firstColumn)
		}
		frontier = w.nodes.keys.from(0)
	}
	var blanks blankWatch
	visit := func(rows []Row) error {
		for _, row := range rows {
			for _, node := range row {
				if member, ok := blanks.see(node); ok && everywhere && blanks[member] == severalResponses {
					return w.x.blankIdentityError(member, w.node.Path.Subject.Value())
				}
			}
			if from := w.number(row, firstColumn); len(row) > 1 {
				to := w.number(row, secondColumn)
				w.next[from] = append(w.next[from], int32(to))
			}
		}
		return w.memory.Charge(sizeOfRows(rows))
	}
	firstLevel := frontier
	for len(frontier) > 0 {
		known := len(w.terms)
		if err := w.step(ctx, w.in.withKeys(frontier), visit); err != nil {
			return err
		}
		frontier = w.nodes.keys.from(known)
		if everywhere || !w.node.More {
			break
		}
	}
	if nodes == nil {
		return nil
	}
	if everywhere {
		return nodes(ctx, w.in.withKeys(firstLevel), visit)
	}
	return w.findAbsent(ctx, firstLevel, nodes)
}

func (w *walk) findAbsent(ctx context.Context, starts []Row, nodes operator) error {
	var doubtful []Row
	w.absent = map[rdf.Term]bool{}
	for number, start := range starts {
		if len(w.next[number]) == 0 {
			doubtful, w.absent[start[0]] = append(doubtful, start), true
		}
	}
	if len(doubtful) == 0 {
		return nil
	}
	return nodes(ctx, w.in.withKeys(doubtful), func(rows []Row) error {
		for _, row := range rows {
			delete(w.absent, row[0])
		}
		return nil
	})
}

// pairs reports each node that the path reaches from start once. A zero start stands for every node.
func (w *walk) pairs(ctx context.Context, start rdf.Term, report func(start, end rdf.Term) error) error {
	if err := ctx.Err(); err != nil || w.absent[start] {
		return err
	}
	if start.IsZero() {
		for _, node := range w.terms {
			if err := w.pairs(ctx, node, report); err != nil {
				return err
			}
		}
		return nil
	}
	origin := int32(w.nodes.find(Row{start}, firstColumn))
	seen, queue := map[int32]bool{origin: w.node.Zero}, []int32{origin}
	if w.node.Zero {
		if err := report(start, start); err != nil {
			return err
		}
	}
	for i := 0; i < len(queue) && (i == 0 || w.node.More); i++ {
		for _, next := range w.next[queue[i]] {
			if seen[next] {
				continue
			}
			seen[next], queue = true, append(queue, next)
			if err := report(start, w.terms[next]); err != nil {
				return err
			}
		}
	}
	return nil
}

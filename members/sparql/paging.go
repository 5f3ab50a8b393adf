package sparql

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/limits"
	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// usualCap is the page size to try where an endpoint has not named its cap.
const usualCap = 10_000

// cappedError says that the endpoint cut its reply at a number of rows.
type cappedError struct{ rows int64 }

func (e *cappedError) Error() string {
	return fmt.Sprintf("the endpoint cuts its replies at %d rows", e.rows)
}

// sendUncapped is sendSelect for a reply that must hold every row.
func (m *Member) sendUncapped(ctx context.Context, query *algebra.Query, columns []string) (*reply, error) {
	r, err := m.sendSelect(ctx, query, columns)
	if err == nil && r.cutAt > 0 {
		r.Body.Close()
		return nil, &cappedError{r.cutAt}
	}
	return r, err
}

// sendSelect is send for the user's data. Virtuoso marks any reply that reaches its cap.
func (m *Member) sendSelect(ctx context.Context, query *algebra.Query, columns []string) (*reply, error) {
	response, suits := &reply{hasDigits: m.asksForDigits.Load()}, suitsEnvelope(query.Pattern)
	if response.hasDigits {
		query, response.digits = withDigits(query, columns)
	}
	var err error
	response.Response, response.mayAskAgain, err = m.sendForData(ctx, query, suits)
	if err != nil {
		return nil, err
	}
	header := response.Header.Get("X-SPARQL-MaxRows")
	if header == "" {
		return response, nil
	}
	rows, err := strconv.ParseInt(header, 10, 64)
	slice, isSliced := query.Pattern.(*algebra.Slice)
	if isSliced && err == nil && slice.Limit != algebra.NoLimit && slice.Limit <= rows {
		return response, nil
	}
	if err != nil || rows < 1 {
		response.Body.Close()
		return nil, fmt.Errorf("the endpoint cut its reply short, at %.40q rows", header)
	}
	response.cutAt = rows
	return response, nil
}

// needsPaging reports whether a failed query can be answered in pages, and of what size. Besides capping replies,
// Virtuoso refuses to sort for a slice that ends past its cap (SR353), and refuses an OFFSET without a LIMIT (SR350).
func needsPaging(err error) (pageSize int64, ok bool) {
	if capped, ok := errors.AsType[*cappedError](err); ok {
		return capped.rows, true
	}
	first, _, _ := strings.Cut(replyOf(err), "\n")
	return usualCap, strings.Contains(first, "Error SR353") || strings.Contains(first, "Error SR350")
}

var (
	errShifted = errors.New("the pages do not fit together, so the data or its order changed between them")
	errShort   = errors.New("the endpoint counts")
)

// pager reads the answer to one query in pages.
//
// Each page but the first starts with the last row of the page before. If the two differ, the data or the order has
// changed between requests, and rows may have been lost or repeated.
type pager struct {
	member  *Member
	dataset *algebra.Dataset
	columns []string
	// whole is the query without its slice, which is offset and limit. Pages are cut from paged.
	whole, paged  algebra.Op
	offset, limit int64
	size          int64

	// first, unless nil, is a reply at hand that serves as the first page.
	first *reply

	// expected is how many rows the pages should hold, or 0 if the endpoint has not counted them.
	expected int64

	rows       int64
	last       []rdf.Term
	blankPages int
}

// page passes on all solutions of a query that one reply cannot hold. cut, unless nil, is the reply that showed it.
func (m *Member) page(
	ctx context.Context, query *algebra.Query, columns []string, size int64, cut *reply,
	emit func([]rdf.Term) error, endResponse func() error,
) error {
	if name := unrepeatable(query.Pattern); name != "" {
		return fmt.Errorf("%w, and a pattern with %s() cannot be read in pages; make it more selective", &cappedError{size}, name)
	}
	p := &pager{member: m, dataset: query.Dataset, columns: columns, whole: query.Pattern, limit: algebra.NoLimit, size: size}
	if slice, ok := query.Pattern.(*algebra.Slice); ok {
		p.whole, p.offset, p.limit = slice.Input, slice.Offset, slice.Limit
	}
	var err error
	unsorted := p.whole == query.Pattern && !isOrdered(p.whole)
	// A cache keeps pages as a set, to which that reply does not belong.
	if cut != nil && unsorted && !cut.IsForCache() {
		p.first = cut
	} else if cut != nil {
		cut.Body.Close()
	}
	if unsorted {
		err = p.readUnsorted(ctx, emit, endResponse)
	} else {
		err = p.readSorted(ctx, emit, endResponse)
	}
	if err != nil {
		return fmt.Errorf("%s, and reading the answer in pages failed after %d rows: %w", (&cappedError{p.size}).Error(), p.rows, err)
	}
	if p.blankPages > 1 {
		journal.From(ctx).Warn("an answer of <%s> came in pages, so one blank node may appear under several labels", m.client.Member())
	}
	return nil
}

func (p *pager) readSorted(ctx context.Context, emit func([]rdf.Term) error, endResponse func() error) error {
	p.paged, p.rows = totallyOrdered(p.whole), 0
	err := p.run(ctx, emit, endResponse)
	if capped, ok := errors.AsType[*cappedError](err); ok && p.rows == 0 {
		p.size = capped.rows
		err = p.run(ctx, emit, endResponse)
	}
	return err
}

// pendingPage is a request that is under way.
type pendingPage struct {
	done     chan struct{}
	response *reply
	err      error
}

func (p *pager) run(ctx context.Context, emit func([]rdf.Term) error, endResponse func() error) error {
	ctx, cancel := context.WithCancel(ctx)
	var background sync.WaitGroup
	pending := map[int64]*pendingPage{}
	defer func() {
		cancel()
		background.Wait()
		for _, page := range pending {
			if page.err == nil {
				page.response.Body.Close()
			}
		}
	}()
	pages := access.NewPages()
	start := func(number int64) {
		ctx := pages.Later(ctx)
		if number == 0 {
			ctx = pages.First(ctx)
		}
		if pending[number] == nil {
			page, query := &pendingPage{done: make(chan struct{})}, p.query(number)
			pending[number] = page
			background.Go(func() {
				defer close(page.done)
				defer panics.Catch(&page.err)
				page.response, page.err = p.member.sendUncapped(ctx, query, p.columns)
			})
		}
	}
	if p.first != nil {
		pages.WithoutFirst()
		pending[0], p.first = &pendingPage{done: make(chan struct{}), response: p.first}, nil
		close(pending[0].done)
	}
	start(0)
	if p.expected == 0 {
		p.expected = p.expectedRows(pages.Later(ctx))
	}
	expected := p.expected
	for number := int64(0); ; number++ {
		for ahead := number + 1; ahead < number+int64(p.member.client.Limit()) && ahead*p.stride() < expected; ahead++ {
			start(ahead)
		}
		received, err := p.read(ctx, number, emit, func() (*reply, error) {
			start(number)
			page := pending[number]
			<-page.done
			delete(pending, number)
			return page.response, page.err
		})
		switch {
		case err != nil:
			return err
		case received == p.size && p.rows != p.limit:
			if number+1 >= limits.Pages(expected/p.stride()) {
				return fmt.Errorf("it goes on past the limit of %d pages", number+1)
			}
			if err := endResponse(); err != nil {
				return err
			}
		case p.rows < expected:
			return fmt.Errorf("%w %d", errShort, expected)
		default:
			pages.Keep()
			return nil
		}
	}
}

// expectedRows returns how many rows the pages should hold, or 0 if the endpoint cannot count them.
func (p *pager) expectedRows(ctx context.Context) int64 {
	if p.limit != algebra.NoLimit && p.limit <= p.size {
		return 0
	}
	total, _, err := p.member.count(ctx, p.whole, nil, p.dataset)
	if err != nil {
		return 0
	}
	if p.limit != algebra.NoLimit {
		return min(total-p.offset, p.limit)
	}
	return total - p.offset
}

// stride is the distance between the starts of two pages.
func (p *pager) stride() int64 { return max(p.size-1, 1) }

// query sorts in a subquery and slices outside it, since Virtuoso refuses ORDER BY and a large OFFSET on one level.
func (p *pager) query(number int64) *algebra.Query {
	first, limit := number*p.stride(), p.size
	if p.limit != algebra.NoLimit {
		limit = min(limit, p.limit-first)
	}
	all := &algebra.Project{Input: p.paged, Vars: algebra.Possible(p.paged)}
	return &algebra.Query{Pattern: &algebra.Slice{Input: all, Offset: p.offset + first, Limit: limit}, Dataset: p.dataset}
}

// read passes on the new rows of a page, and returns how many rows it held.
func (p *pager) read(
	ctx context.Context, number int64, emit func([]rdf.Term) error, open func() (*reply, error),
) (received int64, err error) {
	overlaps, hasBlanks := number > 0 && p.size > 1, false
	err = p.member.receive(ctx, p.columns, func(row []rdf.Term) error {
		received++
		switch {
		case received > p.size:
			return errors.New("the endpoint ignores LIMIT")
		case overlaps && received == 1:
			if !slices.EqualFunc(row, p.last, func(a, b rdf.Term) bool { return a == b || hasBlank(a) && hasBlank(b) }) {
				return errShifted
			}
			return nil
		}
		p.rows, p.last = p.rows+1, append(p.last[:0], row...)
		hasBlanks = hasBlanks || slices.ContainsFunc(row, rdf.Term.IsBlank)
		return emit(row)
	}, open)
	if hasBlanks {
		p.blankPages++
	}
	if err == nil && overlaps && received == 0 {
		err = errShifted
	}
	return received, err
}

// totallyOrdered sorts a SELECT by its own conditions first, and then by all that it selects.
func totallyOrdered(op algebra.Op) algebra.Op {
	project, ok := op.(*algebra.Project)
	if !ok {
		return algebra.Rebuild(op, totallyOrdered, nil) // DISTINCT
	}
	order := &algebra.OrderBy{Input: project.Input}
	if own, ok := project.Input.(*algebra.OrderBy); ok {
		order.Input, order.Keys = own.Input, slices.Clone(own.Keys)
	}
	for _, name := range project.Vars {
		if !slices.ContainsFunc(order.Keys, func(key algebra.OrderKey) bool { return variableOf(key.Expr) == name }) {
			order.Keys = append(order.Keys, algebra.OrderKey{Expr: algebra.Var(name)})
		}
	}
	return &algebra.Project{Input: order, Vars: project.Vars}
}

// unrepeatable names a function that gives the pattern another answer on each request, if it has one.
func unrepeatable(pattern algebra.Op, others ...string) string {
	names := append([]string{"RAND", "UUID", "STRUUID"}, others...)
	for op := range algebra.All(pattern) {
		for _, e := range algebra.Exprs(op) {
			for part := range algebra.Parts(e) {
				if call, ok := part.(*algebra.Call); ok && slices.Contains(names, call.Name) {
					return call.Name
				}
			}
		}
	}
	return ""
}

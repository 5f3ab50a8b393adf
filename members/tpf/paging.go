package tpf

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/internal/limits"
	"github.com/fedquery/fedquery/internal/panics"
	"github.com/fedquery/fedquery/rdf"
)

// maxIdlePages is how many pages in a row may bring nothing new, past those that the count promised.
const maxIdlePages = 20

// walk passes on the triples of a fragment, from its first page to its last.
func (m *Member) walk(
	ctx context.Context, first *page, seen *seenTriples, emit func(rdf.Triple) error, endPage func() error,
) error {
	ahead := readAhead{member: m}
	ahead.ctx, ahead.cancel = context.WithCancel(first.series.Later(ctx))
	defer ahead.stop()
	visited := map[string]bool{first.address.String(): true}
	idle := 0
	for p, number := first, int64(1); ; number++ {
		if p.hasNamedGraphs && !seen.keepAll() {
			journal.From(ctx).WarnPartial("<%s> has data in named graphs that begin late in a fragment; a triple that "+
				"is also in its default graph may count twice", m.client.Member())
		}
		fresh := seen.fresh(p.data)
		for _, t := range fresh {
			if err := emit(t); err != nil {
				return err
			}
		}
		if p.next == "" {
			first.series.Keep()
		}
		if err := endPage(); err != nil || p.next == "" {
			return err
		}
		if len(fresh) > 0 {
			idle = 0
		} else if number > first.pages() {
			idle++
		}
		if visited[p.next] || idle > maxIdlePages {
			return m.client.RedactError(fmt.Errorf("its pages run in a loop: page %d leads to %.300q", number, p.next))
		}
		if number >= limits.Pages(first.pages()) {
			return fmt.Errorf("a fragment goes on past the limit of %d pages, where its count promised %d", number, first.pages())
		}
		visited[p.next] = true
		var err error
		p, err = ahead.page(p.next, first.pages()-number)
		if err != nil {
			return fmt.Errorf("page %d of a fragment: %w", number+1, err)
		}
	}
}

// readAhead fetches pages side by side, by guessing their addresses from a page counter.
// A guess is only ever used for the very address that a page links to.
type readAhead struct {
	member     *Member
	ctx        context.Context
	cancel     context.CancelFunc
	background sync.WaitGroup
	pending    map[string]*pendingPage
	// wrong is set once a guess has failed.
	wrong bool
}

// page returns the page at an address, where the count promises left more pages, this one included.
func (r *readAhead) page(address string, left int64) (*page, error) {
	if len(r.pending) > 0 && r.pending[address] == nil {
		r.wrong = true
	}
	r.start(address)
	for step := int64(1); !r.wrong && step < min(left, int64(r.member.client.Limit())); step++ {
		guess, err := advance(address, step)
		if err != nil {
			break
		}
		r.start(guess)
	}
	wanted := r.pending[address]
	<-wanted.done
	delete(r.pending, address)
	return wanted.page, wanted.err
}

func (r *readAhead) start(address string) {
	if r.pending[address] != nil {
		return
	}
	if r.pending == nil {
		r.pending = map[string]*pendingPage{}
	}
	p := &pendingPage{done: make(chan struct{})}
	r.pending[address] = p
	r.background.Go(func() {
		defer close(p.done)
		defer panics.Catch(&p.err)
		p.page, p.err = r.member.fetch(r.ctx, address, false)
	})
}

func (r *readAhead) stop() {
	r.cancel()
	r.background.Wait()
}

// advance returns an address with its parameter "page" raised by step.
func advance(address string, step int64) (string, error) {
	path, query, _ := strings.Cut(address, "?")
	parameters := strings.Split(query, "&")
	for i, parameter := range parameters {
		if name, value, _ := strings.Cut(parameter, "="); strings.EqualFold(name, "page") {
			counter, err := strconv.ParseInt(value, 10, 32)
			parameters[i] = name + "=" + strconv.FormatInt(counter+step, 10)
			return path + "?" + strings.Join(parameters, "&"), err
		}
	}
	return "", errors.New("the address has no page counter")
}

package file

import (
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml"
	"github.com/fedquery/fedquery/wrappers/rml/scan"
)

// snapshot is a member's files as all requests of one query see them: listed once, and downloaded once.
type snapshot struct {
	start  sync.Once
	member *Member
	// turn is held by whoever uses the fields below.
	turn *semaphore.Weighted
	// reading is nil until the files have been listed.
	reading *reading
	// stamps holds the state of each file that is ready to be read, and inspected counts those checked for more pages.
	stamps    map[*File]string
	inspected int
}

// snapshotOf returns the snapshot of the context's query, and a function to call after the request.
func (m *Member) snapshotOf(ctx context.Context) (_ *snapshot, release func()) {
	s, release := journal.PerQuery[snapshot](ctx, m), func() {}
	s.start.Do(func() {
		s.member, s.turn = m, semaphore.NewWeighted(1)
		if !journal.AtEnd(ctx, s.close) {
			release = s.close
		}
	})
	return s, release
}

func (s *snapshot) close() {
	_ = s.locked(context.Background(), func() error {
		if s.reading != nil {
			s.reading.close()
		}
		s.reading = nil
		return nil
	})
}

func (s *snapshot) locked(ctx context.Context, use func() error) error {
	if err := s.turn.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.turn.Release(1)
	return s.member.client.RedactError(use())
}

// listed returns the files of a source.
func (s *snapshot) listed(ctx context.Context, source rml.Source) (files []*File, err error) {
	err = s.locked(ctx, func() error {
		files, err = s.list(ctx, source)
		return err
	})
	return files, err
}

func (s *snapshot) list(ctx context.Context, source rml.Source) ([]*File, error) {
	if s.reading == nil {
		r := &reading{visit: s.member.newVisit(), predicates: []rdf.Term{}}
		err := r.list(ctx)
		if err == nil {
			_, err = r.assign()
		}
		if err != nil {
			r.close()
			return nil, err
		}
		r.predicates = nil
		s.reading, s.stamps = r, map[*File]string{}
	}
	files := s.reading.byPath[source.Path]
	if len(files) == 0 && !s.reading.skipped {
		return nil, s.reading.unassigned(source)
	}
	return files, nil
}

// of is a [scan.Files].
func (s *snapshot) of(ctx context.Context, source rml.Source, skips func(string) bool) iter.Seq2[scan.File, error] {
	return func(yield func(scan.File, error) bool) {
		var ready []scan.File
		err := s.locked(ctx, func() (err error) {
			ready, err = s.prepare(ctx, source, skips)
			return err
		})
		if err != nil {
			yield(scan.File{}, err)
			return
		}
		for _, f := range ready {
			if !yield(f, nil) {
				return
			}
		}
	}
}

func (s *snapshot) prepare(ctx context.Context, source rml.Source, skips func(string) bool) ([]scan.File, error) {
	files, err := s.list(ctx, source)
	if err != nil {
		return nil, err
	}
	var wanted []int
	var fresh []*File
	for number, f := range files {
		if skips(f.shown) {
			continue
		}
		wanted = append(wanted, number)
		if _, known := s.stamps[f]; !known {
			fresh = append(fresh, f)
		}
	}
	if err := s.reading.download(ctx, fresh); err != nil {
		return nil, err
	}
	for _, f := range fresh {
		s.stamps[f] = f.stamp()
	}
	if err := s.reading.leaveOutFaulty(ctx, fresh); err != nil {
		for _, f := range fresh {
			delete(s.stamps, f)
		}
		return nil, err
	}
	var ready []scan.File
	for _, number := range wanted {
		if f := files[number]; !f.failed {
			ready = append(ready, s.scanned(ctx, f, number))
		}
	}
	return ready, nil
}

var errChanged = errors.New("it changed while the query was reading it; run the query again")

func (s *snapshot) scanned(ctx context.Context, f *File, number int) scan.File {
	client, stamp := s.member.client, s.stamps[f]
	input := rml.Input{
		Part: strconv.Itoa(number),
		Open: func(rml.Source) (io.ReadCloser, error) { return f.open(ctx) },
		WarnUnless: func(matched *atomic.Bool, message string) {
			journal.From(ctx).WarnUnless(matched, "%s: %s", client.Member(), client.Redact(message))
		},
		Warn: func(message string) {
			text := fmt.Sprintf("%s: %s: %s", client.Member(), f.shown, client.Redact(message))
			journal.WarnOnce(ctx, text, "%s", text)
		},
	}
	return scan.File{Path: f.Name, Input: input, Done: func(failure error) error {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case f.stamp() != stamp:
			return fmt.Errorf("%s: %w", f.shown, errChanged)
		case failure != nil:
			return client.RedactError(f.unreadable(failure))
		}
		return nil
	}}
}

// stamp returns a text that changes with the bytes that Open gives. Ranges check for themselves.
func (f *File) stamp() string {
	if f.content.labelled {
		return f.content.label().Validator
	}
	e, _ := localEntry(f.content.path)
	return e.version
}

func (s *snapshot) warnOfUnreadPages(ctx context.Context) error {
	return s.locked(ctx, func() error {
		if s.reading == nil || s.inspected == len(s.stamps) {
			return nil
		}
		s.inspected = len(s.stamps)
		return s.reading.warnOfUnreadPages(ctx, nil)
	})
}

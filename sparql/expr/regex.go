package expr

import (
	"errors"
	"sync/atomic"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/expr/xregexp"
)

// maxTimeouts is how often one call may run into the time limit before it stops trying to backtrack.
const maxTimeouts = 3

func compileRegex(site call) evaluator {
	return site.withPattern(2, func(p *xregexp.Pattern, text value, _ []rdf.Term) (value, error) {
		found, err := p.Match(text.text())
		return booleanValue(found), err
	})
}

func compileReplace(site call) evaluator {
	replacement := site.compile(site.args[2])
	return site.withPattern(3, func(p *xregexp.Pattern, text value, row []rdf.Term) (value, error) {
		with := replacement(row)
		if !with.isSimple() {
			return value{}, nil
		}
		replaced, err := p.Replace(text.text(), with.text(), maxText)
		return text.withText(replaced), err
	})
}

// withPattern compiles a call whose first arguments are a text and a pattern, and which may have flags at flagsAt.
func (c call) withPattern(flagsAt int, apply func(*xregexp.Pattern, value, []rdf.Term) (value, error)) evaluator {
	text, source, flags := c.compile(c.args[0]), c.compile(c.args[1]), constant(stringValue(""))
	_, fixed := constantOf(c.args[1])
	if flagsAt < len(c.args) {
		_, fixedFlags := constantOf(c.args[flagsAt])
		flags, fixed = c.compile(c.args[flagsAt]), fixed && fixedFlags
	}
	report := func(row []rdf.Term, err error) {
		c.warn("%s with the pattern %.80q has no value: %v", c.name, source(row).text(), err)
	}
	pattern := func(row []rdf.Term) *xregexp.Pattern {
		s, f := source(row), flags(row)
		if !s.isSimple() || !f.isSimple() {
			return nil
		}
		p, err := xregexp.Compile(s.text(), f.text())
		if err != nil {
			report(row, err)
		}
		return p
	}
	if fixed {
		p := pattern(nil)
		pattern = func([]rdf.Term) *xregexp.Pattern { return p }
	}
	var timeouts atomic.Int32
	return func(row []rdf.Term) value {
		t := text(row)
		held, ok := c.reserve(t.term)
		defer c.release(held)
		if !ok {
			return value{}
		}
		p := pattern(row)
		if !t.isText() || p == nil || p.Backtracks() && timeouts.Load() >= maxTimeouts {
			return value{}
		}
		result, err := apply(p, t, row)
		if err == nil {
			return result
		}
		if errors.Is(err, xregexp.ErrTimeout) && timeouts.Add(1) == maxTimeouts {
			c.warn("%s ran out of time %d times, so it has no value for the remaining solutions", c.name, maxTimeouts)
		}
		report(row, err)
		return value{}
	}
}

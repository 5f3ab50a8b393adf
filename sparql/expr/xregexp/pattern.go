package xregexp

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/dlclark/regexp2"
)

const (
	timeLimit  = time.Second
	maxMatches = 1 << 20
)

// ErrTimeout reports that a pattern which needs backtracking took too long on one text.
var ErrTimeout = errors.New("matching one text took more than 1 second")

// Pattern is a compiled expression. It is safe for concurrent use.
type Pattern struct {
	// Just one of the engines is set.
	linear       *regexp.Regexp
	backtracking *regexp2.Regexp

	groups       int
	quoted       bool
	matchesEmpty func() (bool, error)
}

type compiled struct {
	pattern *Pattern
	err     error
}

// The cache starts afresh once its patterns, weighed by the length of their translations, pass maxCacheWeight.
const maxCacheWeight, entryWeight = 1 << 20, 256

var cache struct {
	sync.Mutex
	entries map[[2]string]compiled
	weight  int
}

// Compile compiles a pattern under flags from "smixq". Recent results are remembered.
func Compile(source, flags string) (*Pattern, error) {
	cache.Lock()
	entry, found := cache.entries[[2]string{source, flags}]
	cache.Unlock()
	if found {
		return entry.pattern, entry.err
	}
	t := translate(source, flags)
	entry.pattern, entry.err = t.compile()
	weight := entryWeight + len(source) + len(flags) + len(t.out)

	cache.Lock()
	defer cache.Unlock()
	if cache.weight += weight; cache.entries == nil || cache.weight > maxCacheWeight {
		cache.entries, cache.weight = map[[2]string]compiled{}, weight
	}
	cache.entries[[2]string{strings.Clone(source), strings.Clone(flags)}] = entry
	return entry.pattern, entry.err
}

func (t *translator) compile() (*Pattern, error) {
	if t.err != nil {
		return nil, t.err
	}
	p := &Pattern{groups: len(t.closed), quoted: t.quoted}
	p.matchesEmpty = sync.OnceValues(func() (bool, error) { return p.Match("") })
	var err error
	if !t.backtracks {
		// This fails for counts above 1,000, which the other engine takes.
		if p.linear, err = regexp.Compile(string(t.out)); err == nil {
			return p, nil
		}
	}
	if p.backtracking, err = regexp2.Compile(string(t.out), regexp2.None); err != nil {
		return nil, errTooComplex
	}
	p.backtracking.MatchTimeout = timeLimit
	return p, nil
}

// Backtracks reports whether matching can fail with ErrTimeout.
func (p *Pattern) Backtracks() bool { return p.backtracking != nil }

// Match reports whether some part of text matches.
func (p *Pattern) Match(text string) (bool, error) {
	if p.linear != nil {
		return p.linear.MatchString(text), nil
	}
	found, err := p.backtracking.MatchString(text)
	if err != nil {
		return false, ErrTimeout
	}
	return found, nil
}

// matches returns up to limit matches as regexp's FindAllStringSubmatchIndex does.
func (p *Pattern) matches(text string, limit int) ([][]int, error) {
	if p.linear != nil {
		return p.linear.FindAllStringSubmatchIndex(text, limit), nil
	}
	var offsets []int // the backtracking engine counts characters
	for at := range text {
		offsets = append(offsets, at)
	}
	offsets = append(offsets, len(text))
	var all [][]int
	start := time.Now()
	m, err := p.backtracking.FindStringMatch(text)
	for ; m != nil && len(all) < limit; m, err = p.backtracking.FindNextMatch(m) {
		if time.Since(start) > timeLimit {
			return nil, ErrTimeout
		}
		var bounds []int
		for _, group := range m.Groups() {
			bounds = append(bounds, offsets[group.Index], offsets[group.Index+group.Length])
		}
		all = append(all, bounds)
	}
	if err != nil {
		return nil, ErrTimeout
	}
	return all, nil
}

// Replace is fn:replace. It fails as soon as the result is longer than maxBytes.
func (p *Pattern) Replace(text, replacement string, maxBytes int) (string, error) {
	if empty, err := p.matchesEmpty(); err != nil {
		return "", err
	} else if empty {
		return "", errors.New("a pattern to replace must not match the empty string")
	}
	pieces, err := p.template(replacement)
	if err != nil {
		return "", err
	}
	limit := maxMatches/(1+p.groups+len(pieces)/2) + 1
	matches, err := p.matches(text, limit+1)
	if err != nil {
		return "", err
	} else if len(matches) > limit {
		return "", fmt.Errorf("one text has more than %d matches", limit)
	}
	var out strings.Builder
	fits, done := true, 0
	write := func(part string) {
		if fits = fits && out.Len()+len(part) <= maxBytes; fits {
			out.WriteString(part)
		}
	}
	for _, bounds := range matches {
		write(text[done:bounds[0]])
		for _, piece := range pieces {
			if write(piece.text); piece.group >= 0 && bounds[2*piece.group] >= 0 {
				write(text[bounds[2*piece.group]:bounds[2*piece.group+1]])
			}
		}
		done = bounds[1]
	}
	if write(text[done:]); !fits {
		return "", fmt.Errorf("the result is longer than %d bytes", maxBytes)
	}
	return out.String(), nil
}

// piece is fixed text and then, unless group is negative, what that group matched.
type piece struct {
	text  string
	group int
}

func (p *Pattern) template(rest string) (pieces []piece, err error) {
	for !p.quoted {
		at := strings.IndexAny(rest, `\$`)
		if at < 0 {
			break
		}
		text, sign := rest[:at], rest[at]
		switch rest = rest[at+1:]; {
		case sign == '\\' && rest != "" && (rest[0] == '\\' || rest[0] == '$'):
			pieces, rest = append(pieces, piece{text + rest[:1], -1}), rest[1:]
		case sign == '$' && startsWithDigit(rest):
			var group int
			if group, rest = groupNumber(rest, p.groups); group > p.groups {
				group = -1
			}
			pieces = append(pieces, piece{text, group})
		default:
			return nil, errors.New(`in a replacement, $ needs a digit after it, and \ needs \ or $`)
		}
	}
	return append(pieces, piece{rest, -1}), nil
}

func startsWithDigit(text string) bool { return text != "" && '0' <= text[0] && text[0] <= '9' }

// groupNumber reads one digit, and more for as long as they name one of the groups.
func groupNumber(text string, groups int) (number int, rest string) {
	number, rest = int(text[0]-'0'), text[1:]
	for startsWithDigit(rest) && number*10+int(rest[0]-'0') <= groups {
		number, rest = number*10+int(rest[0]-'0'), rest[1:]
	}
	return number, rest
}

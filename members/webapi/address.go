package webapi

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/yosida95/uritemplate/v3"

	"github.com/fedquery/fedquery/rdf"
)

// addressTemplate is an RFC 6570 template. The library expands it one expression at a time, so that three of its
// departures from the RFC can be put right: it percent-encodes code points and not UTF-8, counts the bytes of a prefix
// and not its characters, and encodes the % of an escape in {+x} again.
type addressTemplate struct {
	expressions []expression
	tail        string
}

type expression struct {
	before   string
	template *uritemplate.Template
	// prefixes holds the n of each {name:n}.
	prefixes map[string]int
	reserved bool
}

var doubleEscape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%25([0-9A-Fa-f]{2})`) })

func parseAddressTemplate(text string) (*addressTemplate, error) {
	if _, err := uritemplate.New(text); err != nil {
		return nil, err
	}
	t := &addressTemplate{tail: text}
	for strings.Contains(t.tail, "{") {
		before, rest, _ := strings.Cut(t.tail, "{")
		inside, tail, _ := strings.Cut(rest, "}")
		e := expression{before: before, prefixes: map[string]int{}, reserved: inside[0] == '+'}
		specs := strings.Split(inside, ",")
		for i, spec := range specs {
			name, length, _ := strings.Cut(spec, ":")
			specs[i] = name
			e.prefixes[strings.Trim(name, "+#./;?&*")], _ = strconv.Atoi(length) // 0 if there is none
		}
		var err error
		if e.template, err = uritemplate.New("{" + strings.Join(specs, ",") + "}"); err != nil {
			return nil, err
		}
		t.expressions, t.tail = append(t.expressions, e), tail
	}
	return t, nil
}

func (t *addressTemplate) uses(name string) bool {
	return slices.ContainsFunc(t.expressions, func(e expression) bool { _, used := e.prefixes[name]; return used })
}

// address expands the template, and refuses values that would make it name something other than what it describes.
func (t *addressTemplate) address(values map[string]rdf.Term) (*url.URL, error) {
	address, err := url.Parse(t.expand(values, func(value string) string { return value }))
	if err != nil {
		return nil, errors.New("the values do not form an address")
	}
	if dots, empty := oddSegments(address.Path); dots+empty > 0 {
		// The template may have some of its own. Empty ones are allowed in {+x}, which can hold a whole address.
		if harmless, err := url.Parse(t.expand(values, func(string) string { return "x" })); err == nil {
			if own, _ := oddSegments(harmless.Path); dots > own {
				return nil, errors.New(`a value has "." or ".." as a step of the path, which would lead elsewhere`)
			}
		}
		if filled, err := url.Parse(t.expand(values, func(value string) string { return cmp.Or(value, "x") })); err == nil {
			if _, own := oddSegments(filled.Path); empty > own {
				return nil, errors.New("a value is empty, and leaves a step of the path out")
			}
		}
	}
	return address, nil
}

func (t *addressTemplate) expand(values map[string]rdf.Term, change func(string) string) string {
	var address strings.Builder
	for _, e := range t.expressions {
		given := uritemplate.Values{}
		for name, prefix := range e.prefixes {
			if value := values[name]; !value.IsZero() {
				given.Set(name, uritemplate.String(bytesAsRunes(change(value.Value()), prefix)))
			}
		}
		expanded, _ := e.template.Expand(given) // it fails only on U+FFFD, and no rune here is above U+00FF
		if e.reserved {
			// What follows a # is never sent, so a value's own would cut the address short.
			expanded = strings.ReplaceAll(doubleEscape().ReplaceAllString(expanded, "%$1"), "#", "%23")
		}
		fmt.Fprint(&address, e.before, expanded)
	}
	return address.String() + t.tail
}

// bytesAsRunes returns a rune for each byte of the text's first characters, or of all of it if prefix is 0.
func bytesAsRunes(text string, prefix int) string {
	if characters := []rune(text); 0 < prefix && prefix < len(characters) {
		text = string(characters[:prefix])
	}
	runes := make([]rune, len(text))
	for i := range len(text) {
		runes[i] = rune(text[i])
	}
	return string(runes)
}

// oddSegments counts the dot segments and the empty segments of a decoded path as the most lenient server would see
// them: decoded once more, with a backslash as a slash, and without ";parameters".
func oddSegments(path string) (dots, empty int) {
	if strings.ContainsAny(path, `%\`) {
		path = strings.NewReplacer("%2e", ".", "%2f", "/", "%5c", "/", `\`, "/").Replace(strings.ToLower(path))
	}
	for segment := range strings.SplitSeq(strings.TrimPrefix(path, "/"), "/") {
		if name, _, _ := strings.Cut(segment, ";"); name == "." || name == ".." {
			dots++
		} else if segment == "" {
			empty++
		}
	}
	return dots, empty
}

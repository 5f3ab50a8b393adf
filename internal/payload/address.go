package payload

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

// Address is an RFC 6570 template. The library expands it one expression at a time, so that three of its
// departures from the RFC can be put right: it percent-encodes code points and not UTF-8, counts the bytes of a prefix
// and not its characters, and encodes the % of an escape in {+x} again.
type Address struct {
	// Variables are the names as they are written, in order.
	Variables []string

	expressions []expression
	tail        string
}

type expression struct {
	before   string
	template *uritemplate.Template
	specs    []spec
	reserved bool
}

// spec is one use of a variable in an expression.
type spec struct {
	name string
	// alias is the name that the library knows it by, so that {/v:1,v} can have two values.
	alias string
	// prefix is the n of {name:n}, or 0.
	prefix int
}

var doubleEscape = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%25([0-9A-Fa-f]{2})`) })

// aliasMark tells the uses of a variable apart, and is taken out of the names that an expansion has. No value
// expands to it, since the library writes escapes in upper case.
const aliasMark = "%ff"

// nameSigns encodes what RFC 6570 forbids in a name, but APIs use: page-size, $top, filter[city].
var nameSigns = strings.NewReplacer("-", "%2D", "$", "%24", "[", "%5B", "]", "%5D")

// FixedAddress returns the Address that is always this text.
func FixedAddress(text string) *Address { return &Address{tail: text} }

// ParseAddress reads a template. Its error does not repeat the text, which may hold a key.
func ParseAddress(text string) (*Address, error) {
	t := &Address{tail: text}
	for {
		before, rest, _ := strings.Cut(t.tail, "{")
		inside, tail, closed := strings.Cut(rest, "}")
		if !closed {
			_, err := parseWithLibrary(t.tail)
			return t, err
		}
		if _, err := parseWithLibrary(before + "{" + nameSigns.Replace(inside) + "}"); err != nil {
			return nil, err
		}
		e := expression{before: before, reserved: inside[0] == '+'}
		specs := strings.Split(inside, ",")
		for i, written := range specs {
			written, length, _ := strings.Cut(written, ":")
			name := strings.Trim(written, "+#./;?&*")
			prefix, _ := strconv.Atoi(length) // 0 if there is none
			alias := nameSigns.Replace(name) + strings.Repeat(aliasMark, i)
			specs[i], e.specs = strings.Replace(written, name, alias, 1), append(e.specs, spec{name, alias, prefix})
			if !slices.Contains(t.Variables, name) {
				t.Variables = append(t.Variables, name)
			}
		}
		var err error
		if e.template, err = parseWithLibrary("{" + strings.Join(specs, ",") + "}"); err != nil {
			return nil, err
		}
		t.expressions, t.tail = append(t.expressions, e), tail
	}
}

func parseWithLibrary(text string) (*uritemplate.Template, error) {
	template, err := uritemplate.New(text)
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), ":")
		return nil, errors.New(strings.TrimSuffix(cause, " (hint"))
	}
	return template, nil
}

// Fill expands the template, and refuses values that would make it name something other than what it describes.
func (t *Address) Fill(values map[string]rdf.Term) (*url.URL, error) {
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

func (t *Address) expand(values map[string]rdf.Term, change func(string) string) string {
	var address strings.Builder
	for _, e := range t.expressions {
		given := uritemplate.Values{}
		for _, s := range e.specs {
			if value := values[s.name]; isList(value) {
				elements := elementsOf(value)
				for i, element := range elements {
					elements[i] = bytesAsRunes(change(element), s.prefix)
				}
				given.Set(s.alias, uritemplate.List(elements...))
			} else if !value.IsZero() {
				given.Set(s.alias, uritemplate.String(bytesAsRunes(change(value.Value()), s.prefix)))
			}
		}
		expanded, _ := e.template.Expand(given) // it fails only on U+FFFD, and no rune here is above U+00FF
		expanded = strings.ReplaceAll(strings.ReplaceAll(expanded, aliasMark, ""), "%2D", "-")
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

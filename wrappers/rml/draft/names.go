package draft

import (
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Names are those that are in use.
type Names map[string]bool

// Claim takes the first of the wishes that is free, or else the first with a number.
func (n Names) Claim(wishes ...string) string {
	for _, name := range wishes {
		if !n[name] {
			n[name] = true
			return name
		}
	}
	for i := 2; ; i++ {
		if name := wishes[0] + "_" + strconv.Itoa(i); !n[name] {
			return n.Claim(name)
		}
	}
}

// Name makes a title such as "Room (no.)" into one that may follow a prefix, such as "Room_no". It may be empty.
func Name(title string) string {
	// NFKC replaces the few letters that Turtle does not allow, such as µ and º.
	words := strings.FieldsFunc(norm.NFKC.String(title), func(r rune) bool {
		return r != '_' && !unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) ||
			unicode.Is(unicode.Variation_Selector, r)
	})
	return strings.TrimLeftFunc(strings.Join(words, "_"), unicode.IsMark)
}

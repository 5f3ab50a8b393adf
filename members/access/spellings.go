package access

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"html"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// maxGrowth is how many bytes the escaping of one byte is looked for in. That is 31 rounds of percent-encoding, or six
// of JSON, which doubles its backslashes each time.
const maxGrowth = 64

// spelling is one way in which a secret may come back. URL, JSON and HTML escaping leave letters and digits alone, so
// a secret is known by those, with anything between them that unescapes to its own punctuation.
type spelling struct {
	text string
	// head is matched as it is, and then each of the parts.
	head  []byte
	parts []part
}

// part is unescaped punctuation and the word that follows, which is empty at the end of a secret.
type part struct {
	punctuation string
	word        []byte
}

// spell returns the spellings of a secret. Those that leave out its leading punctuation have at least the given length.
func spell(secret string, least int) (spellings []spelling) {
	quoted, _ := json.Marshal(secret) // a string always marshals
	inQuery, inJSON := url.QueryEscape(secret), string(quoted[1:len(quoted)-1])
	inBase64 := base64.StdEncoding.EncodeToString([]byte(secret))
	texts := slices.Concat([]string{secret},
		base64Spellings(secret), base64Spellings(inQuery), base64Spellings(inBase64))
	if !isWordByte(secret[0]) {
		texts = append(texts, inQuery, url.PathEscape(secret), inJSON, html.EscapeString(secret))
	}
	for _, text := range texts {
		if !isWordByte(text[0]) {
			spellings = append(spellings, spelling{text: text, head: []byte(text)})
			text = text[span(text, false):]
			if len(text) < least {
				continue
			}
		}
		spellings = append(spellings, split(text))
	}
	return spellings
}

// base64Spellings returns a text encoded alone, and what it looks like inside a longer encoded text, such as
// "Bearer " and a secret, at each of the three alignments.
func base64Spellings(text string) (spellings []string) {
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		spellings = append(spellings, encoding.EncodeToString([]byte(text)))
		for skip := range min(3, len(text)) {
			if whole := (len(text) - skip) / 3 * 3; whole >= 6 {
				spellings = append(spellings, encoding.EncodeToString([]byte(text[skip:skip+whole])))
			}
		}
	}
	return spellings
}

// split takes a text that starts with a word.
func split(text string) spelling {
	s := spelling{text: text, head: []byte(text[:span(text, true)])}
	for rest := text[len(s.head):]; rest != ""; {
		middle := span(rest, false)
		end := middle + span(rest[middle:], true)
		s.parts, rest = append(s.parts, part{unescape(rest[:middle]), []byte(rest[middle:end])}), rest[end:]
	}
	return s
}

// span returns the length of the word, or of the punctuation, that a text starts with.
func span(text string, word bool) (n int) {
	for n < len(text) && isWordByte(text[n]) == word {
		n++
	}
	return n
}

func isWordByte(b byte) bool {
	return 'a' <= b && b <= 'z' || 'A' <= b && b <= 'Z' || '0' <= b && b <= '9' || b == '-' || b == '_' || b == '.'
}

// longestFirst sorts spellings so that none is cut in two by the hiding of a shorter one, and drops the repeats.
func longestFirst(spellings []spelling) []spelling {
	slices.SortFunc(spellings, func(a, b spelling) int {
		return cmp.Or(len(b.text)-len(a.text), strings.Compare(a.text, b.text))
	})
	return slices.CompactFunc(spellings, func(a, b spelling) bool { return a.text == b.text })
}

// find returns the first place of the spelling in a text. If end is 0 there is none, and unless the text is whole,
// one could yet begin at start.
func (s spelling) find(text []byte, whole bool) (start, end int) {
	for {
		at := bytes.Index(text[start:], s.head)
		if at < 0 {
			break
		}
		start += at
		n, undecided := matchParts(s.parts, text[start+len(s.head):], whole)
		switch {
		case undecided:
			return start, 0
		case n >= 0:
			return start, start + len(s.head) + n
		}
		start++
	}
	if whole {
		return len(text), 0
	}
	start = max(start, len(text)-len(s.head))
	for start < len(text) && !bytes.HasPrefix(s.head, text[start:]) {
		start++
	}
	return start, 0
}

// matchParts returns the length that the parts have at the start of a text, or -1.
func matchParts(parts []part, text []byte, whole bool) (length int, undecided bool) {
	for _, p := range parts {
		rest := text[length:]
		if len(rest) > 0 && !p.mayHold(rest[0]) {
			return -1, false
		}
		reach := maxGrowth*len(p.punctuation) + len(p.word)
		n := p.match(rest[:min(len(rest), reach)])
		// More text could complete the part, or lengthen the last escape of a secret.
		if !whole && len(rest) < reach && (n < 0 || len(p.word) == 0) {
			return -1, true
		}
		if n < 0 {
			return -1, false
		}
		length += n
	}
	return length, false
}

// mayHold reports whether a byte other than a word's can be in the part's escaped punctuation.
func (p part) mayHold(b byte) bool {
	return strings.IndexByte(p.punctuation, b) >= 0 || strings.IndexByte(`%\&#;`, b) >= 0 ||
		b == ' ' && strings.Contains(p.punctuation, "+")
}

// match returns the length of the part at the start of a text, or -1. With no word to end it, it takes the longest.
func (p part) match(text []byte) int {
	longest := -1
	for n := 1; n <= len(text); n++ {
		if bytes.HasPrefix(text[n:], p.word) && unescape(string(text[:n])) == p.punctuation {
			if len(p.word) > 0 {
				return n + len(p.word)
			}
			longest = n
		}
		if n < len(text) && !isWordByte(text[n]) && !p.mayHold(text[n]) {
			break
		}
	}
	return longest
}

var escapes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(%[0-9a-f]{2})+|(\\u[0-9a-f]{4})+|\\["'/\\]|&#?[0-9a-z]+;`)
})

// unescape undoes URL, JSON and HTML escapes until none is left. A space becomes a plus, as in a form.
func unescape(text string) string {
	for {
		plainer := escapes().ReplaceAllStringFunc(text, unescapeOnce)
		if plainer == text {
			return strings.ReplaceAll(text, " ", "+")
		}
		text = plainer
	}
}

func unescapeOnce(escape string) string {
	switch {
	case escape[0] == '%':
		plain, _ := url.PathUnescape(escape) // The pattern has checked it.
		return plain
	case escape[0] == '&':
		return html.UnescapeString(escape)
	case len(escape) == 2:
		return escape[1:]
	}
	plain := escape
	_ = json.Unmarshal([]byte(`"`+escape+`"`), &plain) // What is no escape after all stays.
	return plain
}

package xregexp

import (
	"errors"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/dlclark/regexp2"
)

var matchCases = []struct {
	pattern, flags, matching, other string
	backtracks                      bool
}{
	{`^a.c$`, "", "abc", "a\rc", false},
	{`^a.c$`, "s", "a\nc", "abc\n", false},
	{`^b$`, "m", "a\nb\nc", "ab\nc", false},
	{"a [ ] \\ d", "x", "a 1", "a1", false},
	{`a.[B]`, "qi", "A.[b]", "axb", false},
	{`^[a-z-[aeiou]]+$`, "", "xyz", "xaz", false},
	{`^[^a-z-[0-9]]$`, "", "A", "5", false},
	{`^[^q]$`, "i", "x", "Q", false},
	{`^[à-ï]ß$`, "i", "Éẞ", "Eß", false},
	{`^\p{Lu}$`, "i", "A", "a", false},
	{`^\i\c*$`, "", "_a-1.é", "1a", false},
	{`^\w\d\s$`, "", "é٣ ", "_1 ", false},
	{`^[\W\d]\S$`, "", "-x", "ax", false},
	{`^\p{IsGreek}\P{IsBasicLatin}$`, "", "λé", "λe", false},
	{`^[+-]?[-x]{2,3}?$`, "", "-x-", "x", false},
	{`[a-[a]]|b`, "", "b", "a", false},
	{`(?i)a\/b`, "", "A/B", "ab", false},
	{`^(['"])😀*\1$`, "", `"😀"`, `"😀'`, true},
	{`^(a)?b\1$`, "", "b", "ab", true},
	{`^(a)\10$`, "i", "aA0", "aa", true},
	{`^(a)\1$`, "", "aa", "aa\n", true},
	{`\bé(?!x)`, "", "a é", "aé", true},
	{`^a{1001}$`, "", strings.Repeat("a", 1001), strings.Repeat("a", 1000), true},
}

func TestMatch(t *testing.T) {
	for _, c := range matchCases {
		p, err := Compile(c.pattern, c.flags)
		if err != nil {
			t.Errorf("%s: %v", c.pattern, err)
			continue
		}
		found, _ := p.Match(c.matching)
		foundOther, _ := p.Match(c.other)
		if !found || foundOther || p.Backtracks() != c.backtracks {
			t.Errorf("%s: matches %v, matches the other text %v, backtracks %v", c.pattern, found, foundOther, p.Backtracks())
		}
	}
}

func TestRefusedPatterns(t *testing.T) {
	for _, pattern := range []string{
		`(`, `)`, `[`, `[]`, `[b-a]`, `[a-\d]`, `[[:alpha:]]`, `*`, `a**`, `a{`, `a{2,1}`, `a{,2}`, `\`, `\q`, `\1`, `(\1)`, `\p{Nope}`,
		`\p{L`, `(?<n>a)`, `a{100001}`, strings.Repeat("(", 100_000), strings.Repeat("[a-", 100_000), strings.Repeat(`\w`, 10_000),
	} {
		if _, err := Compile(pattern, ""); err == nil {
			t.Errorf("%.20s was accepted", pattern)
		}
	}
	if _, err := Compile("a", "g"); err == nil {
		t.Error("the flag g was accepted")
	}
}

func TestReplace(t *testing.T) {
	for _, c := range [][5]string{
		{"abcd", `(ab)|(a)`, `[1=$1][2=$2]`, "", "[1=ab][2=]cd"},
		{"abc", `(b)`, `$0$10$7\$\\`, "", `abb0$\c`},
		{"a.b", `.`, `$1\`, "q", `a$1\b`},
		{"éé-ààx", `(.)\1(y)?`, `<$1$2>`, "", "<é>-<à>x"},
		{"abc", `x*`, ``, "", "error"},
		{"abc", `b`, `$`, "", "error"},
		{"abc", `b`, `\n`, "", "error"},
		{"aaaaaaaaaaaa", `a`, `0123456789`, "", "error"},
	} {
		p, err := Compile(c[1], c[3])
		if err != nil {
			t.Fatal(err)
		}
		got, err := p.Replace(c[0], c[2], 100)
		if err != nil {
			got = "error"
		}
		if got != c[4] {
			t.Errorf("%q: got %q", c, got)
		}
	}
}

func TestCacheIsBounded(t *testing.T) {
	const most = maxCacheWeight / entryWeight
	for i := range most + 100 {
		if _, err := Compile(strconv.Itoa(i), ""); err != nil {
			t.Fatal(err)
		}
	}
	if len(cache.entries) > most {
		t.Errorf("%d patterns are kept", len(cache.entries))
	}
}

// FuzzTranslate checks that both engines accept every translation and agree on what it matches.
func FuzzTranslate(f *testing.F) {
	for _, c := range matchCases {
		f.Add(c.pattern, c.flags, c.matching[:min(len(c.matching), 20)])
	}
	f.Fuzz(func(t *testing.T, source, flags, text string) {
		translation := translate(source, flags)
		if translation.err != nil || len(translation.out) > 50_000 || !utf8.ValidString(text) {
			return
		}
		p, err := translation.compile()
		other, otherErr := regexp2.Compile(string(translation.out), regexp2.None)
		if err = errors.Join(err, otherErr); err != nil {
			t.Fatalf("%s: %v", translation.out, err)
		}
		other.MatchTimeout = 200 * time.Millisecond
		got, err := p.Match(text)
		want, otherErr := other.MatchString(text)
		if err == nil && otherErr == nil && got != want {
			t.Fatalf("%s: one engine says %v and the other %v", translation.out, got, want)
		}
		if replaced, err := p.Replace(text, "$0", 1<<20); err == nil && !p.quoted && replaced != text {
			t.Fatalf("replacing each match by itself gave %q", replaced)
		}
	})
}

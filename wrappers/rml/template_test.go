package rml

import (
	"slices"
	"strings"
	"testing"
)

func TestParseTemplate(t *testing.T) {
	texts, references, err := parseTemplate(`\{a\}{b\\}{$['\{c\}']}/`)
	if err != nil || !slices.Equal(texts, []string{"{a}", "", "/"}) || !slices.Equal(references, []string{`b\`, `$['{c}']`}) {
		t.Errorf("got %q, %q, %v", texts, references, err)
	}
	for _, faulty := range []string{"{", "}", "{}", "{a{b}}", `a\`, `\a`, `{a\}`} {
		if _, _, err := parseTemplate(faulty); err == nil {
			t.Errorf("%q was accepted", faulty)
		}
	}
}

// A template has one spelling, so writing out what was parsed gives it back.
func FuzzTemplate(f *testing.F) {
	for _, seed := range []string{"http://example.org/{a}/{b}", `\{\\{a\}}`, "{{a}}", "é{", ""} {
		f.Add(seed)
	}
	escape := strings.NewReplacer(`\`, `\\`, "{", `\{`, "}", `\}`).Replace
	f.Fuzz(func(t *testing.T, template string) {
		texts, references, err := parseTemplate(template)
		if err != nil {
			return
		}
		written := escape(texts[0])
		for i, reference := range references {
			written += "{" + escape(reference) + "}" + escape(texts[i+1])
		}
		if written != template {
			t.Errorf("%q was read as %q", template, written)
		}
	})
}

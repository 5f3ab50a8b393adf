package lexical_test

import (
	"testing"

	"github.com/fedquery/fedquery/internal/lexical"
)

func TestResolve(t *testing.T) {
	const base = "HTTP://Host/a/b/c?q#f"
	for _, c := range [][3]string{
		{base, "", "HTTP://Host/a/b/c?q"},
		{base, "#", "HTTP://Host/a/b/c?q#"},
		{base, "?", "HTTP://Host/a/b/c?"},
		{base, "é%7e", "HTTP://Host/a/b/é%7e"},
		{base, "..", "HTTP://Host/a/"},
		{base, "../../../d/./e?x/../y", "HTTP://Host/d/e?x/../y"},
		{base, "d//../.e", "HTTP://Host/a/b/d/.e"},
		{base, "//other/./d", "HTTP://other/d"},
		{base, "urn:a/../b", "urn:a/../b"},
		{"http://host", "d", "http://host/d"},
		{"file:///a/b", "/c", "file:///c"},
		{"urn:a", "../b", "urn:b"},
		{"", "../b", "../b"},
	} {
		if got := lexical.ResolveIRI(c[0], c[1]); got != c[2] {
			t.Errorf("<%s> against <%s>: got <%s>, want <%s>", c[1], c[0], got, c[2])
		}
	}
}

func TestValid(t *testing.T) {
	for text, want := range map[string]bool{
		"a:": true, "a+1:é#x": true, "": false, ":a": false, "1a:b": false,
		"a/b:c": false, "a:b c": false, "a:>": false, "a:\xff": false,
	} {
		if lexical.IsValidIRI(text) != want {
			t.Errorf("Valid(%q) is not %v", text, want)
		}
	}
}

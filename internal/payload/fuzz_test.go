package payload

import (
	"encoding/json"
	"net/url"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/rdf"
)

// FuzzFill holds that no value spoils a JSON body or adds a pair to a form.
func FuzzFill(f *testing.F) {
	for _, text := range []string{`{"a": {{x}}, "b": "\" {{ y }}"}`, `<a b="{{x}}"><![CDATA[{{x}}]]></a>`, `a={{x}}&b=c{{y}}`} {
		f.Add(text, `"]]>&=\`)
	}
	f.Fuzz(func(t *testing.T, text, value string) {
		values := map[string]rdf.Term{}
		for _, name := range Variables(text) {
			values[name] = rdf.String(value)
		}
		fill := func(contentType string) (body []byte) {
			if template, err := Parse(text, contentType); err == nil {
				body, _ = template.Fill(values)
			}
			return body
		}
		fill("text/xml; charset=iso-8859-1")
		if body := fill("application/json"); len(body) > 0 && !json.Valid(body) {
			t.Errorf("not JSON: %s", body)
		}
		if pairs, err := url.ParseQuery(string(fill("application/x-www-form-urlencoded"))); err == nil && len(pairs) > strings.Count(text, "&")+1 {
			t.Errorf("too many pairs: %v", pairs)
		}
	})
}

// FuzzAddress holds that no value leads away from the template's host.
func FuzzAddress(f *testing.F) {
	f.Add("{x:2}/{+x}{?x,y}{&x*}", "é/../%2e#")
	f.Add("a{/x}{.x}{;x}", "")
	f.Fuzz(func(t *testing.T, path, value string) {
		template, err := ParseAddress("http://example.org/" + path)
		if err != nil {
			return
		}
		if address, err := template.Fill(map[string]rdf.Term{"x": rdf.String(value)}); err == nil && address.Host != "example.org" {
			t.Errorf("got %s", address)
		}
	})
}

package payload

import (
	"strings"
	"testing"

	"github.com/fedquery/fedquery/rdf"
)

func TestFill(t *testing.T) {
	const json, form, latin = "application/json", "application/x-www-form-urlencoded", "; charset=ISO-8859-1"
	typed := func(text, local string) rdf.Term { return rdf.Literal(text, rdf.XSDNamespace+local) }
	for _, test := range []struct {
		contentType, template string
		value                 rdf.Term
		want                  string
	}{
		{json, `{"a":{"b":{{x}}}}`, rdf.String("\",\"admin\":\n{{x}}"), `{"a":{"b":"\",\"admin\":\n{{x}}"}}`},
		{json, `["\"\\", "is {{ x }}", {{x}}]`, rdf.IRI(`a"b`), `["\"\\", "is a\"b", "a\"b"]`},
		{json, `[{{x}}, "{{x}}"]`, rdf.Term{}, `[null, ""]`},
		{json, `[{{x}}, "{{x}}"]`, typed("+007", "integer"), `[7, "+007"]`},
		{json, `{{x}}`, typed("-.50E3", "double"), `-0.50E3`},
		{json, `{{x}}`, typed("12345678901234567890.", "decimal"), `12345678901234567890`},
		{json, `{{x}}`, typed("1", "boolean"), `true`},
		{json, `{{x}}`, typed(`1,"admin":true`, "integer"), `error: the value of "x" is not a number`},
		{json, `{{x}}`, typed("INF", "double"), `error: the value of "x" is not a number`},
		{json, `{{x}}`, rdf.Literal("[1, 2]", cdt+"List"), `[1, 2]`},
		{json, `{{x}}`, rdf.Literal("[1],2", cdt+"List"), `error: the value of "x" is not JSON`},
		{json, `{a: {{x}}}`, rdf.Term{}, `error: the body is not JSON`},
		{json + latin, `{{x}}`, rdf.String("東"), `error: the body has a character`},
		{"application/soap+xml", "\n<a b='{{x}}'/>", rdf.String(`<'&">`), `<a b='&lt;&#39;&amp;&#34;&gt;'/>`},
		{"text/xml", `<![CDATA[{{x}}]]>{{x}}`, rdf.String(`]]>`), `<![CDATA[]]>]]&gt;<![CDATA[]]>]]&gt;`},
		{"text/xml", `<a>{{x}}</a>`, rdf.String("\x00"), `error: the value of "x" has a control character`},
		{"text/xml" + latin, `<é>{{x}}</é>`, rdf.String("ö東"), "<\xe9>\xf6&#26481;</\xe9>"},
		{form, `a={{x}}&b={{y}}&c=1`, rdf.String("ö &="), `a=%C3%B6+%26%3D&c=1`},
		{form + latin, `a={{x}}`, rdf.String("ö"), `a=%F6`},
		{"text/csv", `{{x}}`, rdf.String("a,b"), `a,b`},
		{"application/sparql-query", `ASK { {{x}} }`, rdf.Term{}, `error: values cannot be escaped`},
		{"text/plain; charset=klingon", ``, rdf.Term{}, `error: unknown character encoding`},
		{"json", ``, rdf.Term{}, `error: "json" is not a media type`},
	} {
		var body []byte
		template, err := Parse(test.template, test.contentType)
		if err == nil {
			body, err = template.Fill(map[string]rdf.Term{"x": test.value})
		}
		if err == nil && string(body) != test.want || err != nil && !strings.HasPrefix("error: "+err.Error(), test.want) {
			t.Errorf("%s with %v: got %q and %v, want %q", test.template, test.value, body, err, test.want)
		}
	}
}

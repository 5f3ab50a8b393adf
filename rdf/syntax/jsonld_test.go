package syntax_test

import (
	"errors"
	"testing"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
)

func TestJSONLD(t *testing.T) {
	const double = `^^<` + rdf.XSDDouble + `>`
	for name, c := range map[string]struct{ document, want string }{
		"numbers": {
			`{"a:p": [9007199254740993, 5.0, -0, 2.5, 1e21, 1e-7, true, {"@value": 5, "@type": "` + rdf.XSDDouble + `"}]}`,
			`[] :p 9007199254740993, 5, 0, 2.5E0, 1.0E21, 1.0E-7, true, "5.0E0"` + double + ` .`,
		},
		"context": {
			`{"@context": {"@vocab": "a:", "@language": "ar", "@direction": "rtl", "to": {"@type": "@id"},
			"of": {"@reverse": "a:has"}}, "@id": "a:s", "@type": "C", "p": "x", "to": "a:o", "of": {"@id": "a:t"}}`,
			`:s a :C ; :p "x"@ar--rtl ; :to :o . :t :has :s .`,
		},
		"lists":    {`{"a:p": {"@list": [1, {"@list": []}, {"a:q": 2}]}}`, `[] :p (1 () [ :q 2 ]) .`},
		"graphs":   {`{"@id": "a:g", "a:p": 1, "@graph": {"@id": "a:s", "a:p": 2}}`, `:g :p 1 . :g { :s :p 2 }`},
		"included": {`{"a:p": 1, "@included": [{"@id": "a:s", "a:p": 2}]}`, `[] :p 1 . :s :p 2 .`},
		"JSON literal": {
			`{"a:p": {"@value": {"b": [1.0, "<"], "a": null}, "@type": "@json"}}`,
			`[] :p '{"a":null,"b":[1,"<"]}'^^rdf:JSON .`,
		},
		"IRIs as written": {
			`{"@id": "http://localhost/é/../%7e", "a:p": {"@id": "urn:X:y"}}`, `<http://localhost/é/../%7e> :p <urn:X:y> .`,
		},
		"relative IRIs": {
			`{"@context": {"@base": "http://example.org/a/b"}, "@id": "../café", "a:p": [{"@id": "#x"}, {"@id": "c#"}, {"@id": ""}]}`,
			`BASE <http://example.org/a/b> <../café> :p <#x>, <c#>, <> .`,
		},
		"base within the document": {
			`{"@context": {"@base": "http://example.org/a/", "@vocab": "#"}, "@id": "s", "p": {"@context": {"@base": "b/"}, "@id": "o"}}`,
			`BASE <http://example.org/a/> <s> <#p> <b/o> .`,
		},
		"empty": {`{"@context": {}, "@graph": []}`, ``},
	} {
		t.Run(name, func(t *testing.T) { wantQuads(t, read(t, syntax.JSONLD, c.document), c.want) })
	}
}

func TestRemoteContextIsFetchedOnlyOnRequest(t *testing.T) {
	const document = `[{"@context": "context.json", "p": 1}, {"@context": "context.json", "p": 2}]`
	options := syntax.Options{Base: "http://context.invalid/"}
	_, err := parse(syntax.JSONLD, document, options)
	wantFault(t, err, "--fetch-contexts")

	var fetched []string
	options.FetchContext = func(url string) ([]byte, error) {
		fetched = append(fetched, url)
		return []byte(`{"@context": {"p": "a:p"}}`), nil
	}
	quads, err := parse(syntax.JSONLD, document, options)
	if err != nil || len(fetched) != 1 || fetched[0] != "http://context.invalid/context.json" {
		t.Fatalf("fetched %v, and got the error %v", fetched, err)
	}
	wantQuads(t, quads, `[] :p 1 . [] :p 2 .`)

	options.FetchContext = func(string) ([]byte, error) { return nil, errors.New("status 404") }
	_, err = parse(syntax.JSONLD, document, options)
	wantFault(t, err, "context.json: status 404")
}

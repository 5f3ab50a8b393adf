package syntax_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
)

func rdfXML(content string) string {
	return `<rdf:RDF xmlns:rdf="` + rdf.RDFNamespace + `" xmlns:e="a:" xmlns:its="http://www.w3.org/2005/11/its">` +
		"\n" + content + "\n</rdf:RDF>"
}

const owlFile = `<?xml version="1.0" encoding="ISO-8859-1"?>
<!DOCTYPE rdf:RDF [
	<!-- <!ENTITY e "not this"> -->
	<!ENTITY w3 'http://www.w3.org/'>
	<!ENTITY rdf "&w3;1999/02/22-rdf-syntax-ns&#35;" >
	<!ENTITY e "a:">
]>
<rdf:RDF xmlns:rdf="&rdf;" xmlns="&e;"><C rdf:about="&e;s"><p>caf` + "\xe9" + ` &amp; &e;</p></C></rdf:RDF>`

func TestRDFXML(t *testing.T) {
	for name, c := range map[string]struct{ document, want string }{
		"entities and encoding": {owlFile, `:s a :C ; :p "café & a:" .`},
		"a byte order mark outranks the declaration": {
			"\uFEFF" + `<?xml version="1.0" encoding="ISO-8859-1"?>` + rdfXML(`<e:C e:p="é"/>`), `[] a :C ; :p "é" .`,
		},
		"entities with markup, in any order": {
			`<!DOCTYPE r [<!ENTITY p "<e:p>&copy;&#38;#60;</e:p>"><!ENTITY copy "(c)">]>` + rdfXML(`<e:C>&p;</e:C>`),
			`[] a :C ; :p "(c)<" .`,
		},
		"default attributes": {
			`<!DOCTYPE r [<!ATTLIST e:p xml:lang CDATA "de">]>` + rdfXML(`<e:C><e:p>x</e:p></e:C>`),
			`[] a :C ; :p "x"@de .`,
		},
		"direction": {
			rdfXML(`<e:C rdf:version="1.2" its:dir="rtl" xml:lang="ar" e:p="x"><e:q its:dir="">y</e:q></e:C>`),
			`[] a :C ; :p "x"@ar--rtl ; :q "y"@ar .`,
		},
		"direction without a version": {rdfXML(`<e:C its:dir="rtl" xml:lang="ar" e:p="x"/>`), `[] a :C ; :p "x"@ar .`},
		"annotations": {
			rdfXML(`<e:C rdf:about="a:s"><e:p rdf:annotation="a:r">x</e:p><e:q rdf:annotationNodeID="n">y</e:q></e:C>`),
			`:s a :C ; :p "x" ~ :r ; :q "y" ~ _:n .`,
		},
		"triple term": {
			rdfXML(`<e:C rdf:version="1.2"><e:p rdf:parseType="Triple"><e:D rdf:about="a:s"/></e:p></e:C>`),
			`[] a :C ; :p <<( :s a :D )>> .`,
		},
		"line breaks in an attribute": {rdfXML("<e:C e:p='a\r\n\tb&#10;c'/>"), `[] a :C ; :p "a  b\nc" .`},
		"XML literal": {
			rdfXML(`<e:C><e:p rdf:parseType="Literal" xmlns="b:"><i z="&lt;" e:y="1" a='"'><e:j/>&gt;<!--c--></i></e:p></e:C>`),
			`[] a :C ; :p '<i xmlns="b:" xmlns:e="a:" a="&quot;" z="&lt;" e:y="1"><e:j></e:j>&gt;<!--c--></i>'^^rdf:XMLLiteral .`,
		},
	} {
		t.Run(name, func(t *testing.T) { wantQuads(t, read(t, syntax.RDFXML, c.document), c.want) })
	}
}

func TestExternalEntityIsNeverRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "private.txt")
	if err := os.WriteFile(path, []byte("private"), 0o600); err != nil {
		t.Fatal(err)
	}
	doctype := `<!DOCTYPE r [<!ENTITY x SYSTEM "` + syntax.FileURL(path) + `">]>`
	_, err := parse(syntax.RDFXML, doctype+rdfXML(`<e:C><e:p>&x;</e:p></e:C>`), syntax.Options{})
	wantFault(t, err, "external entities are never read")
}

func TestEntityExpansionIsBounded(t *testing.T) {
	nested := `<!ENTITY e0 "0123456789">`
	for i := range 12 {
		nested += fmt.Sprintf(`<!ENTITY e%d "%s">`, i+1, strings.Repeat(fmt.Sprintf("&e%d;", i), 10))
	}
	for _, document := range []string{
		`<!DOCTYPE r [` + nested + `]>` + rdfXML(`<e:C e:p="&e12;"/>`),
		`<!DOCTYPE r [<!ENTITY x "` + strings.Repeat("x", 10_000) + `">]>` + rdfXML(`<e:C e:p="`+strings.Repeat("&x;", 10_000)+`"/>`),
	} {
		_, err := parse(syntax.RDFXML, document, syntax.Options{})
		wantFault(t, err, "expand past the limit")
	}
}

func TestEncodingOptionOutranksTheDeclaration(t *testing.T) {
	document := `<?xml version="1.0" encoding="ISO-8859-1"?>` + rdfXML("<e:C e:p='\xe4'/>")
	quads, err := parse(syntax.RDFXML, document, syntax.Options{Encoding: "windows-1251"})
	if err != nil {
		t.Fatal(err)
	}
	wantQuads(t, quads, `[] a :C ; :p "д" .`)
}

package xpath_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/fedquery/fedquery/internal/xpath"
	"github.com/fedquery/fedquery/rdf/syntax"
)

func read(t testing.TB, text string) *xpath.Document {
	t.Helper()
	document, err := syntax.ReadXML(strings.NewReader(text), "")
	if err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return document
}

func evaluate(t testing.TB, d *xpath.Document, at xpath.Node, text string, namespaces map[string]string) any {
	t.Helper()
	expression, err := xpath.Compile(text, namespaces)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	value, err := expression.Evaluate(d, at)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return value
}

// check takes lines of an expression, " => " and its value. Nodes are shown as their texts, with commas between.
func check(t *testing.T, document string, namespaces map[string]string, cases string) {
	t.Helper()
	d := read(t, document)
	for line := range strings.Lines(strings.TrimSpace(cases)) {
		text, want, _ := strings.Cut(strings.TrimSpace(line), " => ")
		value := evaluate(t, d, xpath.Root, text, namespaces)
		if nodes, ok := value.([]xpath.Node); ok {
			var texts []string
			for _, n := range nodes {
				texts = append(texts, d.Text(n))
			}
			value = strings.Join(texts, ",")
		}
		if got := fmt.Sprintf("%#v", value); got != want {
			t.Errorf("%s gave %s, want %s", text, got, want)
		}
	}
}

const house = `<?xml version="1.0"?><house id="h" xml:lang="de-AT"><?sort by size?>` +
	`<room id="1"><room id="2"><tag>a</tag><tag>b</tag></room><box id="3">2</box></room><!--upstairs-->` +
	`<room id="4"><room id="5"><box id="6">10</box><div>é😀</div></room></room></house>`

func TestAxesAndOrder(t *testing.T) {
	check(t, house, nil, `
		//box[@id=6]/ancestor::room[last()]/@id => "4"
		//box[@id=6]/ancestor::room[1]/@id => "5"
		string(//box[@id=6]/ancestor::room/@id) => "4"
		(//box[@id=6]/ancestor::*)[1]/@id => "h"
		//box[@id=3]/preceding::tag[1] => "b"
		//box[@id=6]/preceding::*/@id => "1,2,3"
		//tag[2]/following::*/@id => "3,4,5,6"
		//room[@id=1]/@id/following::tag => "a,b"
		//@id/following-sibling::node() | //@id/preceding-sibling::node() => ""
		//tag/../@id => "2"
		//room//box => "2,10"
		//room/descendant::*[1]/@id => "2,5,6"
		(//tag[2] | //tag[1])[1] => "a"
		//room[1]/@id => "1,2,5"
		(//room)[last()]/@id => "5"
		//*[@id][position() = last()][1]/@id => "h,3,4,5,6"
		//box[. > 5]/../../@id => "4"
		//room[../@id = 'h']/@id => "1,4"
		//tag[1.5] | //tag[0] => ""
		count(/house/*) => 2
		count(/node()) => 1
		//comment() | //processing-instruction('sort') => "by size,upstairs"
		child :: house / attribute :: id => "h"`)
}

func TestOperatorsAndFunctions(t *testing.T) {
	check(t, house, nil, `
		1 + 2 * 3 - -1 => 8
		-5.5 mod 2 => -1.5
		count(//div) div 2 => 0.5
		count(*) * count(*/*) => 2
		3 > 2 > 1 => false
		'10' > '9' => true
		//box = 10 and //box != 10 => true
		//box < //@id => true
		//none = false() => true
		//none != 1 or //none = //none => false
		true() = 'x' => true
		concat(1 div 0, ' ', 0 div 0, ' ', -0, ' ', 2.50) => "Infinity NaN 0 2.5"
		string(10000000000 * 1000000000000) => "10000000000000000000000"
		concat(number(' 1e3 '), number('0x10'), number('Inf'), number('1_0')) => "1000NaNNaNNaN"
		concat(round(2.5), round(-2.5), round(0.49999999999999994), 1 div round(-0.2)) => "3-20-Infinity"
		sum(//box) => 12
		sum(//@id) => NaN
		//div[string-length() = 2] => "é😀"
		substring(//div, 2) => "😀"
		concat(substring('12345', 1.5, 2.6), substring('12345', 0 div 0, 3), substring('12345', -42, 1 div 0)) => "23412345"
		concat(substring-before('a/b/c', '/'), substring-after('a/b/c', '/'), substring-after('d', '')) => "ab/cd"
		translate('--aaé--', 'aé-a', 'AE') => "AAE"
		normalize-space('  a   b ') => "a b"
		count(//tag[lang('DE')]) + count(//tag[lang('d')]) => 2
		name(//@*[2]) => "xml:lang"`)
}

func TestWhatComesFromXPath2(t *testing.T) {
	check(t, house, nil, `
		//box[ends-with(., '0')] => "10"
		concat(lower-case('É'), upper-case('é')) => "éÉ"
		//box[matches(., '^\d\d$')] => "10"
		replace('2024-03', '(\d+)-(\d+)', '$2of$1\$') => "03of2024$"
		string-join(//tag, '; ') => "a; b"
		string-join(reverse(//tag), '') => "ba"
		/house/room/(box, room)/@id => "2,3,5"
		//room/(tag | div)[last()] => "b,é😀"
		//box/.[. = 2] => "2"`)
}

func TestNamespaces(t *testing.T) {
	const document = `<r xmlns="d:" xmlns:p="p:" a="1" p:a="2" xml:lang="en">` +
		`<i>3</i><p:i>4</p:i><q:i xmlns:q="p:">5</q:i></r>`
	check(t, document, nil, `
		/r/i => "3"
		//p:i | //@p:a => "2,4"
		//*:i => "3,4,5"
		/r/@* => "1,2,en"
		concat(namespace-uri(/*), namespace-uri(//@a), local-name(//q:*)) => "d:i"`)
	check(t, document, map[string]string{"d": "d:", "x": "p:"}, `
		/d:r/x:i => "4,5"
		/r/x:* => "4,5"
		/r/@d:a => ""
		/r/@x:a | /r/@xml:lang => "2,en"`)
}

func TestTextAndDoctype(t *testing.T) {
	check(t, "<r t='a\r\n\tb&#10;'>\r\n<![CDATA[<&x;]]>c<!--d-->e<i/> </r>", nil, `
		/r/@t => "a  b\n"
		/r/text() => "\n<&x;c,e, "`)
	check(t, `<!DOCTYPE r [
		<!ENTITY full "&firm; &amp; Co"> <!ENTITY firm 'N"W'> <!ENTITY firm "second"> <!ENTITY lines "1&#10;2">
		<!ENTITY row "<i unit='m'>&firm;</i>">
		<!ATTLIST i unit (m|kg) "kg" by CDATA #FIXED '&firm;' tags NMTOKENS #IMPLIED>
	]><r a="&full;" b="&lines;">&row;<i tags=" x  y ">&lines;<![CDATA[&firm;]]></i></r>`, nil, `
		/r/@* => "N\"W & Co,1 2"
		//i => "N\"W,1\n2&firm;"
		//i/@unit => "m,kg"
		//i[2]/@by | //@tags => "x y,N\"W"`)
}

func TestFaultyDocuments(t *testing.T) {
	longDefault := `<!DOCTYPE r [<!ATTLIST i a CDATA "` + strings.Repeat("x", 9999) + `">]><r>`
	for document, want := range map[string]string{
		`<!DOCTYPE r [<!ENTITY a "&b;"><!ENTITY b "&a;">]><r>&a;</r>`: "refers to itself",
		`<!DOCTYPE r [<!ENTITY a SYSTEM "a.txt">]><r>&a;</r>`:         "external entities are never read",
		`<!DOCTYPE r [<!ATTLIST r a CDATA "&b;">]><r/>`:               "default value",
		`<r a="1" a="2"/>`:          "comes twice",
		`<p:r/>`:                    "prefix p is not declared",
		`<r><i></r>`:                "expected </i>",
		`<r/></r>`:                  "closes nothing",
		strings.Repeat("<r>", 1001): "limit of 1000",
		longDefault + strings.Repeat("<i/>", 999): "past the limit",
	} {
		if _, err := syntax.ReadXML(strings.NewReader(document), ""); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.80s gave %v, want %q", document, err, want)
		}
	}
}

func TestFaultyExpressions(t *testing.T) {
	for text, want := range map[string]string{
		"city@code": "element/@attribute", "a b": `found "b"`, "a)": `found ")"`, "@id, @year": `found ", @year"`,
		"a/": "expected a name at its end", "a[1": "expected ]", "'a": "no closing quote", "$.a": "JSONPath",
		"a/name()": "write name(PATH)", "cuont(a)": "nearest is count()", "id('a')": "no function id()",
		"namespace::*": "no axis namespace", "@xmlns:p": "namespace-uri()", "p:a": "prefix p is not declared",
		"count(1)": "needs nodes", "1 | a": "needs nodes", "'a'[1]": "needs nodes", "string(a)/b": "needs nodes",
		"concat('a')": "too few", "true(1)": "too many", "concat('a',)": "expected a name", "matches(a, '(')": "regexp",
		strings.Repeat("(", 1001): "limit of 1000",
	} {
		if _, err := xpath.Compile(text, map[string]string{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40s gave %v, want %q", text, err, want)
		}
	}
}

func TestPathThatGoesUpFollowsItsContext(t *testing.T) {
	d := read(t, `<r><g><n>1</n><i/><i/></g><g><n>2</n><i/></g></r>`)
	expression, _ := xpath.Compile("string(../n)", nil)
	var got []any
	for _, item := range evaluate(t, d, xpath.Root, "//i", nil).([]xpath.Node) {
		value, _ := expression.Evaluate(d, item)
		got = append(got, value)
	}
	if want := []any{"1", "1", "2"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func FuzzXPath(f *testing.F) {
	for _, seed := range []string{"//room[@id > 1]/ancestor::*[last()]", "replace(., name(*), '$1')", "a/(b, .)[1] | /"} {
		f.Add(seed)
	}
	d := read(f, house)
	f.Fuzz(func(t *testing.T, text string) {
		if expression, err := xpath.Compile(text, nil); err == nil {
			if value, err := expression.Evaluate(d, xpath.Root); (value == nil) == (err == nil) {
				t.Errorf("%s gave %v and %v", text, value, err)
			}
		}
	})
}

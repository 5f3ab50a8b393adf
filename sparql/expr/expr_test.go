package expr

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr/cdt"
)

func parseSelect(t testing.TB, expression string) algebra.Op {
	t.Helper()
	query, err := sparql.Parse("SELECT ("+expression+" AS ?result) {}", sparql.Options{
		Base: "http://example.org/a/b",
		Prefixes: map[string]string{
			"": "http://example.org/", "xsd": rdf.XSDNamespace, "rdf": rdf.RDFNamespace, "cdt": cdt.Namespace,
			"fn": fnNamespace, "math": mathNamespace,
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	return query.Pattern
}

func parse(t testing.TB, expression string) algebra.Expr {
	t.Helper()
	return parseSelect(t, expression).(*algebra.Project).Input.(*algebra.Extend).Expr
}

// newEnv puts ?x in slot 0 and ?y in slot 1.
func newEnv(warnings *[]string) Env {
	return Env{
		Slot: func(name string) int { return strings.Index("xy", name) },
		Now:  time.Date(2024, 2, 29, 1, 2, 3, 5e8, time.FixedZone("", 3600)),
		Warn: func(message string) { *warnings = append(*warnings, message) },
	}
}

// termOf reads a term, or "error" or "UNDEF" for the zero Term.
func termOf(t testing.TB, text string) rdf.Term {
	t.Helper()
	if text == "error" || text == "UNDEF" {
		return rdf.Term{}
	}
	term, ok := constantOf(parse(t, text))
	if !ok {
		t.Fatalf("%s is no term", text)
	}
	return term
}

// check runs lines of the form "expression → term", each also with its constants moved into the row.
func check(t *testing.T, lines string) {
	t.Helper()
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		text, wantText, _ := strings.Cut(strings.TrimSpace(line), " → ")
		e, want := parse(t, text), termOf(t, wantText)
		var warnings []string
		env := newEnv(&warnings)
		if got := Compile(e, env)(nil); got != want || len(warnings) > 0 {
			t.Errorf("%s: got %v, want %v; warnings %q", text, got, want, warnings)
		}
		var row []rdf.Term
		slots := map[string]int{}
		e = algebra.MapExpr(e, func(part algebra.Expr) algebra.Expr {
			if term, ok := constantOf(part); ok {
				row = append(row, term)
				slots[fmt.Sprint(len(row))] = len(row)
				return algebra.Var(fmt.Sprint(len(row)))
			}
			return part
		})
		env.Slot = func(name string) int { return slots[name] - 1 }
		if got := Compile(e, env)(row); got != want {
			t.Errorf("%s, through variables: got %v, want %v", text, got, want)
		}
	}
}

func TestLogic(t *testing.T) {
	check(t, `
		?u || true → true
		?u || false → error
		?u && false → false
		true && 1 && "a" → true
		!"" → true
		!"NaN"^^xsd:double → true
		!"a"@en → error
		!"z"^^xsd:boolean → error
		IF(0.0, 1/0, "b") → "b"
		IF(?u, 1, 2) → error
		COALESCE(?u, 1/0, 03) → 03
		BOUND(?u) → false
		2 IN (1/0, 2.0) → true
		2 IN (1/0, 3) → error
		2 NOT IN () → true
		:e IN (:a, :b, :c, :d, :e) → true
		1 IN (:a, :b, :c, :d, :e, 1.0) → true
		?u NOT IN (:a, :b, :c, :d, :e) → error`)
}

// Some stores send true as "1"^^xsd:boolean. Expressions go by the value, and only sameTerm sees the spelling.
func TestPitfall30BooleanSpelledAsDigit(t *testing.T) {
	check(t, `
		"1"^^xsd:boolean = true → true
		"0"^^xsd:boolean < true → true
		IF("1"^^xsd:boolean, 1, 2) → 1
		sameTerm("1"^^xsd:boolean, true) → false`)
}

func TestComparison(t *testing.T) {
	check(t, `
		"05"^^xsd:int = 5.0 → true
		0.1 = 0.1e0 → true
		0.1 = "0.1"^^xsd:float → true
		0.1e0 = "0.1"^^xsd:float → false
		9007199254740993 > 9007199254740992 → true
		0.30000000000000000000001 > 0.3 → true
		"NaN"^^xsd:double = "NaN"^^xsd:double → false
		"NaN"^^xsd:double <= 1 → false
		"300"^^xsd:byte = 300 → error
		"a" = 1 → false
		"a" < 1 → error
		"a" = "a"^^:t → error
		"a"^^:t = "a"^^:t → true
		"a"^^:t != "b"^^:t → error
		"a"@en != "a"^^:t → true
		:a != "a"^^:t → true
		:a <= :a → error
		"Z" < "a" → true
		"a"@en < "b"@en → true
		"a"@en < "b"@fr → error
		<<(:a :b 1)>> = <<(:a :b 1.0)>> → true
		<<(:a :b 1)>> = <<(:c :b 1)>> → false
		"2002-04-02T23:00:00-04:00"^^xsd:dateTime = "2002-04-03T02:00:00-01:00"^^xsd:dateTime → true
		"1999-12-31T24:00:00"^^xsd:dateTime >= "2000-01-01T00:00:00Z"^^xsd:dateTime → true
		"-13798000000-01-01T00:00:00Z"^^xsd:dateTime < "0001-01-01T00:00:00Z"^^xsd:dateTime → true
		"2006-08-23"^^xsd:date = "2006-08-23Z"^^xsd:date → error
		"2006-08-23"^^xsd:date = "2006-08-23T00:00:00"^^xsd:dateTime → false
		"2006-08-23"^^xsd:date < "2007-08-23T00:00:00"^^xsd:dateTime → error
		"1999"^^xsd:gYear < "2000"^^xsd:gYear → true
		"P1Y"^^xsd:duration = "P12M"^^xsd:yearMonthDuration → true
		"P1M"^^xsd:duration < "P32D"^^xsd:duration → true
		"P1M"^^xsd:duration < "P30D"^^xsd:duration → error`)
}

func TestNumbers(t *testing.T) {
	check(t, `
		0.1 + 0.2 → 0.3
		1.50 + 1.5 → 3.0
		4 / 2 → 2.0
		2 / 3 → 0.666666666666666666666667
		1 / 0 → error
		-1e0 / 0 → "-INF"^^xsd:double
		"1"^^xsd:byte + "127"^^xsd:byte → 128
		9223372036854775807 + 1 → 9223372036854775808
		-(-9223372036854775807 - 1) → 9223372036854775808
		4294967296 * 4294967296 → 18446744073709551616
		"0.1"^^xsd:float * 3 → "3.0E-1"^^xsd:float
		1e2 * 321 → 3.21E4
		"1" + 1 → error
		ABS(-1.5) → 1.5
		CEIL(-0.5) → "0"^^xsd:decimal
		FLOOR(-0.001) → "-1"^^xsd:decimal
		ROUND(2.5) → "3"^^xsd:decimal
		ROUND(-2.5) → "-2"^^xsd:decimal
		ROUND(0.49999999999999994e0) → 0.0E0
		ROUND(-0.2e0) → -0.0E0
		fn:round-half-to-even(2.5) → "2"^^xsd:decimal
		math:pow(2, 10) → 1.024E3
		math:log10(1000) → 3.0E0
		isNumeric("1200"^^xsd:byte) → false
		isNumeric("0x1p2"^^xsd:double) → false
		isNumeric("18446744073709551615"^^xsd:unsignedLong) → true
		RAND() < 1 → true`)
}

func TestCasts(t *testing.T) {
	check(t, `
		xsd:integer(" +07 ") → 7
		xsd:integer("1.5") → error
		xsd:integer(-7.875e0) → -7
		xsd:integer(1e20) → 100000000000000000000
		xsd:integer("INF"^^xsd:double) → error
		xsd:integer("1"@en) → error
		xsd:decimal("+33.3300") → 33.33
		xsd:decimal("1e0") → error
		xsd:decimal("0.1"^^xsd:float) → 0.1
		xsd:double(true) → 1.0E0
		xsd:float("1e99") → "INF"^^xsd:float
		xsd:byte(127.9) → "127"^^xsd:byte
		xsd:byte(128) → error
		xsd:boolean("1") → true
		xsd:boolean("yes") → error
		xsd:boolean(0.0) → false
		xsd:string(1.0) → "1"
		xsd:string(1e7) → "1.0E7"
		xsd:string("0"^^xsd:boolean) → "false"
		xsd:string(:a) → "http://example.org/a"
		xsd:dateTime("2023-02-29T00:00:00") → error
		xsd:dateTime("2024-02-29+01:00"^^xsd:date) → "2024-02-29T00:00:00+01:00"^^xsd:dateTime
		xsd:dateTimeStamp("2024-02-29T00:00:00") → error
		xsd:date(NOW()) → "2024-02-29Z"^^xsd:date
		xsd:time(NOW()) → "00:02:03.5Z"^^xsd:time
		xsd:time("2024-02-29"^^xsd:date) → error
		xsd:gMonthDay(NOW()) → "--02-29Z"^^xsd:gMonthDay
		xsd:gDay("---31-05:00") → "---31-05:00"^^xsd:gDay
		xsd:gYear("-0044") → "-0044"^^xsd:gYear
		xsd:duration("-P13MT36H0.50S") → "-P1Y1M1DT12H0.5S"^^xsd:duration
		xsd:duration("P1DT") → error
		xsd:dayTimeDuration("P1Y") → error
		xsd:yearMonthDuration("P1D"^^xsd:duration) → "P0M"^^xsd:yearMonthDuration`)
}

func TestTimes(t *testing.T) {
	check(t, `
		YEAR("-0044-03-15"^^xsd:date) → -44
		HOURS("2000-01-01"^^xsd:date) → error
		DAY("1999-12-31T24:00:00"^^xsd:dateTime) → 1
		SECONDS(NOW()) → 3.5
		TZ("10:00:00-08:00"^^xsd:time) → "-08:00"
		TIMEZONE("10:00:00-08:30"^^xsd:time) → "-PT8H30M"^^xsd:dayTimeDuration
		TIMEZONE("10:00:00"^^xsd:time) → error
		"2024-03-01"^^xsd:date - "2024-02-01"^^xsd:date → "P29D"^^xsd:dayTimeDuration
		"10:00:00.25"^^xsd:time - "10:00:01"^^xsd:time → "-PT0.75S"^^xsd:dayTimeDuration
		"2024-01-31"^^xsd:date + "P1M"^^xsd:yearMonthDuration → "2024-02-29"^^xsd:date
		"2024-01-01"^^xsd:date - "PT1H"^^xsd:dayTimeDuration → "2023-12-31"^^xsd:date
		"PT2H"^^xsd:dayTimeDuration + "23:00:00Z"^^xsd:time → "01:00:00Z"^^xsd:time
		NOW() - "P1YT0.75S"^^xsd:duration → "2023-02-28T00:02:02.75Z"^^xsd:dateTime
		NOW() + NOW() → error
		"P1D"^^xsd:dayTimeDuration - "PT1H"^^xsd:dayTimeDuration → "PT23H"^^xsd:dayTimeDuration
		2.3 * "P2Y11M"^^xsd:yearMonthDuration → "P6Y9M"^^xsd:yearMonthDuration
		"PT3S"^^xsd:dayTimeDuration / 4 → "PT0.75S"^^xsd:dayTimeDuration
		"P1D"^^xsd:dayTimeDuration / "PT16H"^^xsd:dayTimeDuration → 1.5
		fn:days-from-duration("PT50H"^^xsd:duration) → 2
		fn:adjust-date-to-timezone("2002-03-07-07:00"^^xsd:date, "-PT10H"^^xsd:dayTimeDuration) → "2002-03-06-10:00"^^xsd:date
		fn:adjust-time-to-timezone("10:00:00"^^xsd:time, "PT1H"^^xsd:dayTimeDuration) → "10:00:00+01:00"^^xsd:time
		fn:adjust-time-to-timezone("10:00:00-07:00"^^xsd:time, "") → "10:00:00"^^xsd:time
		fn:adjust-dateTime-to-timezone(NOW(), "PT15H"^^xsd:dayTimeDuration) → error`)
}

func TestStringsAndTerms(t *testing.T) {
	check(t, `
		STRLEN("😀é") → 2
		SUBSTR("😀éab"@en--ltr, 2, 2) → "éa"@en--ltr
		SUBSTR("12345", 0, 3) → "12"
		SUBSTR("12345", 1.5, 2.6) → "234"
		SUBSTR("12345", 9) → ""
		SUBSTR("12345", 2, -1) → ""
		UCASE("straße"@de) → "STRASSE"@de
		LCASE("AB") → "ab"
		STRBEFORE("abc"@en, "") → ""@en
		STRAFTER("abc"@en, "z") → ""
		CONTAINS("abc", "b"@en) → error
		STRENDS("abc"@en, "c") → true
		CONCAT("a"@en, "b"@en) → "ab"@en
		CONCAT("a"@en--ltr, "b"@en) → "ab"
		CONCAT("a", 1) → error
		CONCAT() → ""
		fn:concat("a", 1.0) → "a1"
		fn:normalize-space(" a \n b ") → "a b"
		ENCODE_FOR_URI("a b+~é") → "a%20b%2B~%C3%A9"
		LANGMATCHES("en-GB", "EN") → true
		LANGMATCHES("eng", "en") → false
		LANGMATCHES("", "*") → false
		REGEX("Abc"@en, "^a", "i") → true
		REGEX(:a, "a") → error
		REPLACE("banana"@en, "(a)n", "$1") → "baaa"@en
		MD5("abc") → "900150983cd24fb0d6963f7d28e17f72"
		STR(1 + 1) → "2"
		STR(BNODE()) → error
		DATATYPE(1 / 2) → xsd:decimal
		DATATYPE("a"@en--rtl) → rdf:dirLangString
		LANGDIR("a"@en--rtl) → "rtl"
		LANG(:a) → error
		hasLANG(:a) → false
		hasLANGDIR("a"@en) → false
		STRLANG("a", "") → error
		STRLANGDIR("a", "ar", "rtl") → "a"@ar--rtl
		STRLANGDIR("a", "ar", "RTL") → error
		STRDT("a", rdf:langString) → error
		IRI("../c") → :c
		IRI("a b") → error
		BNODE() = BNODE() → false
		REGEX(STR(UUID()), "^urn:uuid:[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab]") → true
		OBJECT(TRIPLE(:a, :b, 1 + 1)) → 2
		TRIPLE(1, :b, :c) → error
		SUBJECT(:a) → error`)
}

func TestComposites(t *testing.T) {
	check(t, `
		cdt:List(1, ?u, "a", cdt:List(:a)) → '[1,null,"a",[<http://example.org/a>]]'^^cdt:List
		cdt:Map(2, 1, BNODE(), 1, 1, ?u, 2, 3) → "{1:null,2:3}"^^cdt:Map
		cdt:get("[5, 6]"^^cdt:List, 2) → 6
		cdt:get("[5, 6]"^^cdt:List, 3) → error
		cdt:get("{1: 5}"^^cdt:Map, 01) → error
		cdt:size("{1: 5}"^^cdt:Map) → 1
		cdt:head("[]"^^cdt:List) → error
		cdt:reverse(cdt:tail(cdt:concat(cdt:List(1, 2), cdt:List(3)))) → "[3,2]"^^cdt:List
		cdt:subseq("[1, 2, 3]"^^cdt:List, 2, 1) → "[2]"^^cdt:List
		cdt:subseq("[1, 2, 3]"^^cdt:List, 2, 3) → error
		cdt:contains("[null, 2]"^^cdt:List, 2.0) → true
		cdt:containsKey("{1: null}"^^cdt:Map, 1) → true
		cdt:merge("{1: 1}"^^cdt:Map, "{1: 2, 2: 2}"^^cdt:Map) → "{1:1,2:2}"^^cdt:Map
		cdt:keys(cdt:remove(cdt:put("{1: 1}"^^cdt:Map, 2), 1)) → "[2]"^^cdt:List
		"[1, null]"^^cdt:List = "[1.0,null]"^^cdt:List → true
		"[_:a]"^^cdt:List = "[_:b]"^^cdt:List → error
		"[null, 9]"^^cdt:List < "[null, 10]"^^cdt:List → true
		"{1: null}"^^cdt:Map < "{1: 1}"^^cdt:Map → error`)
}

func TestUnfold(t *testing.T) {
	for text, want := range map[string]string{
		`"[<urn:a>, null]"^^cdt:List`: `[[<urn:a> "1"] [UNDEF "2"]] true`,
		`"{'k': null}"^^cdt:Map`:      `[["k" UNDEF]] true`,
		`"[]"^^cdt:List`:              `[] true`,
		`"[1"^^cdt:List`:              `[] false`,
		`"[1]"`:                       `[] false`,
	} {
		entries, ok := Unfold(termOf(t, text))
		if got := strings.ReplaceAll(fmt.Sprint(entries, ok), "^^<"+rdf.XSDInteger+">", ""); got != want {
			t.Errorf("%s: got %s", text, got)
		}
	}
}

func TestRelabelledBlankReadsBack(t *testing.T) {
	list := RelabelBlanks(termOf(t, `"[_:b]"^^cdt:List`), func(label string) string { return "file 1, " + label })
	if entries, _ := Unfold(list); len(entries) != 1 || entries[0][0] != rdf.Blank("file 1, b") {
		t.Errorf("got %v", entries)
	}
}

func TestBlankNodeOfASolution(t *testing.T) {
	evaluate := Compile(algebra.Apply("BNODE", algebra.Var("x"), algebra.Var("y")), newEnv(new([]string)))
	node := func(name, solution string) rdf.Term {
		return evaluate([]rdf.Term{rdf.String(name), rdf.Blank(solution)})
	}
	if first := node("a", "1"); !first.IsBlank() || first != node("a", "1") || first == node("b", "1") || first == node("a", "2") {
		t.Error("the node does not depend on exactly the name and the solution")
	}
}

func TestWarnings(t *testing.T) {
	deep := rdf.Literal(strings.Repeat("[", 5000)+strings.Repeat("]", 5000), cdt.List)
	long := rdf.String(strings.Repeat("a", 9<<20))
	for _, c := range []struct {
		expression string
		x          rdf.Term
		want       string
	}{
		{`:nope(1)`, rdf.Term{}, "<http://example.org/nope> is unknown"},
		{`xsd:integer(1, 2)`, rdf.Term{}, "with 2 arguments"},
		{`REGEX("a", ?x)`, rdf.String("("), "a ( has no )"},
		{`REGEX(?x, "^(a+)+\\1$")`, rdf.String(strings.Repeat("a", 60) + "b"), "more than 1 second"},
		{`?x * ?x`, rdf.Literal(strings.Repeat("9", 6000), rdf.XSDInteger), "10000 digits"},
		{`?x > 1`, rdf.Literal(strings.Repeat("9", 1e6), rdf.XSDInteger), "10000 digits"},
		{`YEAR(?x)`, rdf.Literal("1000000000000-01-01", rdf.XSDNamespace+"date"), "years"},
		{`"P1Y"^^xsd:yearMonthDuration * 1e30`, rdf.Term{}, "years"},
		{`CONCAT(?x, ?x)`, long, "16 MiB"},
		{`cdt:size(?x)`, deep, "100 deep"},
	} {
		var warnings []string
		got := Compile(parse(t, c.expression), newEnv(&warnings))([]rdf.Term{c.x})
		if !got.IsZero() || len(warnings) != 1 || !strings.Contains(warnings[0], c.want) {
			t.Errorf("%s: got %.40s and warnings %q", c.expression, got, warnings)
		}
	}
}

func TestKnownAndVolatile(t *testing.T) {
	if !Known(rdf.XSDInteger) || !Known(cdt.List) || Known("STR") || Known("urn:nope") {
		t.Error("Known is wrong")
	}
	for text, want := range map[string]bool{`1 + RAND()`: true, `EXISTS { FILTER(NOW()) }`: true, `STR(?x)`: false} {
		if Volatile(parse(t, text)) != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
}

func TestConcurrentUse(t *testing.T) {
	test := CompileCondition(parse(t, `REGEX(STR(?x + 99999999999999999999.5), CONCAT("(9)", "\\1.[.]5"))`), newEnv(new([]string)))
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			for i := range 100 {
				if got := test([]rdf.Term{integerValue(-i).asTerm()}); got != (i < 10) {
					t.Errorf("%d: got %v", -i, got)
				}
			}
		})
	}
	group.Wait()
}

func BenchmarkFilter(b *testing.B) {
	for _, c := range [][3]string{
		{"integer", `?x > 1000`, `12345`},
		{"decimal", `?x * 1.5 + 2 < 100.25`, `51.477`},
		{"string", `?x = "Vienna"`, `"Venice"`},
		{"dateTime", `?x < "2020-01-01T00:00:00Z"^^xsd:dateTime`, `"2019-05-06T07:08:09Z"^^xsd:dateTime`},
		{"regex", `REGEX(?x, "^ven", "i")`, `"Venice"`},
	} {
		b.Run(c[0], func(b *testing.B) {
			test, row := CompileCondition(parse(b, c[1]), newEnv(new([]string))), []rdf.Term{termOf(b, c[2])}
			b.ReportAllocs()
			for b.Loop() {
				test(row)
			}
		})
	}
}

package lpg_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j/dbtype"

	"github.com/fedquery/fedquery/rdf"
)

func TestValuesKeepTheirTypes(t *testing.T) {
	const wkt = "^^<http://www.opengis.net/ont/geosparql#wktLiteral>"
	moment := time.Date(2020, 2, 29, 12, 30, 0, 250e6, time.FixedZone("", 2*3600))
	query := translate(t, mapping(t, keyed), request(t, `SELECT ?v { n:ada p:v ?v }`))
	for _, c := range []struct {
		value any
		want  string
	}{
		{"a", `"a"`},
		{int64(math.MinInt64), `"-9223372036854775808"^^<integer>`},
		{2.5, `"2.5E0"^^<double>`},
		{math.Inf(-1), `"-INF"^^<double>`},
		{true, `"true"^^<boolean>`},
		{[]byte{1, 2}, `"AQI="^^<base64Binary>`},
		{dbtype.Date(moment), `"2020-02-29"^^<date>`},
		{dbtype.LocalTime(moment), `"12:30:00.25"^^<time>`},
		{dbtype.Time(moment), `"12:30:00.25+02:00"^^<time>`},
		{dbtype.LocalDateTime(moment), `"2020-02-29T12:30:00.25"^^<dateTime>`},
		{moment, `"2020-02-29T12:30:00.25+02:00"^^<dateTime>`},
		{moment.In(time.FixedZone("", 3921)), `"2020-02-29T10:30:00.25Z"^^<dateTime>`},
		{dbtype.Duration{}, `"PT0S"^^<duration>`},
		{dbtype.Duration{Months: 14, Days: 1, Seconds: 90000, Nanos: 5e8}, `"P1Y2M2DT1H0.5S"^^<duration>`},
		{dbtype.Duration{Seconds: -11, Nanos: 1e9 - 1}, `"-PT10.000000001S"^^<duration>`},
		{dbtype.Duration{Seconds: 10}, `"PT10S"^^<duration>`},
		{dbtype.Duration{Months: 1, Days: -1}, `"P1M-1D"^^<duration>`},
		{dbtype.Point2D{X: 16.5, Y: 48, SpatialRefId: 4326}, `"POINT(16.5 48)"` + wkt},
		{dbtype.Point3D{X: 1, Y: 2, Z: 3, SpatialRefId: 4979}, `"<http://www.opengis.net/def/crs/OGC/0/CRS84h> POINT Z(1 2 3)"` + wkt},
		{[]any{"a", "b", "a"}, `"a" | "b"`},
		{[]any{}, ``},
	} {
		if got, err := solutions(query, []any{c.value}); got != c.want || err != nil {
			t.Errorf("%#v gives %s, %v, want %s", c.value, got, err, c.want)
		}
	}
}

func TestRecordsBecomeSolutions(t *testing.T) {
	one, two, zero := int64(1), int64(2), int64(0)
	const sum = `SELECT (SUM(?v) AS ?sum) (COUNT(*) AS ?n) { n:a p:v ?v }`
	for _, c := range []struct {
		name, query string
		records     [][]any
		want        string
	}{
		{"a constant is a term", `SELECT ?n { ?n a l:Person ; p:v 1 }`, [][]any{{"a", 1.0}, {"b", one}}, `<n:b>`},
		{"so is a shared value", `SELECT ?v { n:a p:v ?v ; p:w ?v }`, [][]any{{one, 1.0}, {[]any{"a", "b"}, "b"}}, `"b"`},
		{"a filter tests each element", `SELECT ?v { n:a p:v ?v FILTER(?v > 1) }`, [][]any{{[]any{one, two}}}, `"2"^^<integer>`},
		{"bytes are no numbers", `SELECT ?v { n:a p:v ?v FILTER(?v > 1) }`, [][]any{{[]byte{1, 2}}}, ``},
		{"a hidden list counts once", `SELECT DISTINCT ?none { n:a p:v ?v }`, [][]any{{[]any{one, []any{"a", "b"}}}}, `UNDEF`},
		{"a hidden variable stays hidden", `SELECT ?v { SELECT ?none { n:a p:v ?v } }`, [][]any{{"a"}}, `UNDEF`},
		{"keys are encoded", `SELECT ?n { ?n a l:Person }`, [][]any{{"é/ %"}, {two}}, `<n:é%2F%20%25> | <n:2>`},
		{"a sum passes 64 bits", sum, [][]any{{zero, two, []any{zero, int64(1 << 33), one, zero, zero, zero}}},
			`"18446744073709551617"^^<integer> "2"^^<integer>`},
		{"a sum of floats", sum, [][]any{{zero, two, []any{0.0, zero, one, int64(-1 << 29), zero, zero}}},
			`"7.5E-1"^^<double> "2"^^<integer>`},
		{"an odd value is a part of its own", sum, [][]any{{[]any{one, []any{two, "a"}}, two, nil}},
			`"4"^^<integer> "2"^^<integer> | UNDEF "2"^^<integer>`},
	} {
		got, err := solutions(translate(t, mapping(t, keyed), request(t, c.query)), c.records...)
		if got != c.want || err != nil {
			t.Errorf("%s: got %s, %v, want %s", c.name, got, err, c.want)
		}
	}
}

func TestALimitIsEnoughOnlyIfItCutsOffNothingThatIsWanted(t *testing.T) {
	const some, first = `SELECT ?v { ?n a l:Person ; p:v ?v } LIMIT 2`, `SELECT ?v { ?n a l:Person ; p:v ?v } ORDER BY ?v LIMIT 2`
	for _, c := range []struct {
		query   string
		records [][]any
		want    bool
	}{
		{some, [][]any{{"a"}}, true},
		{some, [][]any{{"a"}, {"b"}}, true},
		{some, [][]any{{"a"}, {[]any{}}}, false},
		{first, [][]any{{"a", false}, {"b", false}}, true},
		{first, [][]any{{[]any{"y", "z"}, true}, {"a", false}}, false},
	} {
		reader := translate(t, mapping(t, keyed), request(t, c.query)).NewReader(func([]rdf.Term) error { return nil })
		for _, record := range c.records {
			if err := reader.Read(record); err != nil {
				t.Fatal(err)
			}
		}
		if got := reader.IsEnough(2); got != c.want {
			t.Errorf("%s with %v: got %v", c.query, c.records, got)
		}
	}
}

func TestOnlyWholeKeysMatch(t *testing.T) {
	r := request(t, `SELECT * { ?n a l:Person ; p:v ?v }`)
	r.KeyVars, r.Keys = []string{"n", "v"}, [][]rdf.Term{{rdf.IRI("n:a"), rdf.String("1")}, {rdf.IRI("n:b"), rdf.String("2")}}
	got, err := solutions(translate(t, mapping(t, keyed), r), []any{"a", "2"}, []any{"b", "2"})
	if got != `<n:b> "2"` || err != nil {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestABadRecordIsAnError(t *testing.T) {
	query := translate(t, mapping(t, keyed), request(t, `SELECT * { ?n a l:Person ; p:v ?v }`))
	for want, record := range map[string][]any{
		`"Person" lacks the property "id"`: {nil, "v"},
		"neither a string nor an integer":  {1.5, "v"},
		"has no RDF form":                  {"a", map[string]any{}},
		"does not have the form":           {"a"},
	} {
		if _, err := solutions(query, record); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v gives %v, want %q", record, err, want)
		}
	}
}

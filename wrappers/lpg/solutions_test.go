package lpg_test

import (
	"errors"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j/dbtype"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/lpg"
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

func TestTheReaderDecidesWhatCypherOnlyNarrows(t *testing.T) {
	one, two := int64(1), int64(2)
	for _, c := range []struct {
		name, query string
		records     [][]any
		want        string
		err         error
	}{
		{"a constant is a term", `SELECT ?n { ?n a l:Person ; p:v 1 }`, [][]any{{"a", 1.0}, {"b", one}}, `<n:b>`, nil},
		{"so is a shared value", `SELECT ?v { n:a p:v ?v ; p:w ?v }`, [][]any{{one, 1.0}, {[]any{"a", "b"}, "b"}}, `"b"`, nil},
		{"a filter tests each element", `SELECT ?v { n:a p:v ?v FILTER(?v > 1) }`, [][]any{{[]any{one, two}}}, `"2"^^<integer>`, nil},
		{"distinct", `SELECT DISTINCT ?v { n:a p:v ?v }`, [][]any{{"a"}, {[]any{"b", "a"}}}, `"a" | "b"`, nil},
		{"distinct with an unbound column", `SELECT DISTINCT ?none { n:a p:v ?v }`, [][]any{{"a"}, {"b"}}, `UNDEF`, nil},
		{"a hidden variable stays hidden", `SELECT ?v { SELECT ?none { n:a p:v ?v } }`, [][]any{{"a"}}, `UNDEF`, nil},
		{"a slice counts solutions", `SELECT ?v { n:a p:v ?v } OFFSET 1 LIMIT 1`, [][]any{{[]any{"a", "b", "c"}}}, `"b"`, lpg.ErrEnough},
		{"keys are encoded", `SELECT ?n { ?n a l:Person }`, [][]any{{"é/ %"}, {two}}, `<n:é%2F%20%25> | <n:2>`, nil},
	} {
		got, err := solutions(translate(t, mapping(t, keyed), request(t, c.query)), c.records...)
		if got != c.want || !errors.Is(err, c.err) {
			t.Errorf("%s: got %s, %v, want %s", c.name, got, err, c.want)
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

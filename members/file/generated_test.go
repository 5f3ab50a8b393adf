package file_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/fedquery/fedquery/internal/limits"
	"github.com/fedquery/fedquery/internal/testkit/sqltest"
	"github.com/fedquery/fedquery/members/membertest"
)

var (
	firstSeed = flag.Uint64("seed", 1, "the seed of the first generated world")
	worlds    = flag.Uint64("worlds", 3, "how many worlds to generate for each format")
)

// record is a row of a generated table. JSON has Tags as a list, and the others have its first element.
type record struct {
	ID   *int64   `json:"id"`
	Code string   `json:"code"`
	Ref  *int64   `json:"ref,omitempty"`
	Text *string  `json:"text"`
	Int  *int64   `json:"int,omitempty"`
	Dec  string   `json:"dec"`
	Dbl  *float64 `json:"dbl,omitempty"`
	Bool bool     `json:"bool"`
	Date string   `json:"date"`
	Time string   `json:"time"`
	Tags []string `json:"tags"`
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

func maybe[T any](random *rand.Rand, choices ...T) *T {
	if random.IntN(6) == 0 {
		return nil
	}
	return new(pick(random, choices...))
}

// generateRecords gives ids that are a key, that have a few repeats, or that repeat as a rule.
func generateRecords(random *rand.Rand) (records []record) {
	words, repeats := []string{"a", "A", "a ", "á", "ab", "a-b", "b-1", "a/b", "", "1", "01", `o"k`, "x,\ny"}, random.IntN(3)
	for i := range int64(6 + random.IntN(10)) {
		day := time.Date(2019, 12, 29+int(i)/2, 0, 0, 0, 0, time.UTC)
		r := record{ID: &i, Code: pick(random, words...), Ref: maybe[int64](random, 0, 1, 2, 3, 7), Bool: random.IntN(2) == 0,
			Text: maybe(random, words...), Int: maybe(random, i, i, 2, -1), Dbl: maybe(random, 0.5, 1, -2.5, 10),
			Dec: pick(random, "0.1", "1", "1.50", "-2.5", "10", ""), Date: day.Format(time.DateOnly),
			Time: pick(random, "2020-01-01T00:00:00", "2019-12-31 23:30:00", "")}
		for range random.IntN(3) {
			r.Tags = append(r.Tags, pick(random, "1", "2", "a"))
		}
		if repeats > 0 && random.IntN([]int{0, 8, 2}[repeats]) == 0 {
			r.ID = maybe[int64](random, 0, 1, 2)
		}
		if records = append(records, r); repeats > 0 && random.IntN(12) == 0 {
			records = append(records, r)
		}
	}
	return records
}

func cellsOf(records []record) [][]string {
	rows := [][]string{{"id", "code", "ref", "text", "int", "dec", "dbl", "bool", "date", "time", "tags"}}
	for _, r := range records {
		encoded, _ := json.Marshal(r)
		var fields map[string]any
		_ = json.Unmarshal(encoded, &fields)
		fields["tags"] = append(r.Tags, "")[0]
		var cells []string
		for _, name := range rows[0] {
			cells = append(cells, strings.TrimPrefix(fmt.Sprint(fields[name]), "<nil>"))
		}
		rows = append(rows, cells)
	}
	return rows
}

type tableFormat struct {
	source, tags string
	encode       func(t *testing.T, out *bytes.Buffer, records []record)
}

var formats = map[string]tableFormat{
	"csv": {"rml:referenceFormulation rml:CSV", "tags", func(t *testing.T, out *bytes.Buffer, records []record) {
		must(t, csv.NewWriter(out).WriteAll(cellsOf(records)))
	}},
	"json": {`rml:referenceFormulation rml:JSONPath ; rml:iterator "$.items[*]"`, "$.tags[*]",
		func(t *testing.T, out *bytes.Buffer, records []record) {
			must(t, json.NewEncoder(out).Encode(map[string]any{"items": records}))
		}},
	"jsonl": {`rml:referenceFormulation rml:JSONPath ; rml:iterator "$"`, "$.tags[*]",
		func(t *testing.T, out *bytes.Buffer, records []record) {
			for _, r := range records {
				must(t, json.NewEncoder(out).Encode(r))
			}
		}},
	"xlsx": {"rml:referenceFormulation fq:XLSX", "tags", func(t *testing.T, out *bytes.Buffer, records []record) {
		book := excelize.NewFile()
		for i, cells := range cellsOf(records) {
			must(t, book.SetSheetRow("Sheet1", "A"+strconv.Itoa(i+1), &cells))
		}
		must(t, book.Write(out))
	}},
	"parquet": {"rml:referenceFormulation fq:Parquet", "tags", func(t *testing.T, out *bytes.Buffer, records []record) {
		writeParquet(t, out, cellsOf(records), 3)
	}},
}

// generateMember returns a member over three tables of two files each, whose triples maps may overlap.
func generateMember(t *testing.T, random *rand.Rand, extension string, blanks bool) sqltest.Member {
	f, files, maps := formats[extension], map[string]string{}, ""
	for n := range 3 {
		records := generateRecords(random)
		for i, share := range [][]record{records[:4], records[4:]} {
			var out bytes.Buffer
			f.encode(t, &out, share)
			files[fmt.Sprintf("data/%d/t%d.%s", i, n, extension)] = out.String()
		}
		subject := fmt.Sprintf(`rml:template "http://example.org/%s"`,
			pick(random, "e/{id}", "e/{id}", "f/{id}", "g/{id}", "h/{code}", "i/{code}-{id}", "j/{code}/{id}", "k/{"+f.tags+"}"))
		if blanks && n == 0 {
			subject = "rml:termType rml:BlankNode"
		}
		maps += fmt.Sprintf("ex:m%d rml:logicalSource [ %s ; rml:source \"t%d.%s\" ] ;\n"+
			"  rml:subjectMap [ %s ; rml:class ex:C%d ]", n, f.source, n, extension, subject, random.IntN(2))
		add := func(predicate, object string) {
			maps += fmt.Sprintf(" ;\n  rml:predicateObjectMap [ rml:predicate ex:%s ; rml:objectMap [ %s ] ]", predicate, object)
		}
		for _, column := range [][2]string{{"text", "string"}, {"int", "integer"}, {"dec", "decimal"}, {"dbl", "double"},
			{"bool", "boolean"}, {"date", "date"}, {"time", "dateTime"}} {
			if n == 0 || random.IntN(3) == 0 {
				add(column[0], fmt.Sprintf("rml:reference %q ; rml:datatype xsd:%s", column[0], column[1]))
			}
		}
		for range 1 + random.IntN(2) {
			add("mixed", pick(random, `rml:reference "int"`, `rml:reference "int" ; rml:datatype xsd:double`,
				`rml:reference "text" ; rml:language "en"`, `rml:reference "text"`, `rml:constant "a"`, `rml:reference "dbl"`,
				`rml:reference "`+f.tags+`"`, `rml:template "{code}{int}" ; rml:termType rml:Literal`))
		}
		add("link", pick(random, `rml:template "http://example.org/e/{ref}"`, `rml:template "http://example.org/e/{`+f.tags+`}"`,
			fmt.Sprintf("rml:parentTriplesMap ex:m%d ; rml:joinCondition [ %s ]", random.IntN(3),
				pick(random, `rml:child "ref" ; rml:parent "id"`, `rml:child "text" ; rml:parent "code"`))))
		maps += " .\n"
	}
	dir := tree(t, files)
	description := describe(t, dir, `fq:location "data"`, "ex:m0 ex:m1 ex:m2")
	write(t, description, "PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>\n"+contentOf(t, description)+"\n"+maps, 0)
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(maps)
		}
	})
	return memberOf(t, description).Scanning().(sqltest.Member)
}

func withSmallParts(t *testing.T) {
	usual := limits.PartBytes
	limits.PartBytes = 300
	t.Cleanup(func() { limits.PartBytes = usual })
}

func TestScansGiveTheAnswersOfTheGraph(t *testing.T) {
	withSmallParts(t)
	for extension := range formats {
		t.Run(extension, func(t *testing.T) {
			perWorld, answered := map[bool]int{true: 10, false: 50}[extension == "xlsx"], 0
			for seed := *firstSeed; seed < *firstSeed+*worlds; seed++ {
				t.Run(fmt.Sprint(seed), func(t *testing.T) {
					random := rand.New(rand.NewPCG(seed, uint64(len(extension))))
					_, solved := sqltest.CheckQueries(t, generateMember(t, random, extension, false), random, perWorld)
					answered += solved
				})
			}
			if !t.Failed() && answered < int(*worlds)*perWorld/3 {
				t.Errorf("only %d queries have solutions", answered)
			}
		})
	}
}

func TestMemberSuiteForEachFormat(t *testing.T) {
	withSmallParts(t)
	for extension := range formats {
		t.Run(extension, func(t *testing.T) {
			membertest.Run(t, func(t *testing.T) membertest.Fixture {
				member := generateMember(t, rand.New(rand.NewPCG(*firstSeed, uint64(len(extension)))), extension, true)
				return membertest.Fixture{Member: member, View: sqltest.View(t, member), Rounds: 1, Seed: *firstSeed}
			})
		})
	}
}

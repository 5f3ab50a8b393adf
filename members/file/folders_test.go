package file_test

import (
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
)

// yearMap gives a subject the id of its row and the year and day of its folders.
func yearMap(format, subject string) string {
	return fmt.Sprintf(`[ rml:logicalSource [ rml:referenceFormulation %[1]s ] ; rml:subjectMap [ %[2]s ] ; rml:predicateObjectMap
		[ rml:predicate ex:id ; rml:objectMap [ rml:reference "id" ; rml:datatype <%[3]sinteger> ] ] ,
		[ rml:predicate ex:year ; rml:objectMap [ rml:reference "fq:folder.year" ; rml:datatype <%[3]sinteger> ] ] ,
		[ rml:predicate ex:day ; rml:objectMap [ rml:reference "fq:folder.day" ; rml:datatype <%[3]sdate> ] ] ]`,
		format, subject, "http://www.w3.org/2001/XMLSchema#")
}

func TestFilesArePrunedByTheirFolders(t *testing.T) {
	var mu sync.Mutex
	var fetched []string
	serveBucket(t, map[string]string{
		"t/year=999/day=0999-01-01/a": "id\n1\n2\n", "t/year=2025/day=2025-01-01/b": "id\n3\n",
		"t/year=02026/day=2026-01-01/c": "id\n2\n4\n", "t/year=__HIVE_DEFAULT_PARTITION__/day=2027-01-01/d": "id\n5\n",
	}, func(_ http.ResponseWriter, r *http.Request) bool {
		mu.Lock()
		defer mu.Unlock()
		if r.URL.Path != "/b" {
			fetched = append(fetched, path.Base(r.URL.Path))
		}
		return false
	})
	const blank, byID, byYear = "rml:termType rml:BlankNode", `rml:template "e:{id}"`, `rml:template "e:{fq:folder.year}/{id}"`
	for _, c := range []struct{ subject, pattern, rows, files string }{
		{blank, `?s ex:id ?id ; ex:year ?y FILTER(?y > 1000)`, "2 3 4", "bc"},
		{blank, `?s ex:id ?id ; ex:year ?y FILTER(?y = 2026)`, "2 4", "c"},
		{blank, `?s ex:id ?id ; ex:day ?d FILTER(?d < "2026-01-01"^^<http://www.w3.org/2001/XMLSchema#date>)`, "1 2 3", "ab"},
		{blank, `?s ex:id ?id OPTIONAL { ?s ex:year 2025 }`, "1 2 2 3 4 5", "abcd"},
		{byYear, `?s ex:id ?id ; ex:year 2025`, "3", "b"},
		{byYear, `<e:999/2> ex:id ?id`, "2", "a"},
		// A subject may have rows in any folder.
		{byID, `?s ex:id ?id ; ex:year 999 ; ex:day ?d`, "1 2 2", "abcd"},
		{byID, `?s ex:id ?id ; ex:year 999, ?y FILTER(?y > 2000)`, "2", "abcd"},
	} {
		fetched = nil
		engine := open(t, t.TempDir(), "fq:location <s3://b/t/>", yearMap("rml:CSV", c.subject))
		ask(t, engine, "SELECT ?id { SERVICE ex:files { "+c.pattern+" } }").is(t, c.rows)
		if slices.Sort(fetched); strings.Join(fetched, "") != c.files {
			t.Errorf("%s under %s: fetched %v, want %s", c.pattern, c.subject, fetched, c.files)
		}
	}
}

func TestOnlyTheRowGroupsThatCanMatchAreFetched(t *testing.T) {
	content := paddedParquet(t)
	serveBucket(t, map[string]string{"t/year=1/day=2025-01-01/a": content, "t/year=2/day=2025-01-01/a": content}, nil)
	const query = "SELECT ?id { SERVICE ex:files { ?s ex:year 2 ; ex:id ?id FILTER(?id > 21) } }"
	under := func(template string) outcome {
		mapping := strings.ReplaceAll(yearMap("fq:Parquet", "rml:template "+template), "fq:folder.", "")
		return ask(t, open(t, t.TempDir(), "fq:location <s3://b/t/>", mapping), query)
	}
	if got := under(`"e:{year}/{id}"`).is(t, "22 23"); got.requests != 3 {
		t.Errorf("got %d requests, want the listing, one footer and one chunk", got.requests)
	}
	under(`"e:{id}"`).is(t, "22 23") // Shared subjects take further passes over the ranges.
}

func TestAPrunedFileThatCannotBeSplitStillSharesSubjects(t *testing.T) {
	dir := tree(t, map[string]string{"t/year=1/day=2025-01-01/a": "<r><id>7</id></r>", "t/year=2/day=2025-01-02/a": "<r><id>7</id></r>"})
	engine := open(t, dir, `fq:location "t"`, yearMap(`rml:XPath ; rml:iterator "/r"`, `rml:template "e:{id}"`))
	ask(t, engine, "SELECT ?d { SERVICE ex:files { ?s ex:year 2 ; ex:day ?d } }").is(t, "2025-01-01 2025-01-02")
}

package file_test

import (
	"encoding/binary"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

const (
	// idMap reads the column "id" of Parquet files.
	idMap = `[ rml:logicalSource [ rml:referenceFormulation fq:Parquet ] ; rml:subjectMap [ rml:termType rml:BlankNode ] ;
		rml:predicateObjectMap [ rml:predicate ex:id ; rml:objectMap [ rml:reference "id" ] ] ]`
	sumOfIDs = `SELECT (SUM(?id) AS ?sum) { SERVICE ex:files { ?s ex:id ?id } }`
	padding  = 200 << 10
)

// paddedParquet has the ids 0 to 23 in four row groups, which lie too far from the footer to be fetched with it.
func paddedParquet(t *testing.T) string {
	t.Helper()
	content, err := os.ReadFile("../../wrappers/rml/sources/testdata/groups.parquet")
	must(t, err)
	footer := len(content) - 8 - int(binary.LittleEndian.Uint32(content[len(content)-8:]))
	return string(content[:footer]) + strings.Repeat("\x00", padding) + string(content[footer:])
}

// serveParquet lets prepare change each request, which it gets with its number, and the headers of the reply.
func serveParquet(t *testing.T, prepare func(number int32, w http.ResponseWriter, r *http.Request)) (location string) {
	content, requests := paddedParquet(t), atomic.Int32{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("ETag", `"1"`)
		prepare(requests.Add(1), w, r)
		http.ServeContent(w, r, "", time.Time{}, strings.NewReader(content))
	}))
	t.Cleanup(server.Close)
	return fmt.Sprintf("fq:location <%s/ids>", server.URL)
}

func TestParquetIsReadByRanges(t *testing.T) {
	location := serveParquet(t, func(int32, http.ResponseWriter, *http.Request) {})
	got := ask(t, open(t, t.TempDir(), location, idMap), sumOfIDs).is(t, "276")
	if got.requests != 5 || got.bytes > 65<<10 {
		t.Errorf("got %d requests for %d bytes, want the end of the file and a column of four row groups", got.requests, got.bytes)
	}
}

func TestParquetIsDownloadedWhereRangesCannotBeTrusted(t *testing.T) {
	for name, prepare := range map[string]func(int32, http.ResponseWriter, *http.Request){
		"no ranges":    func(_ int32, _ http.ResponseWriter, r *http.Request) { r.Header.Del("Range") },
		"no validator": func(_ int32, w http.ResponseWriter, _ *http.Request) { w.Header().Del("ETag") },
		"refused range": func(number int32, _ http.ResponseWriter, r *http.Request) {
			if number == 1 {
				r.Header.Set("Range", "bytes=999999999-")
			}
		},
	} {
		got := ask(t, open(t, t.TempDir(), serveParquet(t, prepare), idMap), sumOfIDs).is(t, "276")
		if got.requests > 2 || got.bytes < padding {
			t.Errorf("%s: got %d requests for %d bytes, want one download", name, got.requests, got.bytes)
		}
	}
}

func TestFaultsBetweenRanges(t *testing.T) {
	for want, fault := range map[string]func(http.ResponseWriter, *http.Request){
		"the query was reading it":      func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("ETag", `"2"`) },
		"it changed while":              func(_ http.ResponseWriter, r *http.Request) { r.Header.Set("Range", "bytes=999999999-") },
		`the Content-Range "bytes 0-9/`: func(_ http.ResponseWriter, r *http.Request) { r.Header.Set("Range", "bytes=0-9") },
		"for a range with status 200":   func(_ http.ResponseWriter, r *http.Request) { r.Header.Del("Range") },
	} {
		location := serveParquet(t, func(number int32, w http.ResponseWriter, r *http.Request) {
			if number > 2 {
				fault(w, r)
			}
		})
		ask(t, open(t, t.TempDir(), location, idMap), sumOfIDs).fails(t, "/ids", want)
	}
}

func TestABrokenRangeIsFetchedAgain(t *testing.T) {
	location := serveParquet(t, func(number int32, w http.ResponseWriter, _ *http.Request) {
		if number == 1 || number == 3 {
			w.Header().Set("Content-Length", "50000")
			w.WriteHeader(http.StatusPartialContent)
			fmt.Fprint(w, "PAR1")
			w.(http.Flusher).Flush()
			panic(http.ErrAbortHandler)
		}
	})
	ask(t, open(t, t.TempDir(), location, idMap), sumOfIDs).is(t, "276")
}

func TestParquetWithoutAMapping(t *testing.T) {
	location := strings.Replace(serveParquet(t, func(int32, http.ResponseWriter, *http.Request) {}), "/ids", "/ids.parquet", 1)
	ask(t, open(t, t.TempDir(), location), sumOfIDs).fails(t, "nothing says that it is RDF")
}

func TestFoldersThatSparkWrote(t *testing.T) {
	content := paddedParquet(t)
	dir := tree(t, map[string]string{
		"t/_SUCCESS": "", "t/_metadata": "x", "t/_temporary/0/a.parquet": content, "t/_k=1/.a.parquet.crc": "x",
		"t/_k=1/a.parquet": content, "d/_delta_log/0.json": "{}", "d/a.parquet": content, "c/a.parquet": content[:5000],
	})
	ask(t, open(t, dir, `fq:location "t"`, idMap), sumOfIDs).is(t, "276")
	ask(t, open(t, dir, `fq:location "d"`, idMap), sumOfIDs).fails(t, "is a Delta Lake table")
	ask(t, open(t, dir, `fq:location "c"`, idMap), sumOfIDs).fails(t, "a.parquet", "is truncated")
	ask(t, open(t, dir, `fq:location "d/a.parquet"`, cityMap), names).fails(t, "this is a Parquet file; set rml:referenceFormulation")
}

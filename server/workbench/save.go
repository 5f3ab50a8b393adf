package workbench

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/fedquery/fedquery/internal/spool"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
	"github.com/fedquery/fedquery/sparql/results"
)

// SavePath is the route that turns the page's table into a file. Its body is no query, and it limits the size itself.
const SavePath = "/workbench/save"

const (
	mostSaved   = 1 << 30
	savesAtOnce = 2
)

var errNoTable = errors.New("the body is not a table")

// table is the first line of what the page saves. The other lines are for eachRow.
type table struct {
	Format string   `json:"format"`
	Vars   []string `json:"vars"`
	// Graph asks for an RDF syntax, and then each row is a triple.
	Graph    bool              `json:"graph"`
	Boolean  *bool             `json:"boolean"`
	Prefixes map[string]string `json:"prefixes"`

	// defused counts the values that were marked as text.
	defused int
}

// save writes the rows that the page sends in a file format. So a download is what the page shows, and no query runs.
func (a *api) save(w http.ResponseWriter, r *http.Request) {
	select {
	case a.saving <- struct{}{}:
		defer func() { <-a.saving }()
	case <-r.Context().Done():
		a.host.Fail(w, r, r.Context().Err())
		return
	}
	// A browser reads no reply until it has sent the whole request.
	file := spool.NewTape()
	defer file.Close()
	content := file.Reader()
	defer content.Close()
	var t table
	in := json.NewDecoder(http.MaxBytesReader(w, r.Body, mostSaved))
	err := in.Decode(&t)
	if err == nil {
		err = t.write(file, in)
	}
	if err == nil {
		// More reports no error, so a body that broke off would pass for a shorter table.
		if _, end := in.Token(); !errors.Is(end, io.EOF) {
			err = errors.Join(errNoTable, end)
		}
	}
	if file.Finish(err); err != nil {
		http.Error(w, fmt.Sprintf("cannot make the file: %v", err), http.StatusBadRequest)
		return
	}
	declare(w, "application/octet-stream")
	w.Header().Set("Fedquery-Defused", strconv.Itoa(t.defused))
	if _, err := io.Copy(w, content); err != nil {
		panic(http.ErrAbortHandler)
	}
}

func (t *table) write(file io.Writer, in *json.Decoder) error {
	if format, ok := syntax.FormatOfName(t.Format); ok && t.Graph {
		out := syntax.NewWriter(file, format, t.Prefixes)
		err := eachRow(in, 3, func(row []rdf.Term) error { return out.Write(rdf.Quad{Triple: tripleOf(row)}) })
		return errors.Join(err, out.Close())
	}
	format, ok := results.FormatOfName(t.Format)
	if !ok {
		return fmt.Errorf("there is no format %q", t.Format)
	}
	if t.Boolean != nil {
		return results.WriteBoolean(file, format, *t.Boolean)
	}
	out := results.NewWriter(file, format, t.Vars, t.Prefixes)
	defer out.Abandon()
	err := eachRow(in, len(t.Vars), func(row []rdf.Term) error {
		if format == results.CSV || format == results.TSV {
			t.defuse(row)
		}
		return out.Row(row)
	})
	if err != nil {
		return err
	}
	return out.Close()
}

// defuse puts an apostrophe before each value that a spreadsheet would run as a formula.
func (t *table) defuse(row []rdf.Term) {
	for i, term := range row {
		if !term.IsLiteral() && !term.IsIRI() {
			continue
		}
		text := strings.TrimSpace(term.Value())
		if text == "" || !strings.ContainsAny(text[:1], "=+-@") {
			continue
		}
		if _, err := strconv.ParseFloat(text, 64); err == nil {
			continue
		}
		t.defused++
		row[i] = rdf.String("'" + term.Value())
		if term.Language() != "" {
			row[i] = rdf.DirLangString("'"+term.Value(), term.Language(), term.Direction())
		}
	}
}

package main

import (
	"bufio"
	"net/http"
	"strconv"
)

// endpoint answers every query with the same generated rows, as fast as it can. ?rows= gives their number, ?value= names
// the second column, and ?step= shuffles the subjects: row i has subject i * step mod rows, and the value i.
func endpoint() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		settings := r.URL.Query()
		count, _ := strconv.ParseInt(settings.Get("rows"), 10, 64)
		step, _ := strconv.ParseInt(settings.Get("step"), 10, 64)
		value := settings.Get("value")
		w.Header().Set("Content-Type", "application/sparql-results+json")
		out := bufio.NewWriterSize(w, 256<<10)
		row := []byte(`{"head":{"vars":["s","` + value + `"]},"results":{"bindings":[`)
		middle := `"},"` + value + `":{"type":"literal","datatype":"http://www.w3.org/2001/XMLSchema#integer","value":"`
		for i := range count {
			row = strconv.AppendInt(append(row, `{"s":{"type":"uri","value":"http://example.org/item/`...), i*step%count, 10)
			row = append(strconv.AppendInt(append(row, middle...), i, 10), `"}}`...)
			if _, err := out.Write(row); err != nil {
				return
			}
			row = append(row[:0], ",\n"...)
		}
		_, _ = out.WriteString("]}}") // The reader notices if this fails.
		_ = out.Flush()
	})
}

package sparql

import (
	"slices"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
)

// heldRows keeps the rows of a request until it is known whether they will do.
type heldRows struct {
	rows [][]rdf.Term
	// ends holds the number of rows at the end of each response.
	ends []int
}

func (h *heldRows) Row(terms []rdf.Term) error {
	h.rows = append(h.rows, slices.Clone(terms))
	return nil
}

func (h *heldRows) EndResponse() error {
	h.ends = append(h.ends, len(h.rows))
	return nil
}

// replay passes on the rows that match one of the request's keys, if it has any. Its columns come first in each row.
func (h *heldRows) replay(request members.Request, out members.Sink) error {
	hasKey := matchesKey(request.Keys, keyPlaces(request))
	for i, row := range h.rows {
		if slices.Contains(h.ends, i) {
			if err := out.EndResponse(); err != nil {
				return err
			}
		}
		if len(request.KeyVars) > 0 && !hasKey(row) {
			continue
		}
		if err := out.Row(row[:len(request.Vars)]); err != nil {
			return err
		}
	}
	return nil
}

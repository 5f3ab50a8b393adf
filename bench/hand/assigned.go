package main

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/fedquery/fedquery/bench/assignment"
)

// follow makes an assignment's requests and combines their rows.
func follow(a assignment.Assignment) []row {
	atMembers := func(part assignment.Part) []row {
		return gather(part.Members, len(part.Members), func(member string) []row { return ask(member, part.Query) })
	}
	if a.Chained {
		first, second := a.Parts[0], a.Parts[1]
		second.Query = strings.Replace(second.Query, "{", "{ "+values(atMembers(first), first.Variables...), 1)
		return modify(atMembers(second), a)
	}
	var optionals []func() []row
	for _, part := range a.Parts[1:] {
		optionals = append(optionals, meanwhile(func() []row { return atMembers(part) }))
	}
	rows := atMembers(a.Parts[0])
	for _, optional := range optionals {
		if len(optional()) > 0 {
			// No row binds this name, so every pair matches.
			rows = join(rows, optional(), "")
		}
	}
	return modify(rows, a)
}

// modify applies DISTINCT, ORDER BY, OFFSET and LIMIT.
func modify(rows []row, a assignment.Assignment) []row {
	if a.Distinct {
		seen := map[string]bool{}
		rows = slices.DeleteFunc(rows, func(r row) bool {
			text := r.text(a.Variables)
			repeated := seen[text]
			seen[text] = true
			return repeated
		})
	}
	if a.OrderBy != "" {
		slices.SortFunc(rows, func(x, y row) int {
			if a.Descending {
				x, y = y, x
			}
			return compare(x[a.OrderBy], y[a.OrderBy])
		})
	}
	rows = rows[min(a.Offset, len(rows)):]
	if a.Limit > 0 {
		rows = rows[:min(a.Limit, len(rows))]
	}
	return rows
}

// compare orders prices by value. Labels and dates sort as text.
func compare(x, y term) int {
	if x.Datatype != xsd+"decimal" {
		return strings.Compare(x.Value, y.Value)
	}
	number := func(t term) float64 {
		n, err := strconv.ParseFloat(t.Value, 64)
		check(err)
		return n
	}
	return cmp.Compare(number(x), number(y))
}

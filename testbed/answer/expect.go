package answer

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// An Expectation accepts each right answer to a query: ties may come in any order, and LIMIT and OFFSET may cut
// through them anywhere.
type Expectation struct {
	boolean   *bool
	variables []string
	// pool counts the rows that the query has before LIMIT and OFFSET.
	pool map[string]int
	// orderBy names the sort variables, and keys gives their values in each row of the answer.
	orderBy []string
	keys    []string
}

// Expect asks an oracle for a query's rows without its final LIMIT and OFFSET. The final ORDER BY, if any, must sort by
// selected variables. Keywords are in capitals, and blank nodes are compared by label.
func Expect(query string, oracle func(query string) (*Answer, error)) (*Expectation, error) {
	end := strings.LastIndex(query, "}") + 1
	modifiers := query[end:]
	slice := regexp.MustCompile(`(LIMIT|OFFSET)\s+(\d+)`)
	all, err := oracle(query[:end] + slice.ReplaceAllString(modifiers, ""))
	if err != nil {
		return nil, fmt.Errorf("asking the oracle: %w", err)
	}
	e := &Expectation{boolean: all.Boolean, variables: slices.Sorted(slices.Values(all.Variables)), pool: map[string]int{}}
	_, order, _ := strings.Cut(modifiers, "ORDER BY")
	for _, match := range regexp.MustCompile(`\?(\w+)`).FindAllStringSubmatch(order, -1) {
		if !slices.Contains(e.variables, match[1]) {
			return nil, fmt.Errorf("the order cannot be checked, because ?%s is not selected", match[1])
		}
		e.orderBy = append(e.orderBy, match[1])
	}
	for _, row := range all.Rows {
		e.pool[row.values(e.variables)]++
		e.keys = append(e.keys, row.values(e.orderBy))
	}
	cut := map[string]int{"LIMIT": len(e.keys)}
	for _, match := range slice.FindAllStringSubmatch(modifiers, -1) {
		if cut[match[1]], err = strconv.Atoi(match[2]); err != nil {
			return nil, err
		}
	}
	e.keys = e.keys[min(cut["OFFSET"], len(e.keys)):]
	e.keys = e.keys[:min(cut["LIMIT"], len(e.keys))]
	return e, nil
}

// Rows is the number of rows in a right answer. That of an ASK query counts as one.
func (e *Expectation) Rows() int {
	if e.boolean != nil {
		return 1
	}
	return len(e.keys)
}

// Check says how an answer is wrong, or returns nil.
func (e *Expectation) Check(got *Answer) error {
	switch {
	case (e.boolean == nil) != (got.Boolean == nil):
		return errors.New("one answer is a boolean and the other a table")
	case e.boolean != nil && *e.boolean != *got.Boolean:
		return fmt.Errorf("got %t, want %t", *got.Boolean, *e.boolean)
	case e.boolean != nil:
		return nil
	case !slices.Equal(slices.Sorted(slices.Values(got.Variables)), e.variables):
		return fmt.Errorf("got the variables %v, want %v", got.Variables, e.variables)
	case len(got.Rows) != len(e.keys):
		return fmt.Errorf("got %d rows, want %d", len(got.Rows), len(e.keys))
	}
	seen := map[string]int{}
	for i, row := range got.Rows {
		text := row.values(e.variables)
		if seen[text]++; seen[text] > e.pool[text] {
			return fmt.Errorf("the oracle has row %d only %d times:%s", i+1, e.pool[text], text)
		}
		if key := row.values(e.orderBy); key != e.keys[i] {
			return fmt.Errorf("row %d is out of order: got%s, want%s", i+1, key, e.keys[i])
		}
	}
	return nil
}

package lpg

import (
	"fmt"
	"strconv"
	"strings"
)

// sorting is a branch's ORDER BY. Records that Cypher cannot place come first, so a limit that is passed has them all.
type sorting struct {
	// clause is "" if there is no order, or no translation of it.
	clause string
	// odd is the column that is true for those records.
	odd int
}

// A sort key is a list of a rank and a value. The ranks follow the engine's order of the kinds of term.
const (
	blankRank = iota
	iriRank
	nanRank
	numberRank
	momentRank
	booleanRank
	stringRank
)

func (b *branch) addSorting() {
	var keys, tests []string
	for i, key := range b.pattern.order {
		var expression string
		switch slot := b.pattern.index(variableOf(key.Expr)); {
		case len(b.properties[slot]) > 0:
			expression = b.valueSortKey(b.properties[slot][0].text)
		case b.entities[slot] != "" && !b.isEdge(slot):
			expression = b.nodeSortKey(slot)
		default:
			return
		}
		name := b.bind(expression, "sort", i)
		tests = append(tests, name+" IS NULL")
		if key.Descending {
			name += " DESC"
		}
		keys = append(keys, name)
	}
	if len(keys) > 0 {
		b.sorting.odd = b.column(strings.Join(tests, " OR "))
		b.sorting.clause = "\nORDER BY c" + strconv.Itoa(b.sorting.odd) + " DESC, " + strings.Join(keys, ", ")
	}
}

func when(test string, rank int, value string) string {
	return fmt.Sprintf(" WHEN %s THEN [%d, %s]", test, rank, value)
}

// valueSortKey is null for an odd value.
func (b *branch) valueSortKey(value string) string {
	return "CASE" +
		when(isNumber(value), numberRank, value+" + 0") + // That makes 0.0 of -0.0.
		when(isNumber(value)+" IS NOT NULL", nanRank, "0") +
		when(b.isSortableText(value), stringRank, value) +
		when(isBoolean(value), booleanRank, value) +
		when(isMoment(value, "date"), momentRank, "datetime({date: "+value+", timezone: 'Z'})") +
		when(isMoment(value, "datetime")+" OR "+isMoment(value, "localdatetime"), momentRank, inUTC(value)) +
		" END"
}

// nodeSortKey builds a node's term. It is null if the key needs any percent-encoding but that of a space.
func (b *branch) nodeSortKey(slot int) string {
	node, m := b.entities[slot], b.mapping
	text := "CASE"
	for w, key := range m.keys {
		value := "toStringOrNull(" + b.nodeValue(node, w) + ")"
		iri := b.add("p", key.Prefix) + " + replace(" + value + ", ' ', '%20')"
		isSimple := value + " =~ " + b.add("p", `[-\w.~ \x80-\x{FFFF}]*`)
		text += " WHEN " + b.hasLabel(node, key.Label) + " THEN CASE" + when(isSimple, iriRank, iri) + " END"
	}
	id := "toString(id(" + node + "))"
	if m.idPrefix == "" {
		return text + when("true", blankRank, id) + " END"
	}
	return text + when("true", iriRank, b.add("p", m.idPrefix)+" + "+id) + " END"
}

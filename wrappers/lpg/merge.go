package lpg

import (
	"fmt"
	"slices"
)

// For a group or DISTINCT, Cypher merges the records that agree in all columns. The columns here make it merge only
// records with the same solutions, although it takes 1 for 1.0, and a byte array for a list of numbers.

func (p *pattern) merges() bool { return p.group != nil || p.isDistinct }

// mayMerge reports whether the plain values of a slot need not be told apart: they are no key, and only Cypher tests
// them.
func (p *pattern) mayMerge(slot int) bool {
	s := &p.slots[slot]
	return p.merges() && s.term.IsVariable() && s.uses == 1 && !p.keys.Has(s.term.Value()) &&
		!slices.ContainsFunc(s.among, hasEquals)
}

// valueColumn returns a property. Where records merge it is [tag, value], and the tag keeps different terms apart: it is
// the value's text, or the owner's id for a list that may be a byte array. With a column for each, Neo4j would read
// them in the order of an index, and report the first of 1 and 1.0 for both.
func (b *branch) valueColumn(owner, property string) int {
	if !b.pattern.merges() {
		return b.column(property, owner)
	}
	tagged := fmt.Sprintf("[coalesce(toStringOrNull(%s), %[1]s >= [''] OR null, id(%s)), %[1]s]", property, owner)
	return b.column(tagged, owner)
}

// valueIn returns the value in a column, which is [tag, value] if tagged is set.
func valueIn(column any, tagged bool) (any, error) {
	if !tagged {
		return column, nil
	}
	parts, ok := column.([]any)
	if !ok || len(parts) != 2 {
		return nil, errRecord
	}
	return parts[1], nil
}

// mergedColumn returns a plain value's class, and any other value as [id of the owner, value], which merges with no
// other.
func (b *branch) mergedColumn(slot int, owner, property string) int {
	variable := b.pattern.slots[slot].term.Value()
	sums, sorts := b.pattern.aggregates(variable, "SUM"), b.pattern.aggregates(variable, "MIN", "MAX")
	class := "0"
	if sorts {
		class = b.sortClass(property)
	}
	if sums {
		class = ifSummable(property, class)
	}
	if sums || sorts {
		class = b.bind(class, "class", slot)
		b.bind(fmt.Sprintf("CASE WHEN %s IS NOT NULL THEN %s END", class, property), plainValue, slot)
	} else {
		class = fmt.Sprintf("CASE WHEN %s OR %s OR %s OR %s OR %s OR %s THEN 0 END",
			isText(property), isNumber(property), isBoolean(property),
			isMoment(property, "date"), isMoment(property, "datetime"), isMoment(property, "localdatetime"))
	}
	return b.column(fmt.Sprintf("coalesce(%s, [id(%s), %s])", class, owner, property), owner)
}

// plainValue, with a slot's number after it, names the values that Cypher aggregates.
const plainValue = "plain"

// sortClass parts values so that within a class Cypher has SPARQL's order, and no two terms tie. For a number it is 0
// or 0.5, since integers divide without a remainder.
func (b *branch) sortClass(value string) string {
	return fmt.Sprintf("CASE WHEN %[2]s THEN (%[1]s * 0 + 1) / 2 WHEN %[3]s THEN 'string' WHEN %[4]s THEN 'boolean'"+
		" WHEN %[5]s THEN 'date' WHEN %[6]s THEN 'local' WHEN %[7]s THEN %[1]s.offset END",
		value, isNumber(value), b.isSortableText(value), isBoolean(value),
		isMoment(value, "date"), isMoment(value, "localdatetime"), isMoment(value, "datetime"))
}

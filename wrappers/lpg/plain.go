package lpg

import (
	"fmt"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j/dbtype"
)

// A plain value is a number, a string, a boolean, a date, or a date and time. Cypher can be made to compare those as
// SPARQL does. Any other is odd: a list, a byte array, a point, a time or a duration.
//
// Neo4j tests for a type only from 5.9 on. These tests use that a comparison between two types is null.

func isPlain(value any) bool {
	switch value.(type) {
	case int64, float64, string, bool, dbtype.Date, dbtype.LocalDateTime, time.Time:
		return true
	}
	return false
}

// isNumber is false for NaN, and null for what is no number. Do not negate it: Neo4j 4.4 would then forget NaN.
func isNumber(value string) string { return fmt.Sprintf("(%s < 0 OR %[1]s >= 0)", value) }

func isText(value string) string    { return value + " >= ''" }
func isBoolean(value string) string { return value + " >= false" }

// isMoment takes the name of the type's function: date, datetime or localdatetime.
func isMoment(value, function string) string {
	return fmt.Sprintf("(%s < %s()) IS NOT NULL", value, function)
}

// inUTC moves a date and time to UTC, or puts it there if it has no zone. Cypher would break ties by the zone.
func inUTC(value string) string { return "datetime({datetime: " + value + ", timezone: 'Z'})" }

// isSortableText leaves out strings with characters past U+FFFF, which Neo4j sorts by their UTF-16 form.
func (p *params) isSortableText(value string) string {
	return value + " =~ " + p.add("p", `[\x00-\x{FFFF}]*`)
}

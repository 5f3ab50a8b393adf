package lpg

import (
	"encoding/base64"
	"fmt"
	"math"
	"math/big"
	"strconv"
	"strings"
	"time"

	"github.com/neo4j/neo4j-go-driver/v5/neo4j/dbtype"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/expr/xsd"
)

const (
	xsdDate     = rdf.XSDNamespace + "date"
	xsdTime     = rdf.XSDNamespace + "time"
	xsdDateTime = rdf.XSDNamespace + "dateTime"
	xsdDuration = rdf.XSDNamespace + "duration"
	xsdBytes    = rdf.XSDNamespace + "base64Binary"
	wktLiteral  = "http://www.opengis.net/ont/geosparql#wktLiteral"

	clockLayout    = "15:04:05.999999999"
	dateTimeLayout = time.DateOnly + "T" + clockLayout
)

// literalOf returns the literal for a value from the driver that is not a list.
func literalOf(value any) (rdf.Term, error) {
	switch value := value.(type) {
	case string:
		return rdf.String(value), nil
	case int64:
		return rdf.Literal(strconv.FormatInt(value, 10), rdf.XSDInteger), nil
	case float64:
		return rdf.Literal(xsd.FromFloat(value, xsd.Double).String(), rdf.XSDDouble), nil
	case bool:
		return rdf.Literal(strconv.FormatBool(value), rdf.XSDBoolean), nil
	case []byte:
		return rdf.Literal(base64.StdEncoding.EncodeToString(value), xsdBytes), nil
	case dbtype.Date:
		return rdf.Literal(value.Time().Format(time.DateOnly), xsdDate), nil
	case dbtype.LocalTime:
		return rdf.Literal(value.Time().Format(clockLayout), xsdTime), nil
	case dbtype.Time:
		return rdf.Literal(zoned(value.Time(), clockLayout), xsdTime), nil
	case dbtype.LocalDateTime:
		return rdf.Literal(value.Time().Format(dateTimeLayout), xsdDateTime), nil
	case time.Time:
		return rdf.Literal(zoned(value, dateTimeLayout), xsdDateTime), nil
	case dbtype.Duration:
		return rdf.Literal(durationText(value), xsdDuration), nil
	case dbtype.Point2D:
		return point(value.SpatialRefId, "POINT", value.X, value.Y), nil
	case dbtype.Point3D:
		return point(value.SpatialRefId, "POINT Z", value.X, value.Y, value.Z), nil
	case *dbtype.InvalidValue:
		return rdf.Term{}, fmt.Errorf("the driver cannot read a property's value: %w", value.Err)
	}
	return rdf.Term{}, fmt.Errorf("a property has a value of the type %T, which has no RDF form", value)
}

// zoned moves to UTC where XML Schema cannot write the offset.
func zoned(t time.Time, layout string) string {
	if _, offset := t.Zone(); offset%60 != 0 || max(offset, -offset) > xsd.MaxZone*60 {
		t = t.UTC()
	}
	return t.Format(layout + "Z07:00")
}

// durationText is canonical, except that months and seconds of opposite signs, which XML Schema lacks, keep a sign
// each.
func durationText(d dbtype.Duration) string {
	nanos := big.NewInt(d.Days)
	nanos.Mul(nanos, big.NewInt(86400)).Add(nanos, big.NewInt(d.Seconds))
	nanos.Mul(nanos, big.NewInt(1e9)).Add(nanos, big.NewInt(int64(d.Nanos)))
	text, sign := "P", ""
	switch {
	case d.Months == 0 && nanos.Sign() == 0:
		return "PT0S"
	case d.Months <= 0 && nanos.Sign() <= 0:
		text, d.Months = "-P", -d.Months
	case nanos.Sign() < 0:
		sign = "-"
	}
	part := func(sign string, count int64, unit string) string {
		if count == 0 {
			return ""
		}
		return sign + strconv.FormatInt(count, 10) + unit
	}
	days, rest := new(big.Int).QuoRem(nanos.Abs(nanos), big.NewInt(int64(24*time.Hour)), new(big.Int))
	text += part("", d.Months/12, "Y") + part("", d.Months%12, "M") + part(sign, days.Int64(), "D")
	clock := time.Duration(rest.Int64())
	if clock != 0 {
		text += "T" + part(sign, int64(clock/time.Hour), "H") + part(sign, int64(clock%time.Hour/time.Minute), "M")
	}
	if clock %= time.Minute; clock != 0 {
		seconds := fmt.Sprintf("%d.%09d", clock/time.Second, clock%time.Second)
		text += sign + strings.TrimSuffix(strings.TrimRight(seconds, "0"), ".") + "S"
	}
	return text
}

func point(srid uint32, shape string, coordinates ...float64) rdf.Term {
	const flat, withHeight = 4326, 4979 // WGS 84, which Neo4j and GeoSPARQL both write with the longitude first
	switch srid {
	case flat:
	case withHeight:
		shape = "<http://www.opengis.net/def/crs/OGC/0/CRS84h> " + shape
	default:
		shape = fmt.Sprintf("<http://spatialreference.org/ref/sr-org/%d/> %s", srid, shape)
	}
	texts := make([]string, len(coordinates))
	for i, coordinate := range coordinates {
		texts[i] = strconv.FormatFloat(coordinate, 'f', -1, 64)
	}
	return rdf.Literal(shape+"("+strings.Join(texts, " ")+")", wktLiteral)
}

// valuesOf is the reverse of literalOf, and drops terms that no value has. It reports false if Cypher's = would miss a
// value that has one of the terms: NaN, or a time whose zone has a name.
func valuesOf(terms []rdf.Term) (values []any, complete bool) {
	for _, term := range terms {
		var value any
		switch text := term.Value(); term.Datatype() {
		case rdf.XSDString:
			values = append(values, text)
			continue
		case rdf.XSDInteger:
			value, _ = parseInteger(text)
		case rdf.XSDBoolean:
			value = text == "true"
		case rdf.XSDDouble:
			number, _ := strconv.ParseFloat(text, 64) // A failure shows in the comparison below.
			value = number
			if math.IsNaN(number) {
				return nil, false
			}
		case xsdDate:
			day, err := time.Parse(time.DateOnly, text)
			value = dbtype.Date(day)
			if err != nil {
				return nil, false
			}
		case xsdTime, xsdDateTime, xsdDuration, xsdBytes, wktLiteral:
			return nil, false
		}
		if literal, err := literalOf(value); err == nil && literal == term {
			values = append(values, value)
		}
	}
	return values, true
}

package expr

import (
	"strings"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/expr/xsd"
)

const whitespace = " \t\r\n"

func castFunctions() table {
	all := table{
		rdf.XSDString: unary(castToString),
		rdf.XSDNamespace + "anyURI": unary(func(a value) value {
			if a.isSimple() || a.term.IsIRI() || typeName(a.term) == "anyURI" {
				return typedValue(strings.Trim(a.text(), whitespace), "anyURI")
			}
			return value{}
		}),
	}
	for _, name := range strings.Fields(`boolean double float decimal integer long int short byte
		unsignedLong unsignedInt unsignedShort unsignedByte
		nonNegativeInteger positiveInteger nonPositiveInteger negativeInteger
		dateTime dateTimeStamp date time gYear gYearMonth gMonth gMonthDay gDay
		duration yearMonthDuration dayTimeDuration`) {
		all[rdf.XSDNamespace+name] = ternary(1, 1, func(site call, a, _, _ value) value {
			if a.isSimple() {
				a = typedValue(strings.Trim(a.text(), whitespace), name)
			}
			if result := cast(decode(a), name); !result.isError() {
				return result
			}
			return site.refused(a)
		})
	}
	return all
}

func castToString(a value) value {
	switch o := decode(a); o.space {
	case numberSpace:
		return stringValue(o.number.Text())
	case booleanSpace:
		return str(o.boolean.asValue())
	case momentSpace:
		return stringValue(o.moment.String())
	case durationSpace:
		return stringValue(o.duration.String())
	}
	return str(a)
}

func cast(from operand, to string) value {
	switch from.space {
	case booleanSpace:
		if from.boolean == yes {
			return castNumber(xsd.FromInt(1), to)
		}
		return castNumber(xsd.FromInt(0), to)
	case numberSpace:
		return castNumber(from.number, to)
	case momentSpace:
		kind, m := xsd.MomentKindOf(to), from.moment
		allowed := m.Kind == kind || m.Kind == xsd.DateTime || m.Kind == xsd.Date && kind != xsd.Time
		if kind != 0 && allowed && (m.Zoned || to != "dateTimeStamp") {
			return typedValue(m.As(kind).String(), to)
		}
	case durationSpace:
		if kind := xsd.DurationKindOf(to); kind != 0 {
			return durationValue(from.duration.As(kind))
		}
	}
	return value{}
}

func castNumber(n xsd.Number, to string) value {
	if to == "boolean" {
		return booleanValue(n.Sign() != 0)
	}
	kind := xsd.KindOf(to)
	if kind == xsd.NoNumber {
		return value{}
	}
	switch n = n.As(kind); {
	case !n.Valid() || !n.Fits(to):
		return value{}
	case kind == xsd.Integer && to != "integer":
		return value{typedValue(n.String(), to).term, n}
	}
	return value{number: n}
}

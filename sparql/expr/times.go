package expr

import (
	"cmp"
	"time"

	"github.com/fedquery/fedquery/sparql/expr/xsd"
)

func timeFunctions() table {
	field := func(needs xsd.MomentKind, f func(xsd.Moment) value) function {
		return unary(func(a value) value {
			if m, ok := a.asMoment(); ok && m.Kind&needs == needs {
				return f(m)
			}
			return value{}
		})
	}
	component := func(f func(xsd.Duration) value) function {
		return unary(func(a value) value {
			if d, ok := a.asDuration(); ok {
				return f(d)
			}
			return value{}
		})
	}
	return table{
		"NOW": {0, 0, func(c call) evaluator {
			return constant(momentValue(xsd.FromTime(cmp.Or(c.env.Now, time.Now()))))
		}},
		"YEAR":    field(xsd.HasYear, func(m xsd.Moment) value { return integerValue(m.Year) }),
		"MONTH":   field(xsd.HasMonth, func(m xsd.Moment) value { return integerValue(m.Month) }),
		"DAY":     field(xsd.HasDay, func(m xsd.Moment) value { return integerValue(m.Day) }),
		"HOURS":   field(xsd.HasTime, func(m xsd.Moment) value { return integerValue(m.Hour) }),
		"MINUTES": field(xsd.HasTime, func(m xsd.Moment) value { return integerValue(m.Minute) }),
		"SECONDS": field(xsd.HasTime, func(m xsd.Moment) value { return plainValue(m.Seconds()) }),
		"TZ":      field(0, func(m xsd.Moment) value { return stringValue(m.ZoneText()) }),
		"TIMEZONE": field(0, func(m xsd.Moment) value {
			if !m.Zoned {
				return value{}
			}
			return durationValue(xsd.Duration{Kind: xsd.DayTime, Seconds: 60 * int64(m.Zone)})
		}),
		"ADJUST": ternary(1, 2, adjust),

		fnNamespace + "years-from-duration":   component(func(d xsd.Duration) value { return integerValue(d.Months / 12) }),
		fnNamespace + "months-from-duration":  component(func(d xsd.Duration) value { return integerValue(d.Months % 12) }),
		fnNamespace + "days-from-duration":    component(func(d xsd.Duration) value { return integerValue(d.Seconds / 86400) }),
		fnNamespace + "hours-from-duration":   component(func(d xsd.Duration) value { return integerValue(d.Seconds / 3600 % 24) }),
		fnNamespace + "minutes-from-duration": component(func(d xsd.Duration) value { return integerValue(d.Seconds / 60 % 60) }),
		fnNamespace + "seconds-from-duration": component(func(d xsd.Duration) value {
			return plainValue(xsd.Moment{Second: int8(d.Seconds % 60), Nanosecond: d.Nanoseconds}.Seconds())
		}),
	}
}

// calculable reports whether m is a dateTime, a date or a time.
func calculable(m xsd.Moment) bool {
	return m.Kind == xsd.DateTime || m.Kind == xsd.Date || m.Kind == xsd.Time
}

// adjust moves a moment to a zone, or to UTC if none is given. The empty string removes its zone.
func adjust(_ call, moment, zone, _ value) value {
	m, ok := moment.asMoment()
	switch {
	case !ok || !calculable(m):
		return value{}
	case zone.isError():
		return momentValue(m.InZone(0))
	case zone.isSimple() && zone.text() == "":
		m.Zone, m.Zoned = 0, false
		return momentValue(m)
	}
	d, ok := zone.asDuration()
	if !ok || d.Months != 0 || d.Nanoseconds != 0 || d.Seconds%60 != 0 || max(d.Seconds, -d.Seconds) > xsd.MaxZone*60 {
		return value{}
	}
	return momentValue(m.InZone(int16(d.Seconds / 60)))
}

// calculateTime is arithmetic in which an operand is a moment or a duration.
func (c *compiler) calculateTime(operator byte, a, b operand) value {
	if operator == '+' && b.space == momentSpace || operator == '*' && a.space == numberSpace {
		a, b = b, a
	}
	additive := operator == '+' || operator == '-'
	if operator == '-' {
		b.duration = b.duration.Negate()
	}
	switch [...]space{a.space, b.space} {
	case [...]space{momentSpace, momentSpace}:
		if operator == '-' && a.moment.Kind == b.moment.Kind && calculable(a.moment) {
			return c.duration(a.moment.Sub(b.moment))
		}
	case [...]space{momentSpace, durationSpace}:
		if additive && calculable(a.moment) && (a.moment.Kind != xsd.Time || b.duration.Months == 0) {
			sum, err := a.moment.Add(b.duration)
			if err != nil {
				return c.failed(err)
			}
			return momentValue(sum)
		}
	case [...]space{durationSpace, durationSpace}:
		if additive {
			return c.duration(a.duration.Add(b.duration))
		} else if operator == '/' {
			return c.number(a.duration.Ratio(b.duration))
		}
	case [...]space{durationSpace, numberSpace}:
		if !additive {
			return c.duration(a.duration.Scale(operator, b.number))
		}
	}
	return c.refused(a.value, b.value)
}

func (c *compiler) duration(d xsd.Duration, err error) value {
	if err != nil {
		return c.failed(err)
	}
	return durationValue(d)
}

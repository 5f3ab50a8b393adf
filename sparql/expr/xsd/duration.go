package xsd

import (
	"cmp"
	"fmt"
	"math"
	"strings"
)

// DurationKind is a duration type, as the set of parts that it may have.
type DurationKind uint8

// The duration types.
const (
	YearMonth DurationKind = 1 << iota
	DayTime
	AnyDuration = YearMonth | DayTime
)

const (
	maxMonths  = maxYear * 12
	maxSeconds = maxYear * 366 * secondsPerDay
)

// Duration is a number of months and a number of seconds. No two of its fields have opposite signs.
type Duration struct {
	Months, Seconds int64
	Nanoseconds     int32
	Kind            DurationKind
}

// DurationKindOf returns the kind of a duration type, and 0 for any other type.
func DurationKindOf(typeName string) DurationKind {
	switch typeName {
	case "duration":
		return AnyDuration
	case "yearMonthDuration":
		return YearMonth
	case "dayTimeDuration":
		return DayTime
	}
	return 0
}

// TypeName is the reverse of DurationKindOf.
func (k DurationKind) TypeName() string {
	return [...]string{"", "yearMonthDuration", "dayTimeDuration", "duration"}[k]
}

func newDuration(kind DurationKind, months, seconds, nanoseconds int64) (Duration, error) {
	carry, nanoseconds := divide(nanoseconds, 1e9)
	if seconds += carry; seconds < 0 && nanoseconds > 0 {
		seconds, nanoseconds = seconds+1, nanoseconds-1e9
	}
	switch {
	case months > maxMonths || months < -maxMonths || seconds > maxSeconds || seconds < -maxSeconds:
		return Duration{}, ErrOutOfRange
	case months > 0 && (seconds < 0 || nanoseconds < 0), months < 0 && (seconds > 0 || nanoseconds > 0):
		return Duration{}, ErrUndefined
	}
	return Duration{months, seconds, int32(nanoseconds), kind}, nil
}

// ParseDuration reads a value of the named duration type.
func ParseDuration(lexical, typeName string) (Duration, bool) {
	kind, s := DurationKindOf(typeName), scanner{rest: lexical}
	negative := s.accept('-')
	s.require(s.accept('P') && s.rest != "")
	var nanoseconds int32
	field := func(letter byte, unit int64, part DurationKind) int64 {
		ahead := s
		digits, fraction := ahead.digits(), int32(0)
		if letter == 'S' {
			fraction = ahead.fraction()
		}
		if digits == "" || !ahead.accept(letter) {
			return 0
		}
		s, nanoseconds = ahead, fraction
		digits = strings.TrimLeft(digits, "0")
		amount, fits := multiply(valueOf(digits), unit)
		s.require(kind&part != 0 && len(digits) <= smallDigits+1 && fits && 0 <= amount && amount <= maxSeconds)
		return amount
	}
	months := field('Y', 12, YearMonth) + field('M', 1, YearMonth)
	seconds := field('D', secondsPerDay, DayTime)
	if s.accept('T') {
		s.require(s.rest != "")
		seconds += field('H', 3600, DayTime) + field('M', 60, DayTime)
		s.require(0 <= seconds && seconds <= maxSeconds)
		seconds += field('S', 1, DayTime)
	}
	d, err := newDuration(kind, months, seconds, int64(nanoseconds))
	if negative {
		d = d.Negate()
	}
	return d, err == nil && !s.failed && s.rest == ""
}

// As returns d as another kind, dropping the part which that kind lacks.
func (d Duration) As(kind DurationKind) Duration {
	d.Kind = kind
	if kind&YearMonth == 0 {
		d.Months = 0
	}
	if kind&DayTime == 0 {
		d.Seconds, d.Nanoseconds = 0, 0
	}
	return d
}

// Negate returns -d.
func (d Duration) Negate() Duration { return Duration{-d.Months, -d.Seconds, -d.Nanoseconds, d.Kind} }

// Add returns the sum, which is undefined if its months and seconds have opposite signs.
func (d Duration) Add(e Duration) (Duration, error) {
	return newDuration(d.Kind|e.Kind, d.Months+e.Months, d.Seconds+e.Seconds, int64(d.Nanoseconds)+int64(e.Nanoseconds))
}

// amount returns the months of a yearMonthDuration, the seconds of a dayTimeDuration, and else the zero Number.
func (d Duration) amount() Number {
	switch d.Kind {
	case YearMonth:
		return FromInt(d.Months)
	case DayTime:
		n, _ := Calculate('+', FromInt(d.Seconds), Number{kind: Decimal, scale: 9, small: int64(d.Nanoseconds)})
		return n
	}
	return Number{}
}

// Scale multiplies ('*') or divides ('/') a yearMonthDuration or a dayTimeDuration by a number.
func (d Duration) Scale(operator byte, by Number) (Duration, error) {
	amount, err := Calculate(operator, d.amount(), by.As(Decimal))
	if err != nil {
		return Duration{}, err
	}
	whole, fits := amount.Round().As(Integer).Int()
	if !fits {
		return Duration{}, ErrOutOfRange
	}
	if d.Kind == YearMonth {
		return newDuration(YearMonth, whole, 0, 0)
	}
	fraction, err := Calculate('-', amount, FromInt(whole))
	if err != nil {
		return Duration{}, err
	}
	return newDuration(DayTime, 0, whole, int64(math.Round(fraction.Float64()*1e9)))
}

// Ratio divides one yearMonthDuration or dayTimeDuration by another of its kind.
func (d Duration) Ratio(e Duration) (Number, error) {
	if d.Kind != e.Kind {
		return Number{}, ErrUndefined
	}
	return Calculate('/', d.amount(), e.amount())
}

// referenceMonths are the starts from which XML Schema measures durations to order them.
var referenceMonths = [...]int64{1696*12 + 8, 1697*12 + 1, 1903*12 + 2, 1903*12 + 6}

func (d Duration) endFrom(start int64) (seconds int64, nanoseconds int32) {
	year, month := divide(start+d.Months, 12)
	carry, fraction := divide(int64(d.Nanoseconds), 1e9)
	return Moment{Year: year, Month: int8(month + 1), Day: 1}.local() + d.Seconds + carry, int32(fraction)
}

// End returns the instant at which d ends when it starts at a fixed date. Ends are in the order of Compare.
func (d Duration) End() (seconds int64, nanoseconds int32) { return d.endFrom(referenceMonths[0]) }

// Compare orders two durations. It reports false where that depends on the month, as for P1M and P30D.
func (d Duration) Compare(e Duration) (order int, ordered bool) {
	if d.Months == e.Months {
		return cmp.Or(cmp.Compare(d.Seconds, e.Seconds), cmp.Compare(d.Nanoseconds, e.Nanoseconds)), true
	}
	for i, start := range referenceMonths {
		dSeconds, dNanoseconds := d.endFrom(start)
		eSeconds, eNanoseconds := e.endFrom(start)
		here := cmp.Or(cmp.Compare(dSeconds, eSeconds), cmp.Compare(dNanoseconds, eNanoseconds))
		if here == 0 || i > 0 && here != order {
			return 0, false
		}
		order = here
	}
	return order, true
}

// String returns the canonical form.
func (d Duration) String() string {
	switch {
	case d == Duration{Kind: YearMonth}:
		return "P0M"
	case d == Duration{Kind: d.Kind}:
		return "PT0S"
	case d.Months < 0 || d.Seconds < 0 || d.Nanoseconds < 0:
		return "-" + d.Negate().String()
	}
	field := func(n int64, letter string) string {
		if n == 0 {
			return ""
		}
		return fmt.Sprint(n, letter)
	}
	clock := field(d.Seconds/3600%24, "H") + field(d.Seconds/60%60, "M")
	if d.Seconds%60 != 0 || d.Nanoseconds != 0 {
		clock += fmt.Sprint(d.Seconds%60, fractionText(d.Nanoseconds), "S")
	}
	if clock != "" {
		clock = "T" + clock
	}
	return "P" + field(d.Months/12, "Y") + field(d.Months%12, "M") + field(d.Seconds/secondsPerDay, "D") + clock
}

package xsd

import (
	"cmp"
	"fmt"
	"strings"
	"time"
)

// MomentKind is a date or time type, as the set of fields that it has.
type MomentKind uint8

// The fields of a Moment.
const (
	HasYear MomentKind = 1 << iota
	HasMonth
	HasDay
	HasTime
)

// The date and time types that take part in arithmetic.
const (
	Date     = HasYear | HasMonth | HasDay
	Time     = HasTime
	DateTime = Date | Time
)

const (
	maxYear       = 99_999_999_999
	secondsPerDay = 86_400
	// MaxZone is the greatest distance of a time zone from UTC, in minutes.
	MaxZone = 14 * 60
)

// Moment is a dateTime, a date, a time or a value of a g* type. The fields that its kind lacks hold 1972-01-01T00:00.
type Moment struct {
	Year                             int64
	Nanosecond                       int32
	Zone                             int16 // minutes east of UTC
	Month, Day, Hour, Minute, Second int8
	Zoned                            bool
	Kind                             MomentKind
}

// MomentKindOf returns the kind of a date or time type, and 0 for any other type.
func MomentKindOf(typeName string) MomentKind {
	switch typeName {
	case "dateTime", "dateTimeStamp":
		return DateTime
	case "date":
		return Date
	case "time":
		return Time
	case "gYear":
		return HasYear
	case "gYearMonth":
		return HasYear | HasMonth
	case "gMonth":
		return HasMonth
	case "gMonthDay":
		return HasMonth | HasDay
	case "gDay":
		return HasDay
	}
	return 0
}

// scanner reads a lexical form from left to right, and remembers whether anything was amiss.
type scanner struct {
	rest   string
	failed bool
}

func (s *scanner) accept(c byte) bool {
	if s.rest == "" || s.rest[0] != c {
		return false
	}
	s.rest = s.rest[1:]
	return true
}

func (s *scanner) require(condition bool) { s.failed = s.failed || !condition }

func (s *scanner) digits() string {
	end := 0
	for end < len(s.rest) && '0' <= s.rest[end] && s.rest[end] <= '9' {
		end++
	}
	digits := s.rest[:end]
	s.rest = s.rest[end:]
	return digits
}

func valueOf(digits string) (n int64) {
	for _, c := range []byte(digits) {
		n = n*10 + int64(c-'0')
	}
	return n
}

func (s *scanner) twoDigits(low, high int64) int8 {
	digits := s.digits()
	n := valueOf(digits)
	s.require(len(digits) == 2 && low <= n && n <= high)
	return int8(n)
}

func (s *scanner) fraction() (nanoseconds int32) {
	if !s.accept('.') {
		return 0
	}
	digits := s.digits()
	s.require(digits != "")
	digits = digits[:min(9, len(digits))]
	return int32(valueOf(digits) * powersOfTen[9-len(digits)])
}

// ParseMoment reads a value of the named date or time type.
func ParseMoment(lexical, typeName string) (Moment, bool) {
	kind := MomentKindOf(typeName)
	m, s := Moment{Kind: kind, Year: 1972, Month: 1, Day: 1}, scanner{rest: lexical}
	if kind&HasYear != 0 {
		negative, digits := s.accept('-'), s.digits()
		s.require(len(digits) == 4 || len(digits) > 4 && len(digits) <= 11 && digits[0] != '0')
		if m.Year = valueOf(digits); negative {
			m.Year = -m.Year
		}
	} else if kind != Time {
		s.require(s.accept('-'))
	}
	if kind&(HasMonth|HasDay) != 0 {
		s.require(s.accept('-'))
	}
	if kind&HasMonth != 0 {
		m.Month = s.twoDigits(1, 12)
	}
	if kind&HasDay != 0 {
		s.require(s.accept('-'))
		m.Day = s.twoDigits(1, int64(daysInMonth(m.Year, m.Month)))
	}
	if kind&HasTime != 0 {
		s.require(kind == Time || s.accept('T'))
		m.Hour = s.twoDigits(0, 24)
		s.require(s.accept(':'))
		m.Minute = s.twoDigits(0, 59)
		s.require(s.accept(':'))
		m.Second, m.Nanosecond = s.twoDigits(0, 59), s.fraction()
	}
	m.Zone, m.Zoned = s.zone()
	if s.failed || s.rest != "" || kind == 0 || typeName == "dateTimeStamp" && !m.Zoned {
		return Moment{}, false
	}
	if m.Hour == 24 {
		return m.at(m.local()), m.Minute == 0 && m.Second == 0 && m.Nanosecond == 0
	}
	return m, true
}

func (s *scanner) zone() (minutes int16, zoned bool) {
	west := s.accept('-')
	if !west && !s.accept('+') {
		return 0, s.accept('Z')
	}
	minutes = 60 * int16(s.twoDigits(0, 14))
	s.require(s.accept(':'))
	minutes += int16(s.twoDigits(0, 59))
	s.require(minutes <= MaxZone)
	if west {
		minutes = -minutes
	}
	return minutes, true
}

// FromTime returns t as a dateTime in UTC.
func FromTime(t time.Time) Moment {
	return Moment{Kind: DateTime, Zoned: true, Nanosecond: int32(t.Nanosecond())}.at(t.Unix())
}

func daysInMonth(year int64, month int8) int8 {
	switch {
	case month == 2 && year%4 == 0 && (year%100 != 0 || year%400 == 0):
		return 29
	case month == 2:
		return 28
	case month == 4 || month == 6 || month == 9 || month == 11:
		return 30
	}
	return 31
}

// divide rounds down, so that the remainder is never negative.
func divide(n, by int64) (quotient, remainder int64) {
	if n%by < 0 {
		return n/by - 1, n%by + by
	}
	return n / by, n % by
}

// The calendar repeats every 400 years, which lets package time serve years far outside its range.
const secondsPerCycle = 146_097 * secondsPerDay

// local returns the seconds from 1970 to m on m's own clock.
func (m Moment) local() int64 {
	cycles, year := divide(m.Year, 400)
	t := time.Date(int(year), time.Month(m.Month), int(m.Day), int(m.Hour), int(m.Minute), int(m.Second), 0, time.UTC)
	return cycles*secondsPerCycle + t.Unix()
}

// at is the reverse of local. It keeps m's kind, zone and nanoseconds.
func (m Moment) at(local int64) Moment {
	cycles, seconds := divide(local, secondsPerCycle)
	t := time.Unix(seconds, 0).UTC()
	year, month, day := t.Date()
	hour, minute, second := t.Clock()
	m.Year, m.Month, m.Day = cycles*400+int64(year), int8(month), int8(day)
	m.Hour, m.Minute, m.Second = int8(hour), int8(minute), int8(second)
	return m.As(m.Kind)
}

// Unix returns the whole seconds from 1970 to the start of m. A moment without a zone counts as UTC.
func (m Moment) Unix() int64 { return m.local() - 60*int64(m.Zone) }

// Compare orders two moments by their starts.
func (m Moment) Compare(other Moment) int {
	return cmp.Or(cmp.Compare(m.Unix(), other.Unix()), cmp.Compare(m.Nanosecond, other.Nanosecond))
}

// As returns m as another kind, dropping the fields which that kind lacks.
func (m Moment) As(kind MomentKind) Moment {
	m.Kind = kind
	if kind&HasYear == 0 {
		m.Year = 1972
	}
	if kind&HasMonth == 0 {
		m.Month = 1
	}
	if kind&HasDay == 0 {
		m.Day = 1
	}
	if kind&HasTime == 0 {
		m.Hour, m.Minute, m.Second, m.Nanosecond = 0, 0, 0, 0
	}
	return m
}

// InZone returns the same instant in another zone. A moment without a zone keeps its clock time.
func (m Moment) InZone(minutes int16) Moment {
	if m.Zoned {
		m = m.at(m.Unix() + 60*int64(minutes))
	}
	m.Zone, m.Zoned = minutes, true
	return m
}

// Add adds the months of d, moving a day that the new month lacks to its last day, and then the seconds.
func (m Moment) Add(d Duration) (Moment, error) {
	year, month := divide(m.Year*12+int64(m.Month-1)+d.Months, 12)
	m.Year, m.Month = year, int8(month+1)
	m.Day = min(m.Day, daysInMonth(m.Year, m.Month))
	if max(year, -year) > maxYear {
		return Moment{}, ErrOutOfRange
	}
	carry, nanoseconds := divide(int64(m.Nanosecond)+int64(d.Nanoseconds), 1e9)
	m.Nanosecond = int32(nanoseconds)
	if m = m.at(m.local() + d.Seconds + carry); max(m.Year, -m.Year) > maxYear {
		return Moment{}, ErrOutOfRange
	}
	return m, nil
}

// Sub returns the dayTimeDuration from other to m.
func (m Moment) Sub(other Moment) (Duration, error) {
	return newDuration(DayTime, 0, m.Unix()-other.Unix(), int64(m.Nanosecond-other.Nanosecond))
}

// Seconds returns the seconds of the minute, with their fraction, as a decimal.
func (m Moment) Seconds() Number {
	return Number{kind: Decimal, scale: 9, small: int64(m.Second)*1e9 + int64(m.Nanosecond)}
}

// ZoneText returns "Z", an offset such as "-05:00", or "" for no zone.
func (m Moment) ZoneText() string {
	switch {
	case !m.Zoned:
		return ""
	case m.Zone == 0:
		return "Z"
	case m.Zone < 0:
		return fmt.Sprintf("-%02d:%02d", -m.Zone/60, -m.Zone%60)
	}
	return fmt.Sprintf("+%02d:%02d", m.Zone/60, m.Zone%60)
}

// String returns the canonical form.
func (m Moment) String() string {
	var b []byte
	if m.Kind&HasYear != 0 {
		b = fmt.Appendf(b, "%.4d", m.Year)
	} else if m.Kind != Time {
		b = append(b, '-')
	}
	if m.Kind&HasMonth != 0 {
		b = fmt.Appendf(b, "-%02d", m.Month)
	} else if m.Kind == HasDay {
		b = append(b, '-')
	}
	if m.Kind&HasDay != 0 {
		b = fmt.Appendf(b, "-%02d", m.Day)
	}
	if m.Kind == DateTime {
		b = append(b, 'T')
	}
	if m.Kind&HasTime != 0 {
		b = fmt.Appendf(b, "%02d:%02d:%02d%s", m.Hour, m.Minute, m.Second, fractionText(m.Nanosecond))
	}
	return string(b) + m.ZoneText()
}

func fractionText(nanoseconds int32) string {
	if nanoseconds == 0 {
		return ""
	}
	return strings.TrimRight(fmt.Sprintf(".%09d", nanoseconds), "0")
}

// HasHugeField reports whether the text of a date or duration has a field with more digits than a year may have.
func HasHugeField(lexical string) bool {
	for s := (scanner{rest: lexical}); s.rest != ""; s.rest = s.rest[min(1, len(s.rest)):] {
		if s.fraction(); len(s.digits()) > 11 {
			return true
		}
		s.fraction()
	}
	return false
}

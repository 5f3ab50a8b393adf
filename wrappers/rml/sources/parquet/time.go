package parquet

import (
	"encoding/binary"
	"time"

	"github.com/fedquery/fedquery/sparql/expr/xsd"
)

const (
	secondsPerDay = 24 * 60 * 60
	// julianEpoch is the Julian day of 1970-01-01.
	julianEpoch = 2440588
)

// clock is the unit and the zone of a column of times.
type clock struct {
	perSecond int64
	isUTC     bool
}

// divide rounds down, so that the rest is never negative.
func divide(n, by int64) (quotient, rest int64) {
	if quotient, rest = n/by, n%by; rest < 0 {
		return quotient - 1, rest + by
	}
	return quotient, rest
}

func appendDate(text, value []byte) []byte { return appendDay(text, signed(value)) }

func appendDay(text []byte, days int64) []byte {
	year, month, day := time.Unix(days*secondsPerDay, 0).UTC().Date()
	if year < 0 {
		text, year = append(text, '-'), -year
	}
	if year > 9999 {
		text, year = appendInt(text, int64(year/10000)), year%10000
	}
	text = appendPair(appendPair(text, year/100), year%100)
	return appendPair(append(appendPair(append(text, '-'), int(month)), '-'), day)
}

func appendPair(text []byte, n int) []byte { return append(text, byte('0'+n/10), byte('0'+n%10)) }

func (c clock) appendTime(text, value []byte) []byte {
	seconds, fraction := divide(signed(value), c.perSecond)
	_, seconds = divide(seconds, secondsPerDay) // 24:00:00 is midnight
	return c.appendClock(text, int(seconds), fraction)
}

func (c clock) appendTimestamp(text, value []byte) []byte {
	seconds, fraction := divide(signed(value), c.perSecond)
	return c.appendMoment(text, seconds, fraction)
}

func (c clock) appendMoment(text []byte, seconds, fraction int64) []byte {
	days, seconds := divide(seconds, secondsPerDay)
	return c.appendClock(append(appendDay(text, days), 'T'), int(seconds), fraction)
}

func (c clock) appendClock(text []byte, seconds int, fraction int64) []byte {
	text = append(appendPair(text, seconds/3600), ':')
	text = append(appendPair(text, seconds/60%60), ':')
	text = appendPair(text, seconds%60)
	if fraction != 0 {
		// The 1 of perSecond keeps the leading zeros, and then makes way for the point.
		point := len(text)
		text = appendInt(text, c.perSecond+fraction)
		for text[point] = '.'; text[len(text)-1] == '0'; {
			text = text[:len(text)-1]
		}
	}
	if c.isUTC {
		return append(text, 'Z')
	}
	return text
}

// appendInt96 writes the timestamp of Impala, Hive and Spark: the nanoseconds of a day, and its Julian number.
func appendInt96(text, value []byte) []byte {
	micros, nanos := divide(signed(value[:8]), 1000)
	// Spark computes the two from microseconds and lets that overflow, which the same overflow here undoes.
	seconds, micros := divide((signed(value[8:])-julianEpoch)*secondsPerDay*1e6+micros, 1e6)
	return clock{perSecond: 1e9}.appendMoment(text, seconds, micros*1000+nanos)
}

// appendInterval writes months, days and milliseconds.
func appendInterval(text, value []byte) []byte {
	part := func(i int) int64 { return int64(binary.LittleEndian.Uint32(value[4*i:])) }
	return append(text, xsd.Duration{
		Kind: xsd.AnyDuration, Months: part(0), Seconds: part(1)*secondsPerDay + part(2)/1000,
		Nanoseconds: int32(part(2) % 1000 * 1e6),
	}.String()...)
}

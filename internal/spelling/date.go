package spelling

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
)

// Dates is a way to write dates. Separators, leading zeros, month names and the time of day need no declaring.
type Dates struct {
	// Order holds the letters d, m and y.
	Order string
	// ShortYear allows years of two digits, which stand for 1969 to 2068.
	ShortYear bool
}

var clockPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`'[^']*'|(?i)h+[:.]?%?m+i?`) })

// DatesLike returns the way of a pattern such as dd/MM/yyyy, M/d/yy HH:mm or %d.%m.%Y.
func DatesLike(pattern string) (d Dates, ok bool) {
	pattern = clockPattern().ReplaceAllString(pattern, "")
	for _, letter := range strings.ToLower(strings.NewReplacer("%b", "m", "%B", "m").Replace(pattern)) {
		if strings.ContainsRune("dmy", letter) && !strings.ContainsRune(d.Order, letter) {
			d.Order += string(letter)
		}
	}
	d.ShortYear = strings.Count(strings.ToLower(pattern), "y") == 2 || strings.Contains(pattern, "%y")
	return d, len(d.Order) == 3
}

// Moment is a date with what else was written of it, each part as XSD spells it. Clock and Zone may be empty.
type Moment struct{ Date, Clock, Zone string }

// Read returns the date in a text, and the time of day if there is one.
// A month's name, or a year of four digits at the start, goes before the order of d.
func (d Dates) Read(text string) (m Moment, ok bool) {
	text, m.Clock, m.Zone, ok = cutClock(strings.ToLower(text))
	if !ok {
		return Moment{}, false
	}
	numbers, month, ok := dateFields(text)
	if !ok {
		return Moment{}, false
	}
	if len(numbers) == 1 && month == 0 {
		numbers = d.splitDigits(numbers[0])
	}
	order := d.Order
	if len(numbers) > 0 && len(numbers[0]) == 4 && order != "ydm" {
		order = "ymd"
	}
	if month != 0 {
		order = strings.Replace(order, "m", "", 1)
	}
	if len(numbers) != len(order) {
		return Moment{}, false
	}
	var year, day int
	for i, digits := range numbers {
		number, _ := strconv.Atoi(digits)
		switch field := order[i]; {
		case field == 'y' && len(digits) == 4:
			year = number
		case field == 'y' && len(digits) == 2 && d.ShortYear:
			year = 1969 + (number+31)%100
		case field == 'm' && len(digits) <= 2:
			month = number
		case field == 'd' && len(digits) <= 2:
			day = number
		default:
			return Moment{}, false
		}
	}
	date := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	m.Date = date.Format(time.DateOnly)
	return m, date.Day() == day && int(date.Month()) == month
}

// splitDigits cuts a date such as 20241231 into its fields. Only the likely centuries tell it from 20.12.0112.
func (d Dates) splitDigits(digits string) (numbers []string) {
	yearSize := len(digits) - 4
	if yearSize != 4 && yearSize != 2 {
		return nil
	}
	for _, field := range d.Order {
		size := 2
		if field == 'y' {
			size = yearSize
		}
		if size == 4 && (digits[:2] < "18" || digits[:2] > "21") {
			return nil
		}
		numbers, digits = append(numbers, digits[:size]), digits[size:]
	}
	return numbers
}

// dateFields returns the runs of digits in a date, and its month if that is named.
func dateFields(text string) (numbers []string, month int, ok bool) {
	if strings.HasPrefix(text, "-") {
		return nil, 0, false
	}
	for {
		text = strings.TrimLeft(text, "-/.,"+spaces)
		if text == "" {
			return numbers, month, true
		}
		if rest := strings.TrimLeft(text, "0123456789"); rest != text {
			numbers, text = append(numbers, text[:len(text)-len(rest)]), rest
			continue
		}
		rest := strings.TrimLeftFunc(text, unicode.IsLetter)
		word := text[:len(text)-len(rest)]
		text = rest
		if isFiller(word) {
			continue
		}
		if month != 0 || monthOf(word) == 0 {
			return nil, 0, false
		}
		month = monthOf(word)
	}
}

// Time returns a time of day such as 8:30 PM or 08:30:00+01.
func Time(text string) (lexical string, ok bool) {
	rest, clock, zone, ok := cutClock(strings.ToLower(text))
	return clock + zone, ok && clock != "" && strings.TrimSpace(rest) == ""
}

var clockText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?[\s\pZ]*(?:([ap])\.?m\b\.?)?[\s\pZ]*` +
		`(z\b|utc|gmt)?(?:([+-])(\d\d?):?(\d\d)?)?`)
})

// cutClock takes the time of day, if there is one, out of a text in lower case.
func cutClock(text string) (rest, clock, zone string, ok bool) {
	colon := strings.IndexByte(text, ':')
	if colon < 0 {
		return text, "", "", true
	}
	before := strings.TrimRight(text[:colon], "0123456789")
	parts := clockText().FindStringSubmatch(text[len(before):])
	if parts == nil {
		return "", "", "", false
	}
	hour, _ := strconv.Atoi(parts[1])
	minute, second, fraction, half := parts[2], cmp.Or(parts[3], "00"), parts[4], parts[5]
	if hour > 23 || minute > "59" || second > "59" || half != "" && hour > 12 {
		return "", "", "", false
	}
	if half != "" {
		hour = hour%12 + 12*slices.Index([]string{"a", "p"}, half)
	}
	clock = fmt.Sprintf("%02d:%s:%s", hour, minute, second)
	if fraction != "" {
		clock += "." + fraction
	}
	if sign := parts[7]; sign != "" {
		hours, _ := strconv.Atoi(parts[8])
		zone = fmt.Sprintf("%s%02d:%s", sign, hours, cmp.Or(parts[9], "00"))
		if zone[1:] > "14:00" || parts[9] > "59" {
			return "", "", "", false
		}
	} else if parts[6] != "" {
		zone = "Z"
	}
	return before + " " + text[len(before)+len(parts[0]):], clock, zone, true
}

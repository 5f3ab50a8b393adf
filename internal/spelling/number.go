package spelling

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Numbers is a way to write numbers.
type Numbers struct {
	// Decimal stands before the fraction.
	Decimal rune
	// Group stands between groups of digits. If it is 0, any customary separator other than Decimal may.
	Group rune
}

const (
	spaces          = " \u00A0\u202F\u2009"
	groupSeparators = ".,'’" + spaces
)

// Read returns a number with a decimal point and without groups. All its digits are kept.
// A negative number may have its minus at the end, or stand in parentheses.
func (n Numbers) Read(text string) (number string, ok bool) {
	sign, text := cutSign(text)
	exponent := ""
	if at := strings.IndexAny(text, "eE"); at >= 0 {
		text, exponent = text[:at], text[at:]
		digits := strings.TrimLeft(exponent[1:], "+-")
		if digits == "" || !isDigits(digits) || len(exponent)-len(digits) > 2 {
			return "", false
		}
	}
	whole, fraction, hasFraction := strings.Cut(text, string(n.Decimal))
	whole, ok = n.ungroup(whole)
	if !ok || !isDigits(fraction) || whole == "" && fraction == "" {
		return "", false
	}
	if hasFraction {
		return sign + whole + "." + fraction + exponent, true
	}
	return sign + whole + exponent, true
}

func cutSign(text string) (sign, rest string) {
	if len(text) > 2 && text[0] == '(' && text[len(text)-1] == ')' {
		return "-", text[1 : len(text)-1]
	}
	for _, minus := range []string{"-", "−"} {
		if rest, found := strings.CutPrefix(text, minus); found {
			return "-", rest
		}
	}
	if rest, found := strings.CutPrefix(text, "+"); found {
		return "+", rest
	}
	if rest, found := strings.CutSuffix(text, "-"); found {
		return "-", rest
	}
	return "", text
}

// ungroup takes groups of three digits, or of two before the last as in India. No grouped number starts with 0.
func (n Numbers) ungroup(whole string) (digits string, ok bool) {
	at := strings.IndexFunc(whole, func(r rune) bool { return r < '0' || r > '9' })
	if at < 0 {
		return whole, true
	}
	separator, _ := utf8.DecodeRuneInString(whole[at:])
	if !n.groupsWith(separator) || at == 0 || at > 3 || whole[0] == '0' {
		return "", false
	}
	groups := strings.Split(whole, string(separator))
	for i := 1; i < len(groups); i++ {
		size := 3
		if i < len(groups)-1 && len(groups[1]) == 2 && at <= 2 && separator == ',' {
			size = 2
		}
		if len(groups[i]) != size || !isDigits(groups[i]) {
			return "", false
		}
	}
	return strings.Join(groups, ""), true
}

func (n Numbers) groupsWith(separator rune) bool {
	switch {
	case n.Group == 0:
		return strings.ContainsRune(groupSeparators, separator)
	case strings.ContainsRune(spaces, n.Group):
		return strings.ContainsRune(spaces, separator)
	}
	return separator == n.Group
}

// CutCurrency returns an amount such as -$1,200 or 12,50 € without its currency sign, and that sign or else 0.
func CutCurrency(text string) (amount string, currency rune) {
	at := strings.IndexFunc(text, func(r rune) bool { return unicode.Is(unicode.Sc, r) })
	if at < 0 {
		return text, 0
	}
	currency, size := utf8.DecodeRuneInString(text[at:])
	before, after := strings.TrimRight(text[:at], spaces), strings.TrimLeft(text[at+size:], spaces)
	if strings.ContainsAny(before, "0123456789") && strings.ContainsAny(after, "0123456789") {
		return text, 0
	}
	return before + after, currency
}

// Infinity returns INF, -INF or NaN for the words that databases and programming languages have for them.
func Infinity(text string) (lexical string, ok bool) {
	switch strings.ToLower(text) {
	case "inf", "+inf", "infinity", "+infinity":
		return "INF", true
	case "-inf", "-infinity":
		return "-INF", true
	case "nan":
		return "NaN", true
	}
	return "", false
}

func isDigits(text string) bool {
	for i := range len(text) {
		if text[i] < '0' || text[i] > '9' {
			return false
		}
	}
	return true
}

package lexical

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// IsPNCharsBase reports whether r is in PN_CHARS_BASE, the characters that can start a prefix.
func IsPNCharsBase(r rune) bool {
	if r < utf8.RuneSelf {
		return IsLetter(r)
	}
	return 0xC0 <= r && r <= 0x2FF && r != 0xD7 && r != 0xF7 ||
		0x370 <= r && r <= 0x1FFF && r != 0x37E ||
		r == 0x200C || r == 0x200D ||
		0x2070 <= r && r <= 0x218F ||
		0x2C00 <= r && r <= 0x2FEF ||
		0x3001 <= r && r <= 0xD7FF ||
		0xF900 <= r && r <= 0xFDCF ||
		0xFDF0 <= r && r <= 0xFFFD ||
		0x10000 <= r && r <= 0xEFFFF
}

// IsPNCharsU reports whether r is in PN_CHARS_U: PN_CHARS_BASE or "_".
func IsPNCharsU(r rune) bool { return r == '_' || IsPNCharsBase(r) }

// IsPNChars reports whether r is in PN_CHARS, the characters that can go on a name. A variable's name takes all but "-".
func IsPNChars(r rune) bool {
	return IsPNCharsU(r) || IsDigit(r) || r == '-' || r == 0xB7 || 0x300 <= r && r <= 0x36F || r == 0x203F || r == 0x2040
}

// IsLetter reports whether r is an ASCII letter.
func IsLetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }

// IsDigit reports whether r is an ASCII digit.
func IsDigit(r rune) bool { return '0' <= r && r <= '9' }

// IsHex reports whether r is a hexadecimal digit.
func IsHex(r rune) bool { return IsDigit(r) || 'a' <= r && r <= 'f' || 'A' <= r && r <= 'F' }

// IsLocalEscape reports whether a backslash may precede r in a local name (PN_LOCAL_ESC).
func IsLocalEscape(r rune) bool { return strings.ContainsRune("_~.-!$&'()*+,;=/?#@%", r) }

// Unescape decodes the ECHAR (\n) or UCHAR (\u00E9, \U0001F600) at the start of text and returns its length in bytes.
// The length is 0 for a faulty escape, which includes a surrogate and a number past the end of Unicode.
func Unescape(text string) (r rune, length int) {
	if len(text) < 2 || text[0] != '\\' {
		return 0, 0
	}
	if at := strings.IndexByte(`tbnrf"'\`, text[1]); at >= 0 {
		return rune("\t\b\n\r\f\"'\\"[at]), 2
	}
	switch text[1] {
	case 'u':
		length = 6
	case 'U':
		length = 10
	}
	if length == 0 || len(text) < length {
		return 0, 0
	}
	code, err := strconv.ParseUint(text[2:length], 16, 31)
	if err != nil || !utf8.ValidRune(rune(code)) {
		return 0, 0
	}
	return rune(code), length
}

// IsLanguageTag reports whether tag has the shape of a BCP 47 tag: letters, then any number of subtags of letters and
// digits, none longer than eight characters.
func IsLanguageTag(tag string) bool {
	first := true
	for subtag := range strings.SplitSeq(tag, "-") {
		if subtag == "" || len(subtag) > 8 {
			return false
		}
		for _, r := range subtag {
			if !IsLetter(r) && (first || !IsDigit(r)) {
				return false
			}
		}
		first = false
	}
	return true
}

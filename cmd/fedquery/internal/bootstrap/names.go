package bootstrap

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Prefix makes the name of a Turtle prefix from that of a database.
func Prefix(database string) string {
	parts := words(database, "db")
	if !unicode.IsLetter([]rune(parts[0])[0]) {
		parts[0] = "db" + parts[0]
	}
	return strings.Join(parts, "_")
}

// words splits "unit_price", "UnitPrice" and "UNIT PRICE" alike, into lower-case words that Turtle allows in a name.
// It returns the fallback if there is none.
func words(name, fallback string) (found []string) {
	// NFKC replaces the few letters that Turtle does not allow, such as µ and º.
	runes, word := []rune(norm.NFKC.String(name)+"  "), ""
	for i, r := range runes[:len(runes)-1] {
		isAccent := word != "" && unicode.IsMark(r) && !unicode.Is(unicode.Variation_Selector, r)
		inWord := unicode.IsLetter(r) || unicode.IsDigit(r) || isAccent
		isHump := word != "" && unicode.IsUpper(r) && (!unicode.IsUpper(runes[i-1]) || unicode.IsLower(runes[i+1]))
		if word != "" && (!inWord || isHump) {
			found, word = append(found, word), ""
		}
		if inWord {
			word += string(unicode.ToLower(r))
		}
	}
	if found == nil {
		return []string{fallback}
	}
	return found
}

func upperCamel(parts []string) (name string) {
	for _, word := range parts {
		runes := []rune(word)
		name += string(unicode.ToUpper(runes[0])) + string(runes[1:])
	}
	return name
}

func lowerCamel(parts []string) string { return parts[0] + upperCamel(parts[1:]) }

package bootstrap

import (
	"slices"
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

// plain drops what differs between the styles of a name: per_page, perPage and page[size] have only small letters.
func plain(name string) string { return strings.Join(words(name, ""), "") }

// withoutStart returns a name as [plain] does, without the words that it starts with. Only whole words count: the
// user_name of a user is its name, and its username is not.
func withoutStart(name, start []string) string {
	if len(name) > len(start) && slices.Equal(name[:len(start)], start) {
		name = name[len(start):]
	}
	return strings.Join(name, "")
}

// has reports whether a name is one of those in a text, which has spaces between them.
func has(names, name string) bool { return slices.Contains(strings.Fields(names), name) }

// singular returns words with the last in the singular, by the regular rules of English.
func singular(parts []string) []string {
	last := parts[len(parts)-1]
	for _, ending := range [][2]string{
		{"ies", "y"}, {"sses", "ss"}, {"tuses", "tus"}, {"xes", "x"}, {"ches", "ch"}, {"shes", "sh"},
		{"ss", "ss"}, {"tus", "tus"}, {"is", "is"}, {"s", ""},
	} {
		if stem, ok := strings.CutSuffix(last, ending[0]); ok && stem != "" {
			return append(slices.Clone(parts[:len(parts)-1]), stem+ending[1])
		}
	}
	return parts
}

// APIPrefix makes the name of a Turtle prefix from an API's title or host, without the words that any API's may have.
func APIPrefix(title string) string {
	for _, word := range strings.FieldsFunc(strings.ToLower(title), func(r rune) bool { return !unicode.IsLetter(r) }) {
		if len(word) > 1 && !has("the api apis rest web http json openapi swagger www localhost", word) {
			return Prefix(word)
		}
	}
	return "api"
}

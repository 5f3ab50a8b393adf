package spelling

import (
	"slices"
	"strings"

	"golang.org/x/text/width"
)

// Tidy returns a value without the space around it, and with full-width digits and signs as ordinary ones.
func Tidy(text string) string { return strings.TrimSpace(width.Fold.String(text)) }

// Boolean returns true or false for the words that databases and spreadsheets have for them.
func Boolean(text string) (lexical string, ok bool) {
	switch strings.ToLower(text) {
	case "true", "t", "yes", "y", "on", "wahr", "ja", "vrai", "oui", "verdadero", "sí", "si", "vero", "sì",
		"verdadeiro", "sim", "waar":
		return "true", true
	case "false", "f", "no", "n", "off", "falsch", "nein", "faux", "non", "falso", "não", "onwaar", "nee":
		return "false", true
	}
	return "", false
}

// IsNull reports whether a text is what PostgreSQL or MySQL export for a number, date or truth value that is missing.
func IsNull(text string) bool {
	return text == `\N` || strings.EqualFold(text, "NULL") || text == "0000-00-00" || text == "0000-00-00 00:00:00"
}

// months holds the names in English, German, French, Spanish, Italian, Portuguese and Dutch.
var months = [12][]string{
	{"january", "januar", "jänner", "janvier", "enero", "gennaio", "janeiro", "januari"},
	{"february", "februar", "février", "febrero", "febbraio", "fevereiro", "februari"},
	{"march", "märz", "mrz", "mars", "marzo", "março", "maart", "mrt"},
	{"april", "avril", "abril", "aprile"},
	{"may", "mai", "mayo", "maggio", "maio", "mei"},
	{"june", "juni", "juin", "junio", "giugno", "junho"},
	{"july", "juli", "juillet", "julio", "luglio", "julho"},
	{"august", "août", "agosto", "augustus"},
	{"september", "septembre", "septiembre", "settembre", "setembro"},
	{"october", "oktober", "octobre", "octubre", "ottobre", "outubro"},
	{"november", "novembre", "noviembre", "novembro"},
	{"december", "dezember", "décembre", "diciembre", "dicembre", "dezembro"},
}

// monthOf returns the number of the only month whose name starts with a word of three or more letters, or else 0.
func monthOf(word string) (month int) {
	begins := func(name string) bool { return strings.HasPrefix(name, word) }
	for i, names := range months {
		if len(word) < 3 || !slices.ContainsFunc(names, begins) {
			continue
		}
		if month != 0 {
			return 0
		}
		month = i + 1
	}
	return month
}

// isFiller reports whether a word adds nothing to a date: a day of the week, or as in "1st of May" and "1 de mayo".
func isFiller(word string) bool {
	switch word {
	case "st", "nd", "rd", "th", "er", "of", "de", "at", "t":
		return true
	}
	return len(word) >= 3 && slices.ContainsFunc(
		[]string{"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"},
		func(day string) bool { return strings.HasPrefix(day, word) })
}

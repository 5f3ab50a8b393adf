package results

import "strings"

// Format is a way to write down the answer to a SELECT or ASK query.
type Format uint8

// The formats. Text is a table for people. It and those after it cannot be read back.
const (
	JSON Format = iota + 1
	XML
	CSV
	TSV
	Text
	XLSX
	Parquet
)

// spellings lists each format's names and media types, the usual one first.
var spellings = [...]struct{ names, mediaTypes []string }{
	JSON: {[]string{"json", "srj"}, []string{"application/sparql-results+json", "application/json"}},
	XML:  {[]string{"xml", "srx"}, []string{"application/sparql-results+xml", "application/xml", "text/xml"}},
	CSV:  {[]string{"csv"}, []string{"text/csv"}},
	TSV:  {[]string{"tsv"}, []string{"text/tab-separated-values"}},
	Text: {[]string{"text", "txt", "table"}, []string{"text/plain"}},

	XLSX:    {[]string{"xlsx"}, []string{"application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"}},
	Parquet: {[]string{"parquet"}, []string{"application/vnd.apache.parquet"}},
}

// FormatOfName returns the format with the given name or file extension (without its dot), in any letter case.
func FormatOfName(name string) (Format, bool) {
	return findFormat(name, func(f Format) []string { return spellings[f].names })
}

// FormatOfMediaType returns the format of a media type, which may have parameters.
func FormatOfMediaType(mediaType string) (Format, bool) {
	mediaType, _, _ = strings.Cut(mediaType, ";")
	return findFormat(strings.TrimSpace(mediaType), func(f Format) []string { return spellings[f].mediaTypes })
}

func findFormat(word string, words func(Format) []string) (Format, bool) {
	for format := JSON; format <= Parquet; format++ {
		for _, candidate := range words(format) {
			if strings.EqualFold(word, candidate) {
				return format, true
			}
		}
	}
	return 0, false
}

// String returns the format's name.
func (f Format) String() string {
	if f < JSON || f > Parquet {
		return "unknown"
	}
	return spellings[f].names[0]
}

// IsBinary reports whether the format is other than text in UTF-8.
func (f Format) IsBinary() bool { return f == XLSX || f == Parquet }

// MediaType returns the format's media type, without parameters.
func (f Format) MediaType() string {
	if f < JSON || f > Parquet {
		return ""
	}
	return spellings[f].mediaTypes[0]
}

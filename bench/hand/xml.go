package main

import (
	"html"
	"strings"
)

// readXML reads results as Virtuoso lays them out. It writes them several times as fast as JSON.
func readXML(document string) (rows []row) {
	between := func(text, start, end string) string {
		_, text, _ = strings.Cut(text, start)
		text, _, _ = strings.Cut(text, end)
		return text
	}
	_, document, _ = strings.Cut(document, "<result>")
	for result := range strings.SplitSeq(document, "<result>") {
		r := row{}
		for binding := range strings.SplitSeq(result, `<binding name="`) {
			name, rest, found := strings.Cut(binding, `"><`)
			if !found {
				continue
			}
			tag, rest, _ := strings.Cut(rest, ">")
			value, _, _ := strings.Cut(rest, "<")
			kind, attribute, _ := strings.Cut(tag, " ")
			r[name] = term{
				Type: kind, Value: html.UnescapeString(value),
				Datatype: between(attribute, `datatype="`, `"`), Language: between(attribute, `lang="`, `"`),
			}
		}
		if result != "" {
			rows = append(rows, r)
		}
	}
	return rows
}

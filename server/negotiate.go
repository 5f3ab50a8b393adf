package server

import (
	"mime"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/fedquery/fedquery"
	"github.com/fedquery/fedquery/sparql/results"
)

// offer is a media type, and the name of its format for [fedquery.Result.Write].
type offer struct{ mediaType, format string }

// The offers are in the server's order of preference.
var (
	tableOffers = []offer{
		{"application/sparql-results+json", "json"}, {"application/sparql-results+xml", "xml"},
		{"text/csv", "csv"}, {"text/tab-separated-values", "tsv"},
		{"application/json", "json"}, {"application/xml", "xml"}, {"text/xml", "xml"}, {"text/plain", "text"},
		{results.XLSX.MediaType(), "xlsx"}, {results.Parquet.MediaType(), "parquet"},
	}
	graphOffers = []offer{
		{"text/turtle", "turtle"}, {"application/n-triples", "ntriples"}, {"application/ld+json", "jsonld"},
		{"application/rdf+xml", "rdfxml"}, {"application/trig", "trig"}, {"application/n-quads", "nquads"},
		{"application/json", "jsonld"}, {"application/xml", "rdfxml"}, {"text/xml", "rdfxml"},
		{"application/x-turtle", "turtle"}, {"text/n3", "turtle"}, {"text/plain", "ntriples"},
	}
	graphFormatAliases = map[string]string{"ttl": "turtle", "nt": "ntriples", "json": "jsonld", "json-ld": "jsonld", "xml": "rdfxml"}
)

// isFile reports whether the format is binary, and so meant to be saved.
func (o offer) isFile() bool {
	format, _ := results.FormatOfName(o.format)
	return format.IsBinary()
}

func (o offer) contentType() string {
	if o.isFile() {
		return o.mediaType
	}
	return o.mediaType + "; charset=utf-8"
}

// negotiate chooses the format of an answer. A link cannot set Accept, so the parameter "format" comes first. Clients
// send that in many dialects, together with an Accept, so a value that does not fit is passed over.
func negotiate(r *http.Request, parameters url.Values, form fedquery.Form) (offer, error) {
	offers, aliases := tableOffers, map[string]string(nil)
	if form == fedquery.FormTriples {
		offers, aliases = graphOffers, graphFormatAliases
	}
	name := strings.ToLower(parameters.Get("format"))
	if i := slices.IndexFunc(offers, func(o offer) bool { return name == o.mediaType || name == o.format || aliases[name] == o.format }); i >= 0 {
		return offers[i], nil
	}
	accept := strings.Join(r.Header.Values("Accept"), ",")
	if strings.TrimSpace(accept) == "" {
		return offers[0], nil
	}
	wishes := wishesOf(accept)
	var best wish
	var chosen offer
	for _, o := range offers {
		group, _, _ := strings.Cut(o.mediaType, "/")
		if w := wishFor(wishes, o.mediaType, group+"/*", "*/*"); w.quality > 0 && w.beats(best) {
			best, chosen = w, o
		}
	}
	if best.quality > 0 {
		return chosen, nil
	}
	var names []string
	for _, o := range offers {
		names = append(names, o.mediaType)
	}
	return offer{}, refuse(http.StatusNotAcceptable, "Accept allows none of the formats of this answer: %s", strings.Join(names, ", "))
}

func acceptsGzip(r *http.Request) bool {
	return wishFor(wishesOf(r.Header.Get("Accept-Encoding")), "gzip", "*").quality > 0
}

// wish is an entry of an Accept or Accept-Encoding header.
type wish struct {
	name     string
	quality  float64
	position int
}

func (w wish) beats(other wish) bool {
	if w.quality != other.quality {
		return w.quality > other.quality
	}
	if own, others := strings.Count(w.name, "*"), strings.Count(other.name, "*"); own != others {
		return own < others
	}
	return w.position < other.position
}

func wishesOf(header string) (wishes []wish) {
	for position, entry := range strings.Split(header, ",") {
		name, attributes, _ := mime.ParseMediaType(entry)
		quality, err := strconv.ParseFloat(attributes["q"], 64)
		if err != nil {
			quality = 1
		}
		wishes = append(wishes, wish{name, quality, position})
	}
	return wishes
}

// wishFor returns the entry for the first of the names that has one.
func wishFor(wishes []wish, names ...string) wish {
	for _, name := range names {
		if i := slices.IndexFunc(wishes, func(w wish) bool { return w.name == name }); i >= 0 {
			return wishes[i]
		}
	}
	return wish{}
}

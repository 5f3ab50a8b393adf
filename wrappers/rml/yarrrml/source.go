package yarrrml

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/vocab"
)

// formulations has the older JSONPath, under which an array stands for its elements as it does for RMLMapper.
var formulations = map[string]string{
	"csv": vocab.QL + "CSV", "tsv": vocab.QL + "CSV", "jsonpath": vocab.QL + "JSONPath", "json": vocab.QL + "JSONPath",
	"xpath": vocab.QL + "XPath", "xml": vocab.QL + "XPath", "xlsx": vocab.FQXLSX, "parquet": vocab.FQParquet,
}

// sourcesOf returns the logical sources of a mapping. Those that say the same are one.
func (t *translator) sourcesOf(written *node) (sources []rdf.Term) {
	all := written.all()
	if len(all) == 2 && all[0].isText() && strings.Contains(all[0].text, "~") && !strings.Contains(all[1].text, "~") &&
		all[1].isText() && t.sources[all[1].text] == nil {
		all = []*node{written} // It is one source in its short form, without a list around it.
	}
	for _, source := range all {
		if source.isText() && (t.sources[source.text] != nil || !strings.ContainsAny(source.text, "~./")) {
			if source, _ = lookUp(t, t.sources, source, "source"); source == nil {
				continue
			}
		}
		key := spelling(source)
		if t.logicalSources[key].IsZero() {
			t.logicalSources[key] = t.logicalSource(t.sourceFields(source))
		}
		sources = append(sources, t.logicalSources[key])
	}
	return sources
}

// spelling is the same for nodes that differ only in their places.
func spelling(n *node) string {
	if n == nil {
		return ""
	}
	parts := []string{n.text}
	for _, part := range append(n.keys[:len(n.keys):len(n.keys)], n.items...) {
		parts = append(parts, spelling(part))
	}
	return fmt.Sprintf("%d(%s)", len(n.text), strings.Join(parts, " "))
}

// sourceFields also reads the short form, [access~referenceFormulation, iterator].
func (t *translator) sourceFields(source *node) fields {
	if source.isMap() {
		return t.fields(source, sourceKeys)
	}
	f, parts := fields{at: source, values: map[string]*node{}}, source.all()
	if len(parts) == 0 || len(parts) > 2 {
		t.problemf(source, "a source is written as [data.csv~csv] or ['data.json~jsonpath', '$.items[*]']")
		return f
	}
	f.values["access"] = parts[0]
	if at := strings.LastIndexByte(t.text(parts[0]), '~'); at > 0 && !strings.ContainsAny(parts[0].text[at:], "/.") {
		f.values["access"] = parts[0].withText(parts[0].text[:at])
		f.values["referenceFormulation"] = parts[0].withText(parts[0].text[at+1:])
	}
	if len(parts) == 2 {
		f.values["iterator"] = parts[1]
	}
	return f
}

// logicalSource leaves out how a database or a web API is reached, which the member says.
func (t *translator) logicalSource(f fields) rdf.Term {
	source := t.blank()
	pass := func(key, predicate string) {
		if value := f.get(key); value != nil {
			t.add(source, predicate, rdf.String(t.withExternals(t.text(value))), value)
		}
	}
	t.addSettings(source, f)
	if language := cmp.Or(f.get("queryFormulation"), f.get("type")); strings.HasPrefix(t.text(language), "sparql") {
		t.problemf(language, "a mapping cannot read a SPARQL endpoint; describe that as a member of its own")
	}
	if f.get("table") != nil || f.get("query") != nil {
		pass("table", "tableName")
		pass("query", "query")
		return source
	}
	pass("access", "source")
	pass("iterator", "iterator")
	pass("delimiter", vocab.FQDelimiter)
	pass("encoding", "encoding")
	pass("compression", "compression")
	if name := f.get("referenceFormulation"); name != nil {
		iri, _ := lookUp(t, formulations, name.withText(strings.ToLower(t.text(name))), "reference formulation")
		t.add(source, "referenceFormulation", rdf.IRI(iri), name)
	}
	return source
}

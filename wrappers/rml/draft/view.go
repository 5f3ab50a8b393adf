package draft

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

// View is the default view of files. Each record is a blank node, whose class and properties are named as in the data.
// The zero View is empty.
type View struct {
	Maps []TriplesMap
	// Doubts are for the user to read.
	Doubts []string

	// Names are the labels in use. Views that go into one document share them.
	Names Names

	classes Names
}

// Options say how a survey is added to a view.
type Options struct {
	// Graph, unless empty, is the IRI of the graph that takes the triples.
	Graph string
	// OnlyLocation says that the member has no files but those of the survey, so that a lone table needs no path.
	OnlyLocation bool
}

// Add adds triples maps for the files of a survey.
func (v *View) Add(survey *Survey, options Options) {
	if v.classes == nil {
		v.classes = Names{}
	}
	if v.Names == nil {
		v.Names = Names{}
	}
	if len(survey.Unknown) > 0 {
		v.Doubts = append(v.Doubts, survey.Unknown[0].Shown+andMore(len(survey.Unknown))+
			": left out, for want of a known format")
	}
	for _, g := range survey.groups() {
		own := map[string]bool{}
		for _, c := range g.contents {
			own[c.Path] = true
		}
		others := slices.Concat(survey.RDF, survey.Unknown)
		for _, c := range survey.contents {
			if !own[c.Path] {
				others = append(others, c.File)
			}
		}
		paths := g.paths(others)
		if options.OnlyLocation && len(others) == 0 && (len(paths) > 1 || !strings.Contains(paths[0], "/")) {
			paths = []string{""}
		}
		t := &tableView{View: v, Options: options, group: g, paths: paths}
		t.addDocument()
	}
}

// Turtle returns the triples maps as a document of their own.
func (v *View) Turtle() string {
	var out strings.Builder
	for _, triples := range v.Maps {
		out.WriteString(triples.String())
	}
	return WithPrefixes(Prefixes(), out.String())
}

// tableView adds the triples maps of one group.
type tableView struct {
	*View
	Options
	*group
	paths  []string
	syntax Syntax
}

// records is the records that an iterator selects.
type records struct {
	shape *Shape
	steps string
	// class is "" for the envelope around a list.
	class string
}

func (t *tableView) addDocument() {
	first := t.contents[0]
	t.syntax = map[Format]Syntax{JSON: JSONPath, XML: XPath}[first.format]
	top := records{shape: t.shape, steps: first.root}
	if top.shape.Elements != nil {
		top.shape, top.steps = top.shape.Elements, "[*]"
	}
	if top.shape.IsEmpty() {
		return
	}
	_, lists := top.shape.Flatten(t.syntax)
	if top.shape != t.shape || !t.isEnvelope() {
		top.class = t.class(t.name())
		t.add(top, lists, true)
		return
	}
	t.add(top, nil, false)
	for _, list := range lists {
		name := list.Names[len(list.Names)-1]
		if len(lists) == 1 {
			name = t.name()
		}
		_, inner := list.Shape.Flatten(t.syntax)
		t.add(records{list.Shape, top.steps + list.Steps, t.class(name)}, inner, true)
	}
}

func (t *tableView) class(name string) string { return t.classes.Claim(cmp.Or(Name(name), "row")) }

// ListNames are what the list of records in an envelope is commonly called.
var ListNames = []string{
	"data", "items", "results", "records", "rows", "features", "value", "values", "content", "entries", "elements",
	"hits", "docs", "objects", "list", "result", "item", "entry", "row", "record",
}

// isEnvelope reports whether a document is there to carry its lists, and is no record itself.
func (t *tableView) isEnvelope() bool {
	values, lists := t.shape.Flatten(t.syntax)
	if len(lists) == 0 || slices.ContainsFunc(t.contents, func(c *content) bool { return !c.single }) {
		return false
	}
	isAboutList := func(part Part) bool { return t.syntax == XPath && len(t.contents) == 1 && part.Names[0][0] == '@' }
	name := strings.ToLower(lists[0].Names[len(lists[0].Names)-1])
	return len(slices.DeleteFunc(values, isAboutList)) == 0 ||
		len(lists) == 1 && (slices.Contains(ListNames, name) || strings.EqualFold(name, t.name()))
}

// add adds the triples maps of some records and of the lists in them, and returns the names of the records' own.
func (t *tableView) add(r records, lists []Part, outermost bool) (names []string) {
	properties := Names{}
	pairs := t.pairsOf(r, properties)
	if outermost {
		pairs = append(pairs, t.filePairs(properties)...)
	}
	if r.class == "" && len(pairs) == 0 {
		return nil
	}
	subject := "rml:termType rml:BlankNode"
	if len(lists) > 0 {
		subject = t.placed(r, 0)
	}
	if r.class != "" {
		subject += " ; rml:class :" + r.class
	}
	for _, file := range t.paths {
		names = append(names, t.addMap(cmp.Or(r.class, "envelope"), t.source(file, r), subject, pairs))
	}
	for _, list := range lists {
		inner := records{list.Shape, r.steps + list.Steps, t.class(list.Names[len(list.Names)-1])}
		_, deeper := list.Shape.Flatten(t.syntax)
		link := ":" + properties.Claim(cmp.Or(list.name(), "item"))
		for i, name := range t.add(inner, deeper, false) {
			t.addMap(r.class+"-"+inner.class, t.source(t.paths[i], inner), t.placed(r, len(list.Names)),
				[]Pair{{Predicate: link, Object: "rml:parentTriplesMap " + name}})
		}
	}
	return names
}

// placed returns a subject map for records that others must find, as seen from some fields below them.
func (t *tableView) placed(r records, below int) string {
	template := r.class + " " + Placeholder(sources.FilePath) + " " + Placeholder(t.syntax.Place(below))
	return "rml:template " + Quoted(template) + " ; rml:termType rml:BlankNode"
}

func (t *tableView) addMap(name, source, subject string, pairs []Pair) string {
	if t.Graph != "" {
		subject += " ; rml:graph " + rdf.IRI(t.Graph).String()
	}
	name = "_:" + t.Names.Claim(name)
	t.Maps = append(t.Maps, TriplesMap{Name: name, Source: source, Subject: subject, Pairs: pairs})
	return name
}

func (t *tableView) pairsOf(r records, properties Names) (pairs []Pair) {
	values, _ := r.shape.Flatten(t.syntax)
	if t.syntax == JSONPath && (r.shape.HasValue() || r.shape.Elements != nil) {
		// These records are not all objects.
		values = append(values, Part{Type: Type{Datatype: rdf.XSDString}})
		if !r.shape.isIrregular() && r.shape.Elements == nil {
			values[len(values)-1].Type = r.shape.Type()
		}
	}
	for _, part := range values {
		reference := t.syntax.Reference(part.Steps)
		pair := Pair{Object: part.Type.Literal(reference)}
		pair.Predicate = ":" + properties.Claim(cmp.Or(part.name(), "value"))
		if part.Type.Doubt != "" {
			pair.Comment = "This stays text, since " + part.Type.Doubt + "."
			t.doubt("%q stays text, since %s", reference, part.Type.Doubt)
		}
		pairs = append(pairs, pair)
	}
	if t.syntax == columns && t.lacksHeader() {
		t.doubt("its first row is taken for the names of the columns, though it holds values; add a header")
	}
	return pairs
}

// lacksHeader reports whether all the columns of numbers or dates have one for a name, and these are not years.
func (t *tableView) lacksHeader() bool {
	typed, years := 0, 0
	for _, column := range t.shape.Fields {
		if column.Type().Datatype == "" {
			continue
		}
		var name texts
		if name.addCell(column.Name); name.values == 0 {
			return false
		}
		if typed++; len(column.Name) == len("2026") && leadingDigits(column.Name) == len(column.Name) {
			years++
		}
	}
	return typed > years
}

func (t *tableView) doubt(format string, args ...any) {
	t.Doubts = append(t.Doubts, t.contents[0].Shown+andMore(len(t.contents))+": "+fmt.Sprintf(format, args...))
}

func andMore(files int) string {
	if files == 1 {
		return ""
	}
	return fmt.Sprintf(" and %d more", files-1)
}

// filePairs maps what tells the files of a group apart: the values in their folders' names, or else their own names.
func (t *tableView) filePairs(properties Names) (pairs []Pair) {
	var folders Shape
	files := map[string]int{}
	for _, c := range t.contents {
		for _, folder := range sources.Folders(c.Name) {
			if files[folder.Key]++; folder.Value != sources.NullFolder {
				folders.Field(folder.Key).addPlainText(folder.Value)
			}
		}
	}
	for _, key := range folders.Fields {
		if files[key.Name] >= len(t.contents) && t.shape.Lookup(key.Name) == nil {
			predicate := ":" + properties.Claim(cmp.Or(Name(key.Name), "folder"))
			pairs = append(pairs, Pair{Predicate: predicate, Object: key.Type().Literal(sources.FolderPrefix + key.Name)})
		}
	}
	if len(pairs) == 0 && len(t.contents) > 1 {
		pairs = append(pairs, Pair{Predicate: ":" + properties.Claim("file"), Object: Type{}.Literal(sources.FileName)})
	}
	return pairs
}

func (t *tableView) source(file string, r records) string {
	first := t.contents[0]
	source := "rml:referenceFormulation " + first.format.Formulation()
	if file != "" {
		source = "rml:source " + Quoted(file) + " ; " + source
	}
	switch first.format {
	case JSON:
		return source + " ; rml:iterator " + Quoted("$"+r.steps)
	case Parquet:
		return source
	case XML:
		source += " ; rml:iterator " + Quoted(r.steps)
	case XLSX:
		source += " ; fq:sheet " + Quoted(first.sheet)
	}
	source += ` ; rml:null ""`
	if slices.ContainsFunc(r.shape.Fields, func(f Field) bool { return f.texts.hasMark(exportedNull) }) {
		source += " , " + Quoted(exportedNull)
	}
	return source
}

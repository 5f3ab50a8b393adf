package rml

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/fedquery/fedquery/internal/resource"
	"github.com/fedquery/fedquery/vocab"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

// settings are the nodes that may say how to read a source: the logical source, its source, and that one's CSVW dialect.
type settings []resource.Node

func (s settings) first(predicates ...string) resource.Node {
	for _, node := range s {
		if value := node.Optional(predicates...); value.Exists() {
			return value
		}
	}
	return resource.Node{}
}

// logicalSource returns one and the same value for logical sources that say the same, and nil for a faulty one.
func (p *parser) logicalSource(node resource.Node) *logicalSource {
	if !node.Exists() || !checkProperties(node, "source", "referenceFormulation", "iterator", "null", "encoding", "compression") {
		return nil
	}
	origin := node.Optional(named("source")...)
	checkProperties(origin, "path", "root", "null", "encoding", "compression")
	all := settings{node, origin, origin.Optional(vocab.CSVW + "dialect")}
	iterator := node.Optional(named("iterator")...)

	read := &document{Source: sourceOf(node, origin), encoding: encodingOf(all), compression: compressionOf(all)}
	if read.format = formatOf(node, all, read.Path, iterator.Text()); read.format == nil {
		return nil
	}
	read.MediaType = read.format.MediaType()
	key := fmt.Sprintf("%#v", []any{read.Path, read.Root, read.InMappingDirectory, read.format, read.encoding, read.compression})
	p.documents[key] = cmp.Or(p.documents[key], read)

	source := &logicalSource{document: p.documents[key], iterator: strings.TrimSpace(iterator.Text())}
	var err error
	if source.compiled, err = read.format.Compile(source.iterator); err != nil {
		iterator.Problemf("%v", err)
	}
	for _, holder := range all {
		for _, null := range holder.All(append(named("null"), vocab.CSVW+"null")...) {
			source.nulls = append(source.nulls, null.Text())
		}
	}
	slices.Sort(source.nulls)
	for _, known := range p.sources {
		if known.document == source.document && known.iterator == source.iterator && slices.Equal(known.nulls, source.nulls) {
			return known
		}
	}
	p.sources = append(p.sources, source)
	return source
}

func sourceOf(logical, origin resource.Node) Source {
	if origin.Term.IsLiteral() {
		return Source{Path: origin.Text(), Position: origin.Position}
	}
	location := origin.Optional(append(named("path"), vocab.CSVW+"url", "http://www.w3.org/ns/dcat#downloadURL")...)
	source := Source{Path: location.Term.Value(), Position: cmp.Or(location.Position, origin.Position, logical.Position)}
	switch root := origin.Optional(named("root")...); {
	case !root.Exists(), root.Term.IsLiteral():
		source.Root = root.Text()
	case localName(root.Term.Value()) == "MappingDirectory":
		source.InMappingDirectory = true
	case localName(root.Term.Value()) == "CurrentWorkingDirectory":
		source.Root = "."
	default:
		root.Problemf("rml:root must be rml:MappingDirectory, rml:CurrentWorkingDirectory or a directory in quotes")
	}
	return source
}

func encodingOf(all settings) string {
	value := all.first(append(named("encoding"), vocab.CSVW+"encoding")...)
	label := cmp.Or(localName(value.Term.Value()), value.Term.Value())
	if err := sources.CheckEncoding(cmp.Or(label, "UTF-8")); err != nil {
		value.Problemf("%v", err)
	}
	return label
}

func compressionOf(all settings) string {
	value := all.first(named("compression")...)
	// The older vocabulary for compressions has the same names in another namespace.
	name := strings.ToLower(value.Term.Value()[strings.LastIndexAny(value.Term.Value(), "/#")+1:])
	if value.Exists() && !slices.Contains(sources.Compressions, name) {
		value.Problemf("%s is not a compression; use rml:gzip, rml:zip, rml:targz, rml:tarxz or rml:none", value.Name())
	}
	return name
}

func formatOf(logical resource.Node, all settings, file, iterator string) sources.Format {
	formulation := logical.Optional(named("referenceFormulation")...)
	name, extension := localName(formulation.Term.Value()), strings.ToLower(path.Ext(file))
	sheet := all.first(vocab.FQSheet)
	switch {
	case formulation.Term.Value() == vocab.FQXLSX,
		(name == "CSV" || !formulation.Exists()) && (sheet.Exists() || extension == ".xlsx"):
		return sources.XLSX{Sheet: sheet.Text(), HeaderRow: headerRowOf(all)}
	case name == "CSV", !formulation.Exists() && (extension == ".csv" || extension == ".tsv"):
		return sources.CSV{Delimiter: delimiterOf(all), HeaderRow: headerRowOf(all)}
	case name == "JSONPath", !formulation.Exists() && strings.HasPrefix(iterator, "$"):
		return sources.JSON{SpreadArrays: formulation.Term.Value() == vocab.QL+"JSONPath"}
	case name == "XPath", !formulation.Exists() && strings.HasPrefix(iterator, "/"),
		formulation.Has(named("namespace")...), formulation.Is(vocab.RML + "XPathReferenceFormulation"):
		return sources.XML{Namespaces: namespacesOf(formulation)}
	case formulation.Exists():
		formulation.Problemf("the reference formulation %s is not supported; use rml:JSONPath, rml:XPath, rml:CSV or fq:XLSX", formulation.Name())
	default:
		logical.One(named("referenceFormulation")...)
	}
	return nil
}

func namespacesOf(formulation resource.Node) (byPrefix map[string]string) {
	for _, namespace := range formulation.All(named("namespace")...) {
		if byPrefix == nil {
			byPrefix = map[string]string{"xml": "http://www.w3.org/XML/1998/namespace"}
		}
		byPrefix[namespace.One(named("namespacePrefix")...).Text()] = namespace.One(named("namespaceURL")...).Term.Value()
	}
	return byPrefix
}

func headerRowOf(all settings) int {
	if header := all.first(vocab.CSVW + "header"); header.Exists() && !header.Bool() {
		header.Problemf("a table without a header is not supported; add a row that names the columns")
	}
	if quote := all.first(vocab.CSVW + "quoteChar"); quote.Exists() && quote.Text() != `"` {
		quote.Problemf(`cells can be quoted only with "`)
	}
	if row := all.first(vocab.FQHeaderRow); row.Exists() {
		return row.Int(1)
	}
	if skipped := all.first(vocab.CSVW + "skipRows"); skipped.Exists() {
		return skipped.Int(0) + 1
	}
	return 0
}

func delimiterOf(all settings) rune {
	value := all.first(vocab.FQDelimiter, vocab.CSVW+"delimiter")
	if !value.Exists() {
		return 0
	}
	text := strings.ReplaceAll(value.Text(), `\t`, "\t")
	delimiter, size := utf8.DecodeRuneInString(text)
	if size != len(text) || strings.ContainsRune("\x00\r\n\"\uFFFD", delimiter) {
		value.Problemf(`the delimiter must be one character other than a quote or a line break, such as ";" or "\t"`)
	}
	return delimiter
}

package rml

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/resource"
	"github.com/fedquery/fedquery/vocab"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

// logicalSource returns one and the same value for logical sources that say the same, and nil for a faulty one.
func (p *parser) logicalSource(node resource.Node) *logicalSource {
	if !checkRML(node, "source", "referenceFormulation", "iterator", "null", "encoding", "compression") ||
		!node.Exists() {
		return nil
	}
	origin := node.Optional(named("source")...)
	checkRML(origin, "path", "root", "null", "encoding", "compression")
	all := sourceSettings(node, origin)
	iterator := node.Optional(named("iterator")...)

	read := &document{Source: sourceOf(node, origin), encoding: encodingOf(all), compression: compressionOf(all)}
	read.format = formatOf(node, all, read.Path, iterator.Text())
	if read.format == nil {
		return nil
	}
	read.MediaType = read.format.MediaType()
	key := fmt.Sprintf("%#v", []any{read.Path, read.Root, read.InMappingDirectory, read.format, read.encoding, read.compression})
	p.documents[key] = cmp.Or(p.documents[key], read)

	source := &logicalSource{document: p.documents[key], iterator: strings.TrimSpace(iterator.Text())}
	source.position = cmp.Or(iterator.Position, node.Position)
	source.nulls, source.notation = nullsOf(all), notationOf(all, notation{})
	all.warnUnread(read.format, iterator)
	var err error
	source.compiled, err = read.format.Compile(source.iterator)
	if err != nil {
		iterator.Problemf("%v", err)
	}
	for _, known := range p.sources {
		if known.document == source.document && known.iterator == source.iterator && known.notation == source.notation &&
			slices.Equal(known.nulls, source.nulls) {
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

func encodingOf(all *settings) string {
	value := all.first(append(named("encoding"), vocab.CSVW+"encoding")...)
	label := cmp.Or(localName(value.Term.Value()), value.Term.Value())
	if err := sources.CheckEncoding(cmp.Or(label, "UTF-8")); err != nil {
		value.Problemf("%v", err)
	}
	return label
}

func compressionOf(all *settings) string {
	value := all.first(named("compression")...)
	// The older vocabulary for compressions has the same names in another namespace.
	name := strings.ToLower(value.Term.Value()[strings.LastIndexAny(value.Term.Value(), "/#")+1:])
	if value.Exists() && !slices.Contains(sources.Compressions, name) {
		value.Problemf("%s is not a compression; use rml:gzip, rml:zip, rml:targz, rml:tarxz or rml:none", value.Name())
	}
	return name
}

func formatOf(logical resource.Node, all *settings, file, iterator string) sources.Format {
	formulation := logical.Optional(named("referenceFormulation")...)
	name, extension := localName(formulation.Term.Value()), strings.ToLower(path.Ext(file))
	switch {
	case formulation.Term.Value() == vocab.FQParquet, !formulation.Exists() && extension == ".parquet":
		return sources.Parquet{}
	case formulation.Term.Value() == vocab.FQXLSX,
		(name == "CSV" || !formulation.Exists()) && (all.has(vocab.FQSheet) || extension == ".xlsx"):
		return sources.XLSX{Sheet: all.first(vocab.FQSheet).Text(), Dialect: layoutOf(all)}
	case name == "CSV", !formulation.Exists() && (extension == ".csv" || extension == ".tsv"):
		return sources.CSV{Dialect: dialectOf(all)}
	case name == "JSONPath", !formulation.Exists() && strings.HasPrefix(iterator, "$"):
		return sources.JSON{SpreadArrays: formulation.Term.Value() == vocab.QL+"JSONPath"}
	case name == "XPath", !formulation.Exists() && strings.HasPrefix(iterator, "/"),
		formulation.Has(named("namespace")...), formulation.Is(vocab.RML + "XPathReferenceFormulation"):
		return sources.XML{Namespaces: namespacesOf(formulation)}
	case formulation.Exists():
		formulation.Problemf("the reference formulation %s is not supported; "+
			"use rml:JSONPath, rml:XPath, rml:CSV, fq:XLSX or fq:Parquet", formulation.Name())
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

package summary

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"strconv"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/rdf/syntax"
)

const void = "http://rdfs.org/ns/void#"

// WriteVoID describes each member as a void:Dataset in Turtle.
func WriteVoID(w io.Writer, members map[string]*Member, prefixes map[string]string) error {
	all := map[string]string{}
	maps.Copy(all, prefixes)
	all["void"] = void
	out := &voidWriter{Writer: syntax.NewWriter(w, syntax.Turtle, all)}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		out.dataset(rdf.IRI(name), members[name])
	}
	return cmp.Or(out.err, out.Close())
}

type voidWriter struct {
	*syntax.Writer
	partitions int
	err        error
}

func (v *voidWriter) state(subject rdf.Term, predicate string, object rdf.Term) {
	if v.err == nil {
		v.err = v.Write(rdf.Quad{Triple: rdf.Triple{Subject: subject, Predicate: rdf.IRI(predicate), Object: object}})
	}
}

func (v *voidWriter) count(subject rdf.Term, property string, n int64) {
	v.state(subject, void+property, rdf.Literal(strconv.FormatInt(n, 10), rdf.XSDInteger))
}

// partition adds a part of a dataset, of the kind "class" or "property".
func (v *voidWriter) partition(dataset rdf.Term, kind, iri string) rdf.Term {
	v.partitions++
	part := rdf.Blank("part" + strconv.Itoa(v.partitions))
	v.state(dataset, void+kind+"Partition", part)
	v.state(part, void+kind, rdf.IRI(iri))
	return part
}

func (v *voidWriter) dataset(name rdf.Term, member *Member) {
	v.state(name, rdf.RDFType, rdf.IRI(void+"Dataset"))
	v.count(name, "triples", member.all().Count)
	v.count(name, "classes", int64(len(member.classes())))
	v.count(name, "properties", int64(len(member.Predicates())))
	for _, authority := range member.all().Subjects.authorities() {
		v.state(name, void+"uriSpace", rdf.String(authority))
	}
	for _, class := range slices.Sorted(maps.Keys(member.classes())) {
		v.count(v.partition(name, "class", class), "entities", member.classes()[class])
	}
	for _, predicate := range member.Predicates() {
		part, triples := v.partition(name, "property", predicate), member.triples[predicate]
		v.count(part, "triples", triples.Count)
		v.count(part, "distinctSubjects", triples.Subjects.Distinct)
		v.count(part, "distinctObjects", triples.Objects.Distinct)
	}
}

package rml

import (
	"strconv"

	"github.com/fedquery/fedquery/rdf"
)

// parentIndex holds the subjects of a join's parent by the values of its join conditions.
type parentIndex struct {
	subjects map[string][]rdf.Term
	// later holds the subjects after a key's first, so that a parent that repeats does not repeat triples.
	later map[keyedSubject]struct{}
}

type keyedSubject struct {
	key     string
	subject rdf.Term
}

func (x *parentIndex) add(key string, subject rdf.Term) {
	known := x.subjects[key]
	if len(known) > 0 {
		entry := keyedSubject{key, subject}
		if _, repeated := x.later[entry]; repeated || known[0] == subject {
			return
		}
		x.later[entry] = struct{}{}
	}
	x.subjects[key] = append(known, subject)
}

// index files the current row under a join's parent keys.
func (r *run) index(j *join) {
	index := r.parents[j]
	if index == nil {
		index = &parentIndex{map[string][]rdf.Term{}, map[keyedSubject]struct{}{}}
		r.parents[j] = index
	}
	r.subjects = r.subjectsOf(r.subjects[:0], j.parent)
	for _, key := range r.keysOf(j.parentKeys) {
		for _, subject := range r.subjects {
			index.add(key, subject)
			r.joined.parents++
		}
	}
}

// join finds the parent's subjects that the current row joins with. Several under one key are a group.
func (r *run) join(j *join) {
	if len(j.childKeys) == 0 {
		base := r.base
		r.objects = r.subjectsOf(r.objects, j.parent)
		r.base = base
		return
	}
	index := r.parents[j]
	if index == nil {
		return
	}
	for _, key := range r.keysOf(j.childKeys) {
		if subjects := index.subjects[key]; len(subjects) > 1 {
			r.groups = append(r.groups, subjects)
		} else {
			r.objects = append(r.objects, subjects...)
		}
	}
}

// joined remembers which subjects have been linked to which groups. Where n rows share both a subject and a key, as
// the points of a track do, each would otherwise give the same n triples again.
type joined struct {
	links map[link]struct{}
	// parents counts the entries of all indexes. Links are forgotten when there are many more of them, so that memory
	// grows with the parents alone. That can only repeat triples.
	parents int
}

const spareLinks = 1 << 16

type link struct {
	// start has no object.
	start rdf.Quad
	group *rdf.Term
}

// add reports whether a link is new.
func (j *joined) add(start rdf.Quad, group []rdf.Term) bool {
	l := link{start, &group[0]}
	if _, known := j.links[l]; known {
		return false
	}
	if j.links == nil || len(j.links) > j.parents+spareLinks {
		j.links = map[link]struct{}{}
	}
	j.links[l] = struct{}{}
	return true
}

// keysOf returns a key for each combination of the values that the current row has for the conditions.
func (r *run) keysOf(conditions []*termMap) []string {
	r.keys = append(r.keys[:0], "")
	for i, condition := range conditions {
		r.keyParts = r.terms(r.keyParts[:0], condition)
		shorter := len(r.keys)
		for _, key := range r.keys[:shorter] {
			if i > 0 {
				key = strconv.Itoa(len(key)) + ":" + key
			}
			for _, part := range r.keyParts {
				r.keys = append(r.keys, key+part.Value())
			}
		}
		r.keys = r.keys[:copy(r.keys, r.keys[shorter:])]
	}
	return r.keys
}

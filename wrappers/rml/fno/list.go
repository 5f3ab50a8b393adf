package fno

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/expr"
)

// A list is all the values of an argument, and a function that returns one gives a term for each element.
func listFunctions() library {
	rearrange := func(f func(own []rdf.Term) []rdf.Term) func() Function {
		return whole(func(arguments Arguments) ([]rdf.Term, error) { return f(slices.Clone(arguments(0))), nil }, array)
	}
	return library{
		GREL + "array_join":   whole(join, array, optional(separator)),
		GREL + "array_get":    whole(func(a Arguments) ([]rdf.Term, error) { return slice(a, true) }, array, from, to),
		GREL + "array_slice":  whole(func(a Arguments) ([]rdf.Term, error) { return slice(a, false) }, array, from, to),
		GREL + "array_length": whole(func(a Arguments) ([]rdf.Term, error) { return integer(len(a(0))) }, array),
		GREL + "array_reverse": rearrange(func(list []rdf.Term) []rdf.Term {
			slices.Reverse(list)
			return list
		}),
		GREL + "array_sort": rearrange(func(list []rdf.Term) []rdf.Term {
			slices.SortStableFunc(list, func(a, b rdf.Term) int {
				x, y := expr.KeyOf(a), expr.KeyOf(b)
				return expr.CompareKeys(&x, &y)
			})
			return list
		}),
		GREL + "array_uniques": rearrange(func(list []rdf.Term) []rdf.Term {
			seen := map[rdf.Term]bool{}
			return slices.DeleteFunc(list, func(term rdf.Term) bool {
				repeated := seen[term]
				seen[term] = true
				return repeated
			})
		}),
		IDLab + "listContainsElement": whole(func(arguments Arguments) ([]rdf.Term, error) {
			return boolean(shareText(arguments(0), arguments(1)))
		}, parameter("list"), str),
	}
}

func join(arguments Arguments) ([]rdf.Term, error) {
	list := arguments(0)
	if len(list) == 0 {
		return nil, nil
	}
	return text(strings.Join(texts(list), first(arguments(1)).Value()))
}

// slice takes the elements between two places. Without an end it takes one element, or else all the rest.
func slice(arguments Arguments, one bool) ([]rdf.Term, error) {
	list, last := arguments(0), first(arguments(2))
	start, end, err := bounds(len(list), first(arguments(1)), last)
	if err != nil || start >= len(list) {
		return nil, err
	}
	if one && last.IsZero() {
		end = start + 1
	}
	return list[start:end], nil
}

// bounds reads places that count from 0, or from the end if they are negative. The start may be past the length.
func bounds(length int, from, to rdf.Term) (start, end int, err error) {
	place := func(term rdf.Term, absent int) int {
		if term.IsZero() {
			return absent
		}
		n, fault := strconv.Atoi(strings.TrimSpace(term.Value()))
		if fault != nil {
			err = fmt.Errorf("the place %.80q is not a whole number", term.Value())
		}
		if n < 0 {
			return max(length+n, 0)
		}
		return n
	}
	start, end = place(from, length+1), place(to, length)
	return start, max(min(end, length), start), err
}

func first(terms []rdf.Term) rdf.Term {
	if len(terms) == 0 {
		return rdf.Term{}
	}
	return terms[0]
}

// shareText reports whether a term of one list is spelt as one of the other is.
func shareText(a, b []rdf.Term) bool {
	others := texts(b)
	return slices.ContainsFunc(a, func(term rdf.Term) bool { return slices.Contains(others, term.Value()) })
}

package expr

import (
	"slices"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr/cdt"
	"github.com/fedquery/fedquery/sparql/expr/xsd"
)

// Unfold returns each element of a list with its position from 1, or each key of a map with its value.
// A null is the zero Term. It reports false for anything but a well-formed list or map.
func Unfold(collection rdf.Term) (entries [][2]rdf.Term, ok bool) {
	all, err := entriesOf(collection)
	if err != nil {
		return nil, false
	}
	entries = make([][2]rdf.Term, len(all))
	for i, entry := range all {
		if entry.Key.IsZero() {
			entries[i] = [2]rdf.Term{entry.Value, integerValue(i + 1).asTerm()}
		} else {
			entries[i] = [2]rdf.Term{entry.Key, entry.Value}
		}
	}
	return entries, true
}

// RelabelBlanks replaces the blank node labels inside a list or map literal, which may stand inside a triple term.
// The function gets each label as the literal spells it. Any other term, a blank node too, is returned as it is.
func RelabelBlanks(t rdf.Term, relabel func(label string) string) rdf.Term {
	return algebra.MapTerm(t, func(part rdf.Term) rdf.Term { return cdt.Relabel(part, relabel) })
}

// entriesOf reads a map, or a list as entries without keys.
func entriesOf(t rdf.Term) ([]cdt.Entry, error) {
	if t.Datatype() != cdt.List {
		return cdt.ParseMap(t)
	}
	elements, err := cdt.ParseList(t)
	entries := make([]cdt.Entry, len(elements))
	for i, element := range elements {
		entries[i].Value = element
	}
	return entries, err
}

func compositeFunctions() table {
	return table{
		cdt.List:                 variadic(0, anyNumber, cdt.NewList),
		cdt.Map:                  variadic(0, anyNumber, makeMap),
		cdt.Namespace + "concat": variadic(0, anyNumber, concatLists),
		cdt.Namespace + "get":    binary(get),
		cdt.Namespace + "size": unary(func(a value) value {
			if entries, err := entriesOf(a.term); err == nil {
				return integerValue(len(entries))
			}
			return value{}
		}),
		cdt.Namespace + "head": reading(cdt.ParseList, 1, 1, func(list, _ []rdf.Term) (rdf.Term, error) {
			if len(list) == 0 {
				return rdf.Term{}, xsd.ErrUndefined
			}
			return list[0], nil
		}),
		cdt.Namespace + "tail": reading(cdt.ParseList, 1, 1, func(list, _ []rdf.Term) (rdf.Term, error) {
			if len(list) == 0 {
				return rdf.Term{}, xsd.ErrUndefined
			}
			return cdt.NewList(list[1:])
		}),
		cdt.Namespace + "reverse": reading(cdt.ParseList, 1, 1, func(list, _ []rdf.Term) (rdf.Term, error) {
			slices.Reverse(list)
			return cdt.NewList(list)
		}),
		cdt.Namespace + "contains":    reading(cdt.ParseList, 2, 2, listContains),
		cdt.Namespace + "subseq":      reading(cdt.ParseList, 2, 3, subsequence),
		cdt.Namespace + "containsKey": reading(cdt.ParseMap, 2, 2, containsKey),
		cdt.Namespace + "keys":        reading(cdt.ParseMap, 1, 1, keys),
		cdt.Namespace + "merge":       reading(cdt.ParseMap, 2, 2, merge),
		cdt.Namespace + "put":         reading(cdt.ParseMap, 2, 3, put),
		cdt.Namespace + "remove":      reading(cdt.ParseMap, 2, 2, remove),
	}
}

// reading makes a function whose first argument is a list or map. It gets that parsed, and all the arguments.
func reading[T any](parse func(rdf.Term) (T, error), least, most int, f func(T, []rdf.Term) (rdf.Term, error)) function {
	return variadic(least, most, func(args []rdf.Term) (rdf.Term, error) {
		parsed, err := parse(args[0])
		if err == nil && len(args) > 1 && args[1].IsZero() {
			err = xsd.ErrUndefined
		}
		if err != nil {
			return rdf.Term{}, err
		}
		return f(parsed, args)
	})
}

func makeMap(args []rdf.Term) (rdf.Term, error) {
	if len(args)%2 != 0 {
		return rdf.Term{}, xsd.ErrUndefined
	}
	var entries []cdt.Entry
	for pair := range slices.Chunk(args, 2) {
		entries = append(entries, cdt.Entry{Key: pair[0], Value: pair[1]})
	}
	return cdt.NewMap(entries)
}

func concatLists(args []rdf.Term) (rdf.Term, error) {
	var all []rdf.Term
	for _, arg := range args {
		list, err := cdt.ParseList(arg)
		if err != nil {
			return rdf.Term{}, err
		}
		all = append(all, list...)
	}
	return cdt.NewList(all)
}

func find(entries []cdt.Entry, key rdf.Term) int {
	return slices.IndexFunc(entries, func(e cdt.Entry) bool { return e.Key == key })
}

func get(collection, key value) value {
	switch o := decode(collection); o.space {
	case listSpace:
		if position, ok := key.asNumber().Int(); ok && 1 <= position && position <= int64(len(o.entries)) {
			return value{term: o.entries[position-1].Value}
		}
	case mapSpace:
		if at := find(o.entries, key.asTerm()); at >= 0 {
			return value{term: o.entries[at].Value}
		}
	}
	return value{}
}

func listContains(list, args []rdf.Term) (rdf.Term, error) {
	wanted := decode(value{term: args[1]})
	return booleanValue(slices.ContainsFunc(list, func(t rdf.Term) bool {
		element := decode(value{term: t})
		return equal(&element, &wanted) == yes
	})).term, nil
}

func subsequence(list, args []rdf.Term) (rdf.Term, error) {
	start, ok := numberOf(args[1]).Int()
	if !ok || start < 1 || start-1 > int64(len(list)) {
		return rdf.Term{}, xsd.ErrUndefined
	}
	list = list[start-1:]
	if len(args) > 2 {
		length, ok := numberOf(args[2]).Int()
		if !ok || length < 0 || length > int64(len(list)) {
			return rdf.Term{}, xsd.ErrUndefined
		}
		list = list[:length]
	}
	return cdt.NewList(list)
}

func containsKey(entries []cdt.Entry, args []rdf.Term) (rdf.Term, error) {
	return booleanValue(find(entries, args[1]) >= 0).term, nil
}

func keys(entries []cdt.Entry, _ []rdf.Term) (rdf.Term, error) {
	list := make([]rdf.Term, len(entries))
	for i, entry := range entries {
		list[i] = entry.Key
	}
	return cdt.NewList(list)
}

// merge lets the first map win.
func merge(first []cdt.Entry, args []rdf.Term) (rdf.Term, error) {
	second, err := cdt.ParseMap(args[1])
	if err != nil {
		return rdf.Term{}, err
	}
	return cdt.NewMap(append(second, first...))
}

func put(entries []cdt.Entry, args []rdf.Term) (rdf.Term, error) {
	entry := cdt.Entry{Key: args[1]}
	if !cdt.IsKey(entry.Key) {
		return rdf.Term{}, xsd.ErrUndefined
	}
	if len(args) > 2 {
		entry.Value = args[2]
	}
	return cdt.NewMap(append(entries, entry))
}

func remove(entries []cdt.Entry, args []rdf.Term) (rdf.Term, error) {
	if at := find(entries, args[1]); at >= 0 {
		return cdt.NewMap(slices.Delete(entries, at, at+1))
	}
	return args[0], nil
}

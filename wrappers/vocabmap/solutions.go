package vocabmap

import (
	"iter"
	"slices"

	"github.com/fedquery/fedquery/rdf"
)

// keySet holds the global keys. A local key may stand for others too, which nobody asked for.
type keySet struct {
	// indexes are the places of the key variables in a global solution.
	indexes []int
	wanted  map[string]bool
}

func keyText(key []rdf.Term) string {
	var text []byte
	for _, term := range key {
		text = append(term.Append(text), ' ')
	}
	return string(text)
}

func (k keySet) has(solution []rdf.Term) bool {
	if len(k.indexes) == 0 {
		return true
	}
	key := make([]rdf.Term, len(k.indexes))
	for i, index := range k.indexes {
		key[i] = solution[index]
	}
	return k.wanted[keyText(key)]
}

func (q *Query) translateKeys(keyVars []string, keys [][]rdf.Term) {
	q.keys.wanted = make(map[string]bool, len(keys))
	for _, name := range keyVars {
		q.keys.indexes = append(q.keys.indexes, q.Index(name))
	}
	sent := make(map[string]bool, len(keys))
	locals := make([][]rdf.Term, len(keyVars))
	for _, key := range keys {
		q.keys.wanted[keyText(key)] = true
		for i, index := range q.keys.indexes {
			locals[i] = q.mapping.down(q.variables[index].first, key[i])
		}
		for local := range combinations(locals) {
			if text := keyText(local); !sent[text] {
				sent[text] = true
				q.Keys = append(q.Keys, slices.Clone(local))
			}
		}
	}
}

// Solutions yields the global solutions that a local one, in the order of Vars, stands for. With each comes whether
// another local solution may stand for it too. The slice is valid until the next one is yielded.
func (q *Query) Solutions(local []rdf.Term) iter.Seq2[[]rdf.Term, bool] {
	return func(yield func([]rdf.Term, bool) bool) {
		if q.isUntouched(local) {
			yield(local[:len(q.variables)], q.spellings)
			return
		}
		globals := make([][]rdf.Term, len(q.variables))
		for i, v := range q.variables {
			globals[i] = q.globalsOf(v, local)
		}
		for solution := range combinations(globals) {
			if q.keys.has(solution) && !yield(solution, q.spellings || q.hasSpellings(solution)) {
				return
			}
		}
	}
}

// isUntouched reports whether no rule bears on a local solution, which is true of most.
func (q *Query) isUntouched(local []rdf.Term) bool {
	for i, term := range local {
		isAlias := i >= len(q.variables) && !term.IsZero()
		if isAlias || term.IsIRI() && (q.mapping.isSource(term) || q.mapping.isTarget(term)) {
			return false
		}
	}
	return true
}

// globalsOf returns the global terms that all uses of a variable agree on.
func (q *Query) globalsOf(v *variable, local []rdf.Term) []rdf.Term {
	globals := q.mapping.up(v.first, local[v.column])
	for _, u := range v.later {
		term := local[v.column]
		if u.alias != "" && !local[u.column].IsZero() {
			term = local[u.column]
		}
		here := q.mapping.up(u.at, term)
		globals = slices.DeleteFunc(slices.Clone(globals), func(global rdf.Term) bool { return !slices.Contains(here, global) })
	}
	return globals
}

// hasSpellings reports whether a term of a global solution may have several local terms.
func (q *Query) hasSpellings(solution []rdf.Term) bool {
	return slices.ContainsFunc(solution, q.mapping.isTarget)
}

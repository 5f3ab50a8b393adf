package sparql

import (
	"strconv"

	"github.com/fedquery/fedquery/rdf"
)

// names makes up variables that the query does not use.
//
// The blank node _:x becomes ?_x where that name is free. The printer relies on this to hide a variable again.
type names struct {
	text string
	// variables holds the query's own, and labelled the names that its blank nodes would take.
	// Both are filled on first use, since most queries need no new name.
	variables, labelled map[string]bool
	blanks              map[string]labelledBlank
	lastBlank, lastKey  int
}

type labelledBlank struct {
	variable rdf.Term
	// block is the basic graph pattern that the label belongs to.
	block *block
}

func (n *names) survey() {
	if n.variables != nil {
		return
	}
	n.variables, n.labelled, n.blanks = map[string]bool{}, map[string]bool{}, map[string]labelledBlank{}
	l := lexer{text: n.text}
	for t := l.next(); t.kind != tokenEnd && t.kind != tokenFault; t = l.next() {
		switch t.kind {
		case tokenVariable:
			n.variables[t.text] = true
		case tokenBlank:
			n.labelled["_"+t.text] = true
		}
	}
}

// fresh returns the stem with the next number after *last that makes a free name.
func (n *names) fresh(stem string, last *int) string {
	n.survey()
	for {
		*last++
		if name := stem + strconv.Itoa(*last); !n.variables[name] && !n.labelled[name] {
			return name
		}
	}
}

func (n *names) anonymous() string { return n.fresh("_b", &n.lastBlank) }

// forLabel returns a blank node's variable, and false if the label belongs to another block.
func (n *names) forLabel(label string, b *block) (rdf.Term, bool) {
	n.survey()
	blank, known := n.blanks[label]
	if !known {
		name := "_" + label
		if n.variables[name] || !isVariableName(name) {
			name = n.anonymous()
		}
		blank = labelledBlank{rdf.Variable(name), b}
		n.blanks[label] = blank
	}
	return blank.variable, blank.block == b
}

// scope holds the variables that are in scope, in order of first appearance. Unlike algebra.Vars it stays linear on
// thousands of them.
type scope struct {
	vars []string
	has  map[string]bool
	// hasBlanks says that the solutions also bind variables that stand for blank nodes.
	hasBlanks bool
}

func (s *scope) add(names ...string) {
	if s.has == nil {
		s.has = map[string]bool{}
	}
	for _, name := range names {
		if !s.has[name] {
			s.has[name] = true
			s.vars = append(s.vars, name)
		}
	}
}

func (s *scope) merge(inner *scope) {
	s.add(inner.vars...)
	s.hasBlanks = s.hasBlanks || inner.hasBlanks
}

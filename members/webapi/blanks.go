package webapi

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"github.com/fedquery/fedquery/rdf"
)

// blankLabels names the blank nodes that stand for rows by what is said of them, so that an item has the same ones in
// a lookup as in a listing. It counts the look-alikes of one call, which a filter keeps or drops together.
type blankLabels map[[sha256.Size]byte]int

// isRow knows the labels that RML gives to rows. The others are made of data, and so are the same everywhere.
func isRow(term rdf.Term) bool { return term.IsBlank() && strings.HasPrefix(term.Value(), "\x1f") }

// cluster is some blank nodes that triples connect.
type cluster struct {
	// merged, unless nil, is the cluster that this one has become part of.
	merged *cluster
	text   []byte
	size   int
	label  string
}

func (c *cluster) root() *cluster {
	for c.merged != nil {
		if c.merged.merged != nil {
			c.merged = c.merged.merged
		}
		c = c.merged
	}
	return c
}

// assign replaces the labels in the triples of a page.
func (l blankLabels) assign(triples []rdf.Triple) {
	clusters, numbers := map[rdf.Term]*cluster{}, map[rdf.Term]int{}
	of := func(term rdf.Term) *cluster {
		if clusters[term] == nil {
			clusters[term] = &cluster{}
		}
		return clusters[term].root()
	}
	for _, t := range triples {
		if isRow(t.Subject) && isRow(t.Object) && of(t.Subject) != of(t.Object) {
			of(t.Object).merged = of(t.Subject)
		}
	}
	for _, t := range triples {
		row := t.Subject
		if !isRow(row) {
			row = t.Object
		}
		if !isRow(row) {
			continue
		}
		c := of(row)
		for _, term := range t.Terms() {
			if !isRow(term) {
				c.text = append(term.Append(c.text), ' ')
				continue
			}
			if numbers[term] == 0 {
				c.size++
				numbers[term] = c.size
			}
			c.text = fmt.Appendf(c.text, "%d ", numbers[term])
		}
	}
	relabel := func(term rdf.Term) rdf.Term {
		if !isRow(term) {
			return term
		}
		c := of(term)
		if c.label == "" {
			sum := sha256.Sum256(c.text)
			l[sum]++
			c.label = fmt.Sprintf("\x1f%.16x_%d_", sum, l[sum])
		}
		return rdf.Blank(fmt.Sprint(c.label, numbers[term]))
	}
	for i, t := range triples {
		triples[i].Subject, triples[i].Object = relabel(t.Subject), relabel(t.Object)
	}
}

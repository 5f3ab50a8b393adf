package syntax

import (
	"strconv"
	"strings"

	"github.com/fedquery/fedquery/rdf"
)

// blanks makes a document's blank nodes. It needs no table: a label of the document's that could be taken for a
// generated one is moved out of the way.
type blanks struct {
	prefix string
	count  int
}

const generatedLabel = "anon"

func (b *blanks) fresh() rdf.Term {
	b.count++
	return rdf.Blank(b.prefix + generatedLabel + strconv.Itoa(b.count))
}

func (b *blanks) labelled(label string) rdf.Term {
	if strings.HasPrefix(label, generatedLabel) {
		label = generatedLabel + "_" + label
	}
	return rdf.Blank(b.prefix + label)
}

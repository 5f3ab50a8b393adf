// Package algebra is the SPARQL algebra, under the specification's names.
//
// Trees are immutable: a rewrite builds new nodes and shares the rest. A variable is an [rdf.Variable] inside a
// pattern and a plain name in a list. Patterns hold no blank nodes, since the parser turns them into variables with
// names that the query does not use.
//
// This package is part of the stable API, since members are handed its nodes. Fields and types may be added, so a
// member declines every node that it does not know.
package algebra

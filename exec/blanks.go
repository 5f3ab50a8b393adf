package exec

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr"
	"github.com/fedquery/fedquery/sparql/expr/cdt"
)

// A blank node's label starts with its scope, so that no table of blank nodes is needed:
//
//	r3x17_   response 17, which came from member 3
//	q3_      member 3, whose labels hold for the whole query, or which keeps its dataset
//	c17_     call 17 of a Loader
//	t17_     row 17 of a CONSTRUCT

func (x *Execution) newScope(kind string) string {
	return kind + strconv.FormatInt(x.scopes.Add(1), 10) + "_"
}

func responseScopes(member *plan.Member) string { return "r" + strconv.Itoa(member.ID) + "x" }

func queryScope(member *plan.Member) string { return "q" + strconv.Itoa(member.ID) + "_" }

// nextScope returns the label prefix for a member's next response or call.
func (x *Execution) nextScope(member *plan.Member) string {
	if member.Traits.Blanks == members.BlanksPerQuery {
		return queryScope(member)
	}
	if _, ok := member.Source.(members.Evaluator); ok {
		x.memberNames.Store(strconv.Itoa(member.ID), member.Name)
		return x.newScope(responseScopes(member))
	}
	return x.newScope("c")
}

// Scoped puts prefix before the label of every blank node in term.
func Scoped(term rdf.Term, prefix string) rdf.Term {
	switch {
	case term.IsIRI(), term.IsLiteral() && !cdt.Is(term):
		return term
	case term.IsBlank():
		return rdf.Blank(prefix + term.Value())
	case term.IsTriple():
		return algebra.MapTerm(term, func(part rdf.Term) rdf.Term { return Scoped(part, prefix) })
	}
	return expr.RelabelBlanks(term, func(label string) string { return prefix + label })
}

// responseOf returns the member and the response that a blank node came from, if its label holds for no longer.
func responseOf(term rdf.Term) (member, response string, ok bool) {
	if term.IsTriple() {
		for _, part := range term.Triple().Terms() {
			member, response, ok = responseOf(part)
			if ok {
				break
			}
		}
		return member, response, ok
	}
	if !term.IsBlank() || !strings.HasPrefix(term.Value(), "r") {
		return "", "", false
	}
	prefix, _, _ := strings.Cut(term.Value()[1:], "_")
	return strings.Cut(prefix, "x")
}

func hasResponseBlank(row Row, columns []int) bool {
	for _, column := range columns {
		if _, _, ok := responseOf(row[column]); ok {
			return true
		}
	}
	return false
}

// ErrBlankIdentity is wrapped by the error of a query whose answer depends on whether blank nodes from two responses
// of one member are the same node, which the protocol cannot tell.
var ErrBlankIdentity = errors.New("blank nodes from different responses cannot be compared")

func (x *Execution) blankIdentityError(memberID, variable string) error {
	name, _ := x.memberNames.Load(memberID)
	return fmt.Errorf("?%s holds blank nodes of member <%s>, and %w; match them inside one SERVICE clause of a "+
		"SPARQL endpoint, or keep them out with FILTER(!isBlank(?%[1]s))", variable, name, ErrBlankIdentity)
}

// blankWatch remembers, for each member, from which response the blank nodes in one column came.
type blankWatch map[string]string

const severalResponses = "several"

// see notes a term. If it is a blank node that holds for one response, see returns its member.
func (w *blankWatch) see(term rdf.Term) (member string, ok bool) {
	member, response, ok := responseOf(term)
	if !ok {
		return "", false
	}
	if *w == nil {
		*w = blankWatch{}
	}
	if seen := (*w)[member]; seen != "" && seen != response {
		response = severalResponses
	}
	(*w)[member] = response
	return member, true
}

// conflicts reports whether two columns hold blank nodes from different responses of the member.
func (w blankWatch) conflicts(other blankWatch, member string) bool {
	a, b := w[member], other[member]
	return a != "" && b != "" && (a != b || a == severalResponses)
}

// distinguishing passes rows on to take for as long as the blank nodes in each watched column can be told apart.
func (x *Execution) distinguishing(vars, watched algebra.Vars, take emitFunc) emitFunc {
	columns, watches := columnsOf(vars, watched), make([]blankWatch, len(watched))
	return func(rows []Row) error {
		for _, row := range rows {
			for i, column := range columns {
				if member, ok := watches[i].see(at(row, column)); ok && watches[i][member] == severalResponses {
					return x.blankIdentityError(member, watched[i])
				}
			}
		}
		return take(rows)
	}
}

// comparable returns a check that the variables which e compares with each other can be compared.
func (x *Execution) comparable(e algebra.Expr, vars algebra.Vars) func(Row) error {
	var pairs [][2]int
	for part := range algebra.Parts(e) {
		call, ok := part.(*algebra.Call)
		if !ok || !slices.Contains([]string{"=", "!=", "SAMETERM", "IN", "NOT IN"}, call.Name) {
			continue
		}
		for _, other := range call.Args[1:] {
			if a, b := plainColumn(call.Args[0], vars), plainColumn(other, vars); a != noColumn && b != noColumn {
				pairs = append(pairs, [2]int{a, b})
			}
		}
	}
	return func(row Row) error {
		for _, pair := range pairs {
			memberA, responseA, ok := responseOf(row[pair[0]])
			if memberB, responseB, _ := responseOf(row[pair[1]]); ok && memberA == memberB && responseA != responseB {
				return x.blankIdentityError(memberA, vars[pair[0]])
			}
		}
		return nil
	}
}

// plainColumn returns the column that e reads, if e is nothing but a variable.
func plainColumn(e algebra.Expr, vars algebra.Vars) int {
	if term, ok := e.(*algebra.Term); ok && term.Term.IsVariable() {
		return columnOf(vars, term.Term.Value())
	}
	return noColumn
}

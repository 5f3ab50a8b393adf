package exec

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
)

// argumentsOf returns the arguments that a key gives a call, or why it gives none.
func argumentsOf(node *plan.Load, key Row) (arguments map[string]rdf.Term, problem string) {
	arguments = make(map[string]rdf.Term, len(node.Params))
	for _, param := range node.Params {
		value := param.Value
		if value.IsVariable() {
			value = at(key, columnOf(node.KeyVars, value.Value()))
		}
		if !value.IsZero() {
			arguments[param.Name] = value
		}
	}
	for _, parameter := range node.Member.Traits.Parameters {
		if fault := faultOf(arguments[parameter.Name], parameter); fault != "" {
			return arguments, fmt.Sprintf("the value for %q %s", parameter.Name, fault)
		}
	}
	return arguments, ""
}

func faultOf(value rdf.Term, parameter members.Parameter) string {
	datatype := value.Datatype()
	if value.IsIRI() || value.Language() != "" {
		datatype = rdf.XSDString
	}
	switch {
	case value.IsZero() && parameter.Required:
		return "is unbound"
	case value.IsBlank():
		return "is a blank node"
	case value.IsTriple():
		return "is a triple term"
	case !value.IsZero() && parameter.Datatype != "" && datatype != parameter.Datatype:
		return fmt.Sprintf("has the datatype <%s>, not <%s>", datatype, parameter.Datatype)
	}
	return ""
}

// callLog counts what became of the rows that reached each PARAMS clause.
type callLog struct {
	mu      sync.Mutex
	clauses map[string]*clauseLog
}

type clauseLog struct {
	member string
	silent bool

	mu                       sync.Mutex
	accepted, calls, missing int
	rejected                 map[string]int
}

// clause returns the log of a clause, which the plans that are made for it at run time share.
func (l *callLog) clause(node *plan.Load) *clauseLog {
	key := fmt.Sprint(node.Member.ID, node.Silent)
	for _, param := range node.Params {
		key += " " + param.Name
		if param.Value.IsVariable() {
			key += param.Value.String()
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.clauses == nil {
		l.clauses = map[string]*clauseLog{}
	}
	if l.clauses[key] == nil {
		l.clauses[key] = &clauseLog{member: node.Member.Name, silent: node.Silent, rejected: map[string]int{}}
	}
	return l.clauses[key]
}

// count notes a row, which was accepted unless it has a problem.
func (c *clauseLog) count(problem string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if problem == "" {
		c.accepted++
	} else {
		c.rejected[problem]++
	}
}

func (c *clauseLog) answered(notFound bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.calls++
	if notFound {
		c.missing++
	}
}

// report warns of rejected rows, and returns an error if a clause rejected all of them.
func (l *callLog) report(j *journal.Journal) (err error) {
	for _, key := range slices.Sorted(maps.Keys(l.clauses)) {
		clause := l.clauses[key]
		var reasons []string
		for _, problem := range slices.Sorted(maps.Keys(clause.rejected)) {
			count, noun := clause.rejected[problem], "rows"
			if count == 1 {
				noun = "row"
			}
			reasons = append(reasons, fmt.Sprintf("in %d %s %s", count, noun, problem))
		}
		switch because := strings.Join(reasons, "; "); {
		case because != "" && clause.accepted == 0 && !clause.silent:
			err = cmp.Or[error](err, &MemberError{clause.member, fmt.Errorf("every row was rejected by PARAMS: %s", because)})
		case because != "":
			j.Warn("member <%s>: rows were rejected by PARAMS and made no call: %s", clause.member, because)
		}
		if clause.calls > 0 && clause.missing == clause.calls {
			j.Warn("member <%s>: every call (%d) was answered with 404 or 410; check its address", clause.member, clause.calls)
		}
	}
	return err
}

// admission returns the check that a join makes for every row, so that rows are counted and not just distinct keys.
func (x *Execution) admission(node *plan.Load) func(ctx context.Context, key Row) (bool, error) {
	clause := x.calls.clause(node)
	return func(ctx context.Context, key Row) (bool, error) {
		arguments, problem := argumentsOf(node, key)
		clause.count(problem)
		if problem == "" {
			return true, nil
		}
		texts := make(map[string]string, len(arguments))
		for name, value := range arguments {
			texts[name] = value.Value()
		}
		return false, journal.Reject(ctx, journal.Rejection{Member: node.Member.Name, Parameters: texts, Reason: problem})
	}
}

// callScope returns the scope of the blank nodes of a call. Those of a call with PARAMS are its own, whatever the
// member promises as an Evaluator.
func (x *Execution) callScope(member *plan.Member) string {
	if len(member.Traits.Parameters) > 0 {
		return x.newScope("c")
	}
	return x.nextScope(member)
}

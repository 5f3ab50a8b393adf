package fno

import (
	"errors"
	"fmt"
	"slices"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/sparql/expr"
)

// Expression returns a SPARQL expression as a function, with a parameter for each of its variables.
// Where it has no value and a variable is unbound or empty, there is no result. Otherwise that is an error.
func Expression(e algebra.Expr) (Function, error) {
	for part := range algebra.Parts(e) {
		if _, isExists := part.(*algebra.Exists); isExists {
			return Function{}, errors.New("EXISTS needs a graph, and an expression in a mapping has only its row")
		}
		if call, ok := part.(*algebra.Function); ok && !expr.Known(call.IRI) {
			return Function{}, fmt.Errorf("the function <%s> is unknown", call.IRI)
		}
	}
	if expr.Volatile(e) {
		return Function{}, errors.New("RAND, UUID, STRUUID, BNODE and NOW would give a row another value each time " +
			"that it is read; for a key, take the SHA256 of its values")
	}
	variables := algebra.ExprVars(e)
	env := expr.Env{Slot: func(name string) int { return slices.Index(variables, name) }}
	var fault error
	checking := env
	checking.Warn = func(message string) { fault = errors.New(message) }
	expr.Compile(e, checking)

	var parameters []Parameter
	for _, name := range variables {
		parameters = append(parameters, optional(parameter(name)))
	}
	evaluate := expr.Compile(e, env)
	return each(func(row []rdf.Term) ([]rdf.Term, error) {
		switch result := evaluate(row); {
		case !result.IsZero():
			return []rdf.Term{result}, nil
		case slices.ContainsFunc(row, isEmpty):
			return nil, nil
		}
		return nil, &lazyError{e, env, slices.Clone(row)}
	}, parameters...)(), fault
}

// lazyError works out why an expression has no value only if it is asked, since that is slow.
type lazyError struct {
	expression algebra.Expr
	env        expr.Env
	row        []rdf.Term
}

func (e *lazyError) Error() string { return expr.Cause(e.expression, e.env, e.row) }

package sources

import (
	"slices"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/planner/logical"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// service translates a SERVICE clause that the engine evaluates.
func (s *Selection) service(service *algebra.Service) logical.Node {
	if service.Name.IsVariable() {
		return logical.New(&logical.Deferred{By: service.Name.Value(), Pattern: service})
	}
	member, err := s.Resolve(service.Name)
	if err != nil {
		s.Fail(err)
		return logical.Nothing(algebra.Possible(service))
	}
	filled := fillsParameters(member) && len(service.Params) == 0
	var params []algebra.Param
	if !filled {
		params = s.checkParams(member, withConstants(member, service))
	}
	s.checkPredicates(member, service.Input)
	if !isEvaluator(member) || len(params) > 0 {
		call := s.call(member, s.Translate(service.Input, logical.Scope{}))
		call.Params, call.Silent = params, service.Silent
		return logical.New(call)
	}
	n := s.Translate(service.Input, logical.Scope{Remote: true, Target: logical.Target{Members: []*plan.Member{member}}, Clause: service.Input})
	if service.Silent {
		return logical.New(&logical.Silent{Member: member, Input: n})
	}
	return n
}

func (s *Selection) call(member *plan.Member, input logical.Node) *logical.Call {
	predicates, known := s.predicates.Load(member)
	if !known {
		predicates, _ = s.predicates.LoadOrStore(member, s.predicatesFor(member))
	}
	return &logical.Call{Member: member, Predicates: predicates.([]rdf.Term), Input: input}
}

// Resolve returns the member that a SERVICE clause names.
func (s *Selection) Resolve(name rdf.Term) (*plan.Member, error) {
	if !name.IsIRI() {
		return nil, diag.Errorf("SERVICE needs an IRI, but got %v", name)
	}
	if member := s.Catalog.Listed(name.Value()); member != nil {
		return member, nil
	}
	return s.Catalog.Unlisted(name.Value())
}

// checkParams returns the entries of PARAMS that can have a value.
func (s *Selection) checkParams(member *plan.Member, params []algebra.Param) (usable []algebra.Param) {
	declared := member.Traits.Parameters
	names := make([]string, len(declared))
	for i, parameter := range declared {
		names[i] = parameter.Name
	}
	for _, param := range params {
		switch at := slices.Index(names, param.Name); {
		case len(declared) == 0:
			s.Fail(diag.Errorf("member <%s> takes no parameters; remove PARAMS from its SERVICE clause", member.Name))
		case at < 0:
			s.Fail(diag.Errorf("member <%s> has no parameter %q; did you mean %q?", member.Name, param.Name, diag.Nearest(param.Name, names)))
		case param.Value.IsVariable() && !s.Bound[param.Value.Value()] && !declared[at].Required:
			s.warn("nothing binds %v, so member <%s> is called without %q", param.Value, member.Name, param.Name)
		default:
			usable = append(usable, param)
		}
	}
	for _, parameter := range declared {
		given := func(param algebra.Param) bool { return param.Name == parameter.Name }
		if parameter.Required && !slices.ContainsFunc(params, given) {
			s.Fail(diag.Errorf("member <%s> requires the parameter %q; write SERVICE <%[1]s> PARAMS(?value AS %[2]q) { … }",
				member.Name, parameter.Name))
		}
	}
	return usable
}

// predicatesFor returns every predicate that the query can ask of a Loader, or nil if it can ask for any. All uses of
// a call share one graph, so this spans the whole query.
func (s *Selection) predicatesFor(member *plan.Member) []rdf.Term {
	var clauses []algebra.Op
	if !s.HasLocalData && slices.Contains(s.Home, member) {
		clauses = append(clauses, s.Query)
	}
	for op := range algebra.All(s.Query) {
		if service, ok := op.(*algebra.Service); ok && (!service.Name.IsIRI() || s.Catalog.Listed(service.Name.Value()) == member) {
			clauses = append(clauses, service.Input)
		}
	}
	predicates := []rdf.Term{}
	for op := range ownPatterns(algebra.JoinOf(clauses...)) {
		switch op := op.(type) {
		case *algebra.Graph:
			return nil
		case *algebra.BGP:
			for _, t := range op.Patterns {
				if !t.Predicate.IsIRI() {
					return nil
				}
				predicates = append(predicates, t.Predicate)
			}
		case *algebra.PathPattern:
			links, complete := linksOf(op.Path)
			if !complete {
				return nil
			}
			predicates = append(predicates, links...)
		}
	}
	return predicates
}

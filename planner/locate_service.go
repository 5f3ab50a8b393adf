package planner

import (
	"slices"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/journal"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// locateService handles a SERVICE clause that the engine evaluates. Locating an assignment again changes nothing,
// unless substitution has put terms into it that the member cannot be sent.
func (p *planner) locateService(service *algebra.Service) algebra.Op {
	if service.Name.IsVariable() {
		return service
	}
	s, err := p.resolve(service.Name)
	if err != nil {
		p.fail(err)
		return nothing(service)
	}
	located := &algebra.Service{Name: s.name, Silent: service.Silent}
	if s.parts == nil {
		located.Params = p.checkParams(s.member, service.Params)
	}
	if s.evaluator == nil && s.parts == nil {
		located.Input = p.locate(service.Input, site{})
		return located
	}
	if located.Input = p.locate(p.markLabels(service.Input), site{source: s}); service.Silent {
		return located
	}
	return located.Input
}

func (p *planner) resolve(name rdf.Term) (*source, error) {
	if s := p.sourceNamed(name); s != nil {
		return s, nil
	}
	if !name.IsIRI() {
		return nil, diag.Errorf("SERVICE needs an IRI, but got %v", name)
	}
	if member := p.Catalog.Listed(name.Value()); member != nil {
		return p.sourceOf(member, nil), nil
	}
	if isBuiltinIRI(name) {
		return nil, diag.Errorf("%v is built into an endpoint: put it inside that endpoint's SERVICE clause, "+
			"or name the endpoint with --at", name)
	}
	member, err := p.Catalog.Unlisted(name.Value())
	if err != nil {
		return nil, err
	}
	return p.sourceOf(member, nil), nil
}

// checkParams returns the entries of PARAMS that can have a value.
func (p *planner) checkParams(member *plan.Member, params []algebra.Param) (usable []algebra.Param) {
	declared := member.Traits.Parameters
	names := make([]string, len(declared))
	for i, parameter := range declared {
		names[i] = parameter.Name
	}
	for _, param := range params {
		switch at := slices.Index(names, param.Name); {
		case len(declared) == 0:
			p.fail(diag.Errorf("member <%s> takes no parameters; remove PARAMS from its SERVICE clause", member.Name))
		case at < 0:
			p.fail(diag.Errorf("member <%s> has no parameter %q; did you mean %q?", member.Name, param.Name, diag.Nearest(param.Name, names)))
		case param.Value.IsVariable() && !p.bound[param.Value.Value()] && !declared[at].Required:
			journal.From(p.ctx).Warn("nothing binds %v, so member <%s> is called without %q", param.Value, member.Name, param.Name)
		default:
			usable = append(usable, param)
		}
	}
	for _, parameter := range declared {
		given := func(param algebra.Param) bool { return param.Name == parameter.Name }
		if parameter.Required && !slices.ContainsFunc(params, given) {
			p.fail(missingParameter(member, parameter))
		}
	}
	return usable
}

func missingParameter(member *plan.Member, parameter members.Parameter) error {
	return diag.Errorf("member <%s> requires the parameter %q; write SERVICE <%[1]s> PARAMS(?value AS %[2]q) { … }",
		member.Name, parameter.Name)
}

// predicatesFor returns every predicate that the query can ask of a Loader, or nil if it can ask for any. All uses of
// a call share one graph, so this spans the whole query.
func (p *planner) predicatesFor(member *plan.Member) []rdf.Term {
	predicates, complete := []rdf.Term{}, true
	var gather func(op algebra.Op, asked bool) algebra.Op
	gather = func(op algebra.Op, asked bool) algebra.Op {
		switch op := op.(type) {
		case *algebra.Service:
			asked = !op.Name.IsIRI() || p.Catalog.Listed(op.Name.Value()) == member
		case *algebra.Graph:
			complete = complete && !asked
		case *algebra.BGP:
			for _, t := range op.Patterns {
				if asked {
					predicates, complete = append(predicates, t.Predicate), complete && t.Predicate.IsIRI()
				}
			}
		case *algebra.PathPattern:
			if asked {
				links, all := linksOf(op.Path)
				predicates, complete = append(predicates, links...), complete && all
			}
		}
		return mapPatterns(op, func(part algebra.Op) algebra.Op { return gather(part, asked) })
	}
	if gather(p.pattern, p.Data == nil && slices.Contains(p.Home, member)); !complete {
		return nil
	}
	return predicates
}

package sources

import (
	"maps"
	"slices"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/planner/logical"
	"github.com/fedquery/fedquery/planner/plan"
	"github.com/fedquery/fedquery/sparql/algebra"
)

// This file deals with the nested SERVICE clauses that a member evaluates.

// builtinServices is the ability of a member whose store may offer functions in the guise of services. They read the
// solutions of the pattern around them, so they must travel with it.
type builtinServices interface {
	IsBuiltinService(iri string) bool
	// BuiltinBinds reports whether a service binds a variable that it does not name, and from which other variable.
	BuiltinBinds(iri, variable string) (from string, ok bool)
}

// isBuiltin reports whether op is a built-in service of the member, which may be nil.
func isBuiltin(op algebra.Op, member *plan.Member) bool {
	service, ok := op.(*algebra.Service)
	if !ok || member == nil || !service.Name.IsIRI() {
		return false
	}
	builtins, ok := members.As[builtinServices](member.Source)
	return ok && builtins.IsBuiltinService(service.Name.Value())
}

// forward returns nil unless a nested SERVICE clause is the business of the scope's one member: it names nothing that
// the engine knows.
func (s *Selection) forward(service *algebra.Service, scope logical.Scope) logical.Node {
	member := scope.Members[0]
	builtin := isBuiltin(service, member)
	if scope.Outside && !builtin || !service.Name.IsIRI() || !logical.Sendable(service.Name) || len(service.Params) > 0 ||
		service.Name.Value() == member.Name || s.Catalog.Listed(service.Name.Value()) != nil {
		return nil
	}
	if inner := s.verbatim(service.Input, scope); inner == nil || logical.Has(inner, logical.HasUnsendable) {
		return nil
	}
	n := &logical.Forward{Service: service, Builtin: builtin}
	if builtin {
		around := algebra.Mentioned(scope.Clause)
		for _, name := range slices.Sorted(maps.Keys(s.Mentioned)) {
			if from, ok := bindsFrom(member, service, name); ok && around.Has(from) && !s.Bound[name] {
				n.Binds = append(n.Binds, name)
			}
		}
	}
	return logical.New(n)
}

func bindsFrom(member *plan.Member, service *algebra.Service, name string) (from string, ok bool) {
	builtins, _ := members.As[builtinServices](member.Source)
	return builtins.BuiltinBinds(service.Name.Value(), name)
}

func (s *Selection) checkForwarding(member *plan.Member, pattern logical.Node) {
	if !logical.Has(pattern, logical.HasForward) {
		return
	}
	for op := range algebra.All(logical.Algebra(pattern)) {
		if service, ok := op.(*algebra.Service); ok && !isBuiltin(service, member) {
			s.Fail(s.Catalog.MayForward(member, service.Name.Value()))
		}
	}
}

// attachBuiltins adds built-in services to the request that binds what they read, in a group that had to be split.
func (s *Selection) attachBuiltins(services []algebra.Op, rest logical.Node, scope logical.Scope) logical.Node {
	member := scope.Members[0]
	var attached logical.Node
	if builtins := s.verbatim(algebra.JoinOf(services...), scope); builtins != nil {
		s.checkForwarding(member, builtins)
		read := builtins.Props().Mentioned
		for _, name := range builtins.Props().Mentioned {
			for _, service := range services {
				from, _ := bindsFrom(member, service.(*algebra.Service), name)
				read = read.With(from)
			}
		}
		rest = s.Merge(rest)
		read = read.Only(rest.Props().Possible)
		attached = logical.ReplaceRequest(rest, func(r *logical.Request) logical.Node {
			if !r.Target.Equal(scope.Target) || !r.Props().Possible.Covers(read) {
				return nil
			}
			return request(r.Target, logical.JoinOf(r.Pattern, builtins))
		})
	}
	if attached != nil {
		return attached
	}
	// Once the member has learned what it takes, the group may go to it whole.
	if !s.IsUndecided() {
		s.Fail(diag.Errorf("SERVICE %v must be sent together with the patterns that bind its variables; "+
			"put them in one group that holds no SERVICE clause of another member", services[0].(*algebra.Service).Name))
	}
	return rest
}

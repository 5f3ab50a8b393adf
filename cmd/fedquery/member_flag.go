package main

import (
	"slices"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/holdings"
)

// chooseMember returns the member that --member names, by a service IRI or a prefixed name. A sole member needs no name.
func chooseMember[M any](name string, prefixes map[string]string, members []M, serviceIRIs func(M) []string) (chosen M, err error) {
	if name == "" && len(members) == 1 {
		return members[0], nil
	}
	if name == "" || len(members) == 0 {
		return chosen, diag.Errorf("give a description with --fd FILE, and one of its members with --member IRI")
	}
	wanted, known := holdings.Expand(name, prefixes), []string{}
	for _, member := range members {
		if slices.Contains(serviceIRIs(member), wanted) {
			return member, nil
		}
		known = append(known, serviceIRIs(member)...)
	}
	return chosen, diag.Errorf("no member has the service IRI <%s>; did you mean <%s>?", wanted, diag.Nearest(wanted, known))
}

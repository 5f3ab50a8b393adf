package federation

import (
	"cmp"
	"strings"

	"github.com/fedquery/fedquery/internal/lexical"
	"github.com/fedquery/fedquery/internal/resource"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/vocab"
)

// settings are an interface's access settings, over those of its access profile if it has one.
type settings struct{ iface, profile resource.Node }

func settingsOf(iface resource.Node) settings {
	return settings{iface, iface.Optional(vocab.FQAccessProfile)}
}

func (s settings) Optional(predicate string) resource.Node {
	own := s.iface.Optional(predicate)
	if !s.profile.Exists() {
		return own
	}
	return cmp.Or(own, s.profile.Optional(predicate))
}

// readProfile joins the member to its profile's budget, and adds the profile's headers that it does not set itself.
func (a *Access) readProfile(member resource.Node, s settings) {
	if !s.profile.Exists() {
		return
	}
	if len(s.profile.Predicates()) == 0 {
		s.profile.Problemf("fq:accessProfile is %s, which is not described; check its spelling, or add its description", s.profile.Name())
	}
	const shared = "%s is shared by all members of the access profile; move it there"
	member.Optional(vocab.FDParallelRequestLimit).Problemf(shared, "fd:parallelRequestLimit")
	for _, predicate := range []string{vocab.FQRequestsPerSecond, vocab.FQWarmUp, vocab.FQPause} {
		s.iface.Optional(predicate).Problemf(shared, short(predicate))
	}
	a.Profile, a.ParallelLimit = s.profile.Term.String(), s.profile.Optional(vocab.FDParallelRequestLimit).Int(1)
	own := map[string]bool{}
	for _, header := range a.Headers {
		own[strings.ToLower(header.Name)] = true
	}
	for _, node := range s.profile.All(vocab.FQHeader) {
		if header := readHeader(node); !own[strings.ToLower(header.Name)] {
			a.Headers = append(a.Headers, header)
		}
	}
}

// withBase puts the profile's base address before an address or template that is a relative string.
func (s settings) withBase(address resource.Node) resource.Node {
	base := readAddress(s.profile.Optional(vocab.FQBaseAddress), "")
	text := strings.TrimSpace(address.Term.Value())
	switch {
	case base == "" || !address.Exists() || address.Term.IsBlank():
	case lexical.IsAbsoluteIRI(text):
		// The profile's credentials are meant for its own origin.
		if scheme, _, _ := strings.Cut(base, ":"); !strings.HasPrefix(text, scheme+":") || authority(text) != authority(base) {
			address.Problemf(`the address is outside its profile's fq:baseAddress; write the rest of it as a string, such as "cities"`)
		}
	case text == "" || strings.HasPrefix(strings.TrimPrefix(text, "{"), "?"):
		address.Term = rdf.String(base + text)
	case strings.HasPrefix(text, "{/"):
		address.Term = rdf.String(strings.TrimSuffix(base, "/") + text)
	default:
		address.Term = rdf.String(strings.TrimSuffix(base, "/") + "/" + strings.TrimPrefix(text, "/"))
	}
	return address
}

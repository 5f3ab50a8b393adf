package federation

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/resource"
	"github.com/fedquery/fedquery/vocab"
)

// grant is a secret together with a party that gets it.
type grant struct {
	secret secret
	origin string
	// forToken is set for the server that issues OAuth2 tokens.
	forToken bool
	// trust is how the party proves who it is.
	trust trust
}

// secret has a kind for messages, and a name or value that tells it from others.
type secret struct{ kind, name, value string }

type trust struct {
	caFile, hostKey, knownHostsFile string
	skipVerify                      bool
}

func variable(name string) secret { return secret{kind: "the variable", name: name} }

func grantsOf(m Member) (grants []grant) {
	auth, tls := m.Access.Auth, m.Access.TLS
	secrets := []secret{
		variable(auth.PasswordEnv), variable(auth.TokenEnv),
		{kind: "the key", name: auth.IdentityFile}, {kind: "the key", name: cmp.Or(tls.KeyFile, tls.CertificateFile)},
	}
	if auth.Scheme != SSHKey {
		secrets = append(secrets, variable(auth.UsernameEnv)) // some APIs take their key as the user name
	}
	for _, header := range slices.Concat(m.Access.Headers, m.Call.Headers, auth.TokenParameters) {
		if name := strings.ToLower(header.Name); header.ValueEnv != "" {
			secrets = append(secrets, variable(header.ValueEnv))
		} else if slices.ContainsFunc([]string{"auth", "cookie", "key", "secret", "token"}, func(part string) bool { return strings.Contains(name, part) }) {
			secrets = append(secrets, secret{"the header", name, header.Value})
		}
	}
	trusted := trust{tls.CAFile, m.Files.HostKey, m.Files.KnownHostsFile, tls.SkipVerify}
	for _, s := range secrets {
		if s.name == "" {
			continue
		}
		grants = append(grants, grant{s, originOf(cmp.Or(m.Address, m.Template)), false, trusted})
		if auth.TokenAddress != "" {
			grants = append(grants, grant{s, originOf(auth.TokenAddress), true, trusted})
		}
	}
	return grants
}

// guard knows where the stored descriptions send each of their secrets.
type guard struct {
	secrets map[secret]bool
	grants  []grant
}

// guardOf reads a copy of the document, whose problems an overlay may yet mend.
func guardOf(document *resource.Document) guard {
	stored, g := documentOf(slices.Collect(document.Statements())), guard{secrets: map[secret]bool{}}
	r := newReader()
	for _, node := range memberNodes(stored) {
		g.grants = append(g.grants, grantsOf(r.member(node))...)
	}
	for _, profile := range stored.With(vocab.FQBaseAddress) {
		g.grants = append(g.grants, grantsOf(Member{
			Address: profile.Optional(vocab.FQBaseAddress).Term.Value(), Access: readAccess(resource.Node{}, profile, ""),
			Files: readHostKeys(settings{iface: profile}),
		})...)
	}
	for _, known := range g.grants {
		g.secrets[known.secret] = true
	}
	// Those that no member uses yet may go nowhere.
	for _, owner := range stored.With(vocab.TDHasSecurityConfiguration, vocab.FQHeader, vocab.FQClientCertificateFile) {
		for _, unused := range grantsOf(Member{Access: readAccess(resource.Node{}, owner, "")}) {
			g.secrets[unused.secret] = true
		}
	}
	return g
}

// check refuses a member that would send a stored secret to a party that the stored descriptions do not name for it.
func (g guard) check(node resource.Node, m Member) {
	for _, wanted := range grantsOf(m) {
		if wanted.origin == "" || !g.secrets[wanted.secret] || slices.Contains(g.grants, wanted) {
			continue
		}
		node = node.Within(memberLabel(node))
		if slices.ContainsFunc(g.grants, func(known grant) bool { known.trust = wanted.trust; return known == wanted }) {
			node.Problemf("an overlay cannot change how %s is identified, since it gets %s %s; change the description itself",
				wanted.origin, wanted.secret.kind, wanted.secret.name)
		} else {
			node.Problemf("an overlay would send %s %s to %s, and the description does not; change the description itself, "+
				"or give the member other credentials in the overlay", wanted.secret.kind, wanted.secret.name, wanted.origin)
		}
		return
	}
}

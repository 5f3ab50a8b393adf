package federation

import (
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/resource"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/vocab"
)

// unknownTerms finds, at its first use, each term that looks like one of a description but would be ignored.
func unknownTerms(document *resource.Document) (unknown []*diag.Error) {
	known := slices.Concat(vocab.FDTerms(), vocab.FQTerms())
	seen := map[string]bool{}
	for s := range document.Statements() {
		for _, term := range [...]rdf.Term{s.Predicate, s.Object} {
			iri := term.Value()
			if !term.IsIRI() || seen[iri] {
				continue
			}
			seen[iri] = true
			if (strings.HasPrefix(iri, vocab.FD) || strings.HasPrefix(iri, vocab.FQ)) && !slices.Contains(known, iri) {
				unknown = append(unknown, diag.At(s.Position, "unknown term %s; the nearest known term is %s", short(iri), nearest(iri, known)))
			}
			other := withOtherScheme(iri)
			for prefix, namespace := range namespaces {
				if strings.HasPrefix(other, namespace) && !seen[prefix] {
					seen[prefix] = true
					unknown = append(unknown,
						diag.At(s.Position, "unknown namespace <%s>; %s: is <%s>", withOtherScheme(namespace), prefix, namespace))
				}
			}
		}
	}
	return unknown
}

func nearest(iri string, known []string) string {
	names := make([]string, len(known))
	for i, term := range known {
		names[i] = short(term)
	}
	return diag.Nearest(short(iri), names)
}

// withOtherScheme swaps http and https, a slip that is easy to make since the namespaces differ in this.
func withOtherScheme(iri string) string {
	if rest, ok := strings.CutPrefix(iri, "https:"); ok {
		return "http:" + rest
	}
	return "https:" + strings.TrimPrefix(iri, "http:")
}

// place says where a setting has an effect.
type place struct {
	predicate string
	on        holder
	// protocols is nil for all.
	protocols []Protocol
}

type holder string

const (
	onMember    holder = "member"
	onInterface holder = "interface"
)

var httpProtocols = []Protocol{SPARQL, TPF, BrTPF, WebAPI, GraphQL, File}

var places = []place{
	{vocab.FDParallelRequestLimit, onMember, nil},
	{vocab.FDVocabularyMappingsFile, onMember, nil},
	{vocab.FDWrapper, onMember, []Protocol{WebAPI, Bolt, GraphQL, File, SQL}},
	{vocab.FQBaseIRI, onMember, []Protocol{SQL}},
	{vocab.FQBindJoin, onMember, []Protocol{SPARQL, TPF, BrTPF, Bolt, GraphQL, SQL}},
	{vocab.FQBatchSize, onMember, []Protocol{SPARQL, BrTPF, Bolt, GraphQL, SQL}},
	{vocab.FQPassService, onMember, []Protocol{SPARQL}},
	{vocab.FQFullPushdown, onMember, []Protocol{SPARQL}},
	{vocab.FQTypedStrings, onMember, []Protocol{SPARQL}},
	{vocab.FQNormalizeIntegers, onMember, []Protocol{SPARQL, GraphQL}},
	{vocab.TDHasSecurityConfiguration, onInterface, nil},
	{vocab.FQConnectTimeout, onInterface, nil},
	{vocab.FQReadTimeout, onInterface, nil},
	{vocab.FQHeader, onInterface, httpProtocols},
	{vocab.FQUserAgent, onInterface, nil},
	{vocab.FQMethod, onInterface, []Protocol{SPARQL, WebAPI}},
	{vocab.FQAccessProfile, onInterface, nil},
	{vocab.FQCAFile, onInterface, nil},
	{vocab.FQClientCertificateFile, onInterface, nil},
	{vocab.FQClientKeyFile, onInterface, nil},
	{vocab.FQSkipTLSVerify, onInterface, nil},
	{vocab.FQRequestsPerSecond, onInterface, nil},
	{vocab.FQWarmUp, onInterface, nil},
	{vocab.FQPause, onInterface, nil},
	{vocab.FQCache, onInterface, nil},
	{vocab.FQCacheLifetime, onInterface, []Protocol{SPARQL, TPF, BrTPF, WebAPI, Bolt, GraphQL}},
	{vocab.FQRetry, onInterface, nil},
	{vocab.FQBackoffStart, onInterface, nil},
	{vocab.FQBackoffCap, onInterface, nil},
	{vocab.FQOnStatus, onInterface, httpProtocols},
	{vocab.FQContentType, onInterface, []Protocol{WebAPI, File}},
	{vocab.FQBodyTemplate, onInterface, []Protocol{WebAPI}},
	{vocab.FQPart, onInterface, []Protocol{WebAPI}},
	{vocab.FQSafe, onInterface, []Protocol{WebAPI}},
	{vocab.FQPagination, onInterface, []Protocol{WebAPI, File}},
	{vocab.FQErrorIf, onInterface, []Protocol{WebAPI}},
	{vocab.FQLookupOf, onMember, []Protocol{WebAPI}},
	{vocab.FQNameFilter, onInterface, []Protocol{File}},
	{vocab.FQSkipFailedFiles, onInterface, []Protocol{File}},
	{vocab.FQKnownHostsFile, onInterface, []Protocol{File}},
	{vocab.FQHostKey, onInterface, []Protocol{File}},
	{vocab.FQDatabase, onInterface, []Protocol{Bolt}},
}

// warnOfUnreadSettings names each setting that nothing has read. It must come after all reading. An overlay leaves
// behind the nodes that it replaces, so with one only the nodes that are in use count.
func warnOfUnreadSettings(document *resource.Document, overlaid bool) {
	unread := document.Unread()
	if len(unread) == 0 {
		return
	}
	known := slices.Concat(vocab.FDTerms(), vocab.FQTerms(), []string{
		vocab.TDHasSecurityConfiguration, vocab.WoTSecName, vocab.WoTSecIn, vocab.WoTSecToken, vocab.WoTSecScopes,
		vocab.WoTSecFlow, vocab.HydraTemplate, vocab.HydraMapping, vocab.HydraVariable, vocab.HydraRequired,
	})
	// A warning about a setting stands for those that are nested in it.
	covered := map[rdf.Term]bool{}
	for s := range document.Statements() {
		iri := s.Predicate.Value()
		isSetting := slices.Contains(known, iri) || strings.HasPrefix(iri, vocab.FD) || strings.HasPrefix(iri, vocab.FQ)
		if isSetting && !document.WasRead(s.Object) {
			covered[s.Object] = true
		}
	}
	for _, s := range unread {
		if !slices.Contains(known, s.Predicate.Value()) || covered[s.Subject] {
			continue
		}
		term := short(s.Predicate.Value())
		i := slices.IndexFunc(places, func(p place) bool { return p.predicate == s.Predicate.Value() })
		switch inUse := document.WasRead(s.Subject); {
		case inUse && i >= 0:
			document.Warnf(s.Position, "%s is ignored here; move it to the %s", term, places[i].on)
		case inUse:
			document.Warnf(s.Position, "%s is ignored here; move it to where the manual has it, or remove it", term)
		case !overlaid:
			covered[s.Subject] = true
			document.Warnf(s.Position, "%s is ignored, since it stands on %s, which no member uses",
				term, document.Node(s.Subject).Name())
		}
	}
}

// checkPlaces warns of settings that stand on a member or an interface that has no use for them.
func checkPlaces(member, iface resource.Node, protocol Protocol) {
	given := append(member.Predicates(), iface.Predicates()...)
	for _, place := range places {
		if !slices.Contains(given, place.predicate) {
			continue
		}
		right, wrong := member, iface
		if place.on == onInterface {
			right, wrong = iface, member
		}
		if right.Term != wrong.Term {
			for _, value := range wrong.All(place.predicate) {
				value.Warnf("%s is ignored here; move it to the %s", short(place.predicate), place.on)
			}
		}
		if protocol != "" && place.protocols != nil && !slices.Contains(place.protocols, protocol) {
			for _, value := range right.All(place.predicate) {
				value.Warnf("%s has no effect with %s; remove it", short(place.predicate), short(protocol.rule().iri))
			}
		}
	}
}

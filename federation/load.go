package federation

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/payload"
	"github.com/fedquery/fedquery/internal/resource"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/vocab"
)

// Load reads and merges description files, each in the RDF syntax that its name tells. It makes no request and reads
// no environment variable. With no paths it returns an empty Federation.
//
// The error lists every problem, one a line, with its file and place. It has an Unwrap() []error method.
func Load(paths ...string) (*Federation, error) { return Sources{Descriptions: paths}.Load() }

// Sources are all that a Federation is read from.
type Sources struct {
	// Descriptions are the paths of files, which are merged.
	Descriptions []string
	// Overlays are laid over them in order. None can send a secret of the descriptions to another origin.
	Overlays []Overlay
	// ExecID replaces {{execId}} in addresses and in the names of files. The default is the time and a random part.
	ExecID string
}

// Load is like the function [Load].
func (s Sources) Load() (*Federation, error) {
	if s.ExecID = cmp.Or(s.ExecID, payload.NewExecID()); !isMadeOf(s.ExecID, "-_.") || strings.HasPrefix(s.ExecID, ".") {
		return nil, diag.Errorf("the execution ID %q must be letters, digits, -, _ and ., with no . at its start", s.ExecID)
	}
	document, paths := &resource.Document{}, s.Descriptions
	complete := true
	for _, path := range paths {
		complete = document.AddFile(path) && complete
	}
	fillExecID(document, s.ExecID)
	var stored guard
	if len(s.Overlays) > 0 {
		stored = guardOf(document)
	}
	for _, overlay := range s.Overlays {
		complete = overlay.apply(document) && complete
		fillExecID(document, s.ExecID)
	}
	if !complete {
		// Half a file would only add problems that are not there.
		return nil, document.Err()
	}

	unknown := unknownTerms(document)
	reader := newReader()
	federation := &Federation{Prefixes: document.Prefixes()}
	nodes := memberNodes(document)
	federation.Members = slices.Grow(federation.Members, len(nodes))
	for _, node := range nodes {
		member := reader.member(node)
		if len(s.Overlays) > 0 {
			stored.check(node, member)
		}
		federation.Members = append(federation.Members, member)
	}
	checkLookups(federation.Members, nodes)
	if len(federation.Members) == 0 && len(paths) > 0 {
		document.Problemf(diag.Position{File: paths[0]}, "the description has no member; add an "+
			"fd:RDFBasedFederationMember or fd:WrappedFederationMember, where fd: is <%s>", vocab.FD)
	}

	// A misspelt term is often the cause of a problem, so then it is listed with the problems.
	report := document.Warnf
	if document.Err() != nil {
		report = document.Problemf
	}
	for _, term := range unknown {
		report(term.Position, "%s", term.Message)
	}
	if err := document.Err(); err != nil {
		return nil, err
	}
	warnOfUnreadSettings(document, len(s.Overlays) > 0)
	for _, warning := range document.Warnings() {
		federation.Warnings = append(federation.Warnings, warning.Error())
	}
	return federation, nil
}

func fillExecID(document *resource.Document, id string) {
	places := []string{vocab.FQLocation, vocab.FDEndpointAddress, vocab.FDExampleFragmentAddress, vocab.HydraTemplate, vocab.FQBaseAddress, vocab.FQErrorsFile}
	hasMacro := func(t rdf.Triple) bool {
		return strings.Contains(t.Object.Value(), payload.ExecMacro) && slices.Contains(places, t.Predicate.Value())
	}
	if len(document.Subjects(hasMacro)) == 0 {
		return
	}
	all := slices.Collect(document.Statements())
	for i, s := range all {
		if hasMacro(s.Triple) {
			all[i].Object = rdf.String(strings.ReplaceAll(s.Object.Value(), payload.ExecMacro, id))
		}
	}
	document.Replace(all)
}

// reader holds what the members of one description share.
type reader struct {
	// named holds the place where each service IRI was given.
	named map[string]resource.Node
	// checked holds the vocabulary mappings files that have been read.
	checked map[string]bool
}

func newReader() reader { return reader{named: map[string]resource.Node{}, checked: map[string]bool{}} }

func (r reader) member(node resource.Node) Member {
	node = node.Within(memberLabel(node))
	m := Member{ServiceIRIs: r.serviceIRIs(node)}
	iface := node.One(vocab.FDInterface)
	m.Protocol = readProtocol(iface)
	checkMemberClass(node, m.Protocol)
	checkPlaces(node, iface, m.Protocol)

	m.Access = readAccess(node, iface, m.Protocol)
	m.readCall(iface)
	m.readLocation(iface)
	m.readCallParameters(iface)
	m.readOptions(node, iface)
	m.Mapping = readWrapper(node, m.Protocol)
	m.readFilters(node, iface)
	m.VocabularyMappings = r.vocabularyMappings(node, m.Protocol)
	return m
}

func memberLabel(node resource.Node) string {
	if node.Term.IsIRI() {
		return "member " + node.Name()
	}
	if names := node.All(vocab.FDServiceURI); len(names) > 0 && !names[0].Term.IsBlank() {
		return "member <" + names[0].Term.Value() + ">"
	}
	return "unnamed member"
}

func (r reader) serviceIRIs(node resource.Node) (iris []string) {
	values := node.All(vocab.FDServiceURI)
	if len(values) == 0 {
		node.Problemf("fd:serviceURI is missing; add the IRI that names this member in SERVICE clauses")
	}
	own := map[string]bool{}
	for _, value := range values {
		iri := value.IRI()
		if iri == "" || own[iri] || !checkNoCredentials(value) {
			continue
		}
		if earlier, taken := r.named[iri]; taken {
			value.Problemf("<%s> already names another member, at %s; give each member its own fd:serviceURI", iri, earlier.Position)
			continue
		}
		own[iri], r.named[iri] = true, value
		iris = append(iris, iri)
	}
	return iris
}

func (m *Member) readOptions(node, iface resource.Node) {
	switch choice := node.Optional(vocab.FQBindJoin); choice.Term.Value() {
	case vocab.FQAlways:
		m.BindJoin = members.BindAlways
	case vocab.FQNever:
		m.BindJoin = members.BindNever
	default:
		choice.Problemf("fq:bindJoin must be fq:Always or fq:Never, not %s", choice.Name())
	}
	m.BatchSize = node.Optional(vocab.FQBatchSize).Int(1)

	switch m.Protocol {
	case SPARQL:
		m.NormalizeIntegers = node.Optional(vocab.FQNormalizeIntegers).Bool()
		m.FullPushdown = node.Optional(vocab.FQFullPushdown).Bool()
		m.TypedStrings = node.Optional(vocab.FQTypedStrings).Bool()
		for _, service := range node.All(vocab.FQPassService) {
			m.PassServices = append(m.PassServices, service.IRI())
		}
		method := iface.Optional(vocab.FQMethod)
		m.Method = strings.ToUpper(strings.TrimSpace(method.Text()))
		if method.Term.IsLiteral() && m.Method != "GET" && m.Method != "POST" {
			method.Problemf(`fq:method of a SPARQL endpoint must be "GET" or "POST", not %s`, method.Name())
		}
	case GraphQL:
		m.NormalizeIntegers = node.Optional(vocab.FQNormalizeIntegers).Bool()
	case SQL:
		m.Relational.BaseIRI = node.Optional(vocab.FQBaseIRI).IRI()
	case Bolt:
		m.Database = iface.Optional(vocab.FQDatabase).Text()
	}
}

// short writes a term of a description with the prefix that the manual uses, whatever the files declare.
func short(iri string) string {
	var name string
	for prefix, namespace := range namespaces {
		if local, ok := strings.CutPrefix(iri, namespace); ok {
			name = prefix + ":" + local
		}
	}
	return cmp.Or(name, "<"+iri+">")
}

var namespaces = map[string]string{
	"fd": vocab.FD, "fq": vocab.FQ, "hydra": vocab.Hydra, "td": vocab.TD, "wotsec": vocab.WoTSec,
}

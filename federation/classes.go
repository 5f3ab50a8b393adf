package federation

import (
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/resource"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/vocab"
)

// protocolRule says how a member with a protocol is described.
type protocolRule struct {
	protocol    Protocol
	iri         string
	memberClass string
	interfaces  []interfaceClass
}

// interfaceClass is a class of interfaces, and the property that says where they are.
type interfaceClass struct{ iri, location string }

var (
	fixedInterface    = interfaceClass{vocab.FDFixedEndpointInterface, vocab.FDEndpointAddress}
	fragmentInterface = interfaceClass{vocab.FDFragmentInterface, vocab.FDExampleFragmentAddress}
	templateInterface = interfaceClass{vocab.FDTemplateBasedInterface, vocab.FDURITemplate}
	fileInterface     = interfaceClass{vocab.FQFileInterface, vocab.FQLocation}

	interfaceClasses = []interfaceClass{fixedInterface, fragmentInterface, templateInterface, fileInterface}
	memberClasses    = []string{vocab.FDRDFBasedFederationMember, vocab.FDWrappedFederationMember}

	protocolRules = []protocolRule{
		{SPARQL, vocab.FDSPARQLProtocol, vocab.FDRDFBasedFederationMember, []interfaceClass{fixedInterface}},
		{TPF, vocab.FDTPFProtocol, vocab.FDRDFBasedFederationMember, []interfaceClass{fragmentInterface}},
		{BrTPF, vocab.FDBrTPFProtocol, vocab.FDRDFBasedFederationMember, []interfaceClass{fragmentInterface}},
		{WebAPI, vocab.FDGenericWebAPIProtocol, vocab.FDWrappedFederationMember, []interfaceClass{fixedInterface, templateInterface}},
		{Bolt, vocab.FDBoltProtocol, vocab.FDWrappedFederationMember, []interfaceClass{fixedInterface}},
		{SQL, vocab.FQSQLProtocol, vocab.FDWrappedFederationMember, []interfaceClass{fixedInterface}},
		{GraphQL, vocab.FDGraphQLProtocol, vocab.FDWrappedFederationMember, []interfaceClass{fixedInterface}},
	}
)

// rule returns the zero rule for a protocol that could not be read.
func (p Protocol) rule() protocolRule {
	if p == File { // It is told by its interface's class, and not by fd:supportedProtocol.
		return protocolRule{File, vocab.FQFileInterface, vocab.FDWrappedFederationMember, []interfaceClass{fileInterface}}
	}
	for _, rule := range protocolRules {
		if rule.protocol == p {
			return rule
		}
	}
	return protocolRule{}
}

// memberNodes finds members by their properties as well as their classes, so that a slip in either loses none.
func memberNodes(document *resource.Document) []resource.Node {
	return document.Subjects(func(t rdf.Triple) bool {
		if t.Predicate.Value() == rdf.RDFType {
			return t.Object.Value() == vocab.FDFederationMember || slices.Contains(memberClasses, t.Object.Value())
		}
		return t.Predicate.Value() == vocab.FDServiceURI || t.Predicate.Value() == vocab.FDInterface
	})
}

// readProtocol returns "" after a problem.
func readProtocol(iface resource.Node) Protocol {
	if iface.Is(vocab.FQFileInterface) || iface.Has(vocab.FQLocation) && !iface.Has(vocab.FDSupportedProtocol) {
		iface.Optional(vocab.FDSupportedProtocol).Warnf("fd:supportedProtocol is ignored on an fq:FileInterface; remove it")
		return File
	}
	value := iface.One(vocab.FDSupportedProtocol)
	var names []string
	for _, rule := range protocolRules {
		if value.Term.Value() == rule.iri {
			return rule.protocol
		}
		names = append(names, short(rule.iri))
	}
	value.Problemf("fd:supportedProtocol cannot be %s; use one of %s", value.Name(), strings.Join(names, ", "))
	return ""
}

// checkMemberClass lets a missing or unfitting class pass, since the protocol says all that the class would.
func checkMemberClass(node resource.Node, protocol Protocol) {
	rule := protocol.rule()
	switch {
	case !slices.ContainsFunc(memberClasses, node.Is):
		if node.Is(vocab.FDFederationMember) {
			remedy := "fd:RDFBasedFederationMember or fd:WrappedFederationMember"
			if protocol != "" {
				remedy = short(rule.memberClass)
			}
			node.Problemf("fd:FederationMember is a superclass and cannot be used directly; use %s", remedy)
		}
	case protocol == "" || node.Is(rule.memberClass):
	case (protocol == WebAPI || protocol == File) && !node.Has(vocab.FDWrapper): // it gives RDF
	default:
		node.Warnf("its class does not fit %s; use %s", short(rule.iri), short(rule.memberClass))
	}
}

// classOfInterface returns the interface's class, which may be left to follow from its protocol and properties.
// It returns the zero class after a problem.
func classOfInterface(iface resource.Node, protocol Protocol) interfaceClass {
	rule := protocol.rule()
	allowed := rule.interfaces
	if protocol == "" {
		allowed = interfaceClasses
	}
	remedy := func() string {
		var remedies []string
		for _, class := range allowed {
			remedies = append(remedies, short(class.iri)+" with "+short(class.location))
		}
		return strings.Join(remedies, ", or ")
	}
	types := iface.Types()
	declared := slices.DeleteFunc(slices.Clone(interfaceClasses), func(c interfaceClass) bool { return !slices.Contains(types, c.iri) })
	switch {
	case len(declared) > 1:
		iface.Problemf("the interface is both %s and %s; keep one class", short(declared[0].iri), short(declared[1].iri))
	case len(declared) == 1 && slices.Contains(allowed, declared[0]):
		return declared[0]
	case len(declared) == 1:
		iface.Problemf("%s does not support %s; use %s", short(declared[0].iri), short(rule.iri), remedy())
	case iface.Is(vocab.FDInterfaceClass):
		iface.Problemf("fd:Interface is a superclass and cannot be used directly; use %s", remedy())
	case protocol != "":
		located := slices.IndexFunc(allowed, func(c interfaceClass) bool { return iface.Has(c.location) })
		return allowed[max(located, 0)]
	}
	return interfaceClass{}
}

package federation

import (
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/payload"
	"github.com/fedquery/fedquery/internal/resource"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/vocab"
)

// readLocation sets Address, or Template and Parameters. It needs Protocol and Call.
func (m *Member) readLocation(iface resource.Node) {
	class := classOfInterface(iface, m.Protocol)
	if class.iri == "" {
		return
	}
	for _, other := range interfaceClasses {
		if other != class && iface.Has(other.location) && iface.Has(class.location) {
			iface.Optional(other.location).Warnf("%s is ignored on an %s; remove it", short(other.location), short(class.iri))
		}
	}
	if class == fileInterface {
		m.readFiles(iface)
	} else if location := iface.One(class.location); class == templateInterface {
		m.readTemplate(location, settingsOf(iface))
	} else if m.Protocol == SQL {
		m.Address = readDatabaseAddress(location)
	} else {
		m.Address = readAddress(settingsOf(iface).withBase(location), m.Protocol)
	}
}

var boltSchemes = []string{"bolt", "bolt+s", "bolt+ssc", "neo4j", "neo4j+s", "neo4j+ssc"}

// readAddress never repeats the address in a message: its query may hold a key.
func readAddress(value resource.Node, protocol Protocol) string {
	if !checkNoCredentials(value) {
		return ""
	}
	text := value.IRI()
	if text == "" {
		return ""
	}
	address, err := url.Parse(text)
	switch {
	case err != nil:
		value.Problemf("the address is not a valid URL; check its host, its port and its %% escapes")
	case protocol == "":
	case protocol == Bolt && isHTTP(text):
		// HeFQUIN takes such an address, so the other members of its description must stay usable.
		value.Warnf("Neo4j is reached over Bolt, not HTTP, so queries to this member will fail; write the address as bolt://%s",
			net.JoinHostPort(address.Hostname(), "7687"))
	case protocol == Bolt && !slices.Contains(boltSchemes, address.Scheme):
		value.Problemf("the address must start with one of %s://", strings.Join(boltSchemes, "://, "))
	case protocol != Bolt && !isHTTP(text):
		value.Problemf("the address must start with http:// or https://")
	case address.Hostname() == "":
		value.Problemf("the address has no host; add it after %s://", address.Scheme)
	}
	return text
}

func isHTTP(address string) bool {
	scheme, _, found := strings.Cut(address, "://")
	return found && (strings.EqualFold(scheme, "http") || strings.EqualFold(scheme, "https"))
}

// authority returns what stands between "://" and the path, query or fragment of an address or a template.
func authority(address string) string {
	_, rest, _ := strings.Cut(address, "://")
	if end := strings.IndexAny(rest, "/?#"); end >= 0 {
		return strings.TrimSuffix(rest[:end], "{")
	}
	return rest
}

// checkNoCredentials refuses user:password@ in an address, which would show in every plan and error.
func checkNoCredentials(value resource.Node) bool {
	if !strings.Contains(authority(value.Term.Value()), "@") {
		return true
	}
	value.Problemf("the address holds credentials; take them out, and name their environment variables in " +
		"td:hasSecurityConfiguration [ a wotsec:BasicSecurityScheme ; fd:envarForUsername … ; fd:envarForPassword … ]")
	return false
}

func (m *Member) readTemplate(node resource.Node, s settings) {
	value := s.withBase(node.One(vocab.HydraTemplate))
	m.Template = strings.TrimSpace(value.Text())
	variables, parsed := m.templateVariables(value)

	declared := map[string]bool{}
	for _, mapping := range node.All(vocab.HydraMapping) {
		variable := mapping.One(vocab.HydraVariable)
		parameter := members.Parameter{
			Name:     variable.Text(),
			Required: mapping.Optional(vocab.HydraRequired).Bool(),
			Datatype: mapping.Optional(vocab.FDParamType).IRI(),
		}
		switch {
		case !variable.Term.IsLiteral():
		case declared[parameter.Name]:
			variable.Problemf("the variable %q has two hydra:mapping values; keep one", parameter.Name)
		case parsed && !slices.Contains(variables, parameter.Name) && !slices.Contains(m.Call.variables(), parameter.Name):
			variable.Problemf("hydra:template has no variable %q; add it to the template, or remove its hydra:mapping", parameter.Name)
		}
		declared[parameter.Name] = true
		m.Parameters = append(m.Parameters, parameter)
	}
	for _, name := range variables {
		if !declared[name] && name != m.Call.Pagination.Parameter {
			value.Problemf("the template's variable %q has no mapping; add hydra:mapping [ hydra:variable %q ]", name, name)
		}
	}
}

func (m *Member) templateVariables(value resource.Node) (variables []string, parsed bool) {
	if !value.Term.IsLiteral() || !checkNoCredentials(value) {
		return nil, false
	}
	switch host := authority(m.Template); {
	case !isHTTP(m.Template) || host == "":
		value.Problemf("hydra:template must start with http:// or https:// and a host")
	case strings.Contains(host, "{"):
		value.Problemf("the template's host has a variable, so a query could send the member's credentials anywhere, or its requests; " +
			"write out the host, and end it with /")
	}
	template, err := payload.ParseAddress(m.Template)
	if err != nil {
		value.Problemf("hydra:template is not an RFC 6570 template (%v); write variables as {name} or {?name,other}, "+
			"and percent-encode spaces, and other signs than -_.$[] in a variable's name", err)
		return nil, false
	}
	return template.Variables, true
}

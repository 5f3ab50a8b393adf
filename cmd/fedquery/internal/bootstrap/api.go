package bootstrap

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/cmd/fedquery/internal/openapi"
	"github.com/fedquery/fedquery/internal/payload"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml/draft"
)

// API is the draft of a web API's operations.
type API struct {
	// Profiles is the Turtle of their access profiles.
	Profiles string
	Members  []draft.Member
	// Doubts are for the user to read.
	Doubts []string
}

// Call is an operation to draft. Its Server is absolute.
type Call struct {
	*openapi.Operation
	// IRI, unless empty, is its service IRI. Fixed is the part of its query string that never changes.
	IRI, Fixed string
	// Root is the name of the outermost element if it replies in XML.
	Root string
	// Access, unless empty, takes the place of its Security: statements about an interface, each after a semicolon.
	Access string
}

// call is a Call with all that has been found out about it.
type call struct {
	Call
	name   string
	syntax draft.Syntax
	reply  *draft.Shape
	// item is the shape of the records that steps lead to. many says that a reply is a list of them.
	item     *draft.Shape
	steps    string
	many     bool
	resource *resource

	// parameters are those that stay open, and fixed the pairs of the query string that do not.
	parameters []parameter
	fixed      []string
	// settings are statements about its interface, and comments say what is left to the user.
	settings, comments []string
	// narrowed says that it may leave out items unless it is told otherwise.
	narrowed bool
}

// DraftAPI drafts a member for each call. Classes and properties get the prefix, which the caller declares, and the
// IRIs of members and records start with base. Labels of blank nodes are taken from labels.
func DraftAPI(all []Call, prefix, base string, labels draft.Names) API {
	d := &apiDraft{prefix: prefix, base: base, labels: labels, profiles: map[string]string{}}
	names := draft.Names{}
	for _, given := range all {
		c, err := newCall(given)
		if err != nil {
			d.doubt(given, "it is left out, since "+err.Error())
			continue
		}
		c.name = names.Claim(lowerCamel(pathWords(c.Path)))
		c.IRI = cmp.Or(c.IRI, base+c.name)
		d.calls = append(d.calls, c)
	}
	d.findResources()
	for _, c := range d.calls {
		if doubt := c.findPagination(); doubt != "" {
			d.doubt(c.Call, doubt)
			c.comments = append(c.comments, "Beware: "+doubt+".")
		}
		c.findFilters()
	}
	for _, c := range d.calls {
		d.Members = append(d.Members, d.member(c))
	}
	return d.API
}

type apiDraft struct {
	API
	prefix, base string
	labels       draft.Names
	calls        []*call
	resources    []*resource
	// profiles maps the statements of each profile to its label.
	profiles map[string]string
}

func (d *apiDraft) doubt(c Call, text string) { d.Doubts = append(d.Doubts, "GET "+c.Path+": "+text) }

func newCall(given Call) (*call, error) {
	reply, err := given.Reply()
	if err != nil {
		return nil, err
	}
	c := &call{Call: given, reply: reply, syntax: draft.JSONPath}
	if given.Root != "" {
		c.syntax = draft.XPath
	}
	if given.Fixed != "" {
		c.fixed = []string{given.Fixed}
	}
	c.findItems()
	if values, lists := c.item.Flatten(c.syntax); len(values)+len(lists) == 0 && !c.item.HasValue() {
		return nil, fmt.Errorf("its reply has no field")
	}
	template, err := payload.ParseAddress(c.Path)
	if err != nil || !strings.HasPrefix(c.Path, "/") || strings.ContainsAny(c.Path, "?#") {
		return nil, fmt.Errorf("its path is no template of an address")
	}
	for _, name := range template.Variables {
		p := openapi.Parameter{Name: name, In: "path"}
		if at := slices.IndexFunc(c.Parameters,
			func(o openapi.Parameter) bool { return o.Name == name && o.In == "path" }); at >= 0 {
			p = c.Parameters[at]
		}
		p.Required = true
		c.parameters = append(c.parameters, parameter{Parameter: p})
	}
	for _, p := range c.Parameters {
		switch {
		case p.In == "query" && isVariable(p.Name) && c.parameter(func(o parameter) bool { return o.Name == p.Name }) == nil:
			c.parameters = append(c.parameters, parameter{Parameter: p})
		case p.Required && p.In != "path" && (p.In != "header" || !isVariable(p.Name)):
			return nil, fmt.Errorf("its %s parameter %q cannot be described", p.In, p.Name)
		}
	}
	return c, nil
}

func isVariable(name string) bool {
	template, err := payload.ParseAddress("{?" + name + "}")
	return err == nil && slices.Equal(template.Variables, []string{name})
}

// parameter returns the first open parameter that passes a test, or nil.
func (c *call) parameter(test func(parameter) bool) *parameter {
	if at := slices.IndexFunc(c.parameters, test); at >= 0 {
		return &c.parameters[at]
	}
	return nil
}

func (d *apiDraft) member(c *call) draft.Member {
	heading := strings.TrimSuffix(fmt.Sprintf("GET %s: %.100s", c.Path, strings.Join(strings.Fields(c.Summary), " ")),
		": ")
	m := draft.Member{Comment: strings.Join(append([]string{heading}, c.comments...), "\n"), IRI: c.IRI, Maps: d.mapsOf(c)}
	if listing := d.listingOf(c); listing != nil {
		m.Settings = " ;\n    fq:lookupOf " + rdf.IRI(listing.IRI).String()
	}
	class, address := "FixedEndpoint", "fd:endpointAddress "+draft.Quoted(c.template())
	if len(c.parameters) > 0 {
		class, address = "TemplateBased", "fd:uriTemplate [ hydra:template "+draft.Quoted(c.template())
		for _, p := range c.parameters {
			address += " ;" + p.turtle()
		}
		address += " ]"
	}
	m.Interface = fmt.Sprintf(
		"a fd:%sInterface ; fq:accessProfile %s ;\n        fd:supportedProtocol fd:GenericWebAPIProtocol ;"+
			"\n        %s", class, d.profileOf(c), address)
	for _, setting := range append(d.headersOf(c), c.settings...) {
		m.Interface += " ;\n        " + setting
	}
	return m
}

// template returns the address from the server's on.
func (c *call) template() string {
	text, operator := c.Path, "?"
	if len(c.fixed) > 0 {
		text, operator = text+"?"+strings.Join(c.fixed, "&"), "&"
	}
	var names []string
	for _, p := range c.parameters {
		if p.In == "query" && p.List && p.Separator == "" {
			names = append(names, p.Name+"*")
		} else if p.In == "query" {
			names = append(names, p.Name)
		}
	}
	if len(names) > 0 {
		text += "{" + operator + strings.Join(names, ",") + "}"
	}
	return text
}

// listingOf returns the call that lists all the records of which c finds some, or nil.
func (d *apiDraft) listingOf(c *call) *call {
	isRequired := func(p parameter) bool { return p.Required }
	isUnfilled := func(p parameter) bool { return p.Required && p.filter.reference == "" }
	if !c.resource.global || c.narrowed || c.parameter(isRequired) == nil || c.parameter(isUnfilled) != nil {
		return nil
	}
	for _, other := range d.calls {
		isWhole := other.many && !other.narrowed && other.parameter(isRequired) == nil
		// A path such as /orders/recent names a part of them.
		if other.resource == c.resource && isWhole && c.resource.isCollection(other.Path) {
			return other
		}
	}
	return nil
}

package federation

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/resource"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/vocab"
	"github.com/fedquery/fedquery/wrappers/rml"
)

// Filter says that a parameter of a web API selects items, so that the engine can fill it in. The API may keep more
// items than it was asked for, but no fewer.
type Filter struct {
	Parameter string
	// Reference is the RML reference that is compared with the parameter, as the mapping spells it.
	Reference string
	// Comparison is "<", "<=", ">" or ">=", with the reference on its left. The default is equality.
	Comparison string
	// MaxValues is how many values the parameter takes at once. The default is 1.
	MaxValues int
	// Separator stands between them. The default is a comma, or the list that the template or a JSON body has.
	Separator string
}

// readFilters sets Call.Filters and Call.LookupOf. It needs Parameters and Mapping.
func (m *Member) readFilters(node, iface resource.Node) {
	if m.Protocol != WebAPI {
		return
	}
	mappings := iface.All(vocab.HydraMapping)
	if m.Template != "" {
		mappings = append(iface.Optional(vocab.FDURITemplate).All(vocab.HydraMapping), mappings...)
	}
	for _, mapping := range mappings {
		if filter, ok := m.readFilter(mapping, node.Has(vocab.FDWrapper)); ok {
			m.Call.Filters = append(m.Call.Filters, filter)
		}
	}
	listing := node.Optional(vocab.FQLookupOf)
	if m.Call.LookupOf = listing.IRI(); len(m.Call.Filters) == 0 {
		listing.Problemf("fq:lookupOf needs fq:filters on the parameters that find an item; add it, or remove this")
	}
}

func (m *Member) readFilter(node resource.Node, wrapped bool) (f Filter, usable bool) {
	reference, comparison := node.Optional(vocab.FQFilters), node.Optional(vocab.FQComparison)
	most, separator := node.Optional(vocab.FQMaxValues), node.Optional(vocab.FQSeparator)
	if !reference.Exists() {
		cmp.Or(comparison, most, separator).Problemf("this setting needs fq:filters, with the field that the " +
			"parameter selects by; add that, or remove it")
		return f, false
	}
	f = Filter{
		Parameter: node.Optional(vocab.HydraVariable).Text(), Reference: strings.TrimSpace(reference.Text()),
		Comparison: readComparison(comparison), MaxValues: most.Int(1), Separator: separator.Text(),
	}
	if f.Comparison != "" {
		most.Problemf("a parameter with fq:comparison takes one value; remove fq:maxValues")
	}
	if m.Call.Pagination.Kind == FirstPage {
		most.Problemf("with fq:FirstPage, the items of some values would be cut off; remove fq:maxValues, or page")
	}
	if !most.Exists() {
		separator.Problemf("fq:separator stands between several values; add fq:maxValues, or remove it")
	} else if f.Separator == "" {
		separator.Problemf(`fq:separator is empty; write a text such as ";"`)
	}
	mapping, _ := m.Mapping.(*rml.Mapping)
	if !wrapped {
		reference.Problemf("fq:filters names a reference of the RML mapping, and the member has no fd:wrapper")
	}
	if !slices.ContainsFunc(m.Parameters, func(p members.Parameter) bool { return p.Name == f.Parameter }) {
		reference.Problemf("%q is the parameter of fq:pagination, so it cannot have fq:filters", f.Parameter)
	}
	if mapping == nil {
		return f, false
	}
	return f, f.findReference(mapping, reference)
}

// readComparison returns "" for equality.
func readComparison(node resource.Node) string {
	switch comparison := strings.TrimSpace(node.Text()); comparison {
	case "<", "<=", ">", ">=":
		return comparison
	case "", "=":
	default:
		node.Problemf(`fq:comparison must be "<", "<=", ">" or ">=", not %s`, node.Name())
	}
	return ""
}

// findReference spells the filter's reference as the mapping does, and reports whether the filter can be used.
func (f *Filter) findReference(mapping *rml.Mapping, written resource.Node) bool {
	var read []string
	for _, rule := range mapping.Rules() {
		if len(rule.Graphs) > 0 {
			written.Warnf("fq:filters is ignored, since the mapping has graph maps")
			return false
		}
		read = append(read, rule.References()...)
	}
	if slices.Contains(read, f.Reference) {
		return true
	}
	bare := func(reference string) string { return strings.TrimPrefix(reference, "$.") }
	if i := slices.IndexFunc(read, func(other string) bool { return bare(other) == bare(f.Reference) }); i >= 0 {
		f.Reference = read[i]
		return true
	}
	written.Warnf("fq:filters is ignored, since the mapping does not read %q; the nearest reference is %q",
		f.Reference, diag.Nearest(f.Reference, read))
	return false
}

// checkLookups makes sure that each fq:lookupOf names a listing. nodes are those of the members.
func checkLookups(all []Member, nodes []resource.Node) {
	for i, lookup := range all {
		if lookup.Call.LookupOf == "" {
			continue
		}
		at := slices.IndexFunc(all, func(m Member) bool { return slices.Contains(m.ServiceIRIs, lookup.Call.LookupOf) })
		if at < 0 || all[at].Protocol != WebAPI || all[at].Mapping == nil || all[at].Call.LookupOf != "" {
			nodes[i].Optional(vocab.FQLookupOf).Problemf("fq:lookupOf must be the fd:serviceURI of a web API that has " +
				"a mapping, and is no lookup itself")
		}
	}
}

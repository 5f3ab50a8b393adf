package tpf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/yosida95/uritemplate/v3"

	"github.com/fedquery/fedquery/internal/lexical"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/sparql/algebra"
	"github.com/fedquery/fedquery/vocab"
)

var (
	positionNames = [3]string{"subject", "predicate", "object"}
	usualTemplate = uritemplate.MustNew("{?subject,predicate,object}")
)

// form is a server's search form: how to turn a triple pattern into an address.
type form struct {
	template  *uritemplate.Template
	variables [3]string
	// source is the address of the page that showed the form.
	source *url.URL
}

// searchForm returns the server's form, which is read from a fragment on first use.
func (m *Member) searchForm(ctx context.Context, wanted *selector, probe bool) (*form, error) {
	if known := m.form.Load(); known != nil {
		return known, nil
	}
	if m.discovering.Acquire(ctx, 1) != nil {
		return nil, context.Cause(ctx)
	}
	defer m.discovering.Release(1)
	if known := m.form.Load(); known != nil {
		return known, nil
	}
	if found := m.formOfLikelyPage(ctx, wanted); found != nil {
		m.form.Store(found)
		return found, nil
	}
	example, err := m.sharedPage(ctx, m.settings.Address, probe, true)
	if err != nil {
		// The status of this page says nothing about the fragment that is wanted, so it must not show through.
		return nil, fmt.Errorf("cannot read the search form from the example fragment: %s", err.Error())
	}
	found, err := example.searchForm()
	if err != nil {
		return nil, m.client.RedactError(err)
	}
	m.form.Store(found)
	return found, nil
}

// formOfLikelyPage reads the form from where most servers have the wanted fragment, or returns nil. That saves a round
// trip if the form leads to the same address. Otherwise the page's data is never used.
func (m *Member) formOfLikelyPage(ctx context.Context, wanted *selector) *form {
	source, err := url.Parse(m.settings.Address)
	if err != nil || strings.ContainsAny(m.settings.Address, "?#") {
		return nil
	}
	usual := &form{template: usualTemplate, variables: positionNames, source: source}
	address, err := usual.address(wanted, m.takesBindings())
	if err != nil {
		return nil
	}
	likely, err := m.sharedPage(ctx, address, true, true)
	if err != nil {
		return nil
	}
	found, _ := likely.searchForm() // The example fragment is asked next, and its fault is the one to report.
	return found
}

// searchForm returns the first of the page's forms that has a field for each position of a triple.
func (p *page) searchForm() (*form, error) {
	for _, t := range p.controls {
		if t.Predicate != rdf.IRI(vocab.HydraSearch) {
			continue
		}
		f := &form{source: p.address}
		for _, mapping := range objects(p.controls, t.Object, vocab.HydraMapping) {
			for i, name := range positionNames {
				if object(p.controls, mapping, vocab.HydraProperty) == rdf.IRI(rdf.RDFNamespace+name) {
					f.variables[i] = object(p.controls, mapping, vocab.HydraVariable).Value()
				}
			}
		}
		template := object(p.controls, t.Object, vocab.HydraTemplate).Value()
		if template == "" || f.variables[0] == "" || f.variables[1] == "" || f.variables[2] == "" {
			continue
		}
		var err error
		if f.template, err = uritemplate.New(template); err != nil {
			return nil, fmt.Errorf("the template %.200q of its search form is malformed: %w", template, err)
		}
		return f, nil
	}
	return nil, errors.New("its example fragment has no search form for subject, predicate and object; " +
		"check that the address names a dataset of a Triple Pattern Fragments server")
}

// address returns the address of a fragment's first page.
func (f *form) address(s *selector, takesBindings bool) (string, error) {
	// The template library mis-encodes text beyond ASCII, so it expands marks, which the encoded terms then replace.
	marks := uritemplate.Values{}
	var replacements []string
	for i, term := range s.asked {
		text := explicit(term, s.tag, takesBindings)
		if term.IsVariable() && len(s.keys) > 0 {
			text = "?" + positionNames[s.position(term.Value())][:1]
		}
		if text != "" {
			mark := "~" + positionNames[i] + "~"
			marks.Set(f.variables[i], uritemplate.String(mark))
			replacements = append(replacements, mark, escape(text))
		}
	}
	address, err := f.template.Expand(marks)
	if err != nil {
		return "", fmt.Errorf("cannot fill in its search form: %w", err)
	}
	address = strings.NewReplacer(replacements...).Replace(link(f.source, address))
	if len(s.keys) == 0 {
		return address, nil
	}
	table := &algebra.Values{Rows: s.spelledKeys}
	for _, name := range s.keyVars {
		table.Vars = append(table.Vars, positionNames[s.position(name)][:1])
	}
	separator := "?"
	if strings.Contains(address, "?") {
		separator = "&"
	}
	return address + separator + "values=" + escape(strings.TrimPrefix(sparql.PrintPattern(table, nil), "VALUES ")), nil
}

func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

// explicit returns a term in Hydra's explicit representation. For a term that this cannot express it returns "",
// which leaves the position open. A language tag is spelled as tag, if that is given. brTPF servers are used to a
// datatype in angle brackets.
func explicit(term rdf.Term, tag string, brackets bool) string {
	quoted := `"` + term.Value() + `"`
	switch {
	case term.IsIRI() && lexical.IsAbsoluteIRI(term.Value()):
		return term.Value()
	case !term.IsLiteral() || term.Direction() != "" || !sparql.Printable(term):
		return ""
	case term.Language() != "":
		return quoted + "@" + cmp.Or(tag, term.Language())
	case term.Datatype() == rdf.XSDString:
		return quoted
	case brackets:
		return quoted + "^^<" + term.Datatype() + ">"
	}
	return quoted + "^^" + term.Datatype()
}

// link returns the address that a page links to. A server behind a TLS proxy often gets its own scheme wrong, so a
// link to the page's host takes the scheme that has just worked.
func link(from *url.URL, reference string) string {
	address := lexical.ResolveIRI(from.String(), reference)
	if to, err := url.Parse(address); err == nil && to.Host != "" && hostOf(to) == hostOf(from) {
		_, rest, _ := strings.Cut(address, "://")
		if end := strings.IndexAny(rest, "/?#"); end >= 0 {
			return from.Scheme + "://" + from.Host + rest[end:]
		}
		return from.Scheme + "://" + from.Host
	}
	return address
}

func hostOf(address *url.URL) string {
	if port := address.Port(); port == "80" || port == "443" {
		return strings.ToLower(strings.TrimSuffix(address.Host, ":"+port))
	}
	return strings.ToLower(address.Host)
}

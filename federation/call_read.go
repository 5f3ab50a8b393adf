package federation

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/payload"
	"github.com/fedquery/fedquery/internal/resource"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/vocab"
	"github.com/fedquery/fedquery/wrappers/rml/sources"
)

var methods = []string{"GET", "POST", "PUT", "PATCH", "DELETE"}

// readCall sets a web API's Method and Call. It needs Access, from which it takes the headers that have parameters.
func (m *Member) readCall(iface resource.Node) {
	if m.Protocol != WebAPI {
		return
	}
	m.Access.Headers = slices.DeleteFunc(m.Access.Headers, func(header Header) bool {
		templated := len(payload.Variables(header.Value)) > 0
		if templated {
			m.Call.Headers = append(m.Call.Headers, header)
		}
		return templated
	})
	body, contentType, method := iface.Optional(vocab.FQBodyTemplate), iface.Optional(vocab.FQContentType), iface.Optional(vocab.FQMethod)
	m.Call.BodyTemplate, m.Call.ContentType = body.Text(), readHeaderValue(contentType)
	for _, part := range iface.All(vocab.FQPart) {
		m.Call.Parts = append(m.Call.Parts, readPart(part))
	}
	switch {
	case len(m.Call.Parts) > 0:
		body.Problemf("fq:bodyTemplate and fq:part both make the body; keep one of them")
		if m.Call.ContentType != "multipart/form-data" {
			contentType.Problemf("a body with fq:part is multipart/form-data; move fq:contentType to its part, or remove it")
		}
	case !contentType.Exists():
		body.Problemf(`fq:bodyTemplate needs an fq:contentType, such as "application/json", which says how to escape values`)
	default:
		if _, err := payload.Parse(m.Call.BodyTemplate, m.Call.ContentType); err != nil {
			cmp.Or(body, contentType).Problemf("%v", err)
		}
	}
	if m.Method = strings.ToUpper(strings.TrimSpace(method.Text())); method.Term.IsLiteral() && !slices.Contains(methods, m.Method) {
		method.Problemf("fq:method must be one of %s, not %s", strings.Join(methods, ", "), method.Name())
	}
	if safe := iface.Optional(vocab.FQSafe); safe.Bool() {
		m.Call.Effect = Reads
	} else if safe.Exists() {
		m.Call.Effect = Writes
	}
	s := settingsOf(iface)
	m.Call.Pagination = readPagination(s.Optional(vocab.FQPagination))
	for _, sign := range append(s.iface.All(vocab.FQErrorIf), s.profile.All(vocab.FQErrorIf)...) {
		m.Call.Errors = append(m.Call.Errors, readErrorSign(sign))
	}
}

func readPart(node resource.Node) Part {
	value, file := node.Optional(vocab.FQValue), node.Optional(vocab.FQFile)
	part := Part{
		Name: readHeaderValue(node.One(vocab.FQName)), Value: value.Text(), File: file.Path(),
		ContentType: readHeaderValue(node.Optional(vocab.FQContentType)),
	}
	if !node.Term.IsLiteral() && value.Exists() == file.Exists() {
		node.Problemf("fq:part needs either an fq:value or an fq:file; give exactly one")
	}
	if _, err := payload.Parse(part.Value, cmp.Or(part.ContentType, "text/plain")); err != nil {
		node.Problemf("%v", err)
	}
	return part
}

var paginationKinds = map[string]PaginationKind{
	vocab.FQLinkHeader: LinkHeader, vocab.FQNextURL: NextURL, vocab.FQCursor: Cursor, vocab.FQOffset: Offset,
	vocab.FQPageNumber: PageNumber, vocab.FQHydraNext: HydraNext, vocab.FQFirstPage: FirstPage,
}

func readPagination(node resource.Node) (p Pagination) {
	if classes := node.Types(); len(classes) == 1 {
		p.Kind = paginationKinds[classes[0]]
	}
	reference, parameter, start := node.Optional(vocab.FQReference), node.Optional(vocab.FQParameter), node.Optional(vocab.FQStart)
	switch p.Kind {
	case "":
		node.Problemf("fq:pagination needs one class; write [ a fq:LinkHeader ], " +
			"or use fq:NextURL, fq:Cursor, fq:Offset, fq:PageNumber, fq:HydraNext or fq:FirstPage")
		return p
	case FirstPage:
		cmp.Or(reference, parameter, start).Problemf("fq:FirstPage takes no settings; remove this one")
		return p
	case LinkHeader, HydraNext:
		reference.Problemf("%s takes no fq:reference; for an address in JSON or XML use fq:NextURL", short(node.Types()[0]))
	case NextURL, Cursor, Offset:
		reference = node.One(vocab.FQReference)
	case PageNumber:
		p.Start = 1
	}
	if p.Kind == LinkHeader || p.Kind == NextURL || p.Kind == HydraNext {
		parameter.Problemf("this kind of pagination follows whole addresses and takes no fq:parameter; remove it, or use fq:Cursor")
	} else {
		p.Parameter = readWord(node.One(vocab.FQParameter), "fq:parameter", "page")
	}
	if p.Kind != Offset && p.Kind != PageNumber {
		start.Problemf("fq:start is for fq:Offset and fq:PageNumber; remove it")
	} else if start.Exists() {
		p.Start = start.Int(0)
	}
	p.Reference, p.MaxPages = readReference(reference), node.Optional(vocab.FQMaxPages).Int(1)
	total, pages := node.Optional(vocab.FQTotal), node.Optional(vocab.FQTotalPages)
	size := node.Optional(vocab.FQPageSize)
	p.Total, p.TotalPages, p.PageSize = readReference(total), readReference(pages), size.Int(1)
	switch {
	case p.Kind != Offset && p.Kind != PageNumber:
		cmp.Or(total, pages, size).Problemf("this setting is for fq:Offset and fq:PageNumber; remove it")
	case strings.HasPrefix(p.Reference, payload.HeaderReference):
		reference.Problemf("the fq:reference of numbered pages selects their items, which no header holds")
	case !reference.Exists():
		cmp.Or(total, size).Problemf(`this setting needs the items to be counted; add an fq:reference such as "$.items"`)
	}
	return p
}

// readReference reads the place of a value in a reply.
func readReference(node resource.Node) string {
	text := strings.TrimSpace(node.Text())
	var format sources.Format = sources.JSON{}
	if strings.HasPrefix(text, "/") {
		format = sources.XML{}
	}
	if name, inHeader := strings.CutPrefix(text, payload.HeaderReference); inHeader {
		if !isMadeOf(name, "-_.") {
			node.Problemf(`the reference needs the name of a header, as in "%sX-Next-Cursor"`, payload.HeaderReference)
		}
	} else if text == "" && node.Term.IsLiteral() {
		node.Problemf(`fq:reference is empty; write a JSONPath such as "$.next", or an XPath such as "//next"`)
	} else if _, err := format.Compile(text); err != nil {
		node.Problemf("fq:reference: %v", err)
	}
	return text
}

func readErrorSign(node resource.Node) ErrorSign {
	status := node.Optional(vocab.FQStatus)
	sign := ErrorSign{Reference: readReference(node.One(vocab.FQReference)), Status: status.Int(400)}
	if sign.Status > 599 {
		status.Problemf("the fq:status of an error must be from 400 to 599, not %s", status.Name())
	}
	for _, value := range node.All(vocab.FQValue) {
		sign.Values = append(sign.Values, value.Text())
	}
	return sign
}

// readCallParameters completes Parameters. A placeholder with no hydra:mapping is a required parameter of any type.
// Pagination's parameter is none of the query's.
func (m *Member) readCallParameters(iface resource.Node) {
	if m.Protocol != WebAPI {
		return
	}
	variables := m.Call.variables()
	isDeclared := func(name string) bool {
		return slices.ContainsFunc(m.Parameters, func(p members.Parameter) bool { return p.Name == name })
	}
	for _, mapping := range iface.All(vocab.HydraMapping) {
		variable := mapping.One(vocab.HydraVariable)
		if name := variable.Text(); isDeclared(name) {
			variable.Problemf("the variable %q has two hydra:mapping values; keep one", name)
		} else if !slices.Contains(variables, name) {
			variable.Problemf("no body or header has {{%s}}; add it there, or remove its hydra:mapping", name)
		}
		m.Parameters = append(m.Parameters, members.Parameter{
			Name: variable.Text(), Required: mapping.Optional(vocab.HydraRequired).Bool(), Datatype: mapping.Optional(vocab.FDParamType).IRI(),
		})
	}
	for _, name := range variables {
		if !isDeclared(name) {
			m.Parameters = append(m.Parameters, members.Parameter{Name: name, Required: true})
		}
	}
	m.Parameters = slices.DeleteFunc(m.Parameters, func(p members.Parameter) bool { return p.Name == m.Call.Pagination.Parameter })
}

package openapi

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pb33f/libopenapi/datamodel"
	v3 "github.com/pb33f/libopenapi/datamodel/high/v3"
	low "github.com/pb33f/libopenapi/datamodel/low/v3"

	"github.com/fedquery/fedquery/wrappers/rml/draft"
)

// readVersion3 may return both an API and an error.
func readVersion3(document *datamodel.SpecInfo, config *datamodel.DocumentConfiguration) (*API, error) {
	built, err := low.CreateDocumentFromConfig(document, config)
	if built == nil {
		return nil, err
	}
	model := v3.NewDocument(built)
	api := &API{Title: valueOr(model.Info).Title}
	for path, item := range valueOr(model.Paths).PathItems.FromOldest() {
		get := item.Get
		if get == nil {
			continue
		}
		op := &Operation{
			ID: get.OperationId, Summary: get.Summary, Tags: get.Tags, Path: path,
			Server:     serverOf(slices.Concat(get.Servers, item.Servers, model.Servers)),
			Parameters: withShared(parameters3(item.Parameters), parameters3(get.Parameters)),
			Security: securityOf(get.Security, model.Security, func(name string) Scheme {
				return scheme3(valueOr(model.Components), name)
			}),
		}
		setReply3(op, valueOr(get.Responses))
		api.Operations = append(api.Operations, op)
	}
	return api, err
}

func serverOf(servers []*v3.Server) string {
	if len(servers) == 0 {
		return ""
	}
	address := servers[0].URL
	for name, variable := range servers[0].Variables.FromOldest() {
		address = strings.ReplaceAll(address, "{"+name+"}", variable.Default)
	}
	return address
}

func scheme3(components v3.Components, name string) Scheme {
	if components.SecuritySchemes == nil {
		return Scheme{}
	}
	found := valueOr(components.SecuritySchemes.GetOrZero(name))
	if found.Type == "http" {
		return Scheme{Kind: strings.ToLower(found.Scheme)}
	}
	return Scheme{
		Kind: found.Type, Name: found.Name, In: found.In, TokenURL: valueOr(valueOr(found.Flows).ClientCredentials).TokenUrl,
	}
}

func parameters3(all []*v3.Parameter) (found []Parameter) {
	for _, given := range all {
		p := Parameter{Name: given.Name, In: given.In, Description: given.Description, Required: valueOr(given.Required)}
		style := cmp.Or(given.Style, "form")
		explodes := given.In == "query" && (valueOr(given.Explode) || given.Explode == nil && style == "form")
		if !explodes {
			p.Separator = cmp.Or(map[string]string{"spaceDelimited": " ", "pipeDelimited": "|"}[style], ",")
		}
		schemas := variantsOf(given.Schema)
		fields := fieldsOf(schemas.all)
		if style != "deepObject" && !explodes || len(fields) == 0 {
			found = append(found, described(p, schemas.all))
			continue
		}
		for _, field := range fields {
			part := Parameter{Name: field.name, In: p.In}
			if style == "deepObject" {
				part.Name = p.Name + "[" + field.name + "]"
			}
			found = append(found, described(part, variantsOf(field.schemas...).all))
		}
	}
	return found
}

var errNoReply = errors.New("the document gives no schema for its reply; draft it from a reply with --sample")

func setReply3(op *Operation, responses v3.Responses) {
	op.Reply = func() (*draft.Shape, error) { return nil, errNoReply }
	response := responses.Default
	for code, candidate := range responses.Codes.FromOldest() {
		if code == "200" || strings.EqualFold(code, "2XX") {
			response = candidate
		}
	}
	// Beside other good statuses, the default is that of errors.
	if response == nil || response == responses.Default && responses.Codes != nil &&
		slices.ContainsFunc(slices.Collect(responses.Codes.KeysFromOldest()), func(code string) bool { return code < "4" }) {
		return
	}
	op.Headers, op.Links = slices.Collect(response.Headers.KeysFromOldest()), map[string]string{}
	for link := range response.Links.ValuesFromOldest() {
		for expression := range link.Parameters.ValuesFromOldest() {
			if pointer, ok := strings.CutPrefix(expression, "$response.body#"); ok && link.Parameters.Len() == 1 {
				op.Links[pointer] = link.OperationId
			}
		}
	}
	for mediaType, content := range response.Content.FromOldest() {
		if isJSON(mediaType) {
			op.Reply = func() (*draft.Shape, error) { return shapeOf(content.Schema) }
			return
		}
		op.Reply = func() (*draft.Shape, error) { return nil, notJSON(mediaType) }
	}
}

func notJSON(mediaType string) error {
	return fmt.Errorf("it replies with %.80q, and not with JSON; draft it from a reply with --sample", mediaType)
}

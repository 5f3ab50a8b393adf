package openapi

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/pb33f/libopenapi/datamodel"
	v2 "github.com/pb33f/libopenapi/datamodel/high/v2"
	low "github.com/pb33f/libopenapi/datamodel/low/v2"

	"github.com/fedquery/fedquery/wrappers/rml/draft"
)

// readVersion2 may return both an API and an error.
func readVersion2(document *datamodel.SpecInfo, config *datamodel.DocumentConfiguration) (*API, error) {
	built, err := low.CreateDocumentFromConfig(document, config)
	if built == nil {
		return nil, err
	}
	model := v2.NewSwaggerDocument(built)
	api := &API{Title: valueOr(model.Info).Title}
	server := model.BasePath
	if onlyHTTP := slices.Contains(model.Schemes, "http") && !slices.Contains(model.Schemes, "https"); model.Host != "" {
		server = map[bool]string{true: "http://", false: "https://"}[onlyHTTP] + model.Host + server
	}
	for path, item := range valueOr(model.Paths).PathItems.FromOldest() {
		get := item.Get
		if get == nil {
			continue
		}
		op := &Operation{
			ID: get.OperationId, Summary: get.Summary, Tags: get.Tags, Path: path, Server: server,
			Parameters: withShared(parameters2(item.Parameters), parameters2(get.Parameters)),
			Security: securityOf(get.Security, model.Security, func(name string) Scheme {
				return scheme2(valueOr(model.SecurityDefinitions), name)
			}),
		}
		produces := get.Produces
		if len(produces) == 0 {
			produces = model.Produces
		}
		setReply2(op, valueOr(get.Responses), produces)
		api.Operations = append(api.Operations, op)
	}
	return api, err
}

func scheme2(all v2.SecurityDefinitions, name string) Scheme {
	if all.Definitions == nil {
		return Scheme{}
	}
	found := valueOr(all.Definitions.GetOrZero(name))
	scheme := Scheme{Kind: found.Type, Name: found.Name, In: found.In}
	if found.Flow == "application" {
		scheme.TokenURL = found.TokenUrl
	}
	return scheme
}

func parameters2(all []*v2.Parameter) (found []Parameter) {
	separators := map[string]string{"csv": ",", "ssv": " ", "tsv": "\t", "pipes": "|"}
	for _, given := range all {
		p := Parameter{
			Name: given.Name, In: given.In, Description: given.Description, Required: valueOr(given.Required),
			Datatype: datatypeOf(given.Type, given.Format), Default: textOf(given.Default), Enum: textsOf(given.Enum),
			Maximum: valueOr(given.Maximum), MaxItems: valueOr(given.MaxItems),
		}
		if valueOr(given.ExclusiveMaximum) {
			p.Maximum = max(p.Maximum-1, 0)
		}
		if given.Minimum != nil && !valueOr(given.ExclusiveMinimum) {
			p.Minimum = strconv.Itoa(*given.Minimum)
		}
		if items := given.Items; items != nil {
			p.List, p.Separator = true, separators[cmp.Or(given.CollectionFormat, "csv")]
			p.Datatype, p.Enum = datatypeOf(items.Type, items.Format), textsOf(items.Enum)
			p.Default = cmp.Or(p.Default, textOf(items.Default))
		}
		found = append(found, p)
	}
	return found
}

func setReply2(op *Operation, responses v2.Responses, produces []string) {
	var response v2.Response
	for code, candidate := range responses.Codes.FromOldest() {
		if code == "200" {
			response = *candidate
		}
	}
	op.Headers = slices.Collect(response.Headers.KeysFromOldest())
	op.Reply = func() (*draft.Shape, error) {
		if len(produces) > 0 && !slices.ContainsFunc(produces, isJSON) {
			return nil, notJSON(produces[0])
		}
		return shapeOf(response.Schema)
	}
}

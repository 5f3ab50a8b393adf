package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/url"
	"os"
	"path"
	"regexp"
	"strings"

	"github.com/fedquery/fedquery/cmd/fedquery/internal/bootstrap"
	"github.com/fedquery/fedquery/cmd/fedquery/internal/openapi"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/wrappers/rml/draft"
)

// unknownServer stands in for the address of an API whose document gives none.
const unknownServer = "https://api.example.org"

// isOpenAPIFile goes by the content of JSON. There is nothing else that init could make of YAML.
func isOpenAPIFile(name string) bool {
	info, err := os.Stat(name)
	if err != nil || !info.Mode().IsRegular() || isGzip(name) {
		return false
	}
	if kind := extension(name); kind == "yaml" || kind == "yml" {
		return true
	} else if kind != "json" && draft.FormatOfName(name) != "" {
		return false
	}
	file, err := os.Open(name)
	if err != nil {
		return false
	}
	defer file.Close()
	return openapi.IsDocument(file)
}

// isOpenAPIAddress reports whether an address has one of the names under which frameworks serve their documents.
func isOpenAPIAddress(address string) bool {
	parsed, err := url.Parse(address)
	return err == nil && (parsed.Scheme == "http" || parsed.Scheme == "https") && !strings.Contains(address, "{") &&
		regexp.MustCompile(`(?i)^((openapi|swagger).*\.(json|ya?ml)|api-docs(\.json|\.yaml)?)$`).MatchString(
			path.Base(parsed.Path))
}

func (d *description) addOpenAPIFile(ctx context.Context, name string) error {
	file, err := os.Open(name)
	if err != nil {
		return fileFault("read", name, err)
	}
	defer file.Close()
	return d.addOpenAPI(ctx, name, file, nil)
}

// addOpenAPI drafts the chosen operations of a document. origin is its address, or nil for a file.
func (d *description) addOpenAPI(ctx context.Context, name string, document io.Reader, origin *url.URL) error {
	api, err := interruptibly(ctx, func() (*openapi.API, error) {
		api, doubts, err := openapi.Read(document)
		for _, doubt := range doubts {
			warn(name + ": " + doubt)
		}
		return api, err
	})
	if err == nil && (!d.flags.list || len(d.flags.operations) > 0) {
		err = api.Choose(d.flags.operations)
	}
	if err != nil {
		return cmp.Or(ctx.Err(), error(diag.At(diag.Position{File: name}, "%v", err)))
	}
	var calls []bootstrap.Call
	for _, op := range api.Operations {
		d.listed = append(d.listed, oneLine(op.Path)+"\t"+oneLine(op.ID)+"\t"+oneLine(strings.Join(op.Tags, ", ")))
		if op.Server, err = d.serverOf(op.Server, origin); err != nil {
			return diag.At(diag.Position{File: name}, "%v", err)
		}
		calls = append(calls, bootstrap.Call{Operation: op})
	}
	if d.flags.list {
		return nil
	}
	if strings.HasPrefix(calls[0].Server, unknownServer) {
		warn(name + ": it does not say where the API is; give that with --server, or change fq:baseAddress in the draft")
	}
	return d.addAPI(name, api.Title, calls)
}

// serverOf returns the absolute address that the paths of operations follow.
func (d *description) serverOf(stated string, origin *url.URL) (string, error) {
	if origin == nil {
		origin, _ = url.Parse(unknownServer)
	}
	address, err := origin.Parse(cmp.Or(stated, "/"))
	if d.flags.server != "" {
		address, err = url.Parse(d.flags.server)
	}
	if err != nil || address.Host == "" || address.User != nil || address.RawQuery != "" ||
		address.Scheme != "http" && address.Scheme != "https" {
		return "", fmt.Errorf("the API's address must be like %s/v1, with no credentials; give it with --server",
			unknownServer)
	}
	return strings.TrimSuffix(address.String(), "/"), nil
}

// addAPI adds calls that share a vocabulary, which is named after the title.
func (d *description) addAPI(name, title string, calls []bootstrap.Call) error {
	prefix := d.names.Claim(bootstrap.APIPrefix(title))
	d.prefixes[prefix] = draft.Namespace + prefix + "#"
	api := bootstrap.DraftAPI(calls, prefix, draft.Namespace+prefix+"/", d.labels)
	if len(api.Members) == 0 {
		return diag.At(diag.Position{File: name}, "no operation can be drafted. %s", api.Doubts[0])
	}
	warn(api.Doubts...)
	d.members.WriteString(api.Profiles)
	for _, member := range api.Members {
		if err := d.add(member.IRI, member.Interface, member.String()); err != nil {
			return err
		}
	}
	return nil
}

package webapi

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"mime"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/payload"
	"github.com/fedquery/fedquery/members/access"
	"github.com/fedquery/fedquery/rdf"
)

// requestTemplate turns a call's values into a request.
type requestTemplate struct {
	method, accept, contentType string
	writes                      bool
	address                     *payload.Address
	body                        *payload.Template
	headers, parts              []field
	// variables are those of the body, the headers and the parts.
	variables []string
}

// field is a header, or a part of a multipart form.
type field struct {
	federation.Part
	template  *payload.Template
	variables []string
}

// unsendableError says why a call's values cannot be put in a request.
type unsendableError struct{ error }

func newRequestTemplate(member federation.Member, accept string) (t *requestTemplate, err error) {
	call := member.Call
	t = &requestTemplate{method: member.Method, accept: accept, contentType: call.ContentType, address: payload.FixedAddress(member.Address)}
	if call.BodyTemplate != "" || len(call.Parts) > 0 {
		t.method = cmp.Or(t.method, http.MethodPost)
	}
	t.method = cmp.Or(t.method, http.MethodGet)
	t.writes = call.Effect == federation.Writes ||
		call.Effect != federation.Reads && t.method != http.MethodGet && t.method != http.MethodPost
	if member.Template != "" {
		if t.address, err = payload.ParseAddress(member.Template); err != nil {
			return nil, fmt.Errorf("its URI template is malformed: %w", err)
		}
	}
	if call.BodyTemplate != "" {
		if t.body, err = payload.Parse(call.BodyTemplate, call.ContentType); err != nil {
			return nil, err
		}
		t.variables = payload.Variables(call.BodyTemplate)
	}
	var headers []federation.Part
	for _, header := range call.Headers {
		headers = append(headers, federation.Part{Name: header.Name, Value: header.Value})
	}
	if t.headers, err = t.parseFields(headers); err != nil {
		return nil, err
	}
	t.parts, err = t.parseFields(call.Parts)
	return t, err
}

func (t *requestTemplate) parseFields(parts []federation.Part) (fields []field, err error) {
	for _, part := range parts {
		f := field{Part: part, variables: payload.Variables(part.Value)}
		if f.template, err = payload.Parse(part.Value, cmp.Or(part.ContentType, "text/plain")); err != nil {
			return nil, err
		}
		fields, t.variables = append(fields, f), append(t.variables, f.variables...)
	}
	return fields, nil
}

func (t *requestTemplate) uses(name string) bool {
	return slices.Contains(t.address.Variables, name) || slices.Contains(t.variables, name)
}

// isLeftOut reports whether a field of plain text has a parameter that is unbound.
func (f field) isLeftOut(values map[string]rdf.Term) bool {
	return f.ContentType == "" && slices.ContainsFunc(f.variables, func(name string) bool { return values[name].IsZero() })
}

// request returns the request apart from its address, which pagination may yet change.
func (t *requestTemplate) request(values map[string]rdf.Term) (request access.Request, address *url.URL, err error) {
	request = access.Request{Method: t.method, Header: http.Header{"Accept": {t.accept}}, Write: t.writes}
	if address, err = t.address.Fill(values); err != nil {
		return request, nil, unsendableError{err}
	}
	for _, header := range t.headers {
		if header.isLeftOut(values) {
			continue
		}
		value, _ := header.template.Fill(values) // plain text takes any value
		if bytes.ContainsFunc(value, unicode.IsControl) {
			return request, nil, unsendableError{fmt.Errorf("the %s header cannot hold a line break or other control character", header.Name)}
		}
		request.Header.Set(header.Name, string(value))
	}
	contentType := t.contentType
	if t.body != nil {
		if request.Body, err = t.body.Fill(values); err != nil {
			return request, nil, unsendableError{err}
		}
	} else if len(t.parts) > 0 {
		request.Body, contentType, err = t.form(values)
	}
	if contentType != "" {
		request.Header.Set("Content-Type", contentType)
	}
	return request, address, err
}

// form builds a multipart body. Its boundary is a hash of the contents: no value can contain it, and equal calls
// make equal requests.
func (t *requestTemplate) form(values map[string]rdf.Term) (body []byte, contentType string, err error) {
	parts := slices.DeleteFunc(slices.Clone(t.parts), func(f field) bool { return f.isLeftOut(values) })
	contents, hash := make([][]byte, len(parts)), sha256.New()
	for i, part := range parts {
		if part.File != "" {
			if contents[i], err = os.ReadFile(part.File); err != nil {
				return nil, "", diag.Errorf("cannot read the file of the part %q: %v", part.Name, err)
			}
		} else if contents[i], err = part.template.Fill(values); err != nil {
			return nil, "", unsendableError{err}
		}
		hash.Write(contents[i])
	}
	var buffer bytes.Buffer
	writer := multipart.NewWriter(&buffer)
	err = writer.SetBoundary(fmt.Sprintf("%x", hash.Sum(nil)))
	for i, part := range parts {
		_, failure := writer.CreatePart(part.mimeHeader())
		err = errors.Join(err, failure)
		buffer.Write(contents[i])
	}
	err = errors.Join(err, writer.Close())
	return buffer.Bytes(), writer.FormDataContentType(), err
}

func (f field) mimeHeader() textproto.MIMEHeader {
	disposition := `form-data; name="` + strings.ReplaceAll(f.Name, `"`, "%22") + `"`
	contentType := f.ContentType
	if f.File != "" {
		disposition = multipart.FileContentDisposition(f.Name, filepath.Base(f.File))
		contentType = cmp.Or(contentType, mime.TypeByExtension(filepath.Ext(f.File)), "application/octet-stream")
	}
	header := textproto.MIMEHeader{"Content-Disposition": {disposition}}
	if contentType != "" {
		header.Set("Content-Type", contentType)
	}
	return header
}

// setQueryParameter replaces one parameter, and leaves the spelling and order of the others as they are.
func setQueryParameter(address *url.URL, name, value string) {
	pairs := slices.DeleteFunc(strings.Split(address.RawQuery, "&"), func(pair string) bool {
		other, _, _ := strings.Cut(pair, "=")
		other, _ = url.QueryUnescape(other) // a malformed name is another
		return pair == "" || other == name
	})
	address.RawQuery = strings.Join(append(pairs, url.QueryEscape(name)+"="+url.QueryEscape(value)), "&")
}

package openapi

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/pb33f/libopenapi/datamodel"
	"github.com/pb33f/libopenapi/datamodel/high/base"

	"github.com/fedquery/fedquery/internal/charset"
	"github.com/fedquery/fedquery/internal/limits"
)

// maxSize is five times the size of GitHub's document. Reading takes about twenty times as much memory.
const maxSize limits.Size = 64 << 20

// IsDocument reports whether JSON has the outermost key that gives the version of a document.
func IsDocument(input io.Reader) bool {
	tokens := jsontext.NewDecoder(charset.NewReader(input, ""), jsontext.AllowDuplicateNames(true))
	if token, err := tokens.ReadToken(); err != nil || token.Kind() != '{' {
		return false
	}
	for tokens.PeekKind() == '"' {
		key, err := tokens.ReadToken()
		if err != nil {
			return false
		}
		if name := key.String(); name == "openapi" || name == "swagger" {
			return true
		}
		if tokens.SkipValue() != nil {
			return false
		}
	}
	return false
}

// IsYAMLDocument is [IsDocument] for YAML.
func IsYAMLDocument(text []byte) bool {
	return regexp.MustCompile(`(?m)^["']?(openapi|swagger)["']?: *["']?[23]`).Match(text)
}

// Read reads a document. It returns the faults that it could read past as doubts.
func Read(input io.Reader) (api *API, doubts []string, err error) {
	text, err := maxSize.ReadAll(charset.NewReader(input, ""), "the OpenAPI document")
	if err != nil {
		return nil, nil, err
	}
	// The library assumes some parts to be of the kind that the specification says.
	defer func() {
		if cause := recover(); cause != nil {
			api, doubts, err = nil, nil, fmt.Errorf("it is not laid out as an OpenAPI document (%v)", cause)
		}
	}()
	// The library's root package would bring in its workflows, overlays and diffs, which double the time to compile it.
	config := &datamodel.DocumentConfiguration{
		SkipExternalRefResolution: true, SkipCircularReferenceCheck: true, ExcludeExtensionRefs: true,
		SkipJSONConversion: true, SkipMetadataCollection: true, Logger: slog.New(slog.DiscardHandler),
	}
	document, err := datamodel.ExtractSpecInfoWithConfig(bytes.TrimSpace(text), config)
	if err != nil {
		return nil, nil, fmt.Errorf("it cannot be read as OpenAPI: %s", firstLine(err))
	}
	read := readVersion3
	if strings.HasPrefix(document.Version, "2") {
		read = readVersion2
	}
	switch api, err = read(document, config); {
	case api == nil:
		return nil, nil, fmt.Errorf("it cannot be read as OpenAPI: %s", firstLine(err))
	case len(api.Operations) == 0 && err != nil:
		return nil, nil, fmt.Errorf("no GET operation can be read: %s", firstLine(err))
	case len(api.Operations) == 0:
		return nil, nil, errors.New("it has no GET operation; if its paths are in other files, bundle it into one")
	case err != nil:
		doubts = []string{"a part cannot be read: " + firstLine(err)}
	}
	return api, doubts, nil
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return fmt.Sprintf("%.300s", line)
}

// securityOf looks up the schemes of requirements. An operation's own replace those of the document.
func securityOf(own, shared []*base.SecurityRequirement, lookup func(name string) Scheme) (sets [][]Scheme) {
	if own == nil {
		own = shared
	}
	for _, requirement := range own {
		var set []Scheme
		for name, scopes := range requirement.Requirements.FromOldest() {
			scheme := lookup(name)
			scheme.Scopes = scopes
			set = append(set, scheme)
		}
		sets = append(sets, set)
	}
	return sets
}

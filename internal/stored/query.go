package stored

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/internal/charset"
	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/limits"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql"
)

// FormatParameter chooses the format of an answer, so no query can have a parameter of this name.
const FormatParameter = "format"

// Query is one file.
type Query struct {
	// Name is that of the file, without ".rq". Title is the comment on its first line, or else Name.
	Name, Title, Text, Path string
	Parameters              []Parameter
}

// Read returns the queries in a folder in the order of their names, and none for "". Its error lists every problem.
func Read(folder string, prefixes map[string]string) (queries []*Query, err error) {
	if folder == "" {
		return nil, nil
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, diag.Errorf("cannot read the folder of queries: %v", err)
	}
	var problems []error
	for _, entry := range entries {
		// Editors and macOS leave hidden files with the same extension.
		if entry.IsDir() || !strings.EqualFold(filepath.Ext(entry.Name()), ".rq") || entry.Name()[0] == '.' {
			continue
		}
		query, err := readFile(filepath.Join(folder, entry.Name()), prefixes)
		if problems = append(problems, err); err == nil {
			queries = append(queries, query)
		}
	}
	if len(problems) == 0 {
		return nil, diag.Errorf("the folder %s has no file whose name ends in .rq", folder)
	}
	return queries, errors.Join(problems...)
}

func readFile(path string, prefixes map[string]string) (*Query, error) {
	text, err := readText(path)
	if err != nil {
		return nil, diag.At(diag.Position{File: path}, "cannot read the query: %v", err)
	}
	q := &Query{Name: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)), Text: text, Path: path}
	if start := strings.TrimSpace(text) + "\n"; start[0] == '#' {
		q.Title = strings.Trim(start[:strings.IndexAny(start, "\r\n")], "# \t")
	}
	q.Title = cmp.Or(q.Title, q.Name)
	_, err = sparql.Parse(text, sparql.Options{File: path, Prefixes: prefixes, OnParameter: q.declare})
	if err == nil && q.parameter(FormatParameter) != nil {
		err = diag.At(diag.Position{File: path}, "$%s is for the answer's format; rename it", FormatParameter)
	}
	return q, err
}

func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := limits.Query.ReadAll(charset.NewReader(file, ""), "its text")
	return string(text), err
}

// declare notes a block of values. Several may have one name, as inside and outside a subquery.
func (q *Query) declare(name string, values []rdf.Term) []rdf.Term {
	if q.parameter(name) == nil {
		q.Parameters = append(q.Parameters, Parameter{Name: name})
	}
	p := q.parameter(name)
	p.Required, p.model = p.Required || len(values) == 0, cmp.Or(p.model, cmp.Or(values...))
	return values
}

func (q *Query) parameter(name string) *Parameter {
	if i := slices.IndexFunc(q.Parameters, func(p Parameter) bool { return p.Name == name }); i >= 0 {
		return &q.Parameters[i]
	}
	return nil
}

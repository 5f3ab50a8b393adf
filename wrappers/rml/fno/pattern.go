package fno

import (
	"regexp"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/fedquery/fedquery/rdf"
)

var (
	findText    = parameter("p_string_find", "param_find")
	replacement = parameter("p_string_replace", "param_replace")
)

func patternFunctions() library {
	with := func(apply func(*patterns, []rdf.Term) ([]rdf.Term, error), parameters ...Parameter) func() Function {
		return func() Function {
			p := &patterns{}
			return each(func(args []rdf.Term) ([]rdf.Term, error) { return apply(p, args) }, parameters...)()
		}
	}
	return library{
		GREL + "string_replace":        with((*patterns).replace, value, findText, replacement),
		GREL + "string_match":          with((*patterns).match, value, parameter("p_string_regex", "param_regex")),
		GREL + "string_split":          with((*patterns).split, value, separator),
		Morph + "string_split_explode": with((*patterns).split, value, separator),
		IDLab + "stringContainsOtherString": with(func(p *patterns, args []rdf.Term) ([]rdf.Term, error) {
			parts, err := p.split(args)
			if err != nil {
				return nil, err
			}
			return boolean(slices.Contains(texts(parts), args[2].Value()))
		}, str, parameter("delimiter"), parameter("otherStr")),
	}
}

// patterns compiles the regular expressions of one call, which are nearly always the same one.
type patterns struct{ last atomic.Pointer[regexp.Regexp] }

func (p *patterns) compile(source string) (*regexp.Regexp, error) {
	if last := p.last.Load(); last != nil && last.String() == source {
		return last, nil
	}
	compiled, err := regexp.Compile(source)
	if err != nil {
		return nil, usagef("%v", err)
	}
	p.last.Store(compiled)
	return compiled, nil
}

// cutSlashes returns the regular expression that GREL writes between slashes.
func cutSlashes(s string) (source string, isPattern bool) {
	if len(s) > 2 && s[0] == '/' && s[len(s)-1] == '/' {
		return s[1 : len(s)-1], true
	}
	return s, false
}

func (p *patterns) replace(args []rdf.Term) ([]rdf.Term, error) {
	source, isPattern := cutSlashes(args[1].Value())
	if !isPattern {
		return text(strings.ReplaceAll(args[0].Value(), source, args[2].Value()))
	}
	pattern, err := p.compile(source)
	if err != nil {
		return nil, err
	}
	return text(pattern.ReplaceAllString(args[0].Value(), goReplacement(args[2].Value())))
}

// goReplacement rewrites one of Java's, in which a backslash escapes and $1a is the first group and a letter.
func goReplacement(java string) string {
	var out []byte
	for i := 0; i < len(java); i++ {
		switch c, last := java[i], i == len(java)-1; {
		case c == '$' && !last && '0' <= java[i+1] && java[i+1] <= '9':
			i++
			out = append(out, '$', '{', java[i], '}')
		case c == '\\' && !last && java[i+1] != '$':
			i++
			out = append(out, java[i])
		case c == '\\' && !last:
			i++
			out = append(out, "$$"...)
		case c == '$' && (last || java[i+1] != '{'):
			out = append(out, "$$"...)
		default:
			out = append(out, c)
		}
	}
	return string(out)
}

// match gives the groups of a pattern that matches the whole text.
func (p *patterns) match(args []rdf.Term) (groups []rdf.Term, err error) {
	source, _ := cutSlashes(args[1].Value())
	pattern, err := p.compile("^(?:" + source + ")$")
	if err != nil {
		return nil, err
	}
	for i, group := range pattern.FindStringSubmatch(args[0].Value()) {
		if i > 0 {
			groups = append(groups, rdf.String(group))
		}
	}
	return groups, nil
}

// split leaves out empty parts, as GREL does. Mappings that were written for RMLMapper, whose separators are all
// regular expressions, have such separators as \| without slashes.
func (p *patterns) split(args []rdf.Term) (terms []rdf.Term, err error) {
	var parts []string
	if source, isPattern := cutSlashes(args[1].Value()); isPattern || len(source) > 1 && strings.Contains(source, `\`) {
		pattern, err := p.compile(source)
		if err != nil {
			return nil, err
		}
		parts = pattern.Split(args[0].Value(), -1)
	} else {
		parts = strings.Split(args[0].Value(), source)
	}
	for _, part := range parts {
		if part != "" {
			terms = append(terms, rdf.String(part))
		}
	}
	return terms, nil
}

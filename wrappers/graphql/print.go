package graphql

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Query is a GraphQL request. Its text holds nothing but names from the schema and page numbers: values are variables.
type Query struct {
	Text      string         `json:"query"`
	Variables map[string]any `json:"variables,omitempty"`
	// Recurs is set if other batches of keys may need the same request, as they do where there is no lookup.
	Recurs bool `json:"-"`
	// Fields counts the fields of Query in it. Sized is set if a smaller page size would make it ask for less.
	Fields int  `json:"-"`
	Sized  bool `json:"-"`
}

type printer struct {
	pageSize     int
	variables    map[string]any
	declarations []string
	sized        bool
}

func alias(task int) string { return "a" + strconv.Itoa(task) }

// responseKey names a field in the reply. Beneath an interface or union it is an alias, since fields of different
// types may not share a name there.
func responseKey(f *field, abstract bool) string {
	if abstract {
		return f.name + "_of_" + f.owner.name
	}
	return f.name
}

// printQuery writes one query for the tasks. A selection that several of them share becomes a fragment.
func printQuery(tasks []*task, pageSize int) Query {
	p := &printer{pageSize: pageSize, variables: map[string]any{}}
	heads, bodies, uses := make([]string, len(tasks)), make([]string, len(tasks)), map[string]int{}
	for i, t := range tasks {
		heads[i], bodies[i] = p.call(t.call), p.selection(t.pick)
		uses[t.field.of.Name+bodies[i]]++
	}
	var text, fragments strings.Builder
	text.WriteString("query")
	if len(p.declarations) > 0 {
		text.WriteString(" (" + strings.Join(p.declarations, ", ") + ")")
	}
	text.WriteString(" {\n")
	spreads := map[string]string{}
	for i, t := range tasks {
		body := bodies[i]
		if shared := t.field.of.Name + body; uses[shared] > 1 {
			if spreads[shared] == "" {
				fmt.Fprintf(&fragments, "\nfragment f%d on %s%s", len(spreads), t.field.of.Name, body)
				spreads[shared] = fmt.Sprintf(" { ...f%d }", len(spreads))
			}
			body = spreads[shared]
		}
		fmt.Fprintf(&text, "  %s: %s%s\n", alias(i), heads[i], connected(t.field, body))
	}
	return Query{Text: text.String() + "}" + fragments.String(), Variables: p.variables, Fields: len(tasks), Sized: p.sized}
}

func (p *printer) variable(ofType string, value any) string {
	name := "v" + strconv.Itoa(len(p.variables))
	p.variables[name], p.declarations = value, append(p.declarations, "$"+name+": "+ofType)
	return "$" + name
}

func (p *printer) call(c *call) string {
	f := c.field
	var settings []setting
	for _, a := range c.arguments {
		settings = append(settings, setting{strings.Split(a.Name, "."), p.variable(a.Type.String(), a.value)})
	}
	set := func(to *parameter, value any) {
		if to != nil {
			settings = append(settings, setting{to.path, fmt.Sprint(value)})
		}
	}
	p.sized = p.sized || f.size != nil && c.page.size == 0
	set(f.size, c.page.sizeUnder(p.pageSize))
	set(f.offset, c.page.offset)
	if f.number != nil && f.number.start != nil {
		set(f.number, *f.number.start+c.page.number)
	} else if c.page.number > 0 {
		set(f.number, c.page.number)
	}
	if f.cursor != nil && c.page.after != "" {
		set(f.cursor, p.variable(f.cursor.ofType.String(), c.page.after))
	}
	arguments := nested(settings)
	if len(arguments) == 0 {
		return f.name
	}
	return f.name + "(" + strings.Join(arguments, ", ") + ")"
}

// setting is a value, as it is written, for the parameter at a path.
type setting struct {
	path  []string
	value string
}

// nested writes settings as arguments. Those that share the start of their paths share an input object.
func nested(settings []setting) (written []string) {
	for len(settings) > 0 {
		name, value := settings[0].path[0], settings[0].value
		var inner []setting
		settings = slices.DeleteFunc(settings, func(s setting) bool {
			if s.path[0] == name && len(s.path) > 1 {
				inner = append(inner, setting{s.path[1:], s.value})
			}
			return s.path[0] == name
		})
		if inner != nil {
			value = "{" + strings.Join(nested(inner), ", ") + "}"
		}
		written = append(written, name+": "+value)
	}
	return written
}

// selection returns the braces after a field, with a space before them.
func (p *printer) selection(of *pick) string {
	switch {
	case of.field.isLeaf():
		return ""
	case !of.field.of.IsAbstractType():
		if fields := p.fields(of.sub[0], false); fields != "" {
			return " {" + fields + " }"
		}
	}
	text := " { __typename"
	for _, s := range of.sub {
		if fields := p.fields(s, true); fields != "" {
			text += " ... on " + s.of.name + " {" + fields + " }"
		}
	}
	return text + " }"
}

func (p *printer) fields(s *shape, abstract bool) string {
	var text strings.Builder
	write := func(picked *pick) {
		if text.WriteString(" "); abstract {
			text.WriteString(responseKey(picked.field, abstract) + ": ")
		}
		text.WriteString(p.call(picked.call) + connected(picked.field, p.selection(picked)))
	}
	if s.of.key != nil {
		write(&pick{call: &call{field: s.of.key}})
	}
	for _, picked := range s.picks {
		if picked.field != s.of.key {
			write(picked)
		}
	}
	return text.String()
}

// connected puts the selection of a connection's nodes in its place, and asks for the cursor of a wrapped list.
func connected(f *field, body string) string {
	switch f.connection {
	case "nodes":
		return " { nodes" + body + " pageInfo { hasNextPage endCursor } }"
	case "edges":
		return " { edges { node" + body + " } pageInfo { hasNextPage endCursor } }"
	}
	if f.nextCursor != "" {
		return " { " + f.nextCursor + strings.TrimPrefix(body, " {")
	}
	return body
}

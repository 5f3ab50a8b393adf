package bootstrap

import (
	"slices"
	"strings"

	"github.com/fedquery/fedquery/cmd/fedquery/internal/openapi"
	"github.com/fedquery/fedquery/wrappers/rml/draft"
)

// resource is a kind of record, which several calls may give.
type resource struct {
	// words name it, and class is made of them.
	words []string
	class string
	// titles are the names of its schemas, and collections the paths under which it is listed or looked up.
	titles, collections []string
	// key is the field that identifies a record, or "". global says that it does so among all calls, and not only
	// within one parent.
	key, keyDatatype string
	global           bool
	// properties maps the steps to a value to its property, so that all calls agree.
	properties map[string]string
	names      draft.Names
	// links maps the steps to a value to the resource whose key the document says it is.
	links map[string]*resource
}

// segments returns the steps of a path.
func segments(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' })
}

func isParameter(segment string) bool { return strings.Contains(segment, "{") }

// collectionOf returns a path without the parameters at its end, and with no names in the others.
func collectionOf(path string) string {
	steps := segments(path)
	for len(steps) > 0 && isParameter(steps[len(steps)-1]) {
		steps = steps[:len(steps)-1]
	}
	for i, step := range steps {
		if isParameter(step) {
			steps[i] = "{}"
		}
	}
	return strings.Join(steps, "/")
}

// lastWords returns the words of the last step of a path that is no parameter.
func lastWords(path string) []string {
	collection := collectionOf(path)
	name, _, _ := strings.Cut(collection[strings.LastIndex(collection, "/")+1:], ".")
	return words(name, "item")
}

// pathWords names a call: "customers" for /v1/customers, and "customers by id" for /v1/customers/{id}.
func pathWords(path string) (found []string) {
	steps := segments(path)
	for i, step := range steps {
		isVersion := len(step) > 1 && step[0] == 'v' && strings.Trim(step[1:], "0123456789.") == ""
		switch {
		case isParameter(step) && i == len(steps)-1:
			found = append(append(found, "by"), words(step, "key")...)
		case !isParameter(step) && !isVersion && step != "api":
			found = append(found, words(step, "part")...)
		}
	}
	if found == nil {
		return []string{"root"}
	}
	return found
}

// isCollection reports whether a path is named after the resource.
func (r *resource) isCollection(path string) bool {
	return slices.Equal(singular(lastWords(path)), singular(r.words))
}

// findItems finds the records in a reply: those of a list or of its envelope, or else the reply itself.
func (c *call) findItems() {
	c.item = c.reply
	if c.Root != "" {
		c.steps = "/" + c.Root
	}
	if c.reply.Elements != nil {
		c.item, c.steps, c.many = c.reply.Elements, "[*]", true
		return
	}
	if c.reply.Lookup("id") != nil {
		return
	}
	values, lists := c.reply.Flatten(c.syntax)
	isPaged := slices.ContainsFunc(c.Parameters, func(p openapi.Parameter) bool { return isPagingName(p.Name) })
	for _, list := range lists {
		name := list.Names[len(list.Names)-1]
		inRecord := len(list.Names) > 1 && c.reply.Lookup(list.Names[0], "id") != nil
		isNamedSo := slices.Contains(draft.ListNames, strings.ToLower(name)) && !endsInParameter(c.Path) ||
			slices.Equal(singular(words(name, "")), singular(lastWords(c.Path)))
		isOnlyList := len(lists) == 1 && (isPaged || !slices.ContainsFunc(values, isOwnValue))
		if len(list.Names) <= 2 && !inRecord && (isNamedSo || isOnlyList) {
			c.item, c.steps, c.many = list.Shape, c.steps+list.Steps, true
			return
		}
	}
	for _, name := range []string{"data", "result", "item", strings.Join(singular(lastWords(c.Path)), "_")} {
		if inner := c.reply.Lookup(name); inner != nil && inner.Lookup("id") != nil && c.syntax == draft.JSONPath {
			c.item, c.steps = inner, "."+name
			return
		}
	}
}

// isOwnValue reports whether a value says something about a record, and not about a page of them.
func isOwnValue(part draft.Part) bool {
	name := plain(part.Names[len(part.Names)-1])
	return len(part.Names) == 1 && !isPagingName(name) && !strings.HasPrefix(part.Names[0], "@") &&
		!has("count object status success ok hasmore previous prev "+totals+" "+pageTotals+" "+nextAddresses+
			" "+nextCursors, name)
}

func endsInParameter(path string) bool {
	steps := segments(path)
	return len(steps) > 0 && isParameter(steps[len(steps)-1])
}

// findResources gives calls the same resource if their records have the same schema, or if one lists a collection
// and the other looks up in it.
func (d *apiDraft) findResources() {
	classes := draft.Names{}
	for _, c := range d.calls {
		title, collection := c.item.Title, ""
		if c.many != endsInParameter(c.Path) {
			collection = "/" + collectionOf(c.Path)
		}
		at := slices.IndexFunc(d.resources, func(r *resource) bool {
			return title != "" && slices.Contains(r.titles, title) || collection != "" &&
				slices.Contains(r.collections, collection)
		})
		if at < 0 {
			r := &resource{words: classWords(c), properties: map[string]string{}, names: draft.Names{},
				links: map[string]*resource{}}
			r.class = classes.Claim(upperCamel(r.words))
			at, d.resources = len(d.resources), append(d.resources, r)
		}
		c.resource = d.resources[at]
		c.resource.titles, c.resource.collections = append(c.resource.titles, title),
			append(c.resource.collections, collection)
	}
	for _, r := range d.resources {
		r.findKey(slices.DeleteFunc(slices.Clone(d.calls), func(c *call) bool { return c.resource != r }))
	}
	for _, c := range d.calls {
		for pointer, id := range c.Links {
			at := slices.IndexFunc(d.calls, func(target *call) bool { return target.ID == id && target.looksUpKey() })
			if at >= 0 && c.steps == "" {
				c.resource.links[strings.ReplaceAll(pointer, "/", ".")] = d.calls[at].resource
			}
		}
	}
}

// classWords names records after their schema, without an ending such as that of CustomerOut, or else after their path.
func classWords(c *call) []string {
	if c.item.Title == "" {
		return singular(lastWords(c.Path))
	}
	found := words(c.item.Title, "item")
	for len(found) > 1 && has("out output read public dto response model schema", found[len(found)-1]) {
		found = found[:len(found)-1]
	}
	return found
}

// findKey takes the field that is named as keys are, or that a lookup takes, if the records of all calls have it.
func (r *resource) findKey(calls []*call) {
	name := strings.Join(r.words, "")
	wishes := []string{"id", name + "id", "uuid"}
	for _, c := range calls {
		if p := c.lastParameter(); p != nil && !c.many && strings.Count(c.Path, "{") == 1 {
			wishes = append(wishes, plain(p.Name), withoutStart(words(p.Name, ""), r.words))
		}
	}
	for _, wish := range wishes {
		for _, field := range calls[0].item.Fields {
			lacksIt := func(c *call) bool { own := c.item.Lookup(field.Name); return own == nil || !own.IsValue() }
			if r.key == "" && plain(field.Name) == wish && !slices.ContainsFunc(calls, lacksIt) {
				r.key, r.keyDatatype = field.Name, field.Type().Datatype
			}
		}
	}
	r.global = r.key != "" && slices.ContainsFunc(calls, func(c *call) bool {
		return !strings.Contains(c.Path, "{") || !c.many && strings.Count(c.Path, "{") == 1 && endsInParameter(c.Path)
	})
}

// lastParameter returns the parameter that ends the call's path, or nil.
func (c *call) lastParameter() *parameter {
	return c.parameter(func(p parameter) bool {
		return p.In == "path" && strings.HasSuffix(strings.TrimSuffix(c.Path, "/"), "/{"+p.Name+"}")
	})
}

func (c *call) looksUpKey() bool {
	p, r := c.lastParameter(), c.resource
	return p != nil && !c.many && r.global && strings.HasSuffix(plain(p.Name), plain(r.key))
}

// target returns the resource of which a value is the key, with the words for a link to it, or nil.
func (d *apiDraft) target(from *resource, record *draft.Shape, part draft.Part) (*resource, []string) {
	own := words(strings.Join(part.Names, " "), "value")
	if r := from.links[part.Steps]; r != nil {
		if rest := withoutEnd(own, words(r.key, "")); rest != nil {
			return r, rest
		}
		return r, own
	}
	holder := record.Lookup(part.Names[:len(part.Names)-1]...)
	for _, r := range d.resources {
		if !r.global || part.Type.Datatype != r.keyDatatype {
			continue
		}
		// The key of a customer may be named id or customer_id.
		key := words(r.key, "")
		rest := withoutEnd(singular(own), key[len(key)-1:])
		switch isKey := part.Names[len(part.Names)-1] == r.key; {
		case len(part.Names) == 1 && isKey && r == from:
		case part.Shape.Title != "" && slices.Contains(r.titles, part.Shape.Title):
			return r, own
		case len(part.Names) > 1 && isKey && holder.Title != "" && slices.Contains(r.titles, holder.Title):
			return r, words(strings.Join(part.Names[:len(part.Names)-1], " "), "value")
		case rest != nil && (slices.Equal(rest, r.words) || withoutEnd(rest, r.words) != nil &&
			!has("external remote legacy", rest[0])):
			return r, rest
		}
	}
	return nil, nil
}

// withoutEnd returns what is left of some words without an end, and nil if they have another or nothing is left.
func withoutEnd(all, end []string) []string {
	if len(all) <= len(end) || !slices.Equal(all[len(all)-len(end):], end) {
		return nil
	}
	return all[:len(all)-len(end)]
}

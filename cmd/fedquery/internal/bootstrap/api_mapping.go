package bootstrap

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fedquery/fedquery/wrappers/rml/draft"
)

// mapsOf returns the triples maps for the records of a call, and for the lists of records in them.
func (d *apiDraft) mapsOf(c *call) []draft.TriplesMap {
	r := c.resource
	values, lists := c.item.Flatten(c.syntax)
	if len(c.item.Fields) == 0 {
		values = []draft.Part{{Names: []string{"value"}, Shape: c.item, Type: c.item.Type()}}
	}
	main := d.mapOf(c, c.name, c.steps, d.subjectOf(c)+" ; rml:class "+d.prefix+":"+r.class)
	main.Pairs = d.pairsOf(c, r, c.item, values)
	var nested []draft.TriplesMap
	for _, list := range lists {
		var object string
		if target := d.resourceTitled(list.Shape.Title); target != nil {
			object = d.template(target, c.syntax.Reference(c.syntax.Field(list.Steps, target.key)))
		} else if inner := d.listMap(c, list); len(inner.Pairs) > 0 {
			// The link belongs to the record's own map, so that the engine finds it in the call that gave the record.
			nested = append(nested, inner)
			object = fmt.Sprintf("rml:parentTriplesMap %s ;\n            rml:joinCondition [ rml:child %s ; rml:parent %s ]",
				inner.Name, draft.Quoted(c.identity(0)), draft.Quoted(c.identity(len(list.Names))))
		} else {
			continue
		}
		name := lowerCamel(words(strings.Join(list.Names, " "), "item"))
		main.Pairs = append(main.Pairs, draft.Pair{Predicate: d.property(r, list.Steps, name), Object: object})
	}
	return append([]draft.TriplesMap{main}, nested...)
}

func (d *apiDraft) mapOf(c *call, name, steps, subject string) draft.TriplesMap {
	source := "rml:referenceFormulation rml:JSONPath ; rml:iterator " + draft.Quoted("$"+steps)
	if c.syntax == draft.XPath {
		source = "rml:referenceFormulation rml:XPath ; rml:iterator " + draft.Quoted(steps)
	}
	return draft.TriplesMap{Name: "_:" + d.labels.Claim(d.prefix+"-"+name), Source: source, Subject: subject}
}

// subjectOf returns the subject map of a call's records.
func (d *apiDraft) subjectOf(c *call) string {
	switch r := c.resource; {
	case r.key == "":
		return "rml:termType rml:BlankNode"
	case !r.global:
		return "rml:template " + draft.Quoted(r.class+" "+draft.Placeholder(c.identity(0))) + " ; rml:termType rml:BlankNode"
	default:
		return d.template(r, c.identity(0))
	}
}

// identity returns the reference that tells a record from the others of its page, as seen from some fields below it.
func (c *call) identity(below int) string {
	if c.resource.key == "" {
		return c.syntax.Place(below)
	}
	key := c.syntax.Reference(c.syntax.Field("", c.resource.key))
	switch {
	case below == 0:
		return key
	case c.syntax == draft.XPath:
		return strings.Repeat("../", below) + key
	}
	return strings.Repeat("^", below) + strings.TrimPrefix(key, "$")
}

func (d *apiDraft) template(r *resource, key string) string {
	return "rml:template " + draft.Quoted(d.base+r.class+"/"+draft.Placeholder(key))
}

// property returns the property for what some steps lead to, which is the same in all of a resource's calls.
func (d *apiDraft) property(r *resource, steps string, wishes ...string) string {
	if r.properties[steps] == "" {
		r.properties[steps] = d.prefix + ":" + r.names.Claim(wishes...)
	}
	return r.properties[steps]
}

func (d *apiDraft) literal(c *call, r *resource, part draft.Part) draft.Pair {
	name := lowerCamel(words(strings.Join(part.Names, " "), "value"))
	return draft.Pair{
		Predicate: d.property(r, part.Steps, name, name+"Id"), Object: part.Type.Literal(c.syntax.Reference(part.Steps)),
	}
}

// pairsOf maps the values of a record. A key of another resource gives a link as well, which has the first choice of
// names.
func (d *apiDraft) pairsOf(c *call, r *resource, record *draft.Shape, values []draft.Part) (pairs []draft.Pair) {
	for _, part := range values {
		var link []draft.Pair
		if target, name := d.target(r, record, part); target != nil {
			wishes := []string{lowerCamel(name), lowerCamel(name) + "Ref"}
			// A link does not take the name of another value.
			if slices.ContainsFunc(values, func(other draft.Part) bool {
				return other.Steps != part.Steps && slices.Equal(words(strings.Join(other.Names, " "), ""), name)
			}) {
				wishes = wishes[1:]
			}
			link = []draft.Pair{{
				Predicate: d.property(r, "link"+part.Steps, wishes...), Object: d.template(target, c.syntax.Reference(part.Steps)),
			}}
		}
		pairs = append(append(pairs, d.literal(c, r, part)), link...)
	}
	return pairs
}

// resourceTitled returns the resource with a schema of that name if it has a call of its own and IRIs, or nil.
func (d *apiDraft) resourceTitled(title string) *resource {
	for _, r := range d.resources {
		if r.global && title != "" && slices.Contains(r.titles, title) {
			return r
		}
	}
	return nil
}

// listMap returns the triples map for the records of a list.
func (d *apiDraft) listMap(c *call, list draft.Part) draft.TriplesMap {
	name := lowerCamel(words(strings.Join(list.Names, " "), "item"))
	inner := d.mapOf(c, c.name+"-"+name, c.steps+list.Steps, "rml:termType rml:BlankNode")
	// With an IRI, a record is the same in the replies of all calls.
	if r, id := c.resource, list.Shape.Lookup("id"); r.global && id != nil && id.IsValue() {
		parent := d.base + r.class + "/" + draft.Placeholder(c.identity(len(list.Names)))
		own := draft.Placeholder(c.syntax.Reference(c.syntax.Field("", "id")))
		inner.Subject = "rml:template " + draft.Quoted(parent+"/"+name+"/"+own)
	}
	values, _ := list.Shape.Flatten(c.syntax)
	inner.Pairs = d.pairsOf(c, &resource{properties: map[string]string{}, names: draft.Names{}}, list.Shape, values)
	return inner
}

package bootstrap

import (
	"slices"
	"strings"

	"github.com/fedquery/fedquery/members/sql"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml/draft"
)

// Mapping returns the triples maps of tables. Classes and properties get the prefix, which the caller
// declares along with rr: and xsd:. The IRIs of rows start with base.
func Mapping(tables []*sql.Table, prefix, base string) []draft.TriplesMap {
	m := &mapper{
		prefix: prefix, base: base,
		classes: map[*sql.Table]string{}, properties: map[*sql.Table]draft.Names{}, referenced: map[*sql.Table]bool{},
	}
	taken := draft.Names{}
	for _, t := range tables {
		m.classes[t], m.properties[t] = taken.Claim(upperCamel(tableWords(t))), draft.Names{}
		for _, key := range t.ForeignKeys {
			m.referenced[key.Parent] = true
		}
	}
	// Link tables come last, so that a table's own columns have the first choice of names.
	var maps []draft.TriplesMap
	for _, t := range tables {
		if !m.isLinkTable(t) {
			maps = append(maps, m.entityMap(t))
		}
	}
	for _, t := range tables {
		if m.isLinkTable(t) {
			maps = append(maps, m.linkMap(t))
		}
	}
	return maps
}

type mapper struct {
	prefix, base string
	classes      map[*sql.Table]string
	// properties are those that a table's rows have. Tables share a property, such as name, but columns of one do not.
	properties map[*sql.Table]draft.Names
	referenced map[*sql.Table]bool
}

func (m *mapper) mapName(t *sql.Table) string { return "_:" + m.prefix + "-" + m.classes[t] }

func (m *mapper) property(t *sql.Table, wishes ...string) string {
	return m.prefix + ":" + m.properties[t].Claim(wishes...)
}

func tableWords(t *sql.Table) []string { return words(t.Name, "table") }

func columnWords(t *sql.Table, index int) []string { return words(t.Columns[index].Name, "column") }

func (m *mapper) mapOf(t *sql.Table, subject string) draft.TriplesMap {
	source := "rr:tableName " + draft.Quoted(t.Identifier)
	return draft.TriplesMap{Relational: true, Name: m.mapName(t), Source: source, Subject: subject}
}

func (m *mapper) entityMap(t *sql.Table) draft.TriplesMap {
	result := m.mapOf(t, "rr:termType rr:BlankNode")
	switch {
	case t.Key != nil:
		result.Subject = m.template(t, t, t.Key)
	case t.IsView:
		result.Comment = "A view has no key, so each row is a blank node. " + templateAdvice
	default:
		result.Comment = "This table has no key, so each row is a blank node. " + templateAdvice
	}
	result.Subject += " ; rr:class " + m.prefix + ":" + m.classes[t]

	// The order decides who gets a name that two want: a plain column, then a link, then the link's own column.
	var linking []int
	for i, column := range t.Columns {
		switch {
		case slices.ContainsFunc(t.ForeignKeys, func(key sql.ForeignKey) bool { return slices.Contains(key.Columns, i) }):
			linking = append(linking, i)
		case column.Name != "":
			result.Pairs = append(result.Pairs, m.literal(t, i))
		}
	}
	for _, key := range t.ForeignKeys {
		name := lowerCamel(linkWords(t, key))
		link := draft.Pair{Predicate: m.property(t, name, name+"Ref"), Object: m.linkObject(t, key)}
		result.Pairs = append(result.Pairs, link)
	}
	for _, i := range linking {
		if !slices.ContainsFunc(t.ForeignKeys, func(key sql.ForeignKey) bool { return replaces(t, key, i) }) {
			result.Pairs = append(result.Pairs, m.literal(t, i))
		}
	}
	return result
}

func (m *mapper) literal(t *sql.Table, index int) draft.Pair {
	column := t.Columns[index]
	object := "rr:column " + draft.Quoted(column.Identifier)
	if column.Datatype != rdf.XSDString {
		object += " ; rr:datatype xsd:" + strings.TrimPrefix(column.Datatype, rdf.XSDNamespace)
	}
	return draft.Pair{Predicate: m.property(t, columnNames(t, index)...), Object: object}
}

const templateAdvice = "An rr:template over identifying columns is faster."

// columnNames returns a column's own name, and for a foreign key also one that leaves that to the link: country
// becomes countryCode.
func columnNames(t *sql.Table, index int) []string {
	own := columnWords(t, index)
	names := []string{lowerCamel(own)}
	for _, key := range t.ForeignKeys {
		if at := slices.Index(key.Columns, index); at >= 0 {
			target := columnWords(key.Parent, key.ParentColumns[at])
			names = append(names, lowerCamel(own)+upperCamel(target[len(target)-1:]))
		}
	}
	return names
}

// replaces reports whether a link says all that a column does. A number only identifies its row, while a code such
// as "AT" may also join with other sources.
func replaces(t *sql.Table, key sql.ForeignKey, index int) bool {
	return slices.Equal(key.Columns, []int{index}) && t.Columns[index].Datatype == rdf.XSDInteger &&
		inKeyOrder(key) != nil && !slices.Equal(t.Key, key.Columns)
}

// linkWords names a link after its column, without an ending such as the id of artist_id, or else after its target.
func linkWords(t *sql.Table, key sql.ForeignKey) []string {
	if len(key.Columns) > 1 {
		return tableWords(key.Parent)
	}
	own, target := columnWords(t, key.Columns[0]), columnWords(key.Parent, key.ParentColumns[0])
	if last := own[len(own)-1]; last == "id" || last == target[len(target)-1] {
		own = own[:len(own)-1]
	}
	if len(own) == 0 {
		return tableWords(key.Parent)
	}
	return own
}

// inKeyOrder returns the columns that fill the template of the parent's rows, or nil if a join must find the row.
func inKeyOrder(key sql.ForeignKey) (columns []int) {
	if !key.SameLexicalForms || len(key.Columns) != len(key.Parent.Key) {
		return nil
	}
	for _, index := range key.Parent.Key {
		at := slices.Index(key.ParentColumns, index)
		if at < 0 {
			return nil
		}
		columns = append(columns, key.Columns[at])
	}
	return columns
}

func (m *mapper) linkObject(t *sql.Table, key sql.ForeignKey) string {
	if columns := inKeyOrder(key); columns != nil {
		return m.template(key.Parent, t, columns)
	}
	object := "rr:parentTriplesMap " + m.mapName(key.Parent)
	for i, index := range key.Columns {
		object += " ;\n            rr:joinCondition [ rr:child " + draft.Quoted(t.Columns[index].Identifier) +
			" ; rr:parent " + draft.Quoted(key.Parent.Columns[key.ParentColumns[i]].Identifier) + " ]"
	}
	return object
}

// template makes the IRIs of target's rows from columns of source. A slash in a value is percent-encoded, so two keys
// never give one IRI.
func (m *mapper) template(target, source *sql.Table, columns []int) string {
	text := m.base + m.classes[target]
	for _, index := range columns {
		text += "/" + draft.Placeholder(source.Columns[index].Identifier)
	}
	return "rr:template " + draft.Quoted(text)
}

// isLinkTable reports whether a table's key is two foreign keys, and its rows say nothing else. R2RML has no join for
// a subject, so the first must fill a template.
func (m *mapper) isLinkTable(t *sql.Table) bool {
	if len(t.ForeignKeys) != 2 || len(t.Key) != len(t.Columns) || m.referenced[t] {
		return false
	}
	from, to := t.ForeignKeys[0], t.ForeignKeys[1]
	covered := slices.Compact(slices.Sorted(slices.Values(slices.Concat(from.Columns, to.Columns))))
	return len(covered) == len(t.Columns) && inKeyOrder(from) != nil
}

// linkMap names the link after its target if the table is, as in playlist_track, and else after the table, as in likes.
func (m *mapper) linkMap(t *sql.Table) draft.TriplesMap {
	from, to := t.ForeignKeys[0], t.ForeignKeys[1]
	wishes := []string{lowerCamel(tableWords(t))}
	if target := linkWords(t, to); strings.Contains(m.classes[t], upperCamel(target)) {
		wishes = slices.Insert(wishes, 0, lowerCamel(target))
	}
	result := m.mapOf(t, m.template(from.Parent, t, inKeyOrder(from)))
	result.Comment = "Each row links one " + m.classes[from.Parent] + " to one " + m.classes[to.Parent] + "."
	result.Pairs = []draft.Pair{{Predicate: m.property(from.Parent, wishes...), Object: m.linkObject(t, to)}}
	return result
}

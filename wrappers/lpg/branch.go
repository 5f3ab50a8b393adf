package lpg

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// branch is the Cypher for one reading, and the steps that turn its records into solutions.
type branch struct {
	*params
	mapping *Mapping
	pattern *pattern
	// lookups says how the nodes that are restricted to some terms are found.
	lookups map[int]lookup
	// labels holds the labels that each node is known to have.
	labels map[int][]string
	// entities has the Cypher variable of each slot that is a node or an edge.
	entities map[int]string
	// properties has, for each slot that is the value of one known property, those properties.
	properties map[int][]*property

	unwind     string
	matches    []string
	conditions []string
	// hints are further conditions that change no answer, but let Neo4j use an index.
	hints []string
	// identity is what tells one match from another, and read is the part of it that the columns need.
	identity, read []string
	// repeats is set if parallel edges can give one match several times.
	repeats bool
	// bindings name expressions that the columns use, each as "expression AS name".
	bindings []string
	columns  []string
	steps    []step

	// readsAllProperties is set if a column holds a map of properties, which Cypher cannot group by term.
	readsAllProperties bool
	// filters has the translation of each of the pattern's filters.
	filters []condition
	// mergesRecords is set if Cypher removes duplicate records.
	mergesRecords bool
	aggregates    aggregateColumns
	sorting       sorting
}

// lookup finds nodes by the values of one key, or by their ids.
type lookup struct {
	way    way
	values []any
}

// knownLabels returns the labels that a reading demands of each node.
func (m *Mapping) knownLabels(p *pattern, r reading) map[int][]string {
	known := map[int][]string{}
	for _, a := range r {
		labels := m.labels.namesOf(p.slots[a.o].among...)
		if a.label && !a.anyName && len(a.names) == 0 && len(labels) == 1 {
			known[a.s] = append(known[a.s], labels[0])
		}
	}
	return known
}

// lastWay returns the last way that a node with these labels can have.
func (m *Mapping) lastWay(labels []string) way {
	if w := slices.IndexFunc(m.keys, func(key NodeKey) bool { return slices.Contains(labels, key.Label) }); w >= 0 {
		return w
	}
	return m.byID()
}

// nodes returns the slots that a reading takes for nodes.
func (r reading) nodes() (slots []int) {
	for _, a := range r {
		if a.form != ofEdge {
			slots = append(slots, a.s)
		}
		if a.isEdge() {
			slots = append(slots, a.o)
		}
	}
	slices.Sort(slots)
	return slices.Compact(slots)
}

// lookupChoices splits a reading by the ways of its restricted nodes. An index serves one label, so each needs a
// branch.
func (m *Mapping) lookupChoices(p *pattern, r reading) []map[int]lookup {
	choices, labels := []map[int]lookup{{}}, m.knownLabels(p, r)
	for _, node := range r.nodes() {
		if p.slots[node].among == nil {
			continue
		}
		values := m.findNodes(p.slots[node].among)[:m.lastWay(labels[node])+1]
		var extended []map[int]lookup
		for _, choice := range choices {
			for w := range values {
				if len(values[w]) > 0 {
					next := map[int]lookup{node: {w, values[w]}}
					maps.Copy(next, choice)
					extended = append(extended, next)
				}
			}
		}
		choices = extended
	}
	return choices
}

func (m *Mapping) newBranch(p *pattern, r reading, lookups map[int]lookup, parameters *params) *branch {
	b := &branch{params: parameters, mapping: m, pattern: p, lookups: lookups, labels: m.knownLabels(p, r),
		entities: map[int]string{}, properties: map[int][]*property{}}
	for _, node := range r.nodes() {
		b.addNode(node, r)
	}
	for i, a := range r {
		// A reifier's edge already asserts its triple.
		implied := a.form == link && slices.ContainsFunc(r, func(other atom) bool {
			return other.form == reified && other.s == a.s && other.p == a.p && other.o == a.o
		})
		if a.isEdge() && !implied {
			b.addEdge(a, "link"+strconv.Itoa(i))
		}
	}
	for _, a := range r {
		if !a.isEdge() {
			b.addAttribute(a)
		}
	}
	for _, filter := range p.filters {
		translated := b.translateFilter(filter)
		b.filters = append(b.filters, translated)
		b.require(translated.cypher)
	}
	b.mergesRecords = p.isDistinct && !b.readsAllProperties && !b.isDistinctByEntities()
	if p.group != nil {
		b.addAggregates()
	}
	b.addSorting()
	return b
}

// bind gives an expression a name.
func (b *branch) bind(expression, stem string, number int) string {
	name := stem + strconv.Itoa(number)
	b.bindings = append(b.bindings, expression+" AS "+name)
	return name
}

func (b *branch) require(condition string) {
	if condition != "" && !slices.Contains(b.conditions, condition) {
		b.conditions = append(b.conditions, condition)
	}
}

// column adds an expression over some Cypher variables to the result, and returns its index.
func (b *branch) column(expression string, variables ...string) int {
	b.read = append(b.read, variables...)
	if !slices.Contains(b.columns, expression) {
		b.columns = append(b.columns, expression)
	}
	return slices.Index(b.columns, expression)
}

func (b *branch) addNode(slot int, r reading) {
	node := "n" + strconv.Itoa(slot)
	b.entities[slot], b.identity = node, append(b.identity, node)
	if !slices.ContainsFunc(r, func(a atom) bool { return a.isEdge() && (a.s == slot || a.o == slot) }) {
		b.matches = append(b.matches, "("+node+")")
	}
	first, last := 0, b.mapping.lastWay(b.labels[slot])
	if found, ok := b.lookups[slot]; ok {
		first, last = found.way, found.way
		b.lookUp(slot, found)
	}
	isAlsoName := slices.ContainsFunc(r, func(a atom) bool {
		return a.p == slot || a.outer[1] == slot || !a.isEdge() && a.o == slot
	})
	if s := &b.pattern.slots[slot]; s.isConstant() || !s.wanted && !isAlsoName {
		return
	}
	if first == last {
		b.steps = append(b.steps, b.mapping.nodeStep(slot, b.column(b.nodeValue(node, first), node), first))
		return
	}
	b.readAnyNode(slot, b.mapping.keys[:min(last+1, len(b.mapping.keys))])
}

// readAnyNode reads a node that may have any of these keys, or none. One column tells which, and another holds the
// key's value: a list of both would cost Neo4j a quarter more.
func (b *branch) readAnyNode(slot int, keys []NodeKey) {
	node, ways, values := b.entities[slot], "CASE", "CASE"
	for w, key := range keys {
		ways += fmt.Sprintf(" WHEN %s THEN %d", b.hasLabel(node, key.Label), w)
		values += fmt.Sprintf(" WHEN %s THEN %s", b.hasLabel(node, key.Label), b.nodeValue(node, w))
	}
	ways, values = ways+" ELSE -1 - id("+node+") END", values+" END"
	if !slices.ContainsFunc(keys, func(key NodeKey) bool { return key.Property != keys[0].Property }) {
		values = b.nodeValue(node, 0)
	}
	b.steps = append(b.steps, b.mapping.anyNodeStep(slot, b.column(ways, node), b.column(values, node)))
}

func (b *branch) nodeValue(node string, w way) string {
	if w == b.mapping.byID() {
		return "id(" + node + ")"
	}
	return b.property(node, b.mapping.keys[w].Property)
}

// lookUp names the label and compares the key itself, which is what an index needs.
func (b *branch) lookUp(slot int, found lookup) {
	node := b.entities[slot]
	if found.way != b.mapping.byID() {
		b.labels[slot] = append(b.labels[slot], b.mapping.keys[found.way].Label)
	}
	for _, test := range b.wayTests(node, found.way) {
		b.require(test)
	}
	b.requireAmong(slot, b.nodeValue(node, found.way), found.values)
}

// wayTests returns the conditions under which a node gets its term in a way.
func (b *branch) wayTests(node string, w way) (tests []string) {
	if w != b.mapping.byID() {
		tests = append(tests, b.hasLabel(node, b.mapping.keys[w].Label))
	}
	for _, earlier := range b.mapping.keys[:w] {
		tests = append(tests, "NOT "+b.hasLabel(node, earlier.Label))
	}
	return tests
}

// requireAmong lets the first column of a join's keys drive the query.
func (b *branch) requireAmong(slot int, expression string, values []any) {
	if b.pattern.slots[slot].keyed && b.unwind == "" {
		b.unwind = "UNWIND " + b.add("keys", values) + " AS key\n"
		b.require(expression + " = key")
		return
	}
	b.require(expression + b.isAmong(slot, values))
}

// isAmong returns the end of a comparison. The text for keys does not depend on their number, so Neo4j plans it once.
func (b *branch) isAmong(slot int, values []any) string {
	switch {
	case b.pattern.slots[slot].keyed:
		return " IN " + b.add("keys", values)
	case len(values) == 1:
		return " = " + b.add("p", values[0])
	}
	return " IN " + b.add("p", values)
}

// isEdge reports whether a slot stands for a reifier.
func (b *branch) isEdge(slot int) bool { return strings.HasPrefix(b.entities[slot], "r") }

// reifier returns the variable of an edge that has a slot, and whether this is its first use.
func (b *branch) reifier(slot int) (edge string, isNew bool) {
	if edge, known := b.entities[slot]; known {
		return edge, false
	}
	edge = "r" + strconv.Itoa(slot)
	b.entities[slot], b.identity = edge, append(b.identity, edge)
	s := &b.pattern.slots[slot]
	if s.among != nil {
		b.requireAmong(slot, "id("+edge+")", edgeIDs(s.among))
	}
	if s.wanted {
		b.steps = append(b.steps, reifierStep(slot, b.column("id("+edge+")", edge)))
	}
	return edge, true
}

// addEdge gives each edge a MATCH of its own, since within one MATCH Cypher never uses an edge twice.
func (b *branch) addEdge(a atom, edge string) {
	if a.form == reified {
		edge, _ = b.reifier(a.outer[0])
	}
	b.repeats = b.repeats || a.form == link
	from, to, types := b.entities[a.s], b.entities[a.o], ""
	if slices.ContainsFunc(a.names, func(name string) bool { return !quotable(name) }) {
		b.require("type(" + edge + ") IN " + b.add("name", a.names))
	} else {
		for _, name := range a.names {
			types += "|" + quote(name)
		}
	}
	b.matches = append(b.matches, fmt.Sprintf("(%s)-[%s%s]->(%s)", from, edge, strings.Replace(types, "|", ":", 1), to))

	readTypes := func(column int) { b.steps = append(b.steps, typeStep(b.mapping.types, a.p, column)) }
	switch {
	case b.pattern.slots[a.p].isConstant():
	case a.form == reified:
		readTypes(b.column("type("+edge+")", edge))
	case b.mapping.types.mayMerge():
		readTypes(b.column(fmt.Sprintf("[(%s)-[edge]->(%s) | type(edge)]", from, to), from, to))
	default:
		alias := fmt.Sprintf("type(%s) AS %[1]sType", edge)
		b.identity = append(b.identity, alias)
		readTypes(b.column(edge+"Type", alias))
	}
	if a.form == reified {
		b.steps = append(b.steps, reifiesStep(a, b.pattern.slots[a.outer[2]].wanted))
	}
}

// text returns the branch's Cypher, with as many columns as the widest. The last holds the branch's number.
func (b *branch) text(number, width int, numbered bool, options Options) string {
	text := b.unwind + "MATCH " + strings.Join(b.matches, "\nMATCH ")
	conditions := b.conditions
	if !options.NoIndexHints {
		conditions = slices.Concat(conditions, b.hints)
	}
	if len(conditions) > 0 {
		text += "\nWHERE " + strings.Join(conditions, "\n  AND ")
	}
	kept := b.identity
	if b.pattern.isDistinct && len(b.read) > 0 {
		kept = slices.DeleteFunc(slices.Clone(kept), func(part string) bool { return !slices.Contains(b.read, part) })
	}
	if b.repeats || len(kept) < len(b.identity) {
		text += "\nWITH DISTINCT " + strings.Join(kept, ", ")
	}
	for _, binding := range b.bindings {
		text += "\nWITH *, " + binding
	}
	var columns []string
	for i := range width {
		column := "null"
		if i < len(b.columns) {
			column = b.columns[i]
		}
		columns = append(columns, column+" AS c"+strconv.Itoa(i))
	}
	if numbered || width == 0 {
		columns = append(columns, strconv.Itoa(number)+" AS branch")
	}
	text += "\nRETURN "
	if b.mergesRecords {
		text += "DISTINCT "
	}
	text += strings.Join(columns, ", ")
	if options.Limit == 0 {
		return text
	}
	return text + b.sorting.clause + "\nLIMIT $limit"
}

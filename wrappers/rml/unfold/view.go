package unfold

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml"
)

// Schema is what a back end knows of the rows that a mapping reads.
type Schema interface {
	// Table returns the same table for logical sources that have the same rows.
	Table(source *rml.LogicalSource) (*Table, error)
	// Column returns the index of the column that a reference names.
	Column(source *rml.LogicalSource, reference string) (int, error)
	// RowKey returns columns that are never null, and tell all rows apart.
	RowKey(source *rml.LogicalSource) ([]int, error)
}

// View is the RDF graph that rules make of tables. It merges their named graphs. It is safe for concurrent use.
type View struct {
	rules []rule
	// byPredicate holds the rules whose predicate is a constant, and computed the others.
	byPredicate map[rdf.Term][]rule
	computed    []rule
}

// rule is an rml.Rule in terms of columns. Its first source is the child, and a second one the parent of a join.
type rule struct {
	sources []*Source
	join    []*Expr
	terms   [3]form
	graphs  []form
	// nulls holds, for each source, the texts that mean no value.
	nulls map[*Source][]string
}

// NewView returns the view, or an error for each reference that the schema does not have.
// The base IRI serves the triples maps that declare none. If it is "", a column cannot hold relative IRIs.
func NewView(rules []rml.Rule, schema Schema, base string) (*View, error) {
	b := &binder{schema: schema, base: base, sources: map[*rml.LogicalSource]*Source{}}
	view := &View{}
	for _, r := range rules {
		view.rules = append(view.rules, b.rule(r))
	}
	if len(b.problems) == 0 {
		view.index()
	}
	return view, errors.Join(b.problems...)
}

func (v *View) index() {
	v.byPredicate = map[rdf.Term][]rule{}
	for _, r := range v.rules {
		if f := r.terms[1]; f.isConstant() {
			v.byPredicate[f.constant()] = append(v.byPredicate[f.constant()], r)
		} else {
			v.computed = append(v.computed, r)
		}
	}
}

// rulesFor returns all the rules that may give a predicate, and perhaps others.
func (v *View) rulesFor(predicate rdf.Term) []rule {
	switch {
	case predicate.IsVariable():
		return v.rules
	case len(v.computed) == 0:
		return v.byPredicate[predicate]
	}
	return slices.Concat(v.byPredicate[predicate], v.computed)
}

type binder struct {
	schema   Schema
	base     string
	sources  map[*rml.LogicalSource]*Source
	problems []error
}

func (b *binder) report(position diag.Position, err error) {
	problem := diag.At(position, "%v", err)
	if !slices.ContainsFunc(b.problems, func(known error) bool { return known.Error() == problem.Error() }) {
		b.problems = append(b.problems, problem)
	}
}

func (b *binder) rule(r rml.Rule) rule {
	for _, logical := range []*rml.LogicalSource{r.Source, cmp.Or(r.Parent, r.Source)} {
		table, err := b.schema.Table(logical)
		if err != nil {
			b.report(logical.Position, err)
			return rule{}
		}
		b.sources[logical] = cmp.Or(b.sources[logical], &Source{Table: table})
	}
	child := b.sources[r.Source]
	bound := rule{sources: []*Source{child}, nulls: map[*Source][]string{child: r.Source.Nulls}}
	bound.terms[0], bound.terms[1] = b.form(r.Subject, r.Source, child), b.form(r.Predicate, r.Source, child)
	for _, graph := range r.Graphs {
		bound.graphs = append(bound.graphs, b.form(graph, r.Source, child))
	}
	if r.Parent == nil {
		bound.terms[2] = b.form(r.Object, r.Source, child)
		return bound
	}
	parent := &Source{Table: b.sources[r.Parent].Table}
	bound.sources, bound.nulls[parent] = append(bound.sources, parent), r.Parent.Nulls
	bound.terms[2] = b.form(r.Object, r.Parent, parent)
	for _, condition := range r.Join {
		left, right := b.form(condition.Child, r.Source, child), b.form(condition.Parent, r.Parent, parent)
		bound.join = append(bound.join, joinCondition(left, right), bound.notNullText(left), bound.notNullText(right))
	}
	return bound.withoutParent().withoutRepeats()
}

func joinCondition(child, parent form) *Expr {
	if child.isBare() && parent.isBare() {
		a, b := child.values[0], parent.values[0]
		switch {
		case a.Op != ColumnValue || b.Op != ColumnValue:
		case a.Type == Text && b.Type == Text && a.Column().Collation+b.Column().Collation != "":
			return test(Collates, a, b)
		case a.Type == b.Type, a.Type.isExactNumber() && b.Type.isExactNumber():
			return test(Equal, a, b)
		}
	}
	return equal(child.text(), parent.text())
}

// notNullText holds where none of a form's values is a text that its source lists under rml:null.
func (r rule) notNullText(f form) *Expr {
	var conditions []*Expr
	for _, value := range f.values {
		for _, null := range r.nulls[value.Source] {
			conditions = append(conditions, not(f.of(value).matchText(null)))
		}
	}
	return and(conditions...)
}

func (b *binder) form(m *rml.TermMap, logical *rml.LogicalSource, source *Source) form {
	if !m.Constant.IsZero() {
		return constantForm(m.Constant)
	}
	if m.References == nil && m.Texts == nil {
		return b.rowForm(m, logical, source)
	}
	f := form{class: class{kind: m.Kind}, texts: slices.Clone(m.Texts), encoding: m.Encoding}
	if m.Texts == nil {
		f.texts = []string{"", ""}
	}
	for _, reference := range m.References {
		index, err := b.schema.Column(logical, reference)
		if err != nil {
			b.report(m.Position, err)
			return constantForm(rdf.String(""))
		}
		f.values = append(f.values, source.column(index))
	}
	if m.HasNotation {
		b.report(m.Position,
			errors.New("csvw:decimalChar, csvw:groupChar and fq:dateFormat are for files; convert it in a view"))
	}
	switch base := cmp.Or(m.Base, b.base); {
	case m.Kind == rdf.KindLiteral:
		return b.literal(f, m, logical, source)
	case m.Kind != rdf.KindIRI, rml.HasScheme(f.texts[0]):
	case (m.Encoding != rml.Verbatim || f.isConstant()) && !rml.HasScheme(strings.Join(f.texts, "x")):
		// An encoded value has no colon, so it brings no scheme.
		f.texts[0] = cmp.Or(base, rml.DefaultBase) + f.texts[0]
	case m.Encoding == rml.Verbatim:
		f.base = base
	}
	return f
}

func (b *binder) literal(f form, m *rml.TermMap, logical *rml.LogicalSource, source *Source) form {
	f.datatype = rdf.XSDString
	if m.Texts == nil {
		column := f.values[0].Column()
		f.datatype = cmp.Or(column.Datatype, column.Type.Datatype())
	}
	if m.Language == nil && m.Datatype == nil {
		return f
	}
	switch tag := b.form(cmp.Or(m.Language, m.Datatype), logical, source); {
	case !tag.isConstant() && m.Language != nil:
		f.tag, f.datatype = &tag, ""
	case !tag.isConstant():
		f.tag = &tag
	case m.Language != nil:
		f.class = classOf(rdf.LangString("", tag.texts[0]))
	default:
		f.datatype = tag.texts[0]
	}
	return f
}

// rowForm is the form of a blank node for each row.
func (b *binder) rowForm(m *rml.TermMap, logical *rml.LogicalSource, source *Source) form {
	key, err := b.schema.RowKey(logical)
	if err != nil {
		b.report(m.Position, err)
	}
	f := form{class: class{kind: rdf.KindBlank, row: true}, texts: []string{rowMark + strconv.Itoa(m.ID)},
		encoding: rml.IRISafe}
	for i, index := range key {
		f.texts[i] += "/"
		f.texts, f.values = append(f.texts, ""), append(f.values, source.column(index))
	}
	return f
}

// MayMatch returns false only if no triple of the view matches the pattern.
func (v *View) MayMatch(pattern rdf.Triple) bool {
	return slices.ContainsFunc(v.rulesFor(pattern.Predicate), func(r rule) bool { return r.mayMatch(pattern) })
}

func (r rule) mayMatch(pattern rdf.Triple) bool {
	terms := pattern.Terms()
	return all([]int{1, 2, 0}, func(at int) bool {
		return terms[at].IsVariable() || r.terms[at].match(terms[at]) != never
	})
}

// Predicates returns the IRIs of the predicates that are constants.
func (v *View) Predicates() (iris []string) {
	for _, r := range v.rules {
		if r.terms[1].isConstant() {
			iris = append(iris, r.terms[1].texts[0])
		}
	}
	slices.Sort(iris)
	return slices.Compact(iris)
}

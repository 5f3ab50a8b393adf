package unfold

import (
	"slices"

	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/wrappers/rml"
)

// Stars runs rules backwards for a back end that has rows, but no schema, keys or joins: files and web APIs. It finds
// the rules that can match a star, and what the cells of their rows must be. The back end then runs those rules
// forwards, so a term has the same value as in the whole graph. It is safe for concurrent use.
type Stars struct {
	rules []starRule
	// HasGraphs says that some rule may give triples of a named graph.
	HasGraphs bool
}

// starRule is a rule with the forms of its terms. A form is nil if the term does not follow from the texts of cells.
type starRule struct {
	*rml.Rule
	forms [3]*form
}

// NewStars returns the backward view of rules. The base IRI serves the triples maps that declare none.
func NewStars(rules []rml.Rule, base string) *Stars {
	b, stars := &binder{schema: openSchema{}, base: base}, &Stars{}
	formOf := func(m *rml.TermMap, logical *rml.LogicalSource) *form {
		// A literal's datatype may come from the data, and its text may be respelt.
		if m.Computed || m.Constant.IsZero() && m.Kind == rdf.KindLiteral {
			return nil
		}
		table, _ := b.schema.Table(logical)
		plain := *m
		plain.HasNotation = false
		return new(b.form(&plain, logical, &Source{Table: table}))
	}
	for i := range rules {
		r, objects := &rules[i], rules[i].Source
		if r.Parent != nil {
			objects = r.Parent
		}
		forms := [3]*form{formOf(r.Subject, r.Source), formOf(r.Predicate, r.Source), formOf(r.Object, objects)}
		stars.rules, stars.HasGraphs = append(stars.rules, starRule{r, forms}), stars.HasGraphs || len(r.Graphs) > 0
	}
	return stars
}

// openSchema has a column of text for every reference.
type openSchema map[*rml.LogicalSource]*Table

func (s openSchema) Table(source *rml.LogicalSource) (*Table, error) {
	if s[source] == nil {
		s[source] = &Table{Columns: []Column{{}}}
	}
	return s[source], nil
}

// RowKey gives the column without a name, which stands for a row's number.
func (s openSchema) RowKey(*rml.LogicalSource) ([]int, error) { return []int{0}, nil }

func (s openSchema) Column(source *rml.LogicalSource, reference string) (int, error) {
	table := s[source]
	at := slices.IndexFunc(table.Columns[1:], func(c Column) bool { return c.Name == reference })
	if at < 0 {
		at, table.Columns = len(table.Columns)-1, append(table.Columns, Column{Name: reference})
	}
	return at + 1, nil
}

// Branch holds all the rules that give a star's triples for some subjects. No two branches have a subject in common.
type Branch []*Reading

// Reading is the rules of a branch that have one logical source and one subject map.
type Reading struct {
	Source  *rml.LogicalSource
	Subject *rml.TermMap
	// Rules has those of each arm.
	Rules [][]*rml.Rule
	// OnePerRow says that the subject is a blank node that no other row has.
	OnePerRow bool
	// Identifying are references that have the same value in all rows with the same subject.
	Identifying []string
	// OfSubject are met by every row that has a wanted subject.
	OfSubject []Restriction
	// OfArm holds, for each arm that is not optional, what a row must meet to give a match that is part of a solution.
	// Where rows share a subject, the matches of different arms may come from different rows.
	OfArm [][]Restriction

	subject *form
}

// Branches returns the branches that may give solutions of a star with the keys of a request.
func (s *Stars) Branches(star *Star, request members.Request) (branches []Branch) {
	wanted := keysOf(request)
	var readings []*Reading
	matching := map[*rml.Rule]starRule{}
	for _, r := range s.rules {
		for i, arm := range star.Arms {
			if !r.mayMatch(arm) {
				continue
			}
			at := slices.IndexFunc(readings, r.belongsTo)
			if at < 0 {
				at, readings = len(readings), append(readings, r.newReading(len(star.Arms)))
			}
			readings[at].Rules[i], matching[r.Rule] = append(readings[at].Rules[i], r.Rule), r
		}
	}
	readings = slices.DeleteFunc(readings, func(r *Reading) bool { return !r.restrict(star, wanted, matching) })
	overlap := func(a, b *Reading) bool {
		return a.subject == nil || b.subject == nil || !disjoint(*a.subject, *b.subject)
	}
	for _, group := range components(readings, overlap) {
		if branch := Branch(mapped(group, func(i int) *Reading { return readings[i] })); branch.hasAllArms(star) {
			branches = append(branches, branch)
		}
	}
	return branches
}

func (b Branch) hasAllArms(star *Star) bool {
	for i, arm := range star.Arms {
		if !arm.Optional && !slices.ContainsFunc(b, func(r *Reading) bool { return len(r.Rules[i]) > 0 }) {
			return false
		}
	}
	return true
}

func (r starRule) mayMatch(arm Arm) bool {
	terms, maps := arm.Terms(), [...]*rml.TermMap{r.Subject, r.Predicate, r.Object}
	return (arm.Graph.IsZero() || len(r.Graphs) > 0) && all([]int{1, 2, 0}, func(at int) bool {
		switch term := terms[at]; {
		case term.IsVariable(), maps[at].Computed:
			return true
		case r.forms[at] == nil:
			return term.IsLiteral()
		default:
			return r.forms[at].match(term) != never
		}
	})
}

func (r starRule) belongsTo(reading *Reading) bool {
	f, g := r.forms[0], reading.subject
	return r.Source == reading.Source && (r.Subject == reading.Subject || f != nil && g != nil && alike(*f, *g) &&
		slices.Equal(r.Subject.References, reading.Subject.References))
}

func (r starRule) newReading(arms int) *Reading {
	reading := &Reading{Source: r.Source, Subject: r.Subject, Rules: make([][]*rml.Rule, arms), subject: r.forms[0]}
	switch f := r.forms[0]; {
	case f == nil:
	case f.row && !f.isConstant():
		reading.OnePerRow = true
	default:
		for _, value := range f.injective().values {
			if value.Op == ColumnValue {
				reading.Identifying = append(reading.Identifying, value.Column().Name)
			}
		}
	}
	return reading
}

// References returns what the reading needs of each row.
func (r *Reading) References() (references []string) {
	for _, rule := range slices.Concat(r.Rules...) {
		references = append(references, rule.References()...)
	}
	slices.Sort(references)
	return slices.Compact(references)
}

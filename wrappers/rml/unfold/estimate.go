package unfold

import (
	"math"
	"slices"

	"github.com/fedquery/fedquery/members"
)

// The guesses that stand in for statistics.
const (
	defaultRows        = 1000
	defaultDistinct    = 100
	defaultSelectivity = 1.0 / 3
)

// Estimate guesses the size of the answer from the statistics of the tables, taking conditions to be independent.
func (p *Plan) Estimate() members.Estimate {
	if p.Query == nil {
		return members.Estimate{}
	}
	e := estimator{}
	rows := min(e.query(p.Query), 1e18)
	distinct := map[string]int64{}
	for name, b := range p.vars {
		total := 0.0
		for _, v := range b.variants {
			product := 1.0
			for _, value := range v.values {
				product *= e.output(p.Query, value.Index)
			}
			total += product
		}
		distinct[name] = int64(math.Ceil(min(total, rows)))
	}
	return members.Estimate{Rows: int64(math.Ceil(rows)), Requests: 1,
		Columns: &members.ColumnStatistics{Distinct: distinct}}
}

// estimator remembers the rows of each query.
type estimator map[*Query]float64

func (e estimator) query(q *Query) float64 {
	if rows, known := e[q]; known {
		return rows
	}
	for _, s := range q.Selects {
		e[q] += e.rows(s)
	}
	if q.Distinct {
		combinations := 1.0
		for i := range q.Selects[0].Columns {
			combinations *= e.output(q, i)
		}
		e[q] = min(e[q], combinations)
	}
	return e[q]
}

func (e estimator) rows(s *Select) float64 {
	rows := e.join(s.Sources, s.Where)
	for _, optional := range s.Optional {
		rows *= max(1, e.join(optional.Sources, optional.On))
	}
	if s.Grouped {
		groups := 1.0
		for _, key := range s.Columns[:s.GroupKeys] {
			groups *= e.distinct(key)
		}
		rows = max(1, min(rows, groups))
	}
	if s.Limit >= 0 {
		return min(rows, float64(s.Limit))
	}
	return rows
}

func (e estimator) join(sources []*Source, conditions []*Expr) float64 {
	rows := 1.0
	for _, source := range sources {
		rows *= e.source(source)
	}
	for _, condition := range conditions {
		rows *= e.selectivity(condition)
	}
	return rows
}

func (e estimator) source(s *Source) float64 {
	switch {
	case s.Query != nil:
		return e.query(s.Query)
	case s.Table.Rows > 0:
		return float64(s.Table.Rows)
	}
	return defaultRows
}

func (e estimator) selectivity(condition *Expr) float64 {
	switch condition.Op {
	case And:
		return e.join(nil, condition.Args)
	case Or:
		sum := 0.0
		for _, arg := range condition.Args {
			sum += e.selectivity(arg)
		}
		return min(1, sum)
	case Equal, Collates:
		return 1 / max(e.distinct(condition.Args[0]), e.distinct(condition.Args[1]))
	case In:
		return min(1, float64(len(condition.Tuples))/e.distinct(condition.Args[0]))
	case NotNull, WellFormed, NotNaN, NotEqual, Not:
		return 1
	default:
		return defaultSelectivity
	}
}

// output estimates the different values in a column of a query.
func (e estimator) output(q *Query, column int) (distinct float64) {
	for _, s := range q.Selects {
		distinct += e.distinct(s.Columns[column])
	}
	return distinct
}

func (e estimator) distinct(value *Expr) float64 {
	switch {
	case value.Op >= Count && value.Op <= Max:
		return math.MaxInt32
	case value.Op != ColumnValue:
		product := 1.0
		for _, arg := range value.Args {
			if arg.Op < And {
				product *= e.distinct(arg)
			}
		}
		return product
	}
	rows := max(1, e.source(value.Source))
	switch {
	case value.Source.Query != nil:
		return min(rows, e.output(value.Source.Query, value.Index))
	case slices.ContainsFunc(value.Source.Table.Keys,
		func(key []int) bool { return slices.Equal(key, []int{value.Index}) }):
		return rows
	case value.Column().Distinct > 0:
		return float64(value.Column().Distinct)
	}
	return min(rows, max(defaultDistinct, rows/10))
}

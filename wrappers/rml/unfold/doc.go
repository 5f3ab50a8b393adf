// Package unfold runs an RML mapping backwards: it turns a SPARQL pattern into a relational plan over the rows that
// the mapping reads. It does no I/O, and knows no query language. A back end prints or runs the plan.
//
//	rules + tables ─ NewView ─ View.Unfold ─ Plan.Query ─ (back end) ─ cells ─ Plan.Reader ─ solutions
//
// Terms are built last. Until then a variable stands for a form: fixed texts around columns, like a template. Two
// forms are compared column by column, and those that cannot give the same term never meet in the plan.
//
// A pattern becomes a union of blocks, each of which joins tables under conditions. Scans of one table are merged
// where a key shows that they read the same row, and duplicates are removed where no key rules them out. Operators
// that need whole solutions, such as DISTINCT and GROUP BY, first pack the blocks into one subquery.
//
// Whatever has no exact plan is [ErrUnsupported]. A single triple pattern can then still be answered by [View.Scans].
package unfold

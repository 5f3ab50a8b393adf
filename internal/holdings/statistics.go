package holdings

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/fedquery/fedquery/federation"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql"
	"github.com/fedquery/fedquery/summary"
)

const (
	// maxCounted is the most triples that a member is asked to count.
	maxCounted = 500_000
	// maxListed is the most rows of counts or of VoID.
	maxListed = 5000
)

// readCounts has the member count its triples by predicate and by class. If it has too many, only the terms are kept.
func (in *inquiry) readCounts(ctx context.Context) {
	predicates, triples, allPredicates := in.count(ctx, "?s ?term ?o")
	for iri, n := range predicates {
		if p := in.predicate(iri); allPredicates {
			p.Triples = n
		}
	}
	if predicates == nil {
		return
	}
	classes, _, allClasses := in.count(ctx, "?s a ?term")
	for iri, n := range classes {
		if class := in.class(iri); allClasses {
			class.Instances = n
		}
	}
	if allPredicates {
		in.rest(Counts)
		in.Triples, in.Complete = triples, allClasses
	}
}

// count returns how often a pattern has each IRI as ?term, or nil if the member cannot say.
func (in *inquiry) count(ctx context.Context, pattern string) (counts map[string]int64, sum int64, whole bool) {
	query := fmt.Sprintf("SELECT ?term (COUNT(*) AS ?n) { SELECT ?term { %s } LIMIT %d } GROUP BY ?term",
		pattern, maxCounted+1)
	if !in.evaluates(ctx, query) {
		return nil, 0, false
	}
	rows, err := in.ask(ctx, in.within(query), maxListed)
	if err != nil {
		return nil, 0, false
	}
	counts = map[string]int64{}
	for _, row := range rows {
		sum += countIn(row)
		if term := row.Get("term"); term.IsIRI() {
			counts[term.Value()] = countIn(row)
		}
	}
	return counts, sum, sum <= maxCounted && len(rows) < maxListed
}

// evaluates reports whether a query is answered where the data is, so that the data need not be fetched for it.
func (in *inquiry) evaluates(ctx context.Context, query string) bool {
	evaluator, ok := in.source.Source.(members.Evaluator)
	if !ok {
		return in.IRI == LocalData || in.source.descriptor.Protocol == federation.File
	}
	parsed, err := sparql.Parse(query, sparql.Options{})
	if err != nil {
		return false
	}
	negotiator, ok := members.As[members.Negotiator](evaluator)
	if ok && negotiator.Offer(parsed.Pattern) == members.Undecided && negotiator.Learn(ctx) != nil {
		return false
	}
	return members.Offer(evaluator, parsed.Pattern) == members.Exact
}

// voidQuery gives a row for each partition, with the class of the partition around it.
const voidQuery = `SELECT ?endpoint ?class ?predicate ?n ?target ?datatype {
	{ ?set <%[1]sclassPartition> ?part . ?part <%[1]sclass> ?class
		FILTER NOT EXISTS { ?set <%[1]sproperty> ?any }
		OPTIONAL { ?part <%[1]sentities> ?n }
	} UNION { ?set <%[1]spropertyPartition> ?part . ?part <%[1]sproperty> ?predicate
		OPTIONAL { ?part <%[1]striples> ?n }
		OPTIONAL { ?set <%[1]sclass> ?class }
		OPTIONAL { ?part <%[1]sclassPartition> ?objects . ?objects <%[1]sclass> ?target }
		OPTIONAL { ?part <%[2]sdatatypePartition> ?literals . ?literals <%[2]sdatatype> ?datatype }
	}
	OPTIONAL { ?set <%[1]ssparqlEndpoint> ?endpoint }
}`

// readVoID reads the statistics that an endpoint holds of itself. They may be old, so they never count as complete.
func (in *inquiry) readVoID(ctx context.Context) {
	d := in.source.descriptor
	if d.Protocol != federation.SPARQL || d.VocabularyMappings != "" {
		return
	}
	query := fmt.Sprintf(voidQuery, "http://rdfs.org/ns/void#", "http://ldf.fi/void-ext#")
	rows, _ := in.ask(ctx, in.within(query), maxListed)
	own := append([]string{"", d.Address}, d.ServiceIRIs...)
	rows = slices.DeleteFunc(rows, func(row summary.Row) bool {
		return !slices.Contains(own, row.Get("endpoint").Value())
	})
	// Only the partitions of a whole dataset name an endpoint. If none of those is left, the rest are of others too.
	isOutermost := func(row summary.Row) bool { return row.Get("class").IsZero() || row.Get("predicate").IsZero() }
	if !slices.ContainsFunc(rows, isOutermost) {
		return
	}
	in.rest(VoID)
	for _, row := range rows {
		class, predicate := iriIn(row, "class"), iriIn(row, "predicate")
		if predicate == nil {
			for _, iri := range class {
				in.class(iri).Instances = max(in.class(iri).Instances, countIn(row))
			}
			continue
		}
		p := in.predicate(predicate[0])
		if in.use(p.IRI, class); class == nil {
			p.Triples = max(p.Triples, countIn(row))
		}
		p.Targets = append(p.Targets, iriIn(row, "target")...)
		p.Datatypes = append(p.Datatypes, iriIn(row, "datatype")...)
	}
}

// iriIn returns the value of a variable if that is an IRI.
func iriIn(row summary.Row, name string) []string {
	if term := row.Get(name); term.Kind() == rdf.KindIRI {
		return []string{term.Value()}
	}
	return nil
}

// countIn returns 0 for anything but a count.
func countIn(row summary.Row) int64 {
	n, _ := strconv.ParseInt(row.Get("n").Value(), 10, 64)
	return max(n, 0)
}

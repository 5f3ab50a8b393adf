package sqltest

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"testing"

	"github.com/fedquery/fedquery/internal/standin"
	"github.com/fedquery/fedquery/members"
	"github.com/fedquery/fedquery/members/membertest"
	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

func setting(name string, otherwise int) int {
	value, _ := strconv.Atoi(os.Getenv(name))
	return cmp.Or(value, otherwise)
}

// runGenerated compares generated queries over generated tables with their answers over the dump.
// FEDQUERY_SQL_SEED is the first seed, and FEDQUERY_SQL_WORLDS how many there are.
func runGenerated(t *testing.T, server Server) {
	const perWorld = 60
	first, worlds := setting("FEDQUERY_SQL_SEED", 1), setting("FEDQUERY_SQL_WORLDS", 6)
	taken, answered := 0, 0
	for seed := first; seed < first+worlds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			d := dice{rand.New(rand.NewPCG(uint64(seed), 0))}
			script, mapping := generateWorld(d, server.Dialect)
			whole, solved := CheckQueries(t, MustOpen(t, server.Create(t, script), mapping), d.Rand, perWorld)
			taken, answered = taken+whole, answered+solved
			if t.Failed() {
				t.Logf("%s\n%s", script, mapping)
			}
		})
	}
	t.Logf("of %d queries, %d have solutions and the database takes %d whole", worlds*perWorld, answered, taken)
	if !t.Failed() && min(taken, answered) < worlds*perWorld/3 {
		t.Error("too few queries test the translation")
	}
}

// CheckQueries compares the answers to generated queries with those over the member's dump. The queries have the
// predicates of generateWorld. It returns how many the member took whole, and how many have solutions.
func CheckQueries(t *testing.T, member Member, random *rand.Rand, count int) (taken, answered int) {
	d, c := dice{random}, newComparison(t, member)
	q := &queries{dice: d, view: View(t, member)}
	for i := 0; i < count && !t.Failed(); i++ {
		text, ordered := q.query()
		c.alsoWithoutPushdown = i%4 == 0
		rows, whole := c.check(t, text, ordered)
		if whole {
			taken++
			c.checkKeys(t, d, text, rows)
		}
		if len(rows) > 0 {
			answered++
		}
	}
	return taken, answered
}

// checkKeys asks again with the keys of some of the right rows.
func (c *comparison) checkKeys(t *testing.T, d dice, text string, rows [][]rdf.Term) {
	query := Parse(t, text)
	certain := algebra.Certain(query.Pattern)
	if len(rows) == 0 || len(certain) == 0 {
		return
	}
	keyVars := algebra.Vars{pick(d, certain...)}.With(pick(d, certain...))
	request := members.Request{Pattern: query.Pattern, Vars: keyVars.With(algebra.Possible(query.Pattern)...),
		KeyVars: keyVars}
	_, all, err := standin.Evaluate(t.Context(), &algebra.Query{Pattern: &algebra.Project{Input: query.Pattern,
		Vars: request.Vars}}, c.view)
	if err != nil {
		t.Fatal(err)
	}
	wanted := map[string]bool{}
	var want [][]rdf.Term
	for _, row := range all {
		key := row[:len(keyVars)]
		if _, seen := wanted[fmt.Sprint(key)]; !seen {
			wanted[fmt.Sprint(key)] = len(wanted) == 0 || d.oneIn(2)
			if wanted[fmt.Sprint(key)] {
				request.Keys = append(request.Keys, key)
			}
		}
		if wanted[fmt.Sprint(key)] {
			want = append(want, row)
		}
	}
	got, err := Evaluate(t.Context(), c.member, request)
	if difference := differenceOf(got, want, false); err != nil || difference != "" {
		statement, _ := c.member.Explain(t.Context(), request)
		t.Errorf("%s\nwith the keys %v for %v: error %v\n%s\n%.6000s", text, request.Keys, keyVars, err, difference,
			statement)
	}
}

// runMemberSuite runs membertest under a generated mapping, and under the Direct Mapping, which has blank nodes.
func runMemberSuite(t *testing.T, server Server) {
	seed := uint64(setting("FEDQUERY_SQL_SEED", 1))
	script, mapping := generateWorld(dice{rand.New(rand.NewPCG(seed, 1))}, server.Dialect)
	address := server.Create(t,
		script+`CREATE TABLE parent (id INTEGER PRIMARY KEY, up INTEGER, FOREIGN KEY (up) REFERENCES parent (id));
		CREATE TABLE child (name VARCHAR(8), parent INTEGER, FOREIGN KEY (parent) REFERENCES parent (id));
		INSERT INTO parent VALUES (1, NULL), (2, 1), (3, 2); INSERT INTO child VALUES ('a', 1), ('a', 1), ('A', 3), (NULL, NULL)`)
	for name, mapping := range map[string]string{"r2rml": mapping, "direct": ""} {
		t.Run(name, func(t *testing.T) {
			membertest.Run(t, func(t *testing.T) membertest.Fixture {
				member := MustOpen(t, address, mapping)
				return membertest.Fixture{Member: member, View: View(t, member), Rounds: 3, Seed: seed}
			})
		})
	}
}

package graphql

import (
	"fmt"
	"slices"
	"sync"

	"github.com/fedquery/fedquery/rdf"
)

// place is an object and where it stood in a reply, which is how to ask for it again if it has no lookup.
type place struct {
	term  rdf.Term
	of    *objectType
	key   string
	keyed bool
	// The object is a value of the call on parent. parent is nil for a field of Query.
	parent *place
	call   *call
}

// lookup returns the call that gives the object alone, or nil.
func (v *View) lookup(at *place) *call {
	if e := at.of.lookup; e != nil && at.keyed {
		if value, ok := v.argumentValue(e.inputs[0], at.key); ok {
			return &call{field: e.field, arguments: []argument{{e.inputs[0], value, at.key}}}
		}
	}
	return nil
}

// Places remembers the objects of a query's solutions, since they may come back as keys. They are then asked for where
// they stood unless they have a lookup, and it is an error if they are gone. The zero Places is ready for concurrent use.
type Places struct{ byTerm sync.Map }

func (p *Places) remember(at *place) {
	if p.find(at.term) == nil {
		p.byTerm.LoadOrStore(at.term, at)
	}
}

func (p *Places) find(term rdf.Term) *place {
	known, _ := p.byTerm.Load(term)
	at, _ := known.(*place)
	return at
}

// task is one field of Query in a request.
type task struct {
	*pick
	// wanted, unless nil, holds the only objects to read at the end of the task's way, and whether they have come.
	wanted map[rdf.Term]bool
}

// taskSet gathers tasks, so that objects which stand side by side are asked for together.
type taskSet struct {
	tasks []*task
	byWay map[string]*task
}

func (s *taskSet) add(way string, create func() *task) *task {
	if s.byWay[way] == nil {
		if s.byWay == nil {
			s.byWay = map[string]*task{}
		}
		s.byWay[way] = create()
		s.tasks = append(s.tasks, s.byWay[way])
	}
	return s.byWay[way]
}

func (s *taskSet) take() []*task {
	tasks := s.tasks
	*s = taskSet{}
	return tasks
}

// maxDepth is the most fields on the way to an object. Objects without a key that form a cycle have no end.
const maxDepth = 16

// askAgain adds a task for more of an object. Calls with the same purpose must give the same shape.
func (v *View) askAgain(tasks *taskSet, at *place, purpose string, s *shape) error {
	var calls []*call
	for step := at; step != nil; step = step.parent {
		if c := v.lookup(step); c != nil {
			calls = append(calls, c)
			break
		}
		calls = append(calls, step.call)
	}
	if len(calls) > maxDepth {
		return fmt.Errorf("objects of %s nest more than %d deep, and %s has no field to look one up by its id; "+
			"ask for them along a fixed path of properties", at.of.name, maxDepth, v.query.name)
	}
	way := purpose + " " + at.of.name
	for _, c := range slices.Backward(calls) {
		way += fmt.Sprintf(" %s.%s%v", c.field.owner.name, c.name(), c.page)
	}
	t := tasks.add(way, func() *task {
		picked := &pick{calls[0], selection{s}}
		for _, c := range calls[1:] {
			picked = &pick{c, selection{{of: picked.field.owner, picks: []*pick{picked}, passing: true}}}
		}
		return &task{picked, map[rdf.Term]bool{}}
	})
	t.wanted[at.term] = false
	return nil
}

package graphql

import (
	"fmt"
	"slices"

	"github.com/fedquery/fedquery/rdf"
)

// fragment is the part of the view that some replies hold.
type fragment struct {
	objects map[rdf.Term]*object
	// roots have all that the pattern needs, once no page is due.
	roots []*object
	// An object may stand at many places, but is read once for each shape, and has each value once.
	read  map[reading]bool
	facts map[fact]bool
}

type object struct {
	*place
	values map[*field][]rdf.Term
}

type reading struct {
	*object
	shape *shape
}

type fact struct {
	*object
	field *field
	value rdf.Term
}

func newFragment() *fragment {
	return &fragment{objects: map[rdf.Term]*object{}, read: map[reading]bool{}, facts: map[fact]bool{}}
}

func (f *fragment) add(o *object, of *field, value rdf.Term) {
	if o != nil && !f.facts[fact{o, of, value}] {
		f.facts[fact{o, of, value}], o.values[of] = true, append(o.values[of], value)
	}
}

func malformed(f *field, what string) error {
	return fmt.Errorf("its reply does not fit the schema: %v %s", f, what)
}

// elements returns the values in a field's reply. Lists of lists are flattened, and nulls keep their positions.
// For a connection, cursor leads to its next page.
func elements(f *field, reply any) (values []any, cursor string, err error) {
	if reply == nil {
		return nil, "", nil
	}
	if f.connection != "" {
		return nodesOf(f, reply)
	}
	list, isList := reply.([]any)
	switch {
	case !f.list:
		return []any{reply}, "", nil
	case !isList:
		return nil, "", malformed(f, "is not a list")
	}
	return flatten(nil, list), "", nil
}

func flatten(values, list []any) []any {
	for _, value := range list {
		if inner, ok := value.([]any); ok {
			values = flatten(values, inner)
		} else {
			values = append(values, value)
		}
	}
	return values
}

func nodesOf(f *field, reply any) (nodes []any, cursor string, err error) {
	connection, _ := reply.(map[string]any)
	info, _ := connection["pageInfo"].(map[string]any)
	more, told := info["hasNextPage"].(bool)
	cursor, _ = info["endCursor"].(string)
	if !told || more && cursor == "" {
		return nil, "", malformed(f, "does not say where its next page is")
	}
	if !more {
		cursor = ""
	}
	list, present := connection[f.connection]
	nodes, isList := list.([]any)
	if !present || list != nil && !isList {
		return nil, "", malformed(f, "has no list of "+f.connection)
	}
	if f.connection == "edges" {
		for i, edge := range nodes {
			fields, _ := edge.(map[string]any)
			nodes[i] = fields["node"]
		}
	}
	return nodes, cursor, nil
}

// reader reads the reply to one task.
type reader struct {
	*run
	task *task
	// pageSize is what the request asked for.
	pageSize int
}

// readField reads the values of a field of the object at a place, which is nil for Query. Its object is nil if it is
// only being passed.
func (r reader) readField(at *place, o *object, picked *pick, container map[string]any, key string) error {
	f := picked.field
	reply, present := container[key]
	if !present {
		return malformed(f, "is missing")
	}
	values, cursor, err := elements(f, reply)
	if err != nil {
		return err
	}
	// An object is found again only on a page of the same size.
	if f.size != nil && picked.page.size == 0 {
		sized := *picked.call
		sized.page.size = picked.page.sizeUnder(r.pageSize)
		picked = &pick{&sized, picked.sub}
	}
	start := 0
	if f.list {
		start = picked.page.offset
	}
	for i, value := range values {
		switch {
		case value == nil:
		case f.isLeaf():
			r.fragment.add(o, f, r.view.literal(f, value))
		default:
			child, err := r.readObject(at, o != nil, picked, value, start+i)
			if err != nil {
				return err
			}
			if child != nil {
				r.fragment.add(o, f, child.term)
			}
		}
	}
	if o == nil && r.task.wanted != nil {
		return nil
	}
	if reply != nil {
		r.warnIfShort(picked.call, values)
	}
	return r.turnPage(at, picked, container, pageRead{reply, values, cursor})
}

// readObject returns nil for an object that is of no interest. Unless its parent is being read, it is at the root of
// the task or on the way to its wanted objects.
func (r reader) readObject(parent *place, parentIsRead bool, picked *pick, reply any, index int) (*object, error) {
	at, s, fields, err := r.locate(parent, picked, reply, index)
	if at == nil {
		return nil, err
	}
	var o *object
	if !s.passing {
		if !parentIsRead && !r.admit(at, fields) {
			return nil, nil
		}
		if o = r.fragment.objects[at.term]; o == nil {
			o = &object{at, map[*field][]rdf.Term{}}
			r.fragment.objects[at.term] = o
		}
		if r.fragment.read[reading{o, s}] {
			return o, nil
		}
		r.fragment.read[reading{o, s}] = true
		r.arrive(o, s)
		// The items of a wrapped list stand on this page, whichever page the object was first read from.
		if picked.field.items == "" {
			at = o.place
		}
	}
	for _, sub := range s.picks {
		if err := r.readField(at, o, sub, fields, responseKey(sub.field, picked.field.of.IsAbstractType())); err != nil {
			return nil, err
		}
	}
	return o, nil
}

// admit reports whether an object is one that the task is for.
func (r reader) admit(at *place, fields map[string]any) bool {
	if r.task.wanted != nil {
		_, wanted := r.task.wanted[at.term]
		if wanted {
			r.task.wanted[at.term] = true
		}
		return wanted
	}
	// The arguments are part of the identity of an object without a key. If weather(city: "vienna") counted as well as
	// weather(city: "Vienna"), Vienna would have two.
	return at.keyed || !slices.ContainsFunc(at.call.arguments, func(a argument) bool {
		return a.isNamesake() && a.field.owner == at.of &&
			lexical(fields[responseKey(at.of.field(a.Name), at.call.field.of.IsAbstractType())]) != a.text
	})
}

// locate identifies an object in a reply. Its place is nil if nothing was selected for its type.
func (r reader) locate(parent *place, picked *pick, reply any, index int) (*place, *shape, map[string]any, error) {
	f := picked.field
	fields, ok := reply.(map[string]any)
	if !ok {
		return nil, nil, nil, malformed(f, "is not an object")
	}
	at := &place{of: f.targets[0], parent: parent, call: picked.call}
	if f.of.IsAbstractType() {
		name, _ := fields["__typename"].(string)
		if at.of = r.view.byName[name]; !slices.Contains(f.targets, at.of) && name != r.view.query.name {
			return nil, nil, nil, malformed(f, fmt.Sprintf("has an object of the type %q", name))
		}
	}
	s := picked.sub.shapeOf(at.of)
	if s == nil {
		return nil, nil, nil, nil
	}
	if key := at.of.key; key != nil {
		value, present := fields[responseKey(key, f.of.IsAbstractType())]
		if !present {
			return nil, nil, nil, malformed(key, "is missing")
		}
		if at.keyed = value != nil; at.keyed {
			at.key = lexical(value)
			at.term = r.view.keyedTerm(at.of, at.key)
			return at, s, fields, nil
		}
	}
	var above rdf.Term
	if parent != nil {
		above = parent.term
	}
	at.term = placedTerm(at.of, above, picked.call, index)
	return at, s, fields, nil
}

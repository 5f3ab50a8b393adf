package parquet

import (
	"errors"
	"fmt"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"
)

// Column is a leaf of the schema.
type Column struct {
	// Name joins the fields from the root with dots. It leaves out the levels that only wrap a list or a map.
	Name string
	// Datatype is the local name of the XSD datatype in which the values are written.
	Datatype string
	// Repeated is set if a row may have several values.
	Repeated bool

	physical format.Type
	// width is the size of a value, or 0 if each has its own.
	width int
	write writer
	// A value is there if its definition level is maxDefinition, and starts a row if its repetition level is 0.
	maxDefinition, maxRepetition uint32
	// order is how the type sorts, and bounds which of the file's statistics follow that.
	order  order
	bounds boundsKind
	// isBare marks bytes of which the schema does not say what they are.
	isBare bool
}

// AsText reads bytes without a logical type as UTF-8, which is how Impala and Hive store strings.
func (c *Column) AsText() {
	if c.isBare {
		c.Datatype, c.write = "string", appendText
	}
}

// field is a node of the schema.
type field struct {
	*format.SchemaElement
	children []field
}

func columnsOf(schema []format.SchemaElement) ([]Column, error) {
	root, rest, err := readField(schema, 0)
	if err != nil {
		return nil, err
	}
	if len(rest) > 0 {
		return nil, errors.New("its schema has fields outside the root")
	}
	var columns []Column
	for _, child := range root.children {
		if columns, err = child.appendLeaves(columns, Column{Name: child.Name}); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

// readField takes one field with all below it from a schema, which lists them depth first.
func readField(schema []format.SchemaElement, depth int) (f field, rest []format.SchemaElement, err error) {
	if len(schema) == 0 {
		return f, nil, errors.New("its schema is incomplete")
	} else if depth > maxNesting {
		return f, nil, errNesting
	}
	f.SchemaElement, rest = &schema[0], schema[1:]
	for range f.NumChildren.V {
		var child field
		if child, rest, err = readField(rest, depth+1); err != nil {
			return f, nil, err
		}
		f.children = append(f.children, child)
	}
	return f, rest, nil
}

// appendLeaves gets in c the field's name and the levels above it.
func (f field) appendLeaves(columns []Column, c Column) (_ []Column, err error) {
	c = f.addLevel(c)
	if len(f.children) == 0 {
		if !f.Type.Valid {
			return columns, nil // a group with no field
		}
		if err := c.setType(f.SchemaElement); err != nil {
			return nil, fmt.Errorf("the column %q %w", c.Name, err)
		}
		return append(columns, c), nil
	}
	inner := f.children[0]
	switch wraps := len(f.children) == 1 && inner.isRepeated(); {
	case wraps && f.isList() && inner.wrapsElementOf(f):
		return inner.children[0].appendLeaves(columns, inner.addLevel(c))
	case wraps && f.isList():
		return inner.appendLeaves(columns, c)
	case wraps && f.isMap() && (len(inner.children) == 1 || len(inner.children) == 2):
		f, c = inner, inner.addLevel(c)
		for i, child := range f.children {
			child.Name = [...]string{"key", "value"}[i]
		}
	}
	for _, child := range f.children {
		below := c
		below.Name += "." + child.Name
		if columns, err = child.appendLeaves(columns, below); err != nil {
			return nil, err
		}
	}
	return columns, nil
}

func (f field) addLevel(c Column) Column {
	if f.RepetitionType.V != format.Required {
		c.maxDefinition++
	}
	if f.isRepeated() {
		c.maxRepetition, c.Repeated = c.maxRepetition+1, true
	}
	return c
}

func (f field) isRepeated() bool { return f.RepetitionType.V == format.Repeated }

func (f field) isList() bool {
	_, is := f.LogicalType.Value.(*format.ListType)
	return is || f.ConvertedType.V == deprecated.List
}

func (f field) isMap() bool {
	_, is := f.LogicalType.Value.(*format.MapType)
	return is || f.ConvertedType.V == deprecated.Map || f.ConvertedType.V == deprecated.MapKeyValue
}

// wrapsElementOf tells the middle level of a list from the element itself, which older writers put in its place.
func (f field) wrapsElementOf(list field) bool {
	return len(f.children) == 1 && !f.children[0].isRepeated() && f.Name != "array" && f.Name != list.Name+"_tuple"
}

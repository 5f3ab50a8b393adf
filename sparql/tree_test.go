package sparql

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/fedquery/fedquery/rdf"
	"github.com/fedquery/fedquery/sparql/algebra"
)

const ex = "http://example.org/"

var exPrefixes = map[string]string{"": ex}

// tree writes algebra without the printer, as Type(field field …) with empty fields left out.
func tree(node any) string {
	switch node := node.(type) {
	case rdf.Term, rdf.Triple:
		return strings.NewReplacer(ex, "", rdf.RDFNamespace, "", rdf.XSDNamespace, "").Replace(fmt.Sprint(node))
	case *algebra.Term:
		return tree(node.Term)
	}
	v := reflect.Indirect(reflect.ValueOf(node))
	var parts []string
	switch v.Kind() {
	case reflect.Slice:
		for i := range v.Len() {
			parts = append(parts, tree(v.Index(i).Interface()))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case reflect.Struct:
		for field, value := range v.Fields() {
			if value.Kind() == reflect.Bool && value.Bool() {
				parts = append(parts, field.Name)
			} else if !value.IsZero() {
				parts = append(parts, tree(value.Interface()))
			}
		}
		return v.Type().Name() + "(" + strings.Join(parts, " ") + ")"
	}
	return fmt.Sprint(node)
}

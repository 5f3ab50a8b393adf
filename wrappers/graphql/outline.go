package graphql

import (
	"github.com/fedquery/fedquery/internal/outline"
	"github.com/fedquery/fedquery/rdf"
)

// Outline returns a shape for each type whose objects a query can reach.
func (v *View) Outline() *outline.Outline {
	all := &outline.Outline{}
	for _, t := range v.types {
		if !t.inView {
			continue
		}
		shape := &outline.Shape{}
		if t.key != nil && v.config.InstancePrefix != "" {
			shape.Prefix = v.config.InstancePrefix + t.name + "/"
		}
		for _, class := range t.classes {
			shape.Properties = append(shape.Properties, outline.Property{Predicate: rdf.RDFType, Constant: class})
		}
		for _, f := range t.fields {
			var property outline.Property
			if f.isLeaf() {
				property.Datatype = v.datatype(f)
			}
			for _, target := range f.targets {
				property.Classes = append(property.Classes, target.classes[0].Value())
			}
			for _, predicate := range f.predicates {
				property.Predicate = predicate.Value()
				shape.Properties = append(shape.Properties, property)
			}
		}
		all.Shapes = append(all.Shapes, shape)
	}
	return all
}

package world

import (
	"fmt"
	"strconv"

	"github.com/fedquery/fedquery/rdf"
)

// The prefixes of the labels, edge types and property names in the RDF view of the property graph.
const (
	LabelPrefix    = Base + "label/"
	EdgePrefix     = Base + "edge/"
	PropertyPrefix = Base + "property/"
)

// PropertyGraph is the air-routes graph: airports, countries and continents, with route and contains edges.
type PropertyGraph struct {
	Nodes []Node
	Edges []Edge
}

// A Node has a "code" property that is unique within its label. Values are strings, int64, float64 and bool.
type Node struct {
	Label      string
	Properties map[string]any
}

// An Edge has indexes of Nodes as its ends.
type Edge struct {
	From, To   int
	Type       string
	Properties map[string]any
}

// AirRoutes reads the property graph, with ISO 3166 country codes. The files have no parallel edges, so each route from
// Vienna gets a made-up second one, a charter that is 10 miles longer.
func (d Data) AirRoutes() (g PropertyGraph, err error) {
	nodes, err := d.table("air-routes-nodes.csv")
	if err != nil {
		return g, err
	}
	edges, err := d.table("air-routes-edges.csv")
	if err != nil {
		return g, err
	}
	index := map[string]int{}
	for _, node := range nodes {
		column := "country"
		switch node["~label"] {
		case "version":
			continue
		case "country":
			column = "code"
		}
		if code, ok := map[string]string{"UK": "GB", "KS": "XK"}[node[column]]; ok {
			node[column] = code
		}
		properties, err := node.properties("code", "icao", "desc", "region", "country", "city", "runways", "longest", "elev", "lat", "lon")
		if err != nil {
			return g, err
		}
		index[node["~id"]] = len(g.Nodes)
		g.Nodes = append(g.Nodes, Node{node["~label"], properties})
	}
	for _, edge := range edges {
		properties, err := edge.properties("dist")
		if err != nil {
			return g, err
		}
		from, to := index[edge["~from"]], index[edge["~to"]]
		g.Edges = append(g.Edges, Edge{from, to, edge["~label"], properties})
		if miles, isRoute := properties["dist"].(int64); isRoute && g.Nodes[from].Properties["code"] == "VIE" {
			g.Edges = append(g.Edges, Edge{from, to, edge["~label"], map[string]any{"dist": miles + 10, "charter": true}})
		}
	}
	return g, nil
}

func (r record) properties(columns ...string) (values map[string]any, err error) {
	values = map[string]any{}
	for _, column := range columns {
		if r[column] == "" {
			continue
		}
		switch column {
		case "runways", "longest", "elev", "dist":
			values[column], err = strconv.ParseInt(r[column], 10, 64)
		case "lat", "lon":
			values[column], err = strconv.ParseFloat(r[column], 64)
		default:
			values[column] = r[column]
		}
		if err != nil {
			return nil, fmt.Errorf("air-routes, %s of %s: %w", column, r["~id"], err)
		}
	}
	return values, nil
}

// AirRoutesView gives the RDF view that examples/world/neo4j.ttl describes.
func (d Data) AirRoutesView() ([]rdf.Triple, error) {
	graph, err := d.AirRoutes()
	if err != nil {
		return nil, err
	}
	var triples []rdf.Triple
	add := func(subject rdf.Term, predicate string, object rdf.Term) {
		triples = append(triples, rdf.Triple{Subject: subject, Predicate: rdf.IRI(predicate), Object: object})
	}
	addProperties := func(subject rdf.Term, properties map[string]any) {
		for name, value := range properties {
			datatype := rdf.XSDString
			switch value.(type) {
			case int64:
				datatype = rdf.XSDInteger
			case float64:
				datatype = rdf.XSDDouble
			case bool:
				datatype = rdf.XSDBoolean
			}
			add(subject, PropertyPrefix+name, rdf.Literal(fmt.Sprint(value), datatype))
		}
	}
	terms := make([]rdf.Term, len(graph.Nodes))
	for i, node := range graph.Nodes {
		terms[i] = entity(node.Label, fmt.Sprint(node.Properties["code"]))
		add(terms[i], rdf.RDFType, rdf.IRI(LabelPrefix+node.Label))
		addProperties(terms[i], node.Properties)
	}
	asserted := map[rdf.Triple]bool{}
	for i, edge := range graph.Edges {
		triple := rdf.Triple{Subject: terms[edge.From], Predicate: rdf.IRI(EdgePrefix + edge.Type), Object: terms[edge.To]}
		if !asserted[triple] {
			asserted[triple], triples = true, append(triples, triple)
		}
		reifier := rdf.Blank("e" + strconv.Itoa(i))
		add(reifier, rdf.RDFReifies, rdf.TripleTerm(triple))
		addProperties(reifier, edge.Properties)
	}
	return triples, nil
}

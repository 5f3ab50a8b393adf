package main

import (
	_ "embed"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/fedquery/fedquery/testbed"
	"github.com/fedquery/fedquery/testbed/world"
)

//go:embed testdata/world.txtar
var worldQueries []byte

func init() { addWorkload(workload{name: "world", load: loadWorld}) }

func loadWorld() (string, []query, error) {
	var queries []query
	for _, file := range txtar.Parse(worldQueries).Files {
		queries = append(queries, query{file.Name, world.Prefixes + string(file.Data)})
	}
	description, err := testbed.Example("federation.ttl")
	return description, queries, err
}

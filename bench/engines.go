package main

// engines lists them in the order of the tables, whose ratios divide by the first.
var engines = []engine{
	{name: "fedquery-summary", prepare: variant{summary: true}.command},
	{name: "fedquery", prepare: variant{}.command},
	{name: "hand", prepare: handCommand},
	{name: "comunica", peer: true, prepare: comunicaCommand},

	{name: "fedquery-summary", warm: true, prepare: variant{summary: true}.serve},
	{name: "fedquery", warm: true, prepare: variant{}.serve},
	{name: "hand", warm: true, prepare: handResident},
	{name: "jena", warm: true, peer: true, prepare: jena.asWritten},
	{name: "jena-assigned", warm: true, peer: true, prepare: jena.assigned},
	{name: "rdf4j", warm: true, peer: true, prepare: rdf4j.asWritten},
	{name: "comunica", warm: true, peer: true, prepare: comunicaResident},
}

var workloads = []workload{
	{"world", startWorld}, worldWith("world-uneven", unevenLatency), worldWith("world-narrow", narrowLink),
	shopWorkload(smallestShop), shopWorkload(200),
}

// mode is how the flags and the tables say whether an engine is warm.
func (e engine) mode() string {
	if e.warm {
		return "warm"
	}
	return "cold"
}

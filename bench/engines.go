package main

// engines lists them in the order of the tables, whose ratios divide by the first.
var engines = []engine{
	{name: "fedquery-summary", informed: true, prepare: variant{summary: true}.command},
	{name: "fedquery", prepare: variant{}.command},
	{name: "hand", informed: true, prepare: handCommand},
	{name: "comunica", peer: true, prepare: comunicaCommand},

	{name: "fedquery-summary", informed: true, warm: true, prepare: variant{summary: true}.serve},
	{name: "fedquery", warm: true, prepare: variant{}.serve},
	{name: "hand", informed: true, warm: true, prepare: handResident},
	{name: "jena", warm: true, peer: true, prepare: jena.asWritten},
	{name: "jena-assigned", informed: true, warm: true, peer: true, prepare: jena.assigned},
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

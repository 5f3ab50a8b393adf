// Command hand answers the benchmark's world queries with no engine, by the requests that a person who knows the data
// would pick. It is the floor that engines are measured against.
//
//	hand QUERY-NAME MEMBER=URL...
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
)

// addresses holds the URL of each member.
var addresses = map[string]string{}

func main() {
	if len(os.Args) < 2 || queries[os.Args[1]] == nil {
		fmt.Fprintln(os.Stderr, "usage: hand QUERY-NAME MEMBER=URL...")
		os.Exit(2)
	}
	for _, arg := range os.Args[2:] {
		member, address, _ := strings.Cut(arg, "=")
		addresses[member] = address
	}
	rows, variables := queries[os.Args[1]]()
	var document results
	document.Head.Vars = strings.Fields(variables)
	for _, r := range rows {
		selected := r
		if len(r) != len(document.Head.Vars) {
			selected = row{}
			for _, name := range document.Head.Vars {
				if t, bound := r[name]; bound {
					selected[name] = t
				}
			}
		}
		document.Results.Bindings = append(document.Results.Bindings, selected)
	}
	out := bufio.NewWriterSize(os.Stdout, 1<<16)
	check(json.MarshalWrite(out, document))
	check(out.Flush())
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "hand:", err)
		os.Exit(1)
	}
}

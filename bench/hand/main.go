// Command hand answers the benchmark's queries with no engine, by the requests that a person who knows the data would
// pick. It is the floor that engines are measured against.
//
//	hand TASK-FILE MEMBER=URL...
//
// The file holds the name of a world query, or an assignment as JSON. With "-" for it, hand is a resident process as
// bench/resident.go describes.
package main

import (
	"bufio"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/fedquery/fedquery/bench/assignment"
)

// addresses holds the URL of each member.
var addresses = map[string]string{}

func main() {
	if len(os.Args) < 2 {
		fmt.Fprintln(os.Stderr, "usage: hand TASK-FILE MEMBER=URL...")
		os.Exit(2)
	}
	for _, arg := range os.Args[2:] {
		member, address, _ := strings.Cut(arg, "=")
		addresses[member] = address
	}
	if os.Args[1] != "-" {
		_, err := os.Stdout.Write(encode(solve(os.Args[1])))
		check(err)
		return
	}
	fmt.Println("ready")
	for tasks := bufio.NewScanner(os.Stdin); tasks.Scan(); {
		_, file, _ := strings.Cut(tasks.Text(), " ")
		start := time.Now()
		rows, variables := solve(file)
		firstRow := time.Since(start)
		text := encode(rows, variables)
		fmt.Printf("%d %d %d\n%s", time.Since(start), firstRow, len(text), text)
	}
}

func solve(file string) ([]row, []string) {
	task, err := os.ReadFile(file)
	check(err)
	if query := queries[string(task)]; query != nil {
		rows, variables := query()
		return rows, strings.Fields(variables)
	}
	var a assignment.Assignment
	check(json.Unmarshal(task, &a))
	return follow(a), a.Variables
}

func encode(rows []row, variables []string) []byte {
	var document results
	document.Head.Vars = variables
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
	text, err := json.Marshal(document)
	check(err)
	return text
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "hand:", err)
		os.Exit(1)
	}
}

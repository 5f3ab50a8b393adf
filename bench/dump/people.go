package main

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"
)

// people is generated data about so many persons. Each has a class, a name, a birthday, a city and a friend.
type people int

const (
	triplesOfPerson = 5
	personsOfCity   = 100
	namespace       = "http://example.org/"
)

func (p people) friend(person int) int { return (person*7919 + 1) % int(p) }

func (p people) cities() int { return int(p) / personsOfCity }

func name(person int) string { return "Person number " + strconv.Itoa(person) }

func (p people) write(path string) (size int64, err error) {
	file, err := os.Create(path)
	if err != nil {
		return 0, err
	}
	out := bufio.NewWriterSize(file, 1<<20)
	for person := range int(p) {
		born := time.Date(1940, 1, 1+person*31%25_000, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		n, _ := fmt.Fprintf(out, `<%[1]sperson/%[2]d> <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <%[1]sPerson> .
<%[1]sperson/%[2]d> <%[1]sname> "%[3]s"@en .
<%[1]sperson/%[2]d> <%[1]sborn> "%[4]s"^^<http://www.w3.org/2001/XMLSchema#date> .
<%[1]sperson/%[2]d> <%[1]scity> <%[1]scity/%[5]d> .
<%[1]sperson/%[2]d> <%[1]sknows> <%[1]sperson/%[6]d> .
`, namespace, person, name(person), born, person%p.cities(), p.friend(person)) // Flush reports a failure.
		size += int64(n)
	}
	return size, errors.Join(out.Flush(), file.Close())
}

// A query selects ?answer. make returns its pattern for a key, and the values that it must give.
var queries = []struct {
	name string
	make func(p people, person int) (pattern string, want []string)
}{
	{"By subject", func(_ people, person int) (string, []string) {
		return fmt.Sprintf("<person/%d> <name> ?answer", person), []string{name(person)}
	}},
	{"Two hops from a name", func(p people, person int) (string, []string) {
		pattern := fmt.Sprintf("?s <name> %q@en ; <knows>/<knows>/<name> ?answer", name(person))
		return pattern, []string{name(p.friend(p.friend(person)))}
	}},
	{"100 names in a city", func(p people, person int) (pattern string, want []string) {
		city := person % p.cities()
		for resident := city; resident < int(p); resident += p.cities() {
			want = append(want, name(resident))
		}
		return fmt.Sprintf("?s <city> <city/%d> ; <name> ?answer", city), want
	}},
}

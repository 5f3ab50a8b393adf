package main

import (
	"bufio"
	_ "embed" // for the mapping
	"encoding/csv"
	"errors"
	"fmt"
	"hash/maphash"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

//go:embed mapping.ttl
var mapping []byte

// The files in a run's folder.
const (
	mappingFile = "mapping.ttl"
	tableFile   = "cities.csv"
	outputFile  = "output.nt"
)

// A digest stands for a bag of lines, in any order.
type digest struct {
	lines int
	sum   uint64
}

var digestSeed = maphash.MakeSeed()

func (d *digest) add(line string) {
	d.lines++
	d.sum += maphash.String(digestSeed, line)
}

// An input writes a mapping and its files. It returns the digest of the triples that they should give, or else the zero
// digest, and then all processors must give the triples of the first.
type input struct {
	name  string
	write func(dir string) (digest, error)
}

func cities(rows int) input {
	return input{fmt.Sprintf("%d rows", rows), func(dir string) (digest, error) { return writeCities(dir, rows) }}
}

func writeCities(dir string, rows int) (want digest, err error) {
	if err := os.WriteFile(filepath.Join(dir, mappingFile), mapping, 0o644); err != nil {
		return want, err
	}
	file, err := os.Create(filepath.Join(dir, tableFile))
	if err != nil {
		return want, err
	}
	const ex, xsd = "http://example.org/", "http://www.w3.org/2001/XMLSchema#"
	names := []string{"Springfield", "São Paulo", "Frankfurt am Main", "Washington, D.C.", "Kraków", "Ulaanbaatar"}
	countries := []string{"Austria", "Brazil", "New Zealand", "Mongolia", "United Arab Emirates", "Poland"}
	random := rand.New(rand.NewPCG(1, 0))
	table := csv.NewWriter(file)
	_ = table.Write([]string{"id", "name", "population", "founded", "country"}) // table.Error tells.
	for row := range rows {
		id, population := strconv.Itoa(row), strconv.Itoa(random.IntN(10_000_000))
		name, country := names[random.IntN(len(names))]+" "+id, countries[random.IntN(len(countries))]
		founded := time.Date(1700, 1, random.IntN(100_000), 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
		_ = table.Write([]string{id, name, population, founded, country})
		for _, rest := range []string{
			"<http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <" + ex + "City>",
			"<" + ex + `name> "` + name + `"`,
			"<" + ex + `population> "` + population + `"^^<` + xsd + "integer>",
			"<" + ex + `founded> "` + founded + `"^^<` + xsd + "date>",
			"<" + ex + "country> <" + ex + "country/" + strings.ReplaceAll(country, " ", "%20") + ">",
		} {
			want.add("<" + ex + "city/" + id + "> " + rest + " .")
		}
	}
	table.Flush()
	return want, errors.Join(table.Error(), file.Close())
}

// checkOutput compares a run's triples with those wanted.
func checkOutput(dir string, want *digest) error {
	file, err := os.Open(filepath.Join(dir, outputFile))
	if err != nil {
		return err
	}
	defer file.Close()
	var got digest
	lines := bufio.NewScanner(file)
	for lines.Scan() {
		got.add(lines.Text())
	}
	if want.lines == 0 {
		*want = got
	}
	if lines.Err() == nil && (got != *want || got.lines == 0) {
		return fmt.Errorf("its %d lines are not the %d triples of the input", got.lines, want.lines)
	}
	return lines.Err()
}

package main

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/fedquery/fedquery/testbed/world"
)

// gtfs is GTFS-Madrid-Bench at scale 1 under its own RML mapping, in so many copies that share no identifier.
func gtfs(copies int) input {
	return input{fmt.Sprintf("GTFS × %d", copies), func(dir string) (digest, error) {
		reference, err := world.Reference()
		if err != nil {
			return digest{}, err
		}
		suite := filepath.Join(reference, "suites", "gtfs")
		mapping, err := os.ReadFile(filepath.Join(suite, "mappings", "gtfs-csv.rml.ttl"))
		if err != nil {
			return digest{}, err
		}
		// Morph-KGC takes an empty cell for no value, where RML wants that declared.
		mapping = bytes.ReplaceAll(mapping, []byte(`rml:source "/data/`), []byte(`rml:null ""; rml:source "`))
		tables, err := filepath.Glob(filepath.Join(suite, "data", "*.csv"))
		for _, table := range tables {
			err = errors.Join(err, multiply(table, filepath.Join(dir, filepath.Base(table)), copies))
		}
		return digest{}, errors.Join(err, os.WriteFile(filepath.Join(dir, mappingFile), mapping, 0o644))
	}}
}

func multiply(from, to string, copies int) error {
	text, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	rows, err := csv.NewReader(bytes.NewReader(text)).ReadAll()
	if err != nil {
		return err
	}
	all := slices.Clone(rows)
	for number := 1; number < copies; number++ {
		for _, row := range rows[1:] {
			row = slices.Clone(row)
			for i, name := range rows[0] {
				isKey := strings.HasSuffix(name, "_id") && name != "direction_id" || name == "parent_station"
				if isKey && row[i] != "" {
					row[i] += "_" + strconv.Itoa(number)
				}
			}
			all = append(all, row)
		}
	}
	var out bytes.Buffer
	return errors.Join(csv.NewWriter(&out).WriteAll(all), os.WriteFile(to, out.Bytes(), 0o644))
}

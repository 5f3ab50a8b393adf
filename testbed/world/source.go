package world

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Data is the folder that holds the world data's files.
type Data string

// Country is the part of a record of countries.json that has an RDF view.
type Country struct {
	Name         struct{ Common, Official string }
	AltSpellings []string
	Code         string `json:"cca2"`
	Code3        string `json:"cca3"`
	Region       string
	Capital      []string
	Languages    map[string]string
	Borders      []string
	Landlocked   bool
	Area         json.Number
	// Record is the whole record.
	Record json.RawMessage `json:"-"`
}

// CountryRecords reads countries.json.
func (d Data) CountryRecords() ([]Country, error) {
	text, err := os.ReadFile(filepath.Join(string(d), "countries.json"))
	if err != nil {
		return nil, err
	}
	var records []json.RawMessage
	if err := json.Unmarshal(text, &records); err != nil {
		return nil, fmt.Errorf("countries.json: %w", err)
	}
	countries := make([]Country, len(records))
	for i, record := range records {
		if err := json.Unmarshal(record, &countries[i]); err != nil {
			return nil, fmt.Errorf("countries.json: %w", err)
		}
		countries[i].Record = record
	}
	return countries, nil
}

// record is a row of a CSV file by column name.
type record map[string]string

// table reads a CSV file. A column's name loses its type suffix, so "dist:int" is "dist".
func (d Data) table(name string) ([]record, error) {
	file, err := os.Open(filepath.Join(string(d), name))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("%s is empty", name)
	}
	records := make([]record, len(rows)-1)
	for i, row := range rows[1:] {
		records[i] = make(record, len(row))
		for j, heading := range rows[0] {
			column, _, _ := strings.Cut(heading, ":")
			records[i][column] = row[j]
		}
	}
	return records, nil
}

// airports reads the airports, with ISO 3166 country codes.
func (d Data) airports() ([]record, error) {
	nodes, err := d.table("air-routes-nodes.csv")
	if err != nil {
		return nil, err
	}
	iso := map[string]string{"UK": "GB", "KS": "XK"}
	var airports []record
	for _, node := range nodes {
		if node["~label"] != "airport" {
			continue
		}
		if code, ok := iso[node["country"]]; ok {
			node["country"] = code
		}
		airports = append(airports, node)
	}
	return airports, nil
}

// CityTable gives the cities as rows below a header: geonameid, name, subcountry, and country as an ISO 3166 code.
func (d Data) CityTable() ([][]string, error) {
	cities, err := d.cities()
	rows := [][]string{{"geonameid", "name", "subcountry", "country"}}
	for _, city := range cities {
		rows = append(rows, []string{city["geonameid"], city["name"], city["subcountry"], city["country"]})
	}
	return rows, err
}

// cities reads the cities, with an ISO 3166 code in place of each country's name.
func (d Data) cities() ([]record, error) {
	countries, err := d.CountryRecords()
	if err != nil {
		return nil, err
	}
	codes := map[string]string{
		"Congo, The Democratic Republic of the": "CD",
		"Taiwan, Province of China":             "TW",
		"No country found for alpha-2 code: XK": "XK",
		"Cabo Verde":                            "CV",
	}
	for _, country := range countries {
		for _, name := range country.AltSpellings {
			codes[name] = country.Code
		}
	}
	for _, country := range countries {
		codes[country.Name.Common], codes[country.Name.Official] = country.Code, country.Code
	}
	cities, err := d.table("world-cities.csv")
	if err != nil {
		return nil, err
	}
	for _, city := range cities {
		code, ok := codes[city["country"]]
		if !ok {
			return nil, fmt.Errorf("world-cities.csv: unknown country %q", city["country"])
		}
		city["country"] = code
	}
	return cities, nil
}

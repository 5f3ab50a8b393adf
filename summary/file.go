package summary

import (
	"encoding/binary"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/fedquery/fedquery/internal/diag"
)

const (
	formatName = "fedquery summary"
	// formatVersion changes whenever a reader of the old version would misread a file, as with another hash function.
	formatVersion = 1
)

type file struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	// Members are keyed by their first service IRI.
	Members map[string]*Member `json:"members"`
}

// Hashes are stored as base64 of their bytes, which is half the size of a list of numbers and far quicker to read.
var (
	writeHashes = json.MarshalFunc(func(hashes []uint32) ([]byte, error) {
		packed, err := binary.Append(nil, binary.BigEndian, hashes)
		if err != nil {
			return nil, err
		}
		return json.Marshal(packed)
	})
	readHashes = json.UnmarshalFunc(func(text []byte, hashes *[]uint32) error {
		var packed []byte
		if err := json.Unmarshal(text, &packed); err != nil {
			return err
		}
		*hashes = make([]uint32, len(packed)/4)
		if _, err := binary.Decode(packed, binary.BigEndian, *hashes); err != nil || len(packed)%4 != 0 || !slices.IsSorted(*hashes) {
			return errors.New("the hashes are damaged")
		}
		return nil
	})
)

// Write stores the summaries of members, keyed by their first service IRIs.
func Write(w io.Writer, members map[string]*Member) error {
	dropIdleHashes(members)
	return json.MarshalWrite(w, file{formatName, formatVersion, members}, json.WithMarshalers(writeHashes), json.Deterministic(true))
}

// dropIdleHashes removes the hashes of sets whose authorities no other member has: those tell the members apart already.
func dropIdleHashes(members map[string]*Member) {
	holders := map[string]int{Strings: len(members), AnyIRI: len(members)}
	for _, member := range members {
		for _, family := range slices.Compact(slices.Sorted(slices.Values(slices.Concat(member.All.Subjects.Families, member.All.Objects.Families)))) {
			holders[family]++
		}
	}
	for _, member := range members {
		for _, terms := range member.sets() {
			if !slices.ContainsFunc(terms.Families, func(family string) bool { return family != Others && holders[family] > 1 }) {
				terms.Hashes = nil
			}
		}
	}
}

func (m *Member) sets() []*Terms {
	sets := []*Terms{&m.All.Subjects, &m.All.Objects}
	for _, triples := range m.Predicates {
		if triples != nil {
			sets = append(sets, &triples.Subjects, &triples.Objects)
		}
	}
	return sets
}

// Read loads a file that Write has made.
func Read(path string) (map[string]*Member, error) {
	place := diag.Position{File: path}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, diag.Errorf("cannot read the summary: %v", err)
	}
	var stored file
	err = json.Unmarshal(text, &stored, json.WithUnmarshalers(readHashes))
	switch {
	case stored.Format == formatName && stored.Version > formatVersion:
		return nil, diag.At(place, "this summary has version %d, and this fedquery reads up to %d; upgrade it, or profile again", stored.Version, formatVersion)
	case err != nil:
		return nil, diag.At(place, "this is not a whole summary (%v); make one with fedquery profile", err)
	case stored.Format != formatName:
		return nil, diag.At(place, "this is not a summary; make one with fedquery profile")
	}
	for name, member := range stored.Members {
		if member == nil {
			return nil, diag.At(place, "the summary of <%s> is empty; profile again", name)
		}
		for _, terms := range member.sets() {
			slices.Sort(terms.Families)
		}
	}
	return stored.Members, nil
}

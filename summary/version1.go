package summary

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/fedquery/fedquery/rdf"
)

// Version 1 of the file is one JSON object, which has to be read whole. It has no values, sketches or pairs.

type memberV1 struct {
	Description string              `json:"description"`
	Validator   string              `json:"validator"`
	Expires     time.Time           `json:"expires"`
	All         Triples             `json:"all"`
	Predicates  map[string]*Triples `json:"predicates"`
	Classes     map[string]int64    `json:"classes"`
}

// Hashes are the base64 of their bytes.
func readHashes(text []byte, hashes *[]uint32) error {
	var packed []byte
	if err := json.Unmarshal(text, &packed); err != nil {
		return err
	}
	*hashes = make([]uint32, len(packed)/4)
	if _, err := binary.Decode(packed, binary.BigEndian, *hashes); err != nil || len(packed)%4 != 0 || !slices.IsSorted(*hashes) {
		return errors.New("the hashes are damaged")
	}
	return nil
}

func readVersion1(r io.Reader) (map[string]*Member, error) {
	var stored struct {
		Members map[string]*memberV1 `json:"members"`
	}
	if err := json.UnmarshalRead(r, &stored, json.WithUnmarshalers(json.UnmarshalFunc(readHashes))); err != nil {
		return nil, err
	}
	members := map[string]*Member{}
	for name, old := range stored.Members {
		if old == nil {
			return nil, fmt.Errorf("the entry of <%s> is empty", name)
		}
		member := &Member{Description: old.Description, Validator: old.Validator, Expires: old.Expires}
		member.triples = map[string]*Triples{AllPredicates: &old.All}
		for predicate, triples := range old.Predicates {
			if triples != nil && predicate != AllPredicates {
				member.triples[predicate] = triples
			}
		}
		if typed := member.triples[rdf.RDFType]; typed != nil {
			typed.Classes = old.Classes
		}
		for _, terms := range member.sets() {
			slices.Sort(terms.Families)
		}
		members[name] = member
	}
	return members, nil
}

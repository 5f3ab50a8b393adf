package summary

import (
	"bufio"
	"bytes"
	"errors"
	"hash"
	"hash/crc32"
	"io"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/fedquery/fedquery/internal/diag"
)

// A file starts with a line of JSON, the header. A binary block for each predicate follows, in the header's order, so
// a query reads only the predicates that it names. blocks.go has their layout.

const (
	formatName = "fedquery summary"
	// formatVersion changes whenever a reader of the old version would misread a file, as with another hash function.
	formatVersion = 2
)

type header struct {
	Format  string        `json:"format"`
	Version int           `json:"version"`
	Entries []memberEntry `json:"entries"`
	Blocks  []blockEntry  `json:"blocks"`
}

type memberEntry struct {
	// Member is the first service IRI.
	Member      string    `json:"member"`
	Description string    `json:"description"`
	Validator   string    `json:"validator,omitempty"`
	Expires     time.Time `json:"expires"`
}

type blockEntry struct {
	Predicate string `json:"predicate"`
	Size      uint32 `json:"size"`
	// Checksum is the CRC-32 of the predicate and the block.
	Checksum uint32 `json:"checksum"`
}

// checksumOf starts the checksum of a predicate's block.
func checksumOf(predicate string) hash.Hash32 {
	sum := crc32.NewIEEE()
	sum.Write([]byte(predicate))
	return sum
}

// Write stores the summaries of whole members, keyed by their first service IRIs.
func Write(w io.Writer, members map[string]*Member) error {
	dropIdleHashes(members)
	head, data := header{Format: formatName, Version: formatVersion}, map[string][]byte{}
	for position, name := range slices.Sorted(maps.Keys(members)) {
		member := members[name]
		head.Entries = append(head.Entries, memberEntry{name, member.Description, member.Validator, member.Expires})
		for predicate, triples := range member.triples {
			data[predicate] = appendRecord(data[predicate], position, triples)
		}
	}
	for _, predicate := range slices.Sorted(maps.Keys(data)) {
		block, sum := data[predicate], checksumOf(predicate)
		sum.Write(block)
		head.Blocks = append(head.Blocks, blockEntry{predicate, uint32(len(block)), sum.Sum32()})
	}
	line, err := json.Marshal(head)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(w) // It keeps its first error for Flush.
	_, _ = out.Write(append(line, '\n'))
	for _, block := range head.Blocks {
		_, _ = out.Write(data[block.Predicate])
	}
	return out.Flush()
}

// dropIdleHashes removes the hashes of sets whose authorities no other member has: those tell the members apart already.
func dropIdleHashes(members map[string]*Member) {
	holders := map[string]int{Strings: len(members), AnyIRI: len(members)}
	for _, member := range members {
		families := slices.Concat(member.all().Subjects.Families, member.all().Objects.Families)
		for _, family := range slices.Compact(slices.Sorted(slices.Values(families))) {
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

func (m *Member) sets() (sets []*Terms) {
	for _, triples := range m.triples {
		sets = append(sets, &triples.Subjects, &triples.Objects)
	}
	return sets
}

// File is an open summary. Its members read from it until it is closed.
type File struct {
	// Members are keyed by their first service IRI.
	Members map[string]*Member

	file *os.File
	// stored is nil for version 1.
	stored  *blocks
	reading sync.WaitGroup
}

// Close also ends the reading ahead.
func (f *File) Close() error {
	defer f.reading.Wait()
	return f.file.Close()
}

// Open opens a file that Write has made, in this release or an earlier one.
func Open(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, diag.Errorf("cannot read the summary: %v", err)
	}
	content, err := contentOf(file)
	if err != nil {
		_ = file.Close()
		return nil, diag.Errorf("cannot read the summary: %v", err)
	}
	members, stored, err := readMembers(path, content)
	if err != nil {
		_ = file.Close()
		return nil, err
	}
	return &File{Members: members, file: file, stored: stored}, nil
}

// contentOf reads a pipe whole, since it cannot be read by parts.
func contentOf(file *os.File) (*io.SectionReader, error) {
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		return io.NewSectionReader(file, 0, info.Size()), nil
	}
	all, err := io.ReadAll(file)
	return io.NewSectionReader(bytes.NewReader(all), 0, int64(len(all))), err
}

func notWhole(path string, cause error) error {
	return diag.At(diag.Position{File: path}, "this is not a whole summary (%v); make one with fedquery profile", cause)
}

func readMembers(path string, content *io.SectionReader) (map[string]*Member, *blocks, error) {
	var head header
	place, decoder := diag.Position{File: path}, jsontext.NewDecoder(content)
	err := json.UnmarshalDecode(decoder, &head)
	switch {
	case head.Format == formatName && head.Version > formatVersion:
		return nil, nil, diag.At(place, "this summary has version %d, and this fedquery reads up to %d; upgrade it, or profile again",
			head.Version, formatVersion)
	case err != nil:
		return nil, nil, notWhole(path, err)
	case head.Format != formatName:
		return nil, nil, diag.At(place, "this is not a summary; make one with fedquery profile")
	case head.Version < formatVersion:
		members, err := readVersion1(io.NewSectionReader(content, 0, content.Size()))
		if err != nil {
			return nil, nil, notWhole(path, err)
		}
		return members, nil, nil
	}
	stored, end := newBlocks(path, content, decoder.InputOffset()+1, head.Blocks)
	if end != content.Size() {
		return nil, nil, notWhole(path, errors.New("its size is not what its first line says"))
	}
	members := make(map[string]*Member, len(head.Entries))
	for position, entry := range head.Entries {
		members[entry.Member] = &Member{
			Description: entry.Description, Validator: entry.Validator, Expires: entry.Expires,
			stored: stored, position: position,
		}
	}
	return members, stored, nil
}

package parquet

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/parquet-go/parquet-go/format"
)

// maxValues bounds the values of one column in a batch of rows, and those of a dictionary.
const maxValues = 1 << 25

// Batch is one column's values in some rows. Those of row i are Values[Starts[i]:Starts[i+1]], without nulls.
type Batch struct {
	Values []string
	Starts []int32
}

// columnReader decodes a column chunk. An entry is a value, a null or an empty list.
type columnReader struct {
	*Column
	pages
	textBuffer
	batch      Batch
	dictionary []string
	// inChunk counts the entries of later pages, and inPage those of this page whose levels have not been decoded.
	inChunk int64
	inPage  int

	repetitionRuns, definitionRuns hybrid
	// repetitions and definitions are the levels of the next entries.
	repetitions, definitions []uint32
	// Values come from nextValue or, if that is nil, from the dictionary by indexRuns.
	nextValue decoder
	indexRuns hybrid

	space struct{ repetitions, definitions, indexes [batchRows]uint32 }
}

// read fills the batch with the next rows.
func (r *columnReader) read(rows int) error {
	r.batch.Values, r.batch.Starts = r.batch.Values[:0], r.batch.Starts[:0]
	// Only the start of another row, or the chunk's end, shows that a list is complete.
	for complete := false; !complete && !r.atEnd(); {
		if len(r.definitions) == 0 {
			if err := r.readLevels(); err != nil {
				return err
			}
		}
		var count int
		count, complete = r.takeEntries(rows)
		if err := r.readValues(count); err != nil {
			return err
		}
	}
	if len(r.batch.Starts) < rows || r.batch.Starts[0] != 0 {
		return errors.New("its values do not make up the rows of the group")
	}
	r.batch.Starts = append(r.batch.Starts, int32(len(r.batch.Values)))
	return nil
}

func (r *columnReader) atEnd() bool {
	return len(r.definitions) == 0 && r.inPage == 0 && r.inChunk == 0
}

// takeEntries adds entries to the batch until it has the rows, and returns how many of them are values.
func (r *columnReader) takeEntries(rows int) (count int, complete bool) {
	starts, before, present := r.batch.Starts, int32(len(r.batch.Values)), r.maxDefinition
	end, taken := before, 0
	if r.Repeated {
		for ; taken < len(r.definitions); taken++ {
			if r.repetitions[taken] == 0 {
				if complete = len(starts) == rows; complete {
					break
				}
				starts = append(starts, end)
			}
			if r.definitions[taken] == present {
				end++
			}
		}
		r.repetitions = r.repetitions[taken:]
	} else {
		taken = min(len(r.definitions), rows-len(starts))
		for _, level := range r.definitions[:taken] {
			if starts = append(starts, end); level == present {
				end++
			}
		}
		complete = len(starts) == rows
	}
	r.batch.Starts, r.definitions = starts, r.definitions[taken:]
	return int(end - before), complete
}

func (r *columnReader) readLevels() error {
	for r.inPage == 0 {
		if err := r.readPage(); err != nil {
			return err
		}
	}
	count := min(r.inPage, batchRows)
	r.inPage -= count
	r.repetitions, r.definitions = r.space.repetitions[:count], r.space.definitions[:count]
	if r.Repeated {
		if err := r.repetitionRuns.read(r.repetitions); err != nil {
			return err
		}
	}
	if r.maxDefinition == 0 {
		return nil
	}
	if err := r.definitionRuns.read(r.definitions); err != nil {
		return err
	}
	if slices.Max(r.definitions) > r.maxDefinition {
		return errors.New("a page has a value that is nested more deeply than its column")
	}
	return nil
}

func (r *columnReader) readValues(count int) (err error) {
	values := r.batch.Values
	if len(values)+count > maxValues {
		return unsupportedError{fmt.Errorf("has lists of more than the limit of %d values", maxValues)}
	}
	if r.nextValue != nil {
		r.batch.Values, err = r.appendValues(values, r.Column, r.nextValue, count)
		return err
	}
	indexes, dictionary := r.space.indexes[:count], r.dictionary
	if err := r.indexRuns.read(indexes); err != nil {
		return err
	}
	for _, index := range indexes {
		if int(index) >= len(dictionary) {
			return errors.New("a page refers to a value that its dictionary lacks")
		}
		values = append(values, dictionary[index])
	}
	r.batch.Values = values
	return nil
}

func (r *columnReader) readPage() error {
	header, stored, err := r.next()
	if err != nil {
		return err
	}
	size := int(header.UncompressedPageSize)
	switch {
	case header.Type == format.DictionaryPage && header.DictionaryPageHeader.Valid:
		return r.readDictionary(int(header.DictionaryPageHeader.V.NumValues), stored, size)
	case header.Type == format.DataPage && header.DataPageHeader.Valid:
		return r.startPage(&header.DataPageHeader.V, stored, size)
	case header.Type == format.DataPageV2 && header.DataPageHeaderV2.Valid:
		return r.startPageV2(&header.DataPageHeaderV2.V, stored, size)
	case header.Type == format.IndexPage:
		return nil
	}
	return errors.New("a page is of no known kind")
}

func (r *columnReader) readDictionary(count int, stored []byte, size int) error {
	data, err := r.unpack(stored, size)
	if err != nil {
		return err
	}
	if count < 0 || count > min(8*len(data), maxValues) {
		return errShortPage
	}
	next, err := r.decoder(format.Plain, data)
	r.dictionary = slices.Grow(r.dictionary[:0], count)
	for ; count > 0 && err == nil; count -= batchRows {
		r.dictionary, err = r.appendValues(r.dictionary, r.Column, next, min(count, batchRows))
	}
	return err
}

// startPage reads a page of the first version, whose levels are compressed along with its values.
func (r *columnReader) startPage(header *format.DataPageHeader, stored []byte, size int) error {
	data, err := r.unpack(stored, size)
	if err != nil {
		return err
	}
	var levels [2][]byte
	encodings := [...]format.Encoding{header.RepetitionLevelEncoding, header.DefinitionLevelEncoding}
	for i, highest := range [...]uint32{r.maxRepetition, r.maxDefinition} {
		if highest == 0 {
			continue
		}
		if encodings[i] != format.RLE {
			return unsupportedError{fmt.Errorf("has levels in the encoding %s, which is not supported", encodings[i])}
		}
		if levels[i], data, err = cutSized(data); err != nil {
			return err
		}
	}
	return r.start(int(header.NumValues), levels, header.Encoding, data)
}

func (r *columnReader) startPageV2(header *format.DataPageHeaderV2, stored []byte, size int) (err error) {
	middle := int(header.RepetitionLevelsByteLength)
	end := middle + int(header.DefinitionLevelsByteLength)
	if middle < 0 || end < middle || end > min(len(stored), size) {
		return errShortPage
	}
	data := stored[end:]
	if header.IsCompressed.V || !header.IsCompressed.Valid {
		if data, err = r.unpack(data, size-end); err != nil {
			return err
		}
	}
	return r.start(int(header.NumValues), [2][]byte{stored[:middle], stored[middle:end]}, header.Encoding, data)
}

func (r *columnReader) start(entries int, levels [2][]byte, encoding format.Encoding, data []byte) (err error) {
	if entries < 0 || int64(entries) > r.inChunk {
		return errors.New("its pages have more values than the footer counts")
	}
	r.inPage, r.inChunk = entries, r.inChunk-int64(entries)
	r.repetitionRuns = hybrid{data: levels[0], width: uint(bits.Len32(r.maxRepetition))}
	r.definitionRuns = hybrid{data: levels[1], width: uint(bits.Len32(r.maxDefinition))}
	r.nextValue, r.indexRuns = nil, hybrid{}
	switch {
	case len(data) == 0: // It has only nulls, or else reading a value fails.
	//nolint:staticcheck // Older writers still use PlainDictionary.
	case encoding != format.PlainDictionary && encoding != format.RLEDictionary:
		r.nextValue, err = r.decoder(encoding, data)
	case data[0] > 32:
		err = errors.New("a page has indexes of more than 32 bits")
	default:
		r.indexRuns = hybrid{data: data[1:], width: uint(data[0])}
	}
	return err
}

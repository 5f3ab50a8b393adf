package exec

import (
	"slices"

	"github.com/fedquery/fedquery/internal/packed"
)

// packAfter is how many rows are held as they are. Tests lower it.
var packAfter = 8192

// rowList is a list of rows of one width. The first stay as they are, which is fastest for a few. The others are
// packed: they then take less than half the memory, and hold no pointer for the collector to follow.
// It is not safe for concurrent use, not even for reading. The zero rowList is empty.
type rowList struct {
	plain []Row
	rest  *packedRows
	bytes int64
}

type packedRows struct {
	codec  packed.Codec
	pages  [][]byte
	places []place
	// open is the page that takes the next row, if there is room.
	open int
	// scratch holds the row that was viewed last.
	scratch Row
}

// place is where a packed row starts.
type place struct{ page, offset uint32 }

const pageBytes, placeBytes = 64 << 10, 8

func (l *rowList) len() int {
	if l.rest == nil {
		return len(l.plain)
	}
	return len(l.plain) + len(l.rest.places)
}

// isPacked reports whether a row is packed, or will be once it is added.
func (l *rowList) isPacked(i int) bool { return i >= max(packAfter, len(l.plain)) }

// add appends a row.
func (l *rowList) add(row Row) {
	if l.isPacked(len(l.plain)) {
		l.addPacked(row)
		return
	}
	l.plain, l.bytes = append(l.plain, row), l.bytes+sizeOfRow(row)
}

// addPacked is add for a row that will be packed, and so is not kept.
func (l *rowList) addPacked(row Row) {
	if l.rest == nil {
		l.rest = &packedRows{scratch: make(Row, len(row))}
	}
	l.bytes += l.rest.add(row)
}

func (p *packedRows) add(row Row) (grown int64) {
	room := 0
	for _, term := range row {
		room += packed.Room(term)
	}
	number := p.open
	if number == len(p.pages) || cap(p.pages[number])-len(p.pages[number]) < room {
		number, grown = len(p.pages), int64(room)
		// A large row gets a page of its own, so that little of any page stays empty.
		if room <= pageBytes/8 {
			p.open, grown = number, pageBytes
		}
		p.pages = append(p.pages, make([]byte, 0, grown))
	}
	page, classes := p.pages[number], p.codec.Size()
	p.places = append(p.places, place{uint32(number), uint32(len(page))})
	for _, term := range row {
		page = p.codec.Append(page, term)
	}
	p.pages[number] = page
	return grown + placeBytes + p.codec.Size() - classes
}

// view returns a row to look at. A packed one lasts until the next call, and each of its terms keeps a whole page in
// memory, so a term that goes on to another operator must be cloned.
func (l *rowList) view(i int) Row {
	if i < len(l.plain) {
		return l.plain[i]
	}
	p := l.rest
	place := p.places[i-len(l.plain)]
	data := p.pages[place.page][place.offset:]
	for column := range p.scratch {
		p.scratch[column], data = p.codec.View(data)
	}
	return p.scratch
}

// row returns a row to keep.
func (l *rowList) row(i int) Row {
	row := l.view(i)
	if l.isPacked(i) {
		row = slices.Clone(row)
		for column, term := range row {
			row[column] = packed.Clone(term)
		}
	}
	return row
}

// from returns the rows from a position on, to keep.
func (l *rowList) from(start int) []Row {
	if l.rest == nil {
		return slices.Clip(l.plain[start:])
	}
	rows := make([]Row, l.len()-start)
	for i := range rows {
		rows[i] = l.row(start + i)
	}
	return rows
}

// touch reads a little of some rows, to bring them into the processor's cache. Its result means nothing.
func (l *rowList) touch(rows []int) (sum int) {
	const cacheLine = 64
	places := make([]place, 0, batchRows)
	for _, i := range rows {
		places = append(places, l.rest.places[max(i-len(l.plain), 0)])
	}
	for _, place := range places {
		if data := l.rest.pages[place.page][place.offset:]; len(data) > 0 {
			sum += int(data[0] + data[min(cacheLine, len(data))-1])
		}
	}
	return sum
}

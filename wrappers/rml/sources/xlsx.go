package sources

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/internal/limits"
	"github.com/fedquery/fedquery/internal/table"
)

// XLSX is a sheet of an Excel workbook, whose references are column names. Cells are text as in a CSV file,
// but spell their value whatever their display format: 1234.5, true, 2024-12-31, 2024-12-31T08:30:00.
type XLSX struct {
	// Sheet may be empty if just one sheet has the columns.
	Sheet string
	table.Dialect
}

const largestWorkbook limits.Size = 2 << 30

// MediaType implements [Format].
func (XLSX) MediaType() string {
	return "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
}

// Compile implements [Format].
func (XLSX) Compile(column string) (Path, error) { return column, nil }

// Read implements [Format].
func (x XLSX) Read(document Document, scans []Scan) error {
	book, err := x.openBook(document, scans)
	if err != nil {
		return err
	}
	defer book.close()
	rows, err := book.choose(x.Sheet)
	if err != nil {
		return err
	}
	return scanTable(rows, scans, true)
}

func (x XLSX) openBook(document Document, scans []Scan) (*workbook, error) {
	packed, err := limits.MappedFile.ReadAll(document, "the workbook")
	if err != nil {
		return nil, err
	}
	if err := checkUnpackedSize(packed); err != nil {
		return nil, err
	}
	file, err := excelize.OpenReader(bytes.NewReader(packed))
	if err != nil {
		return nil, fmt.Errorf("it cannot be read as an Excel workbook (%w); save it as .xlsx, without a password", err)
	}
	book := &workbook{file: file, options: tableOptions(document, scans, x.Dialect)}
	if err := book.resetFormats(); err != nil {
		book.close()
		return nil, err
	}
	return book, nil
}

// checkUnpackedSize goes by the sizes that the archive declares, to which its reader holds it.
func checkUnpackedSize(packed []byte) error {
	archive, _ := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if archive == nil {
		return nil // Opening the workbook says what is wrong.
	}
	var size int64
	for _, part := range archive.File {
		size += int64(min(part.UncompressedSize64, uint64(largestWorkbook)+1))
	}
	switch {
	case size > limits.Unpacked(int64(len(packed))):
		return limits.ErrUnpacked
	case size > int64(largestWorkbook):
		return largestWorkbook.Refuse("the unpacked workbook")
	}
	return nil
}

type workbook struct {
	file     *excelize.File
	options  table.Options
	date1904 bool
	opened   []*excelize.Rows
}

func (w *workbook) close() {
	for _, rows := range w.opened {
		_ = rows.Close()
	}
	_ = w.file.Close()
}

// choose opens the named sheet, or else the only visible one that has the columns.
func (w *workbook) choose(name string) (*table.Reader, error) {
	sheets := w.file.GetSheetList()
	if name != "" {
		if !slices.ContainsFunc(sheets, func(sheet string) bool { return strings.EqualFold(sheet, name) }) {
			return nil, fmt.Errorf("there is no sheet %q; the nearest is %q", name, diag.Nearest(name, sheets))
		}
		return w.open(name)
	}
	var (
		chosen    *table.Reader
		fitting   []string
		closest   = errors.New("the workbook has no visible sheet; name one with fq:sheet on the logical source")
		mostNamed = -1
	)
	for _, sheet := range sheets {
		if visible, err := w.file.GetSheetVisible(sheet); err == nil && !visible {
			continue
		}
		rows, err := w.open(sheet)
		named := 0
		if err == nil {
			named, err = countColumns(rows, w.options.Columns)
		}
		if err == nil {
			chosen, fitting = rows, append(fitting, sheet)
		} else if named > mostNamed {
			if fault, ok := errors.AsType[*diag.Error](err); ok {
				fault.Message = fmt.Sprintf("in the sheet %q, %s", sheet, fault.Message)
			}
			closest, mostNamed = err, named
		}
	}
	switch len(fitting) {
	case 0:
		return nil, closest
	case 1:
		return chosen, nil
	}
	return nil, fmt.Errorf("the sheets %q all have the mapping's columns; name one with fq:sheet on the logical source", fitting)
}

func countColumns(rows *table.Reader, columns []string) (found int, missing error) {
	for _, column := range columns {
		if _, err := rows.Column(column); err == nil {
			found++
		} else if missing == nil {
			missing = err
		}
	}
	return found, missing
}

// open reads a sheet twice over, as stored and as shown: the streaming reader tells a cell's type in no other way.
func (w *workbook) open(sheet string) (*table.Reader, error) {
	for range 2 {
		rows, err := w.file.Rows(sheet)
		if err != nil {
			return nil, err
		}
		w.opened = append(w.opened, rows)
	}
	stored, shown, line := w.opened[len(w.opened)-2], w.opened[len(w.opened)-1], 0
	return table.FromRows(func() (table.Row, error) {
		if !stored.Next() || !shown.Next() {
			if err := stored.Error(); err != nil {
				return table.Row{}, err
			}
			return table.Row{}, io.EOF
		}
		line++
		cells, storedErr := stored.Columns(excelize.Options{RawCellValue: true})
		display, shownErr := shown.Columns()
		for i := range min(len(cells), len(display)) {
			cells[i] = w.value(cells[i], display[i])
		}
		return table.Row{Cells: cells, Line: line}, errors.Join(storedErr, shownErr)
	}, w.options)
}

// value spells a cell. After resetFormats, text is shown as it is stored, and only a date is shown as no number.
func (w *workbook) value(stored, shown string) string {
	if stored == shown {
		return stored
	}
	number, err := strconv.ParseFloat(stored, 64)
	if err != nil {
		return stored
	}
	if shown == "TRUE" || shown == "FALSE" {
		return strings.ToLower(shown)
	}
	if _, err := strconv.ParseFloat(shown, 64); err == nil {
		if !strings.ContainsAny(stored, ".eE") {
			return stored
		}
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	epoch := time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
	if w.date1904 {
		epoch = epoch.AddDate(0, 0, 1462)
	} else if number < 61 {
		epoch = epoch.AddDate(0, 0, 1) // Excel counts a 29 February 1900.
	}
	const millisecondsPerDay = 24 * 60 * 60 * 1000
	milliseconds := int64(number*millisecondsPerDay + 0.5)
	moment := time.UnixMilli(epoch.UnixMilli() + milliseconds).UTC()
	switch {
	case number < 1:
		return moment.Format("15:04:05.999")
	case milliseconds%millisecondsPerDay == 0:
		return moment.Format(time.DateOnly)
	}
	return moment.Format("2006-01-02T15:04:05.999")
}

// resetFormats leaves the workbook in memory with one format for dates and times, and none for anything else.
func (w *workbook) resetFormats() error {
	properties, err := w.file.GetWorkbookProps()
	if err != nil {
		return err
	}
	w.date1904 = properties.Date1904 != nil && *properties.Date1904
	styles := w.file.Styles
	if styles == nil || styles.CellXfs == nil {
		return nil
	}
	codes := map[int]string{}
	if styles.NumFmts != nil {
		for _, format := range styles.NumFmts.NumFmt {
			codes[format.NumFmtID] = format.FormatCode
		}
	}
	styles.NumFmts = nil
	date, none := 14, -1
	for i, style := range styles.CellXfs.Xf {
		styles.CellXfs.Xf[i].NumFmtID = &none
		if style.NumFmtID != nil && isDateFormat(*style.NumFmtID, codes[*style.NumFmtID]) {
			styles.CellXfs.Xf[i].NumFmtID = &date
		}
	}
	return nil
}

// isDateFormat tells dates and times of day from other numbers, among which are durations such as [h]:mm.
func isDateFormat(id int, code string) bool {
	if code == "" {
		return 14 <= id && id <= 22 || 27 <= id && id <= 36 || id == 45 || id == 47 || 50 <= id && id <= 58
	}
	code = strings.ToLower(code)
	for code != "" {
		first, rest := code[0], code[1:]
		switch first {
		case '"':
			_, rest, _ = strings.Cut(rest, `"`)
		case '[':
			var inside string
			if inside, rest, _ = strings.Cut(rest, "]"); strings.Trim(inside, "hms") == "" {
				return false
			}
		case '\\', '_', '*':
			rest = rest[min(1, len(rest)):]
		case 'y', 'm', 'd', 'h', 's':
			return true
		}
		code = rest
	}
	return false
}

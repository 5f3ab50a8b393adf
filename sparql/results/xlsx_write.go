package results

import (
	"fmt"
	"io"
	"math"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/fedquery/fedquery/internal/diag"
	"github.com/fedquery/fedquery/rdf"
)

const (
	sheetName = "Results"
	// exactDigits is how many digits of a number a spreadsheet keeps.
	exactDigits = 15
	otherFormat = "write the answer as parquet or csv"
)

// maxSheetRows includes the header. It is a variable so that a test can lower it.
var maxSheetRows = excelize.TotalRows

// workbook is a sheet with a column for each variable. Each cell has a type of its own, and none is a formula.
type workbook struct {
	vars  []string
	file  *excelize.File
	sheet *excelize.StreamWriter
	// styles are by the kind of value.
	styles map[valueKind]int
	rows   int
	cells  []any
}

func (w *workbook) start() (err error) {
	if len(w.vars) > excelize.MaxColumns {
		return diag.Errorf("a sheet holds %d columns, and the answer has %d; %s", excelize.MaxColumns, len(w.vars),
			otherFormat)
	}
	w.file, w.styles = excelize.NewFile(), map[valueKind]int{}
	if err := w.file.SetSheetName(w.file.GetSheetName(0), sheetName); err != nil {
		return err
	}
	for _, style := range []struct {
		kind   valueKind
		format string
	}{{textValue, "@"}, {integerValue, "0"}, {dateValue, "yyyy-mm-dd"}, {localValue, "yyyy-mm-dd hh:mm:ss"},
		{timeValue, "hh:mm:ss"}} {
		if w.styles[style.kind], err = w.file.NewStyle(&excelize.Style{CustomNumFmt: &style.format}); err != nil {
			return err
		}
	}
	w.styles[instantValue] = w.styles[localValue]
	if w.sheet, err = w.file.NewStreamWriter(sheetName); err != nil {
		return err
	}
	return w.header()
}

func (w *workbook) header() error {
	const widthOfADateAndTime = 20
	bold, err := w.file.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	if err == nil {
		err = w.sheet.SetColWidth(1, max(len(w.vars), 1), widthOfADateAndTime)
	}
	if err == nil {
		err = w.sheet.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"})
	}
	if err != nil {
		return err
	}
	for _, name := range w.vars {
		w.cells = append(w.cells, excelize.Cell{StyleID: bold, Value: name})
	}
	w.rows = 1
	return w.sheet.SetRow("A1", w.cells)
}

func (w *workbook) row(terms []rdf.Term) error {
	if w.rows++; w.rows > maxSheetRows {
		return diag.Errorf("a sheet holds %d rows below its header, and the answer has more; add a LIMIT, or %s",
			maxSheetRows-1, otherFormat)
	}
	for i, term := range terms {
		w.cells[i] = nil
		if term.IsZero() {
			continue
		}
		v := valueOf(term)
		if stored := storedValue(v); stored != nil {
			w.cells[i] = excelize.Cell{StyleID: w.styles[v.kind], Value: stored}
			continue
		}
		text := textOf(term)
		// The library would cut it short in silence.
		if len(text) > excelize.TotalCellChars && len(utf16.Encode([]rune(text))) > excelize.TotalCellChars {
			return diag.Errorf("a cell holds %d characters, and ?%s has more in row %d; shorten it with SUBSTR, or %s",
				excelize.TotalCellChars, w.vars[i], w.rows-1, otherFormat)
		}
		// The style keeps it text when someone edits the cell.
		w.cells[i] = excelize.Cell{StyleID: w.styles[textValue], Value: text}
	}
	return w.sheet.SetRow(fmt.Sprint("A", w.rows), w.cells)
}

// storedValue returns a value as a sheet stores it, or nil if only text can hold it.
func storedValue(v value) any {
	const secondsPerDay, daysBefore1970 = 24 * 60 * 60, 25569
	days := (float64(v.moment.Unix()) + float64(v.moment.Nanosecond())/1e9) / secondsPerDay
	switch v.kind {
	case booleanValue:
		return v.truth
	case integerValue, decimalValue:
		if whole, _ := v.digits(); len(strings.TrimPrefix(whole, "-")) <= exactDigits {
			return v.number.Float64()
		}
	case doubleValue:
		if number := v.number.Float64(); !math.IsNaN(number) && !math.IsInf(number, 0) {
			return number
		}
	case timeValue:
		return days
	case dateValue, localValue, instantValue:
		// Spreadsheets disagree on earlier days.
		if !v.moment.Before(time.Date(1900, time.March, 1, 0, 0, 0, 0, time.UTC)) && v.moment.Year() <= 9999 {
			return days + daysBefore1970
		}
	}
	return nil
}

func (w *workbook) writeTo(out io.Writer) error {
	if err := w.sheet.Flush(); err != nil {
		return err
	}
	return w.file.Write(out)
}

func (w *workbook) release() {
	if w.file != nil {
		_ = w.file.Close()
	}
}

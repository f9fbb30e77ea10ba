package keylist

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
)

// Table is a file of a CSV table. Its rows are read as a list's are, but its header is its first row, whatever a query names.
type Table struct {
	Spelling
	// HeaderLine is 0 if there is no header.
	HeaderLine int

	list *List
}

// Spelling is all that is needed to read rows from the middle of a file. Indexes store it.
type Spelling struct {
	Separator string `json:"separator"`
	IsExport  bool   `json:"export,omitempty"`
}

// Position is how far a file has been read.
type Position struct{ Bytes, Lines int64 }

// OpenTable reads the start of a file. Unless its extension is .tsv, it is taken for a .csv.
func OpenTable(ctx context.Context, extension string, content format.Content, given format.Dialect) (*Table, error) {
	h := &Head{name: ".csv", content: content}
	if extension == ".tsv" {
		h.name = extension
	}
	if err := h.takeSamples(ctx, given.Separator); err != nil {
		return nil, err
	}
	l := h.best(func(s sample) *layout {
		return &layout{sample: s, hasHeader: len(s.rows) > 0 && given.Header != format.HeaderAbsent}
	})
	t := &Table{Spelling: Spelling{l.separator, l.isExport}, HeaderLine: l.firstLine - 1, list: l}
	if l.Header == nil {
		return t, nil
	}
	t.HeaderLine = l.Header.Line
	if given.Header == format.HeaderPresent {
		return t, nil
	}
	return t, l.checkFirstRow()
}

// checkFirstRow refuses a header that may be data or a title.
func (l *List) checkFirstRow() error {
	header := *l.Header
	isData := func(c cell) bool { return c.isKey() && !headerKey().MatchString(c.text) }
	isWider := func(row Row) bool { return len(row.cells) > 1 }
	switch {
	case slices.ContainsFunc(header.cells, isData):
		return fault.New(fault.ErrCorrupt, "line %d looks like data, not like a header: %s; declare the table with format = 'CSV', "+
			"and header = false or header = true", header.Line, header)
	case isSplit(header) && !isWider(header) && slices.ContainsFunc(l.rows, isWider):
		return fault.New(fault.ErrCorrupt, "line %d looks like a title, not like a header: %s; remove it, or name the file alone in FROM", header.Line, header)
	default:
		return nil
	}
}

// Check reads the file through from source, and returns its columns so far even if that fails.
// passed is told of each row. Those that are not data come first.
func (t *Table) Check(ctx context.Context, source io.Reader, isGrowing func() bool, passed func(after Position, isData bool)) (
	names []string, forms []types.CellForms, err error,
) {
	records := &recordReader{lines: newLineReader(ctx, source, readSize), separator: t.Separator}
	lines := records.lines
	lines.skipped = t.list.firstLine - 1
	var header Row
	if t.list.Header != nil {
		header = *t.list.Header
	}
	forms = make([]types.CellForms, min(len(header.cells), mostColumns))
	for row := (Row{}); err == nil; {
		start := Position{lines.bytes, int64(lines.number)}
		row, err = t.list.nextRow(records, row.cells[:0])
		isUnfinished := lines.isAtEnd || lines.ending == ""
		switch {
		case errors.Is(err, io.EOF):
		case isUnfinished && (err == nil || errors.Is(err, fault.ErrCorrupt)) && isGrowing():
			err = io.EOF
		case err != nil || len(row.cells) == 0:
		case row.Line <= t.HeaderLine:
			passed(Position{lines.bytes, int64(lines.number)}, false)
		case t.list.Header != nil && row.repeats(header):
			err = fault.New(fault.ErrCorrupt, "line %d repeats the header, as when files are joined; remove it, or keep the files apart", row.Line)
		default:
			if start.Lines < int64(t.HeaderLine) {
				passed(Position{lines.skippedBytes, int64(lines.skipped)}, false)
			}
			forms = row.addTo(forms)
			passed(Position{lines.bytes, int64(lines.number)}, true)
		}
	}
	for position := range forms {
		names = append(names, header.columnName(position))
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return names, forms, err
}

// repeats needs several columns, since one word may be a value too.
func (r Row) repeats(header Row) bool { return len(r.cells) > 1 && slices.Equal(r.cells, header.cells) }

// Cursor gives the rows of a part of a file that has been checked.
type Cursor struct {
	records    *recordReader
	dialect    dialect
	headerLine int
	cells      []cell
}

// Rows reads from the start of a row on, size bytes at a time. It leaves out the rows that start on the first lines.
func (s Spelling) Rows(source io.Reader, size, headerLine int) *Cursor {
	records := &recordReader{lines: newLineReader(context.Background(), source, size), separator: s.Separator}
	return &Cursor{records: records, dialect: dialect{s.Separator, s.IsExport}, headerLine: headerLine}
}

// Next returns a row that stays valid, or io.EOF.
func (c *Cursor) Next() (Row, error) {
	const cellsAtOnce = 1024
	for {
		r, err := c.records.next()
		if err != nil {
			return Row{}, err
		}
		if cap(c.cells) < len(r.fields) {
			c.cells = make([]cell, 0, max(cellsAtOnce, len(r.fields)))
		}
		row, err := c.dialect.rowOf(r, c.cells)
		if err != nil || len(row.cells) > 0 && row.Line > c.headerLine {
			c.cells = row.cells[len(row.cells):]
			return row, err
		}
	}
}

// Value returns the cell at a position.
func (r Row) Value(position int) types.Value {
	c := r.cell(position)
	return types.Value{Text: c.text, Null: !c.filled}
}

// Size returns about how many bytes the row takes.
func (r Row) Size() (bytes int) {
	const bytesOfCell = 24
	for _, c := range r.cells {
		bytes += bytesOfCell + len(c.text)
	}
	return bytes
}

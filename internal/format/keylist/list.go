// Package keylist reads the lists that people keep keys in, .csv, .tsv and .txt, as tables of text.
//
// A list is streamed, and more than once. ReadHead takes its first rows, among which the statement's names or the rows' own look find
// the header. Check reads all of it, so that a flaw is an error whichever rows a query goes on to need. Read then gives the cells.
package keylist

import (
	"cmp"
	"context"
	"errors"
	"io"
	"path"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
)

const mostColumns = 16_384

// List is a list under one choice of its header. Once it is checked, it is safe for concurrent use.
type List struct {
	// Name is its path, or what else a message calls it.
	Name string
	// Columns and Rows are set by Check.
	Columns []types.Field
	Rows    int
	// Titles are the rows that were skipped above Header, which is nil if the columns have no names of their own.
	Titles []Row
	Header *Row

	content format.Content
	layout
}

func extensionOf(name string) string { return strings.ToLower(path.Ext(name)) }

func (h *Head) list(chosen layout) *List {
	l := &List{Name: h.name, Titles: chosen.rows[:chosen.titles], content: h.content, layout: chosen}
	if chosen.hasHeader {
		l.Header = &chosen.rows[chosen.titles]
	}
	return l
}

// IsLike reports whether two choices for one list give the same rows.
func (l *List) IsLike(other *List) bool {
	return l.dialect == other.dialect && l.titles == other.titles && l.hasHeader == other.hasHeader
}

// Check reads the list through. After a flaw, Columns are those of the rows before it.
func (l *List) Check(ctx context.Context) error {
	var header Row
	if l.Header != nil {
		header = *l.Header
	}
	// A spreadsheet adds empty columns at the end of each row, which are left out.
	forms := make([]types.CellForms, min(max(1, len(header.cells)), mostColumns))
	err := l.eachRow(ctx, func(row Row) error {
		l.Rows++
		forms = row.addTo(forms)
		return nil
	})
	for i := range forms {
		l.Columns = append(l.Columns, types.Field{Name: header.columnName(i), Type: forms[i].TypeOf(types.ListColumn{List: l.Name, Position: i})})
	}
	if l.separator == noSeparator {
		l.Columns[0].Name = "value"
	}
	return cmp.Or(fault.InFile(l.checkTitles(), l.Name), err)
}

// addTo adds each cell to the forms of its column, which it appends if that is new.
func (r Row) addTo(forms []types.CellForms) []types.CellForms {
	for i, c := range r.cells {
		if i == len(forms) {
			forms = append(forms, types.CellForms{})
		}
		if c.filled {
			forms[i].Add(c.text)
		}
	}
	return forms
}

// eachRow visits the rows below the header. Each has at most a cell for each column, and is valid during the call.
func (l *List) eachRow(ctx context.Context, visit func(Row) error) error {
	firstLine := l.firstLine
	if l.Header != nil {
		firstLine = l.Header.Line
	}
	records, err := openRecords(ctx, l.content, l.separator, firstLine)
	if err != nil {
		return fault.InFile(err, l.Name)
	}
	defer records.close()
	for row := (Row{}); ; {
		row, err = l.nextRow(records, row.cells[:0])
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return fault.InFile(err, l.Name)
		case len(row.cells) == 0 || l.Header != nil && row.Line == l.Header.Line:
			continue
		}
		if err := visit(row); err != nil {
			return err
		}
	}
}

func (l *List) nextRow(records *recordReader, room []cell) (Row, error) {
	r, err := records.next()
	if err != nil {
		return Row{}, err
	}
	row, err := l.rowOf(r, room)
	if err != nil {
		return Row{}, err
	}
	return row, l.checkWidth(row)
}

// checkWidth refuses more cells than the header, or else the first row, has room for.
func (l layout) checkWidth(row Row) error {
	width := 1
	if len(l.rows) > 0 {
		width = l.rows[l.titles].fields
	}
	switch {
	case len(row.cells) > mostColumns:
		return fault.New(fault.ErrLimit, "the list is over the limit of %d columns", mostColumns)
	case len(row.cells) > width:
		surplus := Row{cells: row.cells[width:]}
		return fault.New(fault.ErrCorrupt, "line %d has the surplus cell '%s', since the list has %s; a cell with %q in it needs double quotes",
			row.Line, fault.Shorten(surplus.firstText()), fault.Counted(width, "column"), l.separator[0])
	}
	return nil
}

// Read gives out the columns at some positions, in batches that are valid during the call.
func (l *List) Read(ctx context.Context, positions []int, out func(*vector.Batch) error) error {
	limits := tuning.From(ctx)
	batch := new(vector.Batch)
	for _, position := range positions {
		batch.Columns = append(batch.Columns, vector.New(l.Columns[position].Type))
	}
	size := 0
	err := l.eachRow(ctx, func(row Row) error {
		batch.Len++
		for i, position := range positions {
			value := row.Value(position)
			batch.Columns[i].AppendValue(value)
			size += len(value.Text) + 8
		}
		if batch.Len < limits.BatchRows && size < limits.BatchBytes {
			return nil
		}
		defer batch.Clear()
		size = 0
		return out(batch)
	})
	if err != nil || batch.Len == 0 {
		return err
	}
	return out(batch)
}

var errFound = errors.New("found")

// LineOf returns the first line on which a column has the given cell, or 0.
func (l *List) LineOf(ctx context.Context, position int, text string) (line int) {
	_ = l.eachRow(ctx, func(row Row) error {
		if row.cell(position) != (cell{text, true}) {
			return nil
		}
		line = row.Line
		return errFound
	})
	return line
}

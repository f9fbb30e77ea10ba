package text

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/format/keylist"
)

// csvSyntax reads rows as those of key lists.
type csvSyntax struct{}

// csvTable is what a pass finds out about a file of CSV.
type csvTable struct {
	keylist.Spelling
	// HeaderLine is 0 without a header. Only a stream has to pass it again.
	HeaderLine int         `json:"headerLine,omitempty"`
	Columns    []csvColumn `json:"columns"`
}

type csvColumn struct {
	Name  string          `json:"name"`
	Cells types.CellForms `json:"cells,omitzero"`
}

func (csvSyntax) columns(d *description) (fields []*field) {
	if d.Table == nil {
		return nil
	}
	for position, column := range d.Table.Columns {
		fields = append(fields, &field{name: column.Name, position: position, cells: column.Cells})
	}
	return fields
}

func (csvSyntax) commonType(table string, fields []*field) *types.Type {
	var all types.CellForms
	for _, f := range fields {
		all.Merge(f.cells)
	}
	return all.TypeOf(types.ListColumn{List: table, Name: fields[0].name})
}

func (csvSyntax) newRows() rowReader { return new(csvRows) }

func (csvSyntax) describe(ctx context.Context, p *pass) error {
	again := func(context.Context) (io.ReadCloser, error) {
		c, err := openContent(p.file, p.file.Size)
		return io.NopCloser(c), err
	}
	table, err := keylist.OpenTable(ctx, extensionOf(p.file.Name), again, p.Dialect)
	if err != nil {
		return err
	}
	p.Table = &csvTable{Spelling: table.Spelling}
	if p.IsStream {
		p.Table.HeaderLine = table.HeaderLine
	}
	blockBytes := int64(tuning.From(ctx).TextBlockBytes)
	var start, end keylist.Position
	var rows int64
	endBlock := func() {
		p.addBlock(end.Bytes-start.Bytes, rows, end.Lines-start.Lines)
		start, rows = end, 0
	}
	names, cells, err := table.Check(ctx, p.content, p.file.IsGrowing, func(after keylist.Position, isData bool) {
		end = after
		if isData {
			rows++
		}
		if !isData || end.Bytes-start.Bytes >= blockBytes {
			endBlock()
		}
	})
	if err != nil && (!errors.Is(err, errCut) || !p.file.IsGrowing()) {
		return err
	}
	endBlock()
	for i, name := range names {
		p.Table.Columns = append(p.Table.Columns, csvColumn{name, cells[i]})
	}
	return nil
}

// csvRows holds the cells of one batch of rows, and moves forward through a block.
type csvRows struct {
	cursor *keylist.Cursor
	// rows are those of the batch and any after it, from the one with the number first.
	rows  []keylist.Row
	first int64
}

func (r *csvRows) open(source io.Reader, d *description, size int) error {
	headerLine := 0
	if d.IsStream {
		headerLine = d.Table.HeaderLine
	}
	*r = csvRows{cursor: d.Table.Rows(source, size, headerLine), rows: r.rows[:0]}
	return nil
}

func (r *csvRows) load(first int64, n int, room *format.Room) error {
	passed := int(min(first-r.first, int64(len(r.rows))))
	r.rows = slices.Delete(r.rows, 0, passed)
	r.first += int64(passed)
	for taken := 0; taken < n; {
		if taken < len(r.rows) {
			if !room.Take(r.rows[taken].Size()) {
				return format.ErrNoRoom
			}
			taken++
			continue
		}
		row, err := r.cursor.Next()
		switch {
		case errors.Is(err, io.EOF):
			return format.ErrLayoutChanged
		case err != nil:
			return err
		case r.first < first:
			r.first++
		default:
			r.rows = append(r.rows, row)
		}
	}
	return nil
}

func (r *csvRows) read(v *vector.Vector, f *field, _ int, rows []int32) (failedRow int32, err error) {
	isPlain := v.Type.Equal(types.Of(types.Varchar))
	for _, row := range rows {
		value := r.rows[row].Value(f.position)
		if !value.Null && !isPlain {
			value, err = parseAs(value.Text, v.Type)
		}
		if err != nil {
			return row, err
		}
		v.AppendValue(value)
	}
	return 0, nil
}

func (r *csvRows) linesBefore(row int32) int64 { return int64(r.rows[row].Line - 1) }

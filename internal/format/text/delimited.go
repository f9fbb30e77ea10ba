package text

import (
	"context"
	"io"
	"strings"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
)

// delimitedSyntax has a row on each line, whose cells are a table's columns in their order.
type delimitedSyntax struct{ serDeSyntax }

func (delimitedSyntax) describe(ctx context.Context, p *pass) error { return p.describeLines(ctx, nil) }

func (delimitedSyntax) newRows() rowReader { return new(delimitedRows) }

// cellReader is what the SerDes of delimited files differ in.
type cellReader interface {
	// cut returns the cell that starts at a position, which holds until the next call. After the line's last, next is past its end.
	cut(line []byte, at int) (cell []byte, next int, err error)
	appendCell(v *vector.Vector, f *field, cell []byte) error
}

// noCell is the next of a cut that finds no cell after all.
const noCell = -1

// delimitedRows reads a block. The columns of a row share one walk over its cells, as long as they come in order.
type delimitedRows struct {
	window
	cells  cellReader
	budget elementBudget
	// walked has, for each row of the batch, the cell that was read last.
	walked []cellStart
}

type cellStart struct{ position, at int32 }

func (r *delimitedRows) open(source io.Reader, d *description, size int) error {
	serDe := &d.Dialect.SerDe
	switch serDe.Name {
	case format.LazySimple:
		r.cells = newLazyCells(serDe, &r.budget)
	case format.OpenCSV:
		r.cells = &openCSVCells{SerDe: serDe, separator: []byte(d.Dialect.Separator)}
	case format.SparkCSV:
		r.cells = &sparkCSVCells{SerDe: serDe, separator: []byte(d.Dialect.Separator)}
	default:
		r.cells = wholeLine{}
	}
	r.reset(source, size, rowLinesOfBlock(d).split)
	return nil
}

func (r *delimitedRows) load(first int64, n int, room *format.Room) error {
	r.walked = vector.Resize(r.walked, n)
	clear(r.walked)
	r.budget.room = room
	return r.window.load(first, n, room)
}

func (r *delimitedRows) read(v *vector.Vector, f *field, _ int, rows []int32) (failedRow int32, err error) {
	for _, row := range rows {
		cell, isThere, err := r.cellAt(row, int32(f.position))
		if isThere {
			r.budget.values = 0
			err = r.cells.appendCell(v, f, cell)
		} else {
			v.AppendNull()
		}
		if err != nil {
			return row, err
		}
	}
	return 0, nil
}

func (r *delimitedRows) cellAt(row, position int32) (cell []byte, isThere bool, err error) {
	line, walked := r.row(row), &r.walked[row]
	if walked.position > position {
		*walked = cellStart{}
	}
	for int(walked.at) <= len(line) {
		cell, next, err := r.cells.cut(line, int(walked.at))
		switch {
		case err != nil || next == noCell:
			return nil, false, err
		case walked.position == position:
			return cell, true, nil
		}
		*walked = cellStart{walked.position + 1, int32(next)}
	}
	return nil, false, nil
}

// wholeLine is Spark's data source text.
type wholeLine struct{}

func (wholeLine) cut(line []byte, _ int) (cell []byte, next int, err error) {
	return line, len(line) + 1, nil
}

func (wholeLine) appendCell(v *vector.Vector, _ *field, cell []byte) error {
	return appendChecked(v, cell)
}

func isPlainText(t *types.Type) bool { return t.Kind == types.Varchar && t.Length == 0 }

// appendChecked fails for a cell that does not fit its type. Only text can be empty, so any other empty cell is NULL.
func appendChecked(v *vector.Vector, cell []byte) error {
	switch {
	case isPlainText(v.Type):
		v.AppendBytes(cell)
	case len(cell) == 0 && v.Type.Layout() != types.Bytes:
		v.AppendNull()
	default:
		value, err := parseChecked(string(cell), v.Type)
		if err != nil {
			return err
		}
		v.AppendValue(value)
	}
	return nil
}

// parseChecked takes only the spellings on which the engines agree. Like them, it rounds a decimal to its scale.
func parseChecked(text string, t *types.Type) (types.Value, error) {
	switch {
	case t.Layout() == types.Nested, t.Kind == types.Boolean && !isBoolean(text):
		return types.Value{}, errMisfit(text, t)
	case t.IsText():
		return types.ParseDeclared(text, t)
	}
	value, err := types.ParseInZone(text, t)
	if err != nil {
		return value, errMisfit(text, t)
	}
	return value, nil
}

func isBoolean(text string) bool {
	return strings.EqualFold(text, "true") || strings.EqualFold(text, "false")
}

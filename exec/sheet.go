package exec

import (
	"context"

	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/op"
)

// sheet collects a result that is made row by row.
type sheet struct {
	columns []types.Field
	batch   *vector.Batch
}

func textColumn(name string) types.Field {
	return types.Field{Name: name, Type: types.Of(types.Varchar)}
}

func numberColumn(name string) types.Field {
	return types.Field{Name: name, Type: types.Of(types.BigInt)}
}

func text(s string) types.Value { return types.Value{Text: s} }

func number[T int | int64](n T) types.Value { return types.Value{Int: int64(n)} }

func newSheet(columns ...types.Field) *sheet {
	s := &sheet{columns, new(vector.Batch)}
	for _, column := range columns {
		s.batch.Columns = append(s.batch.Columns, vector.New(column.Type))
	}
	return s
}

func (s *sheet) add(values ...types.Value) {
	s.batch.Len++
	for i, value := range values {
		s.batch.Columns[i].AppendValue(value)
	}
}

// read is a readRows.
func (s *sheet) read(ctx context.Context, positions []int, out op.Sink) error {
	picked := &vector.Batch{Len: s.batch.Len}
	for _, position := range positions {
		picked.Columns = append(picked.Columns, s.batch.Columns[position])
	}
	rows := tuning.From(ctx).BatchRows
	for from := 0; from < picked.Len; from += rows {
		if err := out(picked.CloneRange(from, min(from+rows, picked.Len))); err != nil {
			return err
		}
	}
	return nil
}

func sheetOfTexts(column string, values []string) *sheet {
	result := newSheet(textColumn(column))
	for _, value := range values {
		result.add(text(value))
	}
	return result
}

package tabletest

import (
	"context"
	"slices"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/format/orc/orctest"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// DataFile returns an ORC file with the one column id.
func DataFile(ids ...int64) string {
	file := orctest.File{Columns: []types.Field{{Name: "id", Type: types.Of(types.BigInt)}}}
	for _, id := range ids {
		file.Rows = append(file.Rows, []any{id})
	}
	return string(file.Bytes())
}

// readIDs reads the column id of a table as a scan would, and sorts it.
func readIDs(ctx context.Context, reader *table.Reader, t *table.Table) (ids []int64, err error) {
	if err := reader.Describe(ctx, t); err != nil {
		return nil, err
	}
	schema := t.Schema()
	for _, f := range t.Files {
		column := schema.Stored(f, types.FindField(schema.Columns, "id"), nil)
		err := reader.Read(ctx, t, f, func(file storage.File, tail *format.Tail) error {
			more, err := idsInFile(ctx, f, file, tail, column)
			ids = append(ids, more...)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	slices.Sort(ids)
	return ids, nil
}

// idsInFile takes a file of one stripe.
func idsInFile(ctx context.Context, f *table.File, file storage.File, tail *format.Tail, column *format.Column) (ids []int64, err error) {
	stripe, err := tail.OpenStripe(file, 0, nil)
	if err != nil {
		return nil, err
	}
	rows := table.StripeRows{To: f.Rows(), Schema: f.Schema, Hold: func(int) error { return nil }}
	rows.Read = func(c *format.Column) (*vector.Vector, error) {
		reader, err := stripe.Reader(c, nil)
		if err != nil {
			return nil, err
		}
		values := new(vector.Vector)
		return values, reader.Read(values, 0, int(rows.To), nil)
	}
	values, err := rows.Read(column)
	var deleted []int64
	if err == nil && f.Deletes != nil {
		deleted, err = f.Deletes.Among(ctx, rows)
	}
	for row := 0; err == nil && row < values.Len; row++ {
		if !slices.Contains(deleted, int64(row)) {
			ids = append(ids, values.Value(row).Int)
		}
	}
	return ids, err
}

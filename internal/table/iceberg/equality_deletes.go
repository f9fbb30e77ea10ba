package iceberg

import (
	"context"
	"sync"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/table"
)

// equalityDeletes are the rows of one data file that a group deletes. They are safe for concurrent use.
type equalityDeletes struct {
	group *equalityGroup
	data  *dataFile

	mutex    sync.Mutex
	isLoaded bool
	// columns has the data file's column for each field, or nil for NULL. It is nil if no delete file touches this one.
	columns []*format.Column
}

// deletesOf returns nil if the group is known to delete no row of a data file.
func (g *equalityGroup) deletesOf(data *dataFile) *equalityDeletes {
	// This runs for every file of the table, so many bounds are compared only once the file is read.
	const mostCompared = 16
	newer := len(g.newerThan(data))
	if newer == 0 || newer <= mostCompared && g.touching(data) == nil {
		return nil
	}
	return &equalityDeletes{group: g, data: data}
}

func (d *equalityDeletes) load(ctx context.Context, rows table.StripeRows) ([]*format.Column, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.isLoaded {
		return d.columns, nil
	}
	files := d.group.touching(d.data)
	if files == nil {
		d.isLoaded = true
		return nil, nil
	}
	var columns []*format.Column
	for _, key := range d.group.fields {
		c, err := key.columnIn(d.data.matcher, rows.Schema.Root)
		if err != nil {
			return nil, err
		}
		columns = append(columns, c)
	}
	if err := d.group.load(ctx, files, rows.Hold); err != nil {
		return nil, err
	}
	d.columns, d.isLoaded = columns, true
	return columns, nil
}

// Among implements table.Deletes.
func (d *equalityDeletes) Among(ctx context.Context, rows table.StripeRows) ([]int64, error) {
	columns, err := d.load(ctx, rows)
	if columns == nil || rows.From >= rows.To {
		return nil, err
	}
	g := d.group
	keys := make([]*vector.Vector, len(columns))
	for i, c := range columns {
		keys[i], err = readKeys(rows, c, g.fields[i].sqlType)
		if err != nil {
			return nil, err
		}
	}
	spared := rank(len(g.files) - len(g.newerThan(d.data)))
	return g.keys.deletedAbove(spared, keys, rows.From), nil
}

func readKeys(rows table.StripeRows, c *format.Column, t *types.Type) (*vector.Vector, error) {
	if c == nil {
		nulls := new(vector.Vector)
		nulls.Fill(t, types.Value{Null: true}, int(rows.To-rows.From))
		return nulls, nil
	}
	values, err := rows.Read(c)
	if err != nil {
		return nil, err
	}
	return promoted(values, t), nil
}

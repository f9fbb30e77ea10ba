package iceberg

import (
	"context"
	"sync"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

const positionBytes = 8

// positionFile is a file of position deletes, which a statement reads at most once.
type positionFile struct {
	*entry
	path  string
	store storage.Store
	// first and last bound the paths that it names. They are empty if they are not known.
	first, last string

	mutex  sync.Mutex
	byPath map[string][]int64
}

func newPositionFile(e *entry, path string, store storage.Store) *positionFile {
	d := &positionFile{entry: e, path: path, store: store}
	lower, _ := e.lower.of(pathFieldID)
	upper, _ := e.upper.of(pathFieldID)
	switch {
	case e.referenced != "":
		d.first, d.last = e.referenced, e.referenced
	case lower <= upper:
		d.first, d.last = lower, upper
	}
	return d
}

func (d *positionFile) positions(ctx context.Context, hold func(int) error) (map[string][]int64, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.byPath != nil {
		return d.byPath, nil
	}
	loader := deleteLoader{hold: hold, byPath: map[string][]int64{}}
	err := d.Records(ctx, d.store, d.path, func(records *table.Records) error {
		if d.Rows == 0 {
			return nil
		}
		return loader.read(ctx, records)
	})
	if err != nil {
		return nil, err
	}
	d.byPath = loader.byPath
	return d.byPath, nil
}

type deleteLoader struct {
	hold   func(int) error
	byPath map[string][]int64
}

func (l *deleteLoader) read(ctx context.Context, records *table.Records) error {
	paths := deleteColumn(records.Root, pathFieldID, "file_path")
	positions := deleteColumn(records.Root, positionFieldID, "pos")
	if paths == nil || positions == nil || paths.Type.Layout() != types.Bytes || !positions.Type.IsInteger() {
		return corrupt("the delete file lacks the column file_path or pos")
	}
	return records.Batches(ctx, []*format.Column{paths, positions}, l.takeBatch)
}

func deleteColumn(root *format.Column, id int, name string) *format.Column {
	for i, c := range root.Children {
		isIt := c.HasFieldID && c.FieldID == id || !c.HasFieldID && root.Type.Fields[i].Name == name
		if isIt && c.Refusal(name) == nil {
			return c
		}
	}
	return nil
}

func (l *deleteLoader) takeBatch(batch []*vector.Vector) error {
	const bytesPerPath = 64
	paths, positions := batch[0], batch[1]
	n := paths.Len
	bytes := positionBytes * n
	path := ""
	for i := range n {
		if paths.IsNull(i) || positions.IsNull(i) || positions.Ints[i] < 0 {
			return corrupt("a row of the delete file has no path or no position")
		}
		if path != string(paths.Bytes(i)) {
			path = string(paths.Bytes(i))
		}
		known := l.byPath[path]
		if known == nil {
			bytes += bytesPerPath + len(path)
		}
		l.byPath[path] = append(known, positions.Ints[i])
	}
	return l.hold(bytes)
}

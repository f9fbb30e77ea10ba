package iceberg

import (
	"context"
	"sync"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/stats"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

const positionBytes = 8

// deleteFile is a file of position deletes, which a statement reads at most once.
type deleteFile struct {
	*entry
	path  string
	store storage.Store
	// first and last bound the paths that it names. They are empty if they are not known.
	first, last string

	mutex  sync.Mutex
	byPath map[string][]int64
}

func newDeleteFile(e *entry, path string, store storage.Store) *deleteFile {
	d := &deleteFile{entry: e, path: path, store: store}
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

func (d *deleteFile) positions(ctx context.Context, hold func(int) error) (map[string][]int64, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.byPath != nil {
		return d.byPath, nil
	}
	file, size, err := d.Open(ctx, d.store, d.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	loader := deleteLoader{ctx: ctx, hold: hold, byPath: map[string][]int64{}}
	err = loader.readFile(file, size, d.entry)
	stats.From(ctx).BytesRead.Add(file.BytesRead())
	if err == nil {
		err = file.Check()
	}
	if err != nil {
		return nil, fault.InFile(err, d.path)
	}
	d.byPath = loader.byPath
	return d.byPath, nil
}

type deleteLoader struct {
	ctx    context.Context
	hold   func(int) error
	byPath map[string][]int64

	pathColumn, positionColumn *format.Column
	paths, positions           vector.Vector
}

func (l *deleteLoader) readFile(file storage.File, size int64, e *entry) error {
	tail, err := format.ReadTail(file, size)
	if err != nil {
		return err
	}
	if err := e.checkRows(tail); err != nil || e.Rows == 0 {
		return err
	}
	schema, err := format.ParseSchema(tail.EncodedSchema)
	if err != nil {
		return err
	}
	l.pathColumn = deleteColumn(schema.Root, pathFieldID, "file_path")
	l.positionColumn = deleteColumn(schema.Root, positionFieldID, "pos")
	if l.pathColumn == nil || l.positionColumn == nil || l.pathColumn.Type.Layout() != types.Bytes || !l.positionColumn.Type.IsInteger() {
		return corrupt("the delete file lacks the column file_path or pos")
	}
	for number, info := range tail.Stripes {
		stripe, err := tail.OpenStripe(file, number, nil)
		if err != nil {
			return err
		}
		if err := l.readStripe(stripe, info.Rows, tail.Stride); err != nil {
			return err
		}
	}
	return nil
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

func (l *deleteLoader) readStripe(stripe format.Stripe, rows, stride int64) error {
	limits := tuning.From(l.ctx)
	room := &format.Room{Bytes: limits.BatchBytes}
	paths, err := stripe.Reader(l.pathColumn, room)
	if err != nil {
		return err
	}
	positions, err := stripe.Reader(l.positionColumn, room)
	if err != nil {
		return err
	}
	readBatch := func(first int64, n int) error {
		if err := paths.Read(&l.paths, first, n, nil); err != nil {
			return err
		}
		if err := positions.Read(&l.positions, first, n, nil); err != nil {
			return err
		}
		return l.takeBatch(n)
	}
	for group := range format.Groups(rows, stride) {
		from, to := format.GroupRows(rows, stride, group)
		if err := room.Batches(from, to, limits.BatchRows, readBatch); err != nil {
			return err
		}
	}
	return nil
}

func (l *deleteLoader) takeBatch(n int) error {
	const bytesPerPath = 64
	bytes := positionBytes * n
	path := ""
	for i := range n {
		if l.paths.IsNull(i) || l.positions.IsNull(i) || l.positions.Ints[i] < 0 {
			return corrupt("a row of the delete file has no path or no position")
		}
		if path != string(l.paths.Bytes(i)) {
			path = string(l.paths.Bytes(i))
		}
		known := l.byPath[path]
		if known == nil {
			bytes += bytesPerPath + len(path)
		}
		l.byPath[path] = append(known, l.positions.Ints[i])
	}
	if err := l.ctx.Err(); err != nil {
		return err
	}
	return l.hold(bytes)
}

func (e *entry) checkRows(tail *format.Tail) error {
	rows := int64(0)
	for _, stripe := range tail.Stripes {
		rows += stripe.Rows
	}
	if rows != e.Rows {
		return corrupt("the file has %s, but %d are recorded", fault.Counted(rows, "row"), e.Rows)
	}
	return nil
}

package acid

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// The files that Hive writes to an ACID table hold events, with these columns. Originals, the files
// of LOAD DATA and those of insert-only tables hold bare rows.
var eventColumns = []string{"operation", "originalTransaction", "bucket", "rowId", "currentTransaction", "row"}

// Positions in eventColumns.
const (
	eventOperation = 0
	eventWrite     = 1
	eventBucket    = 2
	eventNumber    = 3
	eventAuthor    = 4 // the write that made the event
	eventRow       = 5
)

// Values of an event's operation.
const (
	insertEvent = 0
	updateEvent = 1
	deleteEvent = 2
)

func hasEvents(schema *format.Schema) bool {
	fields := schema.Root.Type.Fields
	isNamed := func(field types.Field, name string) bool { return strings.EqualFold(field.Name, name) }
	if !slices.EqualFunc(fields, eventColumns, isNamed) {
		return false
	}
	isOther := func(field types.Field) bool { return !field.Type.IsInteger() }
	return fields[eventRow].Type.Kind == types.Struct && !slices.ContainsFunc(fields[:eventRow], isOther)
}

// rowID names a row within a partition.
type rowID struct {
	write  int64 // that inserted it
	bucket int64 // with the statement
	number int64
}

const rowIDSize = 24

func compareRowIDs(a, b rowID) int {
	if a.write != b.write {
		return cmp.Compare(a.write, b.write)
	}
	if a.bucket != b.bucket {
		return cmp.Compare(a.bucket, b.bucket)
	}
	return cmp.Compare(a.number, b.number)
}

// bucketVersion1 marks the packed form of a bucket. Before Hive 3, events had the bare number.
const bucketVersion1 = 1 << 29

// packBucket adds, so that a file name with a number past Hive's 4095 cannot be taken for another bucket.
func packBucket(bucket, statement int64) int64 { return bucketVersion1 + bucket<<16 + statement }

// rowIDAt takes a batch of the columns of events, by their positions.
func rowIDAt(columns [][]int64, row int) rowID {
	id := rowID{columns[eventWrite][row], columns[eventBucket][row], columns[eventNumber][row]}
	if id.bucket < bucketVersion1 {
		id.bucket = packBucket(id.bucket, 0)
	}
	return id
}

func eventIntegers(v *vector.Vector) ([]int64, error) {
	if slices.Contains(v.Nulls, true) {
		return nil, fault.New(fault.ErrCorrupt, "damaged file: a Hive ACID event lacks its operation, its write or its row's ID")
	}
	return v.Ints[:v.Len], nil
}

// mayHold reports whether a column of integers may have a value from low to high.
func mayHold(bounds prune.Bounds, low, high int64) bool {
	return bounds.Type == nil || bounds.Min.Int <= high && bounds.Max.Int >= low
}

// eventFile is a file of events whose tail has been read.
type eventFile struct {
	reader  *table.Reader
	table   *table.Table
	file    *table.File
	tail    *format.Tail
	columns []*format.Column // nil if it holds bare rows, or none
}

func openEvents(ctx context.Context, r *table.Reader, t *table.Table, f *table.File) (*eventFile, error) {
	tail, err := r.Tail(ctx, t, f)
	if err != nil {
		return nil, err
	}
	schema, err := r.ParseSchema(tail.EncodedSchema)
	if err != nil {
		return nil, fault.InFile(err, t.PathOf(f))
	}
	events := &eventFile{reader: r, table: t, file: f, tail: tail}
	if hasEvents(schema) {
		events.columns = schema.Root.Children
	}
	return events, nil
}

// readStripe calls visit with batches of a stripe's columns, from the first to the given one.
func (e *eventFile) readStripe(ctx context.Context, number, lastColumn int, visit func(columns [][]int64) error) error {
	const batchRows = 4096
	return e.reader.Read(ctx, e.table, e.file, func(file storage.File, tail *format.Tail) error {
		readers, err := openColumns(file, tail, number, e.columns[:lastColumn+1])
		if err != nil {
			return err
		}
		vectors := make([]vector.Vector, len(readers))
		batch := make([][]int64, len(readers))
		return new(format.Room).Batches(0, tail.Stripes[number].Rows, batchRows, func(first int64, n int) error {
			for i, reader := range readers {
				if err := reader.Read(&vectors[i], first, n, nil); err != nil {
					return err
				}
				batch[i], err = eventIntegers(&vectors[i])
				if err != nil {
					return err
				}
			}
			if err := ctx.Err(); err != nil {
				return err
			}
			return visit(batch)
		})
	})
}

// openColumns returns readers for all the rows of a stripe.
func openColumns(file storage.File, tail *format.Tail, number int, columns []*format.Column) ([]format.ColumnReader, error) {
	stripe, err := tail.OpenStripe(file, number, nil)
	if err != nil {
		return nil, err
	}
	readers := make([]format.ColumnReader, len(columns))
	for i, column := range columns {
		if err := column.Refusal(eventColumns[i]); err != nil {
			return nil, err
		}
		readers[i], err = stripe.Reader(column, nil)
		if err != nil {
			return nil, err
		}
	}
	var groups []int
	for group := range format.Groups(tail.Stripes[number].Rows, tail.Stride) {
		groups = append(groups, group)
	}
	return readers, stripe.Announce(readers, groups)
}

// refuseUpdates fails for an event that changes a row of another file, as in Hive 2's deltas.
func (e *eventFile) refuseUpdates(ctx context.Context, kind folderKind) error {
	if e.columns == nil {
		return nil
	}
	// A base has only the last event of each row, so an update there is simply the row.
	changesRow := func(operation int64) bool {
		return operation != insertEvent && (operation != updateEvent || kind != baseKind)
	}
	bounds := e.tail.FileBounds(e.columns[eventOperation])
	if bounds.Type != nil && !changesRow(bounds.Min.Int) && !changesRow(bounds.Max.Int) {
		return nil
	}
	for stripe := range e.tail.Stripes {
		err := e.readStripe(ctx, stripe, eventOperation, func(columns [][]int64) error {
			if slices.ContainsFunc(columns[eventOperation], changesRow) {
				return fault.New(fault.ErrUnsupported, "the update and delete events of Hive 2's ACID tables are not supported; run a major compaction")
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// deletedIn returns the IDs in a stripe of a delete delta, in order. filter, unless it is nil, has the writes whose deletes count.
func (e *eventFile) deletedIn(ctx context.Context, stripe int, filter *table.ValidIDs, hold func(bytes int) error) (ids []rowID, err error) {
	lastColumn := eventNumber
	if filter != nil {
		lastColumn = eventAuthor
	}
	err = e.readStripe(ctx, stripe, lastColumn, func(columns [][]int64) error {
		operations := columns[eventOperation]
		if slices.ContainsFunc(operations, func(operation int64) bool { return operation != deleteEvent }) {
			return fault.New(fault.ErrCorrupt, "damaged file: a Hive ACID delete delta has an event that is no delete")
		}
		if needed := len(ids) + len(operations); needed > cap(ids) {
			size := min(2*needed, int(e.tail.Stripes[stripe].Rows))
			if err := hold((size - cap(ids)) * rowIDSize); err != nil {
				return err
			}
			ids = append(make([]rowID, 0, size), ids...)
		}
		for row := range operations {
			if filter == nil || filter.Has(columns[eventAuthor][row]) {
				ids = append(ids, rowIDAt(columns, row))
			}
		}
		return nil
	})
	slices.SortFunc(ids, compareRowIDs)
	return ids, err
}

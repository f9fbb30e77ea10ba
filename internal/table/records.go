package table

import (
	"context"

	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

// Records is an open file whose rows say something of a table, and are read from the first to the last.
type Records struct {
	// Root has the file's columns.
	Root *format.Column

	file storage.File
	tail *format.Tail
}

func openRecords(file storage.File, size int64) (*Records, error) {
	tail, err := format.ReadTail(file, size)
	if err != nil {
		return nil, err
	}
	schema := noColumns
	if tail.EncodedSchema != "" {
		schema, err = format.ParseSchema(tail.EncodedSchema)
		if err != nil {
			return nil, err
		}
	}
	return &Records{Root: schema.Root, file: file, tail: tail}, nil
}

// Wrap has the columns read through another tail, which is made of the stored one.
func (r *Records) Wrap(project func(*format.Tail) *format.Tail) { r.tail = project(r.tail) }

// Batches calls take with the next rows of some columns until none is left. The vectors are valid for that call.
func (r *Records) Batches(ctx context.Context, columns []*format.Column, take func([]*vector.Vector) error) error {
	batch := make([]*vector.Vector, len(columns))
	for i := range batch {
		batch[i] = new(vector.Vector)
	}
	var stripe format.Stripe
	for number, info := range r.tail.Stripes {
		var err error
		stripe, err = r.tail.OpenStripe(r.file, number, stripe)
		if err != nil {
			return err
		}
		if err := r.readStripe(ctx, stripe, info.Rows, columns, batch, take); err != nil {
			return err
		}
	}
	return nil
}

func (r *Records) readStripe(ctx context.Context, stripe format.Stripe, rows int64, columns []*format.Column, batch []*vector.Vector, take func([]*vector.Vector) error) (err error) {
	limits := tuning.From(ctx)
	room := &format.Room{Bytes: limits.BatchBytes}
	readers := make([]format.ColumnReader, len(columns))
	for i, c := range columns {
		readers[i], err = stripe.Reader(c, room)
		if err != nil {
			return err
		}
	}
	groups := make([]int, format.Groups(rows, r.tail.Stride))
	for i := range groups {
		groups[i] = i
	}
	if err := stripe.Announce(readers, groups); err != nil {
		return err
	}
	readBatch := func(first int64, n int) error {
		for i, reader := range readers {
			if err := reader.Read(batch[i], first, n, nil); err != nil {
				return err
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		return take(batch)
	}
	for _, group := range groups {
		from, to := format.GroupRows(rows, r.tail.Stride, group)
		if err := room.Batches(from, to, limits.BatchRows, readBatch); err != nil {
			return err
		}
	}
	return nil
}

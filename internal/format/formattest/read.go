package formattest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"testing/iotest"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
)

var errFailedRead = errors.New("the disk is failing")

// file implements format.File.
type file struct {
	data []byte
	// failingRead, unless it is 0, is the number of the read that fails.
	reads, failingRead int
}

func (f *file) ReadAt(p []byte, offset int64) error {
	f.reads++
	if f.reads == f.failingRead {
		return errFailedRead
	}
	_, err := io.ReadFull(io.NewSectionReader(bytes.NewReader(f.data), offset, int64(len(p))), p)
	return err
}

func (f *file) content(context.Context) (io.ReadCloser, error) {
	data := make([]byte, len(f.data))
	if err := f.ReadAt(data, 0); err != nil {
		return io.NopCloser(iotest.ErrReader(err)), nil //nolint:nilerr // it comes from the first read, as a store's does
	}
	return io.NopCloser(bytes.NewReader(data)), nil
}

// read goes through the seam, which has to find the format.
func (s sample) read(f *file) ([]Row, error) {
	name := "file" + s.Extensions()[0]
	switch s.Format.(type) {
	case format.Textual:
		return readList(s.Context(), format.TextualFor(name), name, f)
	case format.Sequential:
		return readSequential(s.Context(), format.SequentialFor(name, format.Dialect{}), name, f)
	}
	tail, err := format.ReadTail(f, int64(len(f.data)))
	if err != nil {
		return nil, err
	}
	return readStripes(f, tail)
}

func appendRows(rows []Row, ids, names *vector.Vector) []Row {
	for i := range ids.Len {
		id, _ := strconv.ParseInt(string(ids.AppendText(nil, i)), 10, 64) // a wrong one shows as a wrong row
		rows = append(rows, Row{id, string(names.AppendText(nil, i))})
	}
	return rows
}

func readList(ctx context.Context, textual format.Textual, name string, f *file) (rows []Row, err error) {
	list, err := textual.OpenList(ctx, name, f.content)
	if err != nil {
		return nil, err
	}
	use := format.ListUse{Named: []string{"id", "name"}}
	if err := list.Flaw(use, false); err != nil {
		return nil, err
	}
	if _, err := list.Confirm(use); err != nil {
		return nil, err
	}
	err = list.Read(ctx, []int{0, 1}, func(b *vector.Batch) error {
		rows = appendRows(rows, b.Columns[0], b.Columns[1])
		return nil
	})
	if err == nil && list.Rows() != len(rows) {
		err = fmt.Errorf("the list counts %d rows", list.Rows())
	}
	return rows, err
}

// readSequential reads with only what an index would have stored of the file.
func readSequential(ctx context.Context, sequential format.Sequential, name string, f *file) ([]Row, error) {
	isGrowing := func() bool { return false }
	described, err := sequential.Describe(ctx, format.TextFile{File: f, Name: name, Size: int64(len(f.data)), IsGrowing: isGrowing})
	if err != nil {
		return nil, err
	}
	schema, err := format.ParseSchema(described.EncodedSchema)
	if err != nil {
		return nil, err
	}
	return readStripes(f, format.SequentialOf(schema).TailOf(schema, described.Stripes, described.Stride))
}

func readStripes(f *file, tail *format.Tail) (rows []Row, err error) {
	schema, err := format.ParseSchema(tail.EncodedSchema)
	if err != nil {
		return nil, err
	}
	var stripe format.Stripe
	for number, info := range tail.Stripes {
		stripe, err = tail.OpenStripe(f, number, stripe)
		if err != nil {
			return nil, err
		}
		ids, err := readBackwards(stripe, schema.Root.Children[0], info.Rows)
		if err != nil {
			return nil, err
		}
		names, err := readBackwards(stripe, schema.Root.Children[1], info.Rows)
		if err != nil {
			return nil, err
		}
		rows = appendRows(rows, ids, names)
	}
	return rows, nil
}

// readBackwards reads each row on its own, from the last, as a reader must allow.
func readBackwards(stripe format.Stripe, column *format.Column, count int64) (*vector.Vector, error) {
	reader, err := stripe.Reader(column, nil)
	if err != nil {
		return nil, err
	}
	values := make([]types.Value, count)
	for row := range slices.Backward(values) {
		var one vector.Vector
		if err := reader.Read(&one, 0, int(count), []int32{int32(row)}); err != nil {
			return nil, err
		}
		values[row] = one.Value(0)
	}
	all := vector.New(column.Type)
	for _, value := range values {
		all.AppendValue(value)
	}
	return all, nil
}

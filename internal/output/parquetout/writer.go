// Package parquetout writes a result as a Parquet file.
package parquetout

import (
	"fmt"
	"io"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/compress/zstd"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/columnar"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/output/guard"
)

const (
	// A row group is held, compressed, until it has this many rows or bytes.
	groupRows  = 1 << 20
	groupBytes = 32 << 20
	// The open pages of all columns share allPagesBytes, so those of a wide result are smaller.
	allPagesBytes, leastPageBytes = 16 << 20, 4 << 10
	// The first rows are held back, up to this many rows or bytes, to choose the units of timestamps.
	sampleRows  = 100_000
	sampleBytes = 16 << 20
	// The library's buffers for a column count towards the memory limit, beyond the first few columns.
	columnBytes = 14 << 10
	freeColumns = 256
)

type writer struct {
	out    io.Writer
	fields []types.Field

	sample     []*vector.Batch
	sampleSize int

	file       *parquet.GenericWriter[any] // nil while the sample grows
	columns    []*column
	slots      []slot
	rows       int // in the sample, and then in the row group
	groupStart int64
}

// Write streams a result to out. A value that Parquet cannot hold unchanged is an error.
// After an error, what was written has no footer, so no reader takes it for whole.
func Write(out io.Writer, result columnar.Result) (err error) {
	defer fault.Recover(&err)
	w := &writer{out: out, fields: result.Fields()}
	buffers := result.Reserve("Parquet output of so many columns")
	defer buffers.Release()
	if err := buffers.Resize(columnBytes * max(0, len(w.fields)-freeColumns)); err != nil {
		return err
	}
	if err := result.Each(w.add); err != nil {
		return err
	}
	if w.file == nil {
		if err := w.begin(); err != nil {
			return err
		}
	}
	return w.file.Close()
}

func (w *writer) add(b *vector.Batch) error {
	if w.file != nil {
		return w.write(b)
	}
	held := b.Clone()
	w.sample = append(w.sample, held)
	w.sampleSize += held.Size()
	w.rows += held.Len
	if w.rows < sampleRows && w.sampleSize < sampleBytes {
		return nil
	}
	return w.begin()
}

// begin settles the schema and writes the sample.
func (w *writer) begin() error {
	s := new(schemaBuilder)
	root := new(group)
	for i, name := range types.UniqueNames(fieldNames(w.fields)) {
		var sample []*vector.Vector
		for _, b := range w.sample {
			sample = append(sample, b.Columns[i])
		}
		c, err := s.column(name, w.fields[i].Type, sample, 1)
		if err != nil {
			return err
		}
		w.columns = append(w.columns, c)
		root.add(name, c.node)
	}
	if len(s.leaves) > parquet.MaxColumnIndex {
		return fmt.Errorf("a Parquet file holds at most %d columns, with the fields of nested ones", parquet.MaxColumnIndex)
	}
	pageBytes := min(max(allPagesBytes/max(1, len(s.leaves)), leastPageBytes), parquet.DefaultPageBufferSize)
	// Plain values in pages of version 1 are what every reader knows.
	w.file = parquet.NewGenericWriter[any](w.out, parquet.NewSchema("minisql", root), parquet.PageBufferSize(pageBytes),
		parquet.Compression(&zstd.Codec{Level: zstd.SpeedFastest}), parquet.DefaultEncoding(&parquet.Plain),
		parquet.DataPageVersion(1), parquet.DataPageStatistics(false), &parquet.WriterConfig{CreatedBy: guard.ResultWriter})
	for i, columnWriter := range w.file.ColumnWriters() {
		s.leaves[i].writer = columnWriter
	}
	w.rows = 0
	for _, b := range w.sample {
		if err := w.write(b); err != nil {
			return err
		}
	}
	w.sample = nil
	return nil
}

func (w *writer) write(b *vector.Batch) error {
	w.slots = vector.Resize(w.slots, b.Len)
	for row := range w.slots {
		w.slots[row] = slot{row: int32(row)}
	}
	for i, c := range w.columns {
		if err := c.write(b.Columns[i], w.slots); err != nil {
			return err
		}
	}
	w.rows += b.Len
	if w.rows < groupRows && w.file.Size()-w.groupStart < groupBytes {
		return nil
	}
	err := w.file.Flush()
	w.rows, w.groupStart = 0, w.file.Size()
	return err
}

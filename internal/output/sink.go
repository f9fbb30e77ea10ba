package output

import (
	"context"
	"errors"
	"io"

	"github.com/minisql/minisql/engine"
	"github.com/minisql/minisql/internal/data/columnar"
	"github.com/minisql/minisql/internal/output/parquetout"
)

// sink is where rows go, and in which format.
type sink struct {
	writer   io.Writer
	format   Format
	terminal bool
	isFile   bool // of ToFile
	used     bool // it has been given a result
}

// ErrParquetOnTerminal refuses to fill a terminal with binary data.
var ErrParquetOnTerminal = errors.New("Parquet is not for a terminal; write it to a file") //nolint:staticcheck // It is a name.

// show writes a result to the file, to standard output, or to the pager.
func (c *Console) show(ctx context.Context, rows *engine.Rows) error {
	if c.file != nil {
		to, err := c.file.open(ctx)
		if err != nil {
			return err
		}
		return c.writeResult(ctx, to, rows)
	}
	c.stdout = sink{writer: c.Stdout, format: c.Format, terminal: c.StdoutIsTerminal, used: c.stdout.used}
	switch {
	case c.Format != Auto:
	case !c.StdoutIsTerminal:
		c.stdout.format = TSV
	case c.Pager != "":
		pager := c.newPager(ctx)
		c.stdout.writer = pager
		return pager.finish(c.writeResult(ctx, &c.stdout, rows))
	}
	return c.writeResult(ctx, &c.stdout, rows)
}

func (c *Console) writeResult(ctx context.Context, to *sink, rows *engine.Rows) error {
	wasUsed := to.used
	to.used = true
	switch {
	case to.format.isLines():
		return c.export(ctx, to, classify(rows.ColumnTypes()), columnar.Of(rows).Each)
	case to.format != Parquet:
		return c.writeRows(ctx, to, rows)
	case to.terminal:
		return ErrParquetOnTerminal
	case wasUsed:
		return errors.New("a Parquet file holds one result, and this is the second")
	default:
		return parquetout.Write(to.writer, columnar.Of(rows))
	}
}

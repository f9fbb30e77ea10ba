package scan

import (
	"context"

	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/sql/plan"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// StripeScan reads the inputs of a key in one stripe for an index build. Nothing is pruned.
type StripeScan struct{ scan Scan }

// PrepareStripe returns the scan of a stripe that has rows. It may be called from any goroutine.
func (p *Provider) PrepareStripe(t *table.Table, schema *table.Schema, f *table.File, stripe int, columns []plan.Column) *StripeScan {
	node := &plan.Scan{Table: t, Schema: schema, Columns: columns}
	all := make([]int, len(node.Columns))
	for i := range all {
		all[i] = i
	}
	return &StripeScan{Scan{
		provider: p, node: node, order: newReadOrder(node, nil, all), keepsDeleted: true,
		splits: []split{{file: f, stripes: []keptStripe{{number: stripe}}}},
	}}
}

// Run gives out batches of the inputs, and calls endGroup after each row group. It may run again.
func (s *StripeScan) Run(ctx context.Context, out func(*vector.Batch) error, endGroup func()) error {
	return s.scan.runSplit(ctx, 0, endGroup, out)
}

// CheckUnchanged opens a file, and fails with fault.ErrChanged unless it is as it was described.
func (l *Lake) CheckUnchanged(ctx context.Context, t *table.Table, f *table.File) error {
	return l.Tables.Read(ctx, t, f, func(_ storage.File, tail *format.Tail) error { return checkLayout(f, tail) })
}

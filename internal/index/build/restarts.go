package build

import (
	"errors"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/table"
)

// addRestarts lets lookups enter the large compressed files near their row groups.
func (b *build) addRestarts() error {
	recordOf := func(f *table.File) *hindex.File {
		return &hindex.File{Path: f.Path, Identity: f.Identity, Schema: f.Schema.Encoded}
	}
	var lacking []*table.File
	for i, f := range b.table.Files {
		if f.NeedsRestarts(b.ctx) && !b.table.RepeatsFile(i) && !b.writer.HasRestarts(recordOf(f)) {
			lacking = append(lacking, f)
		}
	}
	return work.Each(b.ctx, len(lacking), b.lake.WorkersFor(b.table.Path), func(i int) error {
		points, err := b.lake.Tables.FindRestarts(b.ctx, b.table, lacking[i])
		if errors.Is(err, fault.ErrChanged) {
			return nil // no lookup will use its record
		}
		if err != nil {
			return err
		}
		return b.writer.AddRestarts(b.ctx, recordOf(lacking[i]), points)
	})
}

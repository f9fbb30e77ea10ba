package delta

import (
	"context"
	"errors"

	"github.com/minisql/minisql/internal/base/fault"
)

// totals count the files of a version.
type totals struct {
	Files       int64 `json:"files"`
	Bytes       int64 `json:"bytes"`
	Rows        int64 `json:"rows"`
	Vectors     int64 `json:"vectors"`
	DeletedRows int64 `json:"deletedRows"`
}

// add takes a file in, or out if sign is -1.
func (t *totals) add(f *dataFile, sign int64) {
	t.Files += sign
	t.Bytes += sign * f.Size
	t.Rows += sign * f.likelyRows()
	if f.vector != nil {
		t.Vectors += sign
		t.DeletedRows += sign * f.vector.Cardinality
	}
}

// versionChecksum is what writers may note of a version beside its commit.
type versionChecksum struct {
	Files       *int64 `json:"numFiles"`
	Bytes       *int64 `json:"tableSizeBytes"`
	Vectors     *int64 `json:"numDeletionVectorsOpt"`
	DeletedRows *int64 `json:"numDeletedRecordsOpt"`
}

// checkTotals notices a commit that was cut between two lines. It passes over a checksum that cannot be read, since the table does not depend on one.
func (l *log) checkTotals(ctx context.Context, read segment, found totals) error {
	if len(read.checksum) == 0 {
		return nil
	}
	var recorded versionChecksum
	err := eachLine(ctx, l, read.checksum[0], func(line *versionChecksum) (bool, error) {
		recorded = *line
		return false, nil
	})
	if err != nil && !errors.Is(err, fault.ErrCorrupt) && !errors.Is(err, fault.ErrChanged) {
		return err
	}
	for _, count := range []struct {
		noun     string
		recorded *int64
		found    int64
	}{
		{"file", recorded.Files, found.Files}, {"byte", recorded.Bytes, found.Bytes},
		{"deletion vector", recorded.Vectors, found.Vectors}, {"deleted row", recorded.DeletedRows, found.DeletedRows},
	} {
		if count.recorded != nil && *count.recorded != count.found {
			return fault.InFile(corrupt("its log, up to this file, fails the checksum %s: it has %s, but %d are recorded",
				read.checksum[0].Name, fault.Counted(count.found, count.noun), *count.recorded), l.pathOf(read.last()))
		}
	}
	return nil
}

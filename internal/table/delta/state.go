package delta

import (
	"context"
	"errors"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/table"
)

// state is one version of a table. Statements share it, so it is never changed.
type state struct {
	home string
	// tag tells the files of this table from those of another that had its folder.
	tag      string
	segment  segment
	protocol *protocol
	metadata *metadataAction
	schema   *schema
	names    *statNames
	// files are in the order of their paths.
	files []*dataFile
	// partitionOf has, for each of files, its position among partitions.
	partitions  []*table.Partition
	partitionOf []int32
}

func (r *replay) finish(ctx context.Context, read segment) (s *state, err error) {
	// A feature that we lack may keep the metadata elsewhere, so it is named first.
	if r.protocol != nil && r.protocol.refusal() != nil {
		return nil, fault.InFile(r.protocol.refusal(), r.log.home)
	}
	if r.metadata == nil || r.protocol == nil {
		return nil, fault.InFile(corrupt("its log lacks the table's protocol or its metadata"), r.log.pathOf(read.first()))
	}
	if provider := r.metadata.Format.Provider; provider != "" && !strings.EqualFold(provider, "parquet") {
		return nil, fault.InFile(unsupported("Delta files in the format %q are not supported, only Parquet", fault.Shorten(provider)), r.log.home)
	}
	s = &state{home: r.log.home, tag: r.metadata.ID + "/", segment: read, protocol: r.protocol, metadata: r.metadata, names: r.names, files: r.liveFiles()}
	if err := s.checkTotals(ctx, r.log); err != nil {
		return nil, err
	}
	s.schema, err = newSchema(s.metadata, s.protocol)
	if err != nil {
		return nil, err
	}
	return s, s.findPartitions()
}

// versionChecksum is what writers may note of a version beside its commit.
type versionChecksum struct {
	Files *int64 `json:"numFiles"`
	Bytes *int64 `json:"tableSizeBytes"`
}

// checkTotals notices a commit that was cut between two lines. It passes over a checksum that cannot be read, since the table does not depend on one.
func (s *state) checkTotals(ctx context.Context, l *log) error {
	if len(s.segment.checksum) == 0 {
		return nil
	}
	var recorded versionChecksum
	err := eachLine(ctx, l, s.segment.checksum[0], func(read *versionChecksum) (bool, error) {
		recorded = *read
		return false, nil
	})
	if err != nil && !errors.Is(err, fault.ErrCorrupt) && !errors.Is(err, fault.ErrChanged) {
		return err
	}
	bytes := int64(0)
	for _, f := range s.files {
		bytes += f.Size
	}
	if recorded.Files == nil || recorded.Bytes == nil || *recorded.Files == int64(len(s.files)) && *recorded.Bytes == bytes {
		return nil
	}
	return fault.InFile(corrupt("its log, up to this file, fails the checksum %s: it has %s of %d bytes, but %d of %d are recorded",
		s.segment.checksum[0].Name, fault.Counted(len(s.files), "file"), bytes, *recorded.Files, *recorded.Bytes), l.pathOf(s.segment.last()))
}

func (s *state) footprint() int {
	const perFile, perVector, perPartition, perLogFile = 112, 128, 256, 192
	bytes := 4*len(s.metadata.Schema) + perPartition*len(s.partitions) + perLogFile*len(s.segment.commits)
	for _, f := range s.files {
		bytes += perFile + len(f.path) + len(f.stats)
		if f.vector != nil {
			bytes += perVector + len(f.vector.Place)
		}
	}
	return bytes
}

package delta

import (
	"context"
	"strings"
	"sync"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/table"
)

// state is one version of a table. Statements share it, so it is never changed.
type state struct {
	home     string
	segment  segment
	protocol *protocol
	metadata *metadataAction
	schema   *schema
	names    *statNames
	// files are in the order of their paths.
	files  []*dataFile
	totals totals
	// partitionOf has, for each of files, its position among partitions.
	partitions  []*table.Partition
	partitionOf []int32
	tags        []string  // for each of files
	shared      *sync.Map // what sharedBounds has found, by columnStats
}

func (r *replay) finish(ctx context.Context, read segment) (*state, error) {
	s, err := r.stateOf(read)
	if err != nil {
		return nil, err
	}
	for _, f := range s.files {
		s.totals.add(f, 1)
	}
	return s, r.log.checkTotals(ctx, read, s.totals)
}

func (r *replay) stateOf(read segment) (s *state, err error) {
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
	s = &state{home: r.log.home, segment: read, protocol: r.protocol, metadata: r.metadata, names: r.names}
	s.schema, err = newSchema(s.metadata, s.protocol)
	if err != nil {
		return nil, err
	}
	return s, s.setFiles(r.liveFiles())
}

// setFiles takes them in the order of their paths.
func (s *state) setFiles(files []*dataFile) error {
	s.files, s.partitions, s.shared = files, nil, new(sync.Map)
	s.tagFiles()
	return s.findPartitions()
}

func (s *state) footprint() int {
	const perFile, perVector, perPartition, perLogFile = 128, 128, 256, 192
	bytes := s.names.footprint() + 4*len(s.metadata.Schema) + perPartition*len(s.partitions) + perLogFile*len(s.segment.commits)
	for _, f := range s.files {
		bytes += perFile + len(f.path) + len(f.stats)
		if f.vector != nil {
			bytes += perVector + len(f.vector.Place)
		}
	}
	return bytes
}

// Package hindex stores indexes, and builds and probes their Bloom filters and sorted runs, which tell the stripes
// and row groups that may hold a key. Every failure is an error, never a smaller answer.
//
// It is a part of the engine's implementation. Programs should use package engine.
//
// The files of an index folder are specified in docs/index-format.md:
//
//	indexes                                    the registry, and the only file that is ever replaced
//	ID.index/GENERATION-RANDOM-STAMP.manifest  an index's definition and the contents of its segments
//	ID.index/GENERATION-RANDOM.segment         the bit-sliced filters of some data files, or the head of a run
//	ID.index/GENERATION-RANDOM.pages           a part of a run
//	ID.index/DIGEST.restarts                   the points at which a compressed data file can be entered
package hindex

import (
	"errors"
	"io/fs"

	"github.com/minisql/minisql/internal/base/fault"
)

// formatVersion covers the layout of every file, the key encoding and the hashing.
const formatVersion = 3

func damaged(path, what string) error {
	return fault.InFile(fault.New(fault.ErrCorrupt, "damaged index file: %s", what), path)
}

// IsDamage reports whether err says that an index file is damaged or missing, which a rebuild mends.
func IsDamage(err error) bool {
	return errors.Is(err, fault.ErrCorrupt) || errors.Is(err, fs.ErrNotExist)
}

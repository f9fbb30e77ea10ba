package parquet

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/parquet-go/parquet-go/bloom"
	"github.com/parquet-go/parquet-go/encoding/thrift"

	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

// A chunk's filter is a header and then blocks of 32 bytes. A hash picks one block, so a lookup reads only that.

const (
	filterHeaderGuess = 64
	// One more read costs about as much as this many more bytes in a read.
	bytesPerLocalRead, bytesPerRequest = 4 << 10, 1 << 20
	maxWholeFilter                     = 16 << 20
)

// hasSoundFilters goes by created_by. Arrow Go and Trino, which calls itself parquet-mr-trino, have left values out of their filters.
func hasSoundFilters(createdBy string) bool {
	release := make([]int, 2)
	if _, err := fmt.Sscanf(createdBy, "parquet-mr version %d.%d", &release[0], &release[1]); err == nil {
		return slices.Compare(release, []int{1, 12}) >= 0
	}
	name, _, _ := strings.Cut(createdBy, " ")
	return name == "parquet-cpp-arrow" || name == "parquet-rs" || name == "DuckDB"
}

func (s *stripe) hasBloom(leaf int) bool {
	return s.tail.soundFilters && s.chunks[leaf].bloom.Offset > 0
}

// bloomLacks reports whether a leaf's filter shows that it stores none of some values in plain form.
func (s *stripe) bloomLacks(leaf int, forms [][]byte) (bool, error) {
	blocks, err := s.findFilter(s.chunks[leaf].bloom)
	if err != nil || blocks.Length == 0 {
		return false, err
	}
	hashes := make([]uint64, len(forms))
	for i, form := range forms {
		hashes[i] = xxhash.Sum64(form)
	}
	mayHold, err := s.probeFilter(blocks, hashes)
	return !mayHold && err == nil, err
}

// findFilter returns where the blocks of a filter are, or the zero Range if it is damaged or of another kind.
func (s *stripe) findFilter(stored storage.Range) (blocks storage.Range, err error) {
	if !s.tail.holds(storage.Range{Offset: stored.Offset, Length: bloom.BlockSize}) {
		return storage.Range{}, nil
	}
	header := make([]byte, min(filterHeaderGuess, s.tail.footerStart-stored.Offset))
	if err := s.source.ReadAt(header, stored.Offset); err != nil {
		return storage.Range{}, err
	}
	var algorithm, hash, compression int16
	m := newMessage(header, thrift.STRUCT)
	for field := range m.fields() {
		switch field {
		case 1:
			blocks.Length = m.int()
		case 2:
			algorithm = m.member()
		case 3:
			hash = m.member()
		case 4:
			compression = m.member()
		}
	}
	blocks.Offset = stored.Offset + int64(m.in.BytesRead())
	const splitBlock, xxHash, uncompressed = 1, 1, 1
	isKnown := m.err == nil && algorithm == splitBlock && hash == xxHash && compression == uncompressed
	fits := s.tail.holds(blocks) && blocks.Length%bloom.BlockSize == 0 && (stored.Length == 0 || stored.End() == blocks.End())
	if !isKnown || !fits || blocks.Length > math.MaxInt32 {
		return storage.Range{}, nil
	}
	return blocks, nil
}

func (s *stripe) probeFilter(blocks storage.Range, hashes []uint64) (mayHold bool, err error) {
	var filter io.ReaderAt = fileFrom{s.source, blocks.Offset}
	bytesPerRead := bytesPerLocalRead
	if _, isRemote := s.source.(storage.Prefetcher); isRemote {
		bytesPerRead = bytesPerRequest
	}
	if blocks.Length <= int64(min((len(hashes)-1)*bytesPerRead, maxWholeFilter)) {
		whole := make([]byte, blocks.Length)
		if err := s.source.ReadAt(whole, blocks.Offset); err != nil {
			return false, err
		}
		filter = bytes.NewReader(whole)
	}
	for _, hash := range hashes {
		mayHold, err = bloom.CheckSplitBlock(filter, blocks.Length, hash)
		if err != nil || mayHold {
			return mayHold, err
		}
	}
	return false, nil
}

// fileFrom is the part of a file from an offset on.
type fileFrom struct {
	source format.File
	start  int64
}

func (f fileFrom) ReadAt(p []byte, offset int64) (int, error) {
	if err := f.source.ReadAt(p, f.start+offset); err != nil {
		return 0, err
	}
	return len(p), nil
}

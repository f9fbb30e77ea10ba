package hindex

import (
	"encoding/binary"

	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/storage"
)

// A segment is stored in blocks that each end in a checksum, so that a probe verifies just what it reads.
const (
	blockSize    = 512
	blockPayload = blockSize - checksumSize
)

func payloadSize(stored int) int { return stored - (stored+blockSize-1)/blockSize*checksumSize }

func storedSize(payload int) int { return payload + (payload+blockPayload-1)/blockPayload*checksumSize }

// saltOf ties checksums to a segment's name, as the block number ties them to a place in it.
func saltOf(name string) uint32 { return checksum(0, []byte(name)) }

// sealBlocks turns a payload into blocks in place. It needs capacity for storedSize.
func sealBlocks(payload []byte, salt uint32) []byte {
	stored := payload[:storedSize(len(payload))]
	for block := (len(stored) - 1) / blockSize; block >= 0; block-- {
		part := payload[block*blockPayload : min((block+1)*blockPayload, len(payload))]
		target := stored[block*blockSize:]
		n := copy(target, part)
		binary.LittleEndian.PutUint32(target[n:], checksum(salt+uint32(block), target[:n]))
	}
	return stored
}

// blockReader reads a segment's payload, from data if that is set and else from file.
type blockReader struct {
	*segment
	data []byte
	file storage.File

	fetched, joined []byte
}

// blocksOf returns the stored bytes that hold a part of the payload.
func (s *segment) blocksOf(offset, n int) storage.Range {
	start := offset / blockPayload * blockSize
	end := min(((offset+n-1)/blockPayload+1)*blockSize, s.size)
	return storage.Range{Offset: int64(start), Length: int64(end - start)}
}

// read returns n verified bytes, with wordSlack after them. They are valid until the next call.
func (r *blockReader) read(offset, n int) ([]byte, error) {
	blocks := r.blocksOf(offset, n)
	var stored []byte
	if r.data != nil {
		stored = r.data[blocks.Offset:blocks.End()]
	} else {
		r.fetched = vector.Resize(r.fetched, int(blocks.Length))
		stored = r.fetched
		if blocks.Length > 0 {
			if err := r.file.ReadAt(stored, blocks.Offset); err != nil {
				return nil, err
			}
		}
	}
	var err error
	r.joined = vector.Resize(r.joined, len(stored)+wordSlack)
	if err = r.unsealBlocks(r.joined, stored, offset/blockPayload); err != nil {
		return nil, err
	}
	return r.joined[offset%blockPayload:], nil
}

// prefetch announces reads of stored bytes to a store for which each is a request.
func (r *blockReader) prefetch(ranges []storage.Range) error {
	if prefetcher, isRemote := r.file.(storage.Prefetcher); isRemote {
		return prefetcher.Prefetch(ranges)
	}
	return nil
}

func (r *blockReader) release() {
	if prefetcher, isRemote := r.file.(storage.Prefetcher); isRemote {
		prefetcher.Release()
	}
}

// unsealBlocks verifies blocks and copies their payload to dst, which may be stored itself.
// It checks the copy, since a mapping can change between two reads.
func (s *segment) unsealBlocks(dst, stored []byte, block int) error {
	for ; len(stored) > 0; block++ {
		n := min(len(stored), blockSize) - checksumSize
		if n <= 0 {
			return damaged(s.path, "it is cut short")
		}
		copy(dst, stored[:n])
		want := binary.LittleEndian.Uint32(stored[n:])
		if checksum(s.salt+uint32(block), dst[:n]) != want {
			return s.wrongChecksum()
		}
		dst, stored = dst[n:], stored[n+checksumSize:]
	}
	return nil
}

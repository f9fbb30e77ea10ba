package hindex

import (
	"context"
	"encoding/binary"
	"runtime/debug"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
)

// segment is an immutable file of filters. Its payload is a header, the matrices,
// its contents, and the length of those as four bytes.
type segment struct {
	name, path string
	salt       uint32
	size       int // as stored
	version    int
	encoded    string // contents
	contents

	mapping mapping
}

const lengthSize = 4

func (s *Store) newSegment(id, name string, size int) *segment {
	return &segment{name: name, path: s.path(id, name), salt: saltOf(name), size: size, version: formatVersion, mapping: mapping{loading: make(chan struct{}, 1)}}
}

// payload reads and verifies the whole segment.
func (s *segment) payload(ctx context.Context, store storage.Store) ([]byte, error) {
	stored, _, err := store.ReadFile(ctx, s.path)
	if err != nil {
		return nil, err
	}
	if len(stored) != s.size {
		return nil, s.wrongSize()
	}
	if err := s.unsealBlocks(stored, stored, 0); err != nil {
		return nil, err
	}
	payload := stored[:payloadSize(len(stored))]
	_, err = checkHeader(s.path, payload, segmentMagic)
	return payload, err
}

func (s *segment) wrongSize() error { return damaged(s.path, "it has the wrong size") }

// discover verifies a segment that no manifest describes, and reads its contents.
func (s *segment) discover(ctx context.Context, store storage.Store) error {
	payload, err := s.payload(ctx, store)
	if err != nil {
		return err
	}
	s.version, _ = checkHeader(s.path, payload, segmentMagic)
	end := len(payload) - lengthSize
	length := int(binary.LittleEndian.Uint32(payload[end:]))
	s.encoded = string(payload[max(0, end-length):end])
	return s.decode()
}

// read calls use with a reader of the segment.
func (s *segment) read(ctx context.Context, store storage.Store, mapped bool, use func(*blockReader) error) (err error) {
	// A mapped file that is cut short, or on a failing disk, faults where a read would fail.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer fault.Recover(&err)
	defer func() {
		switch cause := recover().(type) {
		case nil:
		case interface{ Addr() uintptr }:
			err = damaged(s.path, "it cannot be read through its mapping")
		default:
			panic(cause)
		}
	}()
	data, err := s.borrow(ctx, store, mapped)
	if err != nil {
		return err
	}
	reader := &blockReader{segment: s, data: data}
	if data != nil {
		defer s.mapping.giveBack()
		return use(reader)
	}
	reader.file, err = store.Open(ctx, s.path, storage.Identity{})
	if err != nil {
		return err
	}
	defer reader.file.Close()
	return use(reader)
}

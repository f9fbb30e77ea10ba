package hindex

import (
	"context"
	"encoding/binary"
	"errors"
	"runtime/debug"
	"sync"

	"github.com/minisql/minisql/internal/storage"
)

// segment is an immutable file of filters. Its payload is a header, the matrices,
// its contents, and the length of those as four bytes.
type segment struct {
	name, path string
	salt       uint32
	size       int    // as stored
	encoded    string // contents
	contents

	mutex  sync.RWMutex // held for reading while data is in use
	data   []byte       // the stored bytes, mapped or in memory, once a probe has needed them
	unmap  func() error
	ranged bool // whether the store cannot map, so that probes read ranges
	closed bool
}

const lengthSize = 4

func (s *Store) newSegment(id, name string, size int) *segment {
	return &segment{name: name, path: s.path(id, name), salt: saltOf(name), size: size}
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
	return payload, checkHeader(s.path, payload, segmentMagic)
}

func (s *segment) wrongSize() error { return damaged(s.path, "it has the wrong size") }

// discover verifies a segment that no manifest describes, and reads its contents.
func (s *segment) discover(ctx context.Context, store storage.Store) error {
	payload, err := s.payload(ctx, store)
	if err != nil {
		return err
	}
	end := len(payload) - lengthSize
	length := int(binary.LittleEndian.Uint32(payload[end:]))
	s.encoded = string(payload[max(0, end-length):end])
	return s.decode()
}

// load maps the segment or reads it into memory, unless that is done.
func (s *segment) load(ctx context.Context, store storage.Store, mapped bool) (err error) {
	s.mutex.RLock()
	loaded := s.data != nil || s.ranged || s.closed
	s.mutex.RUnlock()
	if loaded {
		return nil
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	switch {
	case s.data != nil || s.closed:
		return nil
	case mapped:
		s.data, s.unmap, err = store.Map(s.path)
	default:
		s.data, _, err = store.ReadFile(ctx, s.path)
	}
	if s.ranged = errors.Is(err, errors.ErrUnsupported); s.ranged {
		return nil
	}
	if err == nil && len(s.data) != s.size {
		err = s.wrongSize()
	}
	if err != nil {
		s.release()
	}
	return err
}

func (s *segment) release() {
	if s.unmap != nil {
		_ = s.unmap()
	}
	s.data, s.unmap = nil, nil
}

// close waits for the probes that use the mapping. Later ones read ranges instead.
func (s *segment) close() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.release()
	s.closed = true
}

// read calls use with a reader of the segment.
func (s *segment) read(ctx context.Context, store storage.Store, mapped bool, use func(*blockReader) error) (err error) {
	if err := s.load(ctx, store, mapped); err != nil {
		return err
	}
	s.mutex.RLock()
	defer s.mutex.RUnlock()
	// A mapped file that is cut short, or on a failing disk, faults where a read would fail.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if recover() != nil {
			err = damaged(s.path, "it cannot be read through its mapping")
		}
	}()
	reader := &blockReader{segment: s, data: s.data}
	if s.data == nil {
		if reader.file, err = store.Open(ctx, s.path, storage.Identity{}); err != nil {
			return err
		}
		defer reader.file.Close()
	}
	return use(reader)
}

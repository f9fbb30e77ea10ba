package hindex

import (
	"context"
	"encoding/binary"
	"errors"
	"runtime/debug"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
)

// segment is an immutable file of filters, or the head of a run. Its payload is a header, the matrices or the chunks,
// its contents, and the length of those as four bytes. A part of a run is a segment too, but has only pages.
type segment struct {
	name, path string
	salt       uint32
	size       int // as stored
	version    int
	encoded    string // contents
	contents
	// magic is empty for a part of a run, and run is nil unless it is a head.
	magic string
	run   *run

	mapping mapping
}

const lengthSize = 4

func segmentAt(path string, size int) *segment {
	name := storage.LastName(path)
	return &segment{name: name, path: path, salt: saltOf(name), size: size, version: formatVersion, mapping: mapping{loading: make(chan struct{}, 1)}}
}

// newSegment returns one of the structure that an index has.
func (s *Store) newSegment(of *Entry, name string, size int) *segment {
	made := segmentAt(s.path(of.id, name), size)
	made.name, made.magic = name, segmentMagic
	if of.Kind.Structure() == SortedRuns {
		made.magic, made.run = runMagic, new(run)
	}
	return made
}

// newPages returns a part of a run, under a new name.
func (s *Store) newPages(of *Entry) *segment {
	return segmentAt(s.path(of.id, newFileName(of.generation, pagesSuffix)), 0)
}

// sibling returns a part of the run that s is the head of.
func (s *segment) sibling(name string, size int) *segment {
	part := segmentAt(storage.Join(storage.Parent(s.path), name), size)
	part.name = name
	return part
}

// storedFiles returns some segments, each head followed by its parts.
func storedFiles(segments []*segment) (all []*segment) {
	for _, s := range segments {
		all = append(all, s)
		for i := 0; s.run != nil && i < len(s.run.parts); i++ {
			all = append(all, s.run.parts[i].segment)
		}
	}
	return all
}

// wholeSize counts the parts of a run too.
func (s *segment) wholeSize() int {
	if s.run == nil {
		return s.size
	}
	return s.size + s.run.pagesSize()
}

// verify reads all the bytes of a segment, and of its parts.
func (s *segment) verify(ctx context.Context, store storage.Store) error {
	for _, file := range storedFiles([]*segment{s}) {
		if _, err := file.payload(ctx, store); err != nil {
			return err
		}
	}
	return nil
}

// readStored reads some stored bytes without verifying them.
func (s *segment) readStored(ctx context.Context, store storage.Store, into []byte, offset int) error {
	file, err := store.Open(ctx, s.path, storage.Identity{})
	if err != nil {
		return err
	}
	defer file.Close()
	err = file.ReadAt(into, int64(offset))
	if errors.Is(err, fault.ErrChanged) {
		return s.wrongSize()
	}
	return err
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
	if s.magic != "" {
		_, err = checkHeader(s.path, payload, s.magic)
	}
	return payload, err
}

func (s *segment) wrongSize() error { return damaged(s.path, "it has the wrong size") }

func (s *segment) wrongChecksum() error { return damaged(s.path, "the checksum of a block is wrong") }

func (s *segment) unparsable() error { return damaged(s.path, "it cannot be parsed") }

// discover verifies a segment that no manifest describes, and reads its contents.
func (s *segment) discover(ctx context.Context, store storage.Store) error {
	payload, err := s.payload(ctx, store)
	if err != nil {
		return err
	}
	s.version, _ = checkHeader(s.path, payload, s.magic)
	end := len(payload) - lengthSize
	length := int(binary.LittleEndian.Uint32(payload[end:]))
	s.encoded = string(payload[max(0, end-length):end])
	if err := s.decode(); err != nil || s.run == nil {
		return err
	}
	return s.verify(ctx, store)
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

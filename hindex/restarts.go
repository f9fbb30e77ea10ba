package hindex

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
)

// The restart points of a compressed data file lie in a file of their own, which no manifest lists.
// A reader that misses them only takes longer, and the next update writes them again.

const (
	restartsMagic  = "MSQL-RST"
	restartsSuffix = ".restarts"
	digestSize     = 16
)

// restartsName is the same for all the records of one version of a file that is read in one way.
func (d *Definition) restartsName(f *File) string {
	id := f.Identity
	switch {
	case id.ETag != "":
		id = storage.Identity{Size: id.Size, ETag: id.ETag}
	case d.IgnoresInodes:
		id = storage.Identity{Size: id.Size, ModTime: id.ModTime}
	}
	var key encoder
	key.text(f.Path)
	key.numbers(id.Size, id.ModTime, id.ChangeTime, int64(id.Inode))
	key.text(id.ETag)
	key.text(f.Schema)
	digest := sha256.Sum256(key.data)
	return hex.EncodeToString(digest[:digestSize]) + restartsSuffix
}

func isRestartsName(file string) bool {
	digest, hasSuffix := strings.CutSuffix(finalName(file), restartsSuffix)
	return hasSuffix && len(digest) == 2*digestSize && strings.Trim(digest, "0123456789abcdef") == ""
}

// HasRestarts reports whether Begin has found restart points for a file.
func (w *Writer) HasRestarts(f *File) bool {
	_, isListed := w.listed[w.entry.restartsName(f)]
	return isListed
}

// AddRestarts stores those of a file, even if there are none. Several goroutines may call it at once.
func (w *Writer) AddRestarts(ctx context.Context, f *File, points []byte) error {
	name := w.entry.restartsName(f)
	out := newEncoder(restartsMagic)
	out.text(name)
	out.text(string(points))
	return w.writeFile(ctx, w.store.path(w.entry.id, name), out.sealed())
}

// Restarts returns what AddRestarts was given for a file of an index, or nil if that cannot be read.
func (s *Store) Restarts(ctx context.Context, entry *Entry, f *File) []byte {
	name := entry.restartsName(f)
	path := s.path(entry.id, name)
	points, err := s.readRestarts(ctx, path, name)
	if errors.Is(err, fault.ErrCorrupt) {
		_ = s.files.Remove(ctx, path) // for the next update to notice; a reader may lack the right
	}
	if err != nil {
		return nil
	}
	return points
}

func (s *Store) readRestarts(ctx context.Context, path, name string) ([]byte, error) {
	data, _, err := s.files.ReadFile(ctx, path)
	if err != nil {
		return nil, err
	}
	in, err := unseal(path, data, restartsMagic)
	if err != nil {
		return nil, err
	}
	in.require(in.text() == name)
	points := []byte(in.text())
	return points, in.finish(path)
}

package hindex

import (
	"encoding/base64"
	"math"

	"github.com/minisql/minisql/internal/base/fault"
)

// Target returns text that names the generation being made, for writers in other processes.
func (w *Writer) Target() string {
	entry := *w.entry
	entry.manifest = newFileName(entry.generation, manifestSuffix)
	return base64.RawURLEncoding.EncodeToString([]byte(entry.encoded()))
}

// Join returns a writer that adds segments to the generation that target names. It needs no lock,
// and is only flushed: the next Begin takes the segments up, and drops those that repeat a file.
func (s *Store) Join(target string) (*Writer, Definition, error) {
	encoded, err := base64.RawURLEncoding.DecodeString(target)
	in := &decoder{rest: string(encoded), version: formatVersion}
	entry, _ := s.decodeEntry(in)
	if err != nil || entry == nil {
		return nil, Definition{}, fault.New(fault.ErrValue, "this is not a shard that SHOW SHARDS made")
	}
	return s.newWriter(entry, math.MaxInt), entry.Definition, nil
}

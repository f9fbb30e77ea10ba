package delta

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// bookmark has all of one version but its files. Indexes store it as JSON.
type bookmark struct {
	Version  int64           `json:"version"`
	Protocol *protocol       `json:"protocol"`
	Metadata *metadataAction `json:"metaData"`
	Totals   totals          `json:"totals"`
	// Name is that of the version's commit, or else of its checkpoint. While the log has that file, it is still this table's.
	// A copy of the file has another Identity, but the same Digest.
	Name     string           `json:"name"`
	Identity storage.Identity `json:"identity"`
	Digest   uint64           `json:"digest,string"`
}

// Bookmark implements table.Snapshot.
func (s snapshot) Bookmark(ctx context.Context) (string, error) {
	tip := s.segment.tip
	// Until then, the file could be replaced and keep its identity.
	if err := work.Sleep(ctx, tip.Unsettled()); err != nil {
		return "", err
	}
	digest, err := s.log.digestOf(ctx, tip)
	if errors.Is(err, fault.ErrChanged) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	b := bookmark{s.segment.version, s.protocol, s.metadata, s.totals, tip.Name, tip.Identity, digest}
	encoded, err := json.Marshal(b, lenient, json.Deterministic(true))
	return string(encoded), err
}

// digestOf hashes the start of a file of the log. It is 0 for a commit that does not say there when it was made, since another table may have its like.
func (l *log) digestOf(ctx context.Context, f logFile) (uint64, error) {
	const mostBytes = 16 << 10
	file, err := l.store.Open(ctx, l.pathOf(f), f.Identity)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	start := make([]byte, min(f.Size, mostBytes))
	if err := cmp.Or(file.ReadAt(start, 0), file.Check()); err != nil || isJSON(f) && !bytes.Contains(start, []byte(`"commitInfo"`)) {
		return 0, err
	}
	return xxhash.Sum64(start), nil
}

// findIn returns the bookmark's file in a listing, if that is still the same.
func (b *bookmark) findIn(ctx context.Context, l *log, listed *listing, known *recent) (_ logFile, isFound bool) {
	files := slices.Concat(between(listed.commits, b.Version, b.Version), between(listed.checkpoints, b.Version, b.Version))
	at := slices.IndexFunc(files, func(f logFile) bool { return f.Name == b.Name && f.Size == b.Identity.Size })
	if at < 0 {
		return logFile{}, false
	}
	f := files[at]
	if f.Same(b.Identity) || known != nil && isSameFile(f, known.first) {
		return f, true
	}
	if b.Digest == 0 {
		return f, false
	}
	digest, err := l.digestOf(ctx, f)
	return f, err == nil && digest == b.Digest
}

// note is what an index keeps of a file, as JSON.
type note struct {
	Size      int64             `json:"s"`
	Rows      int64             `json:"r"`
	Modified  int64             `json:"m"`
	Partition map[string]string `json:"p,omitempty"`
	Vector    *vectorDescriptor `json:"v,omitempty"`
}

// NoteOf implements table.Snapshot.
func (snapshot) NoteOf(f *table.File) string {
	data := dataFileOf(f)
	encoded, _ := json.Marshal(note{data.Size, data.Rows, data.modified, data.partition.all(), data.vector}, lenient, json.Deterministic(true)) // it has only numbers and texts
	return string(encoded)
}

func fileOfNote(noted table.NotedFile) (*dataFile, error) {
	var n note
	if err := json.Unmarshal([]byte(noted.Note), &n, lenient); err != nil {
		return nil, err
	}
	f := &dataFile{path: noted.Path, modified: n.Modified, partition: textsOf(n.Partition), vector: n.Vector, hasUUID: hasUUID(storage.LastName(noted.Path))}
	f.Size, f.Rows = n.Size, n.Rows
	return f, nil
}

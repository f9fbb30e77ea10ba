package iceberg

import (
	"context"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// loggingStore gives each file an ETag, and notes the calls. It cannot list.
type loggingStore struct {
	*memoryStore
	calls []string
}

func (s *loggingStore) identity(path string) storage.Identity {
	return storage.Identity{Size: int64(len(s.files[path])), ETag: fmt.Sprint(crc32.ChecksumIEEE(s.files[path]))}
}

func (s *loggingStore) ReadFile(ctx context.Context, path string) ([]byte, string, error) {
	s.calls = append(s.calls, "read "+storage.LastName(path))
	data, _, err := s.memoryStore.ReadFile(ctx, path)
	return data, s.identity(path).ETag, err
}

func (s *loggingStore) Stat(ctx context.Context, path string) (storage.Entry, error) {
	s.calls = append(s.calls, "stat "+storage.LastName(path))
	_, err := s.memoryStore.Stat(ctx, path)
	return storage.Entry{Identity: s.identity(path)}, err
}

// registeredTable has the file data/a, and a catalog that points at its metadata.
type registeredTable struct {
	*madeTable
	store  *loggingStore
	reader *table.Reader
	table.Registration
}

func newRegisteredTable(t *testing.T, home, recordedHome, file string) *registeredTable {
	m := newMadeTable(t, home)
	m.prefix, m.metadata["location"] = recordedHome, recordedHome
	m.commit(m.ids("a", 1))
	must(m.open())
	m.files[file] = must(json.Marshal(m.metadata))
	store := &loggingStore{memoryStore: &m.memoryStore}
	return &registeredTable{m, store, table.NewReader(store, "", 1), table.Registration{Kind: "Iceberg", MetadataFile: file}}
}

func (r *registeredTable) load() (*table.Table, error) {
	r.store.calls = nil
	return Kind{}.Open(r.Context(), &table.Request{Reader: r.reader, Ref: table.Ref{Path: "/stale", Registered: &r.Registration}})
}

func (r *registeredTable) wantCalls(want ...string) {
	r.Helper()
	must(r.load())
	if !slices.Equal(r.store.calls, want) {
		r.Errorf("got the calls %q, want %q", r.store.calls, want)
	}
}

func TestARegisteredTableLiesWhereItsMetadataSays(t *testing.T) {
	for _, c := range []struct{ home, recorded, file string }{
		{"/t", "file:/t", "/t/metadata/1.metadata.json"},
		{"/t", "file://localhost/t", "/t/metadata/1.metadata.json"},
		{"/t", "file:///t", "/elsewhere/metadata/1.metadata.json"},
		{"s3://b/t", "s3a://b/t", "s3://b/t/metadata/1.metadata.json"},
		{"s3://b/t", "s3://b/t", "s3://other/metadata/1.metadata.json"},
	} {
		r := newRegisteredTable(t, c.home, c.recorded, c.file)
		listed := must(r.load())
		restored := must(r.reader.Restore(t.Context(), table.Table{Ref: table.Ref{Path: listed.Path}, MetadataFile: listed.MetadataFile, Files: listed.Files}))
		for _, got := range []*table.Table{listed, restored} {
			if got.Path != c.home || got.MetadataFile != c.file || len(got.Files) != 1 || got.Files[0].Path != "data/a" {
				t.Errorf("%v: got %s by %s, with %d files", c, got.Path, got.MetadataFile, len(got.Files))
			}
		}
	}
}

func TestRegisteredMetadataOnS3TakesOneRequestOrNone(t *testing.T) {
	r := newRegisteredTable(t, "s3://b/t", "s3://b/t", "s3://b/t/metadata/1.metadata.json")
	r.wantCalls("read 1.metadata.json", "read list.avro", "read m1.avro")
	r.wantCalls("stat 1.metadata.json")
	r.Metadata = r.files[r.MetadataFile]
	r.MetadataFile = "s3://b/t/metadata/2.gz.metadata.json" // a catalog sends it unzipped
	r.wantCalls()
}

func TestAMetadataLocationMayBeReused(t *testing.T) {
	for _, home := range []string{"/t", "s3://b/t"} {
		for _, isSent := range []bool{false, true} {
			r := newRegisteredTable(t, home, home, home+"/metadata/v1.metadata.json")
			for _, name := range []string{"id", "no"} {
				r.setColumns(column(1, name, "long"), column(2, "p", "int"))
				r.files[r.MetadataFile] = must(json.Marshal(r.metadata))
				if isSent {
					r.Metadata = r.files[r.MetadataFile]
				}
				if got := must(r.load()).Snapshot.(tableSnapshot).read.Columns[0].Name; got != name {
					t.Errorf("%s, sent %t: got the column %s, want %s", home, isSent, got, name)
				}
			}
		}
	}
}

func TestAMissingRegisteredMetadataFileIsAChange(t *testing.T) {
	for _, home := range []string{"/t", "s3://b/t"} {
		r := newRegisteredTable(t, home, home, home+"/metadata/1.metadata.json")
		must(r.load())
		delete(r.files, r.MetadataFile)
		_, err := r.load()
		wantFailure(t, err, fault.ErrChanged, r.MetadataFile)
		if storage.IsMissing(err) || !strings.Contains(err.Error(), "does not exist") {
			t.Errorf("got %v", err)
		}
	}
}

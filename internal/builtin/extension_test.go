package builtin_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/minisql/minisql/engine"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/objects"
	"github.com/minisql/minisql/internal/storage/storagetest"
	"github.com/minisql/minisql/internal/table"
	"github.com/minisql/minisql/internal/table/tabletest"
)

// This file adds a store and a table kind as any new one would be added: by these two lines, and no change elsewhere.
func init() {
	storage.Register(memoryDriver)
	table.Register(ledgerKind{})
}

func TestNewStoreKeepsTheContract(t *testing.T) {
	storagetest.Run(t, memoryDriver, func(t *testing.T) string { return "mem://bucket/" + rand.Text() })
}

func TestNewKindKeepsTheContract(t *testing.T) {
	tabletest.Run(t, func(d *tabletest.Disk, dir string) tabletest.Writer {
		return &ledgerWriter{write: func(path, content string) { d.Write(dir+"/"+path, content) }}
	})
}

func TestNewKindOnNewStoreIsReadThroughAnIndex(t *testing.T) {
	warehouse := "mem://bucket/" + rand.Text()
	w := &ledgerWriter{write: func(path, content string) {
		must(t, sharedMemory.WriteFile(t.Context(), warehouse+"/crm.db/users/"+path, []byte(content)))
	}}
	for i := range int64(20) {
		w.Append(i, 1000+i)
	}
	w.DeleteFirst()
	db, err := engine.Open(engine.Config{Warehouse: warehouse})
	must(t, err)
	defer db.Close()
	want := func(query, ids string, stripesRead int64) {
		t.Helper()
		if got, stats := run(t, db, query); got != ids || stats.StripesRead != stripesRead {
			t.Errorf("%s gives %s from %d stripes, want %s from %d", query, got, stats.StripesRead, ids, stripesRead)
		}
	}
	want("SELECT id FROM crm.users WHERE id = 1007", "[1007]", 20)
	must(t, db.Exec(t.Context(), "CREATE INDEX by_id USING bloom ON crm.users (id)"))
	want("SELECT id FROM crm.users WHERE id = 1007", "[1007]", 1)
	want("SELECT id FROM crm.users WHERE id IN (0, 1000)", "[1000]", 1)

	w.Append(1007)
	want("SELECT id FROM crm.users WHERE id = 1007", "[1007 1007]", 2)
	want("SELECT id FROM crm.users WHERE id = 5", "[5]", 2)
	must(t, db.Exec(t.Context(), "UPDATE INDEX by_id"))
	want("SELECT id FROM crm.users WHERE id = 5", "[5]", 1)
	if _, err := sharedMemory.Stat(t.Context(), warehouse+"/.minisql/indexes"); err != nil {
		t.Errorf("the index is not in the store: %v", err)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func run(t *testing.T, db *engine.DB, query string) (string, engine.Stats) {
	t.Helper()
	rows, err := db.Query(t.Context(), query)
	must(t, err)
	var ids []int64
	for rows.Next() {
		var id int64
		must(t, rows.Scan(&id))
		ids = append(ids, id)
	}
	must(t, rows.Err())
	return fmt.Sprint(ids), rows.Stats()
}

// ledgerKind is a table whose _ledger/files names its current files, one a line. Their one column is id.
type ledgerKind struct{}

const ledgerFolder, ledgerFile = "_ledger", "_ledger/files"

func (ledgerKind) Name() string { return "Ledger" }

func (ledgerKind) Markers() table.Markers { return table.Markers{Folders: []string{ledgerFolder}} }

func (k ledgerKind) Detect(_ context.Context, folder *table.Folder) (*table.Match, error) {
	if folder.Subfolder(ledgerFolder) == nil {
		return nil, nil
	}
	return &table.Match{Refusal: table.RefuseNested(k, folder.Path)}, nil
}

func (k ledgerKind) Open(ctx context.Context, request *table.Request) (*table.Table, error) {
	if request.AsOf != nil {
		return nil, table.ErrNoVersions
	}
	ledger, _, err := request.Reader.Store.ReadFile(ctx, storage.Join(request.Path, ledgerFile))
	if err != nil {
		return nil, err
	}
	partition := new(table.Partition)
	t := &table.Table{Ref: request.Ref, Snapshot: ledgerSnapshot{}, Kind: k.Name(), State: "its files", Partitions: []*table.Partition{partition}}
	for _, path := range slices.Sorted(strings.FieldsSeq(string(ledger))) {
		entry, err := request.Reader.Store.Stat(ctx, storage.Join(t.Path, path))
		if err != nil {
			return nil, err
		}
		t.Files = append(t.Files, &table.File{Path: path, Identity: entry.Identity, Partition: partition})
	}
	return t.Pruned(request.Filter)
}

type ledgerSnapshot struct{ table.BaseSnapshot }

func (ledgerSnapshot) Schema(t *table.Table) *table.Schema {
	byPosition := table.SchemaMapping{}
	for _, f := range t.Samples() {
		byPosition[f.Schema] = f.Schema.Root.Children
	}
	return table.NewSchema(t, []types.Field{{Name: "id", Type: types.Of(types.BigInt)}}, byPosition)
}

// ledgerWriter leaves a replaced file where it is.
type ledgerWriter struct {
	write   func(path, content string)
	first   []int64
	current []string
}

func (w *ledgerWriter) commit(position int, name string, ids []int64) {
	w.current[position] = "data/" + name
	w.write(w.current[position], tabletest.DataFile(ids...))
	w.write(ledgerFile, strings.Join(w.current, "\n"))
}

func (w *ledgerWriter) Append(ids ...int64) {
	position := len(w.current)
	if position == 0 {
		w.first = ids
	}
	w.current = append(w.current, "")
	w.commit(position, fmt.Sprint(position), ids)
}

func (w *ledgerWriter) DeleteFirst() { w.commit(0, "0-again", w.first[1:]) }

// memoryStore is an object store in a map. All engines share one, as they would a server.
type memoryStore struct {
	mutex   sync.Mutex
	objects map[string]memoryObject
	writes  int
}

type memoryObject struct {
	storage.Identity
	data []byte
}

var (
	sharedMemory = &memoryStore{objects: map[string]memoryObject{}}
	memoryDriver = storage.Driver{
		Schemes: []string{"mem"},
		Traits:  storage.Traits{ConditionalWrites: true},
		New:     func(storage.Settings) storage.Store { return sharedMemory },
	}
)

func (s *memoryStore) get(path string) (memoryObject, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	object, found := s.objects[path]
	if !found {
		return object, fault.InFile(fs.ErrNotExist, path)
	}
	return object, nil
}

func (s *memoryStore) put(path string, data []byte) {
	s.writes++
	identity := storage.Identity{Size: int64(len(data)), ModTime: time.Now().UnixNano(), ETag: fmt.Sprint(s.writes)}
	s.objects[path] = memoryObject{identity, bytes.Clone(data)}
}

func (s *memoryStore) List(ctx context.Context, dir string, options storage.ListOptions) ([]storage.Entry, error) {
	return objects.NewLister(s.page).List(ctx, dir, dir, options)
}

// page gives all the keys at once.
func (s *memoryStore) page(_ context.Context, q objects.Query) (page objects.Page, _ error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for path, object := range s.objects {
		key, isBelow := strings.CutPrefix(path, q.Prefix)
		if folder, _, isDeeper := strings.Cut(key, "/"); isDeeper && q.Delimiter == "/" {
			key, object = folder+"/", memoryObject{}
		}
		if isBelow {
			page.Keys = append(page.Keys, storage.Entry{Name: key, Identity: object.Identity})
		}
	}
	return page, nil
}

func (s *memoryStore) Stat(ctx context.Context, path string) (storage.Entry, error) {
	if object, err := s.get(path); err == nil {
		return storage.Entry{Identity: object.Identity}, nil
	}
	_, err := s.List(ctx, path, storage.ListOptions{})
	return storage.Entry{Dir: err == nil}, err
}

func (s *memoryStore) Open(ctx context.Context, path string, want storage.Identity) (storage.File, error) {
	return objects.Open(ctx, path, want, func(_ context.Context, r storage.Range) ([]byte, error) {
		object, err := s.get(path)
		if want != (storage.Identity{}) && !want.Same(object.Identity) {
			return nil, fault.InFile(fault.ErrChanged, path)
		}
		return object.data[min(r.Offset, object.Size):min(r.End(), object.Size)], err
	}), nil
}

func (s *memoryStore) ReadFile(_ context.Context, path string) ([]byte, string, error) {
	object, err := s.get(path)
	return bytes.Clone(object.data), object.ETag, err
}

func (*memoryStore) Map(string) ([]byte, func() error, error) { return nil, nil, errors.ErrUnsupported }

func (s *memoryStore) WriteFile(_ context.Context, path string, data []byte) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.put(path, data)
	return nil
}

func (*memoryStore) Lock(context.Context, string) (func(), error) { return func() {}, nil }

func (s *memoryStore) Swap(_ context.Context, path string, data []byte, version string) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.objects[path].ETag != version {
		return fault.InFile(storage.ErrConflict, path)
	}
	s.put(path, data)
	return nil
}

func (s *memoryStore) Remove(_ context.Context, path string) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	delete(s.objects, path)
	return nil
}

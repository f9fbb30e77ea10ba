package engine

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/local"
)

const (
	acidInsert = iota
	acidUpdate
	acidDelete
)

// acidEvent is an event about the row with the given write, bucket, statement and number, whose one column is id.
type acidEvent struct{ operation, write, bucket, statement, number, id int }

func eventFile(hasStatistics bool, events ...acidEvent) []byte {
	return eventsAsORC(hasStatistics, events).Bytes()
}

// hive2File has the bare numbers of buckets, as before Hive 3.
func hive2File(events ...acidEvent) []byte {
	const bucketColumn = 2
	f := eventsAsORC(true, events)
	for i, e := range events {
		f.Rows[i][bucketColumn] = e.bucket
	}
	return f.Bytes()
}

func eventsAsORC(hasStatistics bool, events []acidEvent) orctest.File {
	const laterWrite = 1000
	row := types.Field{Name: "row", Type: &types.Type{Kind: types.Struct, Fields: []types.Field{field("id", types.BigInt)}}}
	f := orctest.File{StripeRows: 4, GroupRows: 2, Statistics: hasStatistics, Columns: []types.Field{
		field("operation", types.Integer), field("originalTransaction", types.BigInt), field("bucket", types.Integer),
		field("rowId", types.BigInt), field("currentTransaction", types.BigInt), row,
	}}
	for _, e := range events {
		var values any
		if e.operation != acidDelete {
			values = []any{e.id}
		}
		current := e.write
		if e.operation != acidInsert {
			current = laterWrite
		}
		f.Rows = append(f.Rows, []any{e.operation, e.write, 1<<29 | e.bucket<<16 | e.statement, e.number, current, values})
	}
	return f
}

// inserts is the file of bucket 0 in which a write inserts some ids.
func inserts(write int, ids ...int) []byte {
	var events []acidEvent
	for number, id := range ids {
		events = append(events, acidEvent{write: write, number: number, id: id})
	}
	return eventFile(true, events...)
}

// deletesOf is the file of bucket 0 that deletes some rows of a write.
func deletesOf(write int, numbers ...int) []byte {
	var events []acidEvent
	for _, number := range numbers {
		events = append(events, acidEvent{operation: acidDelete, write: write, number: number})
	}
	return eventFile(true, events...)
}

const (
	firstDelta   = "delta_0000001_0000001_0000/bucket_00000"
	secondDelta  = "delta_0000002_0000002_0000/bucket_00000"
	thirdDeletes = "delete_delta_0000003_0000003_0000/bucket_00000"
)

// smallAcidTable has the ids 1, 3, 4 and 5.
func smallAcidTable() map[string][]byte {
	return map[string][]byte{firstDelta: inserts(1, 1, 2, 3), secondDelta: inserts(2, 4, 5), thirdDeletes: deletesOf(1, 1)}
}

func (l *lake) writeBelow(dir string, files map[string][]byte) {
	for path, data := range files {
		l.write(dir+"/"+path, data)
	}
}

func TestAcidFoldersThatCount(t *testing.T) {
	unnamed := orctest.File{Columns: []types.Field{field("_col0", types.BigInt)}, Rows: [][]any{{7}, {8}}}.Bytes()
	for name, c := range map[string]struct {
		files map[string][]byte
		want  string
	}{
		"the later try at a compaction": {map[string][]byte{
			"base_0000001_v0000007/bucket_00000": inserts(1, 9), "base_0000001_v0000008/bucket_00000": inserts(1, 1),
			"delta_0000002_0000003_v0000011/bucket_00000": inserts(2, 9), "delta_0000002_0000003_v0000012/bucket_00000": inserts(2, 2),
		}, "1 2"},
		"a compaction without its delete delta yet": {map[string][]byte{
			firstDelta: inserts(1, 1, 2), thirdDeletes: deletesOf(1, 0), "delta_0000001_0000003/bucket_00000": inserts(1, 1, 2),
		}, "2"},
		"a compaction without its delta yet": {map[string][]byte{
			firstDelta: inserts(1, 1, 2), thirdDeletes: deletesOf(1, 0), "delete_delta_0000001_0000003/bucket_00000": deletesOf(1, 0),
		}, "2"},
		"an empty base": {map[string][]byte{
			"000000_0": idFile(9), "base_0000001_v0000005/_metadata_acid": []byte("{}"), secondDelta: inserts(2, 1),
		}, "1"},
		"the base of converted files": {map[string][]byte{
			"000000_0": idFile(1), "base_-9223372036854775808/bucket_00000": inserts(0, 1), firstDelta: inserts(1, 2),
		}, "1 2"},
		"copies in the order of their names": {map[string][]byte{
			"000000_0": idFile(1), "000000_0_copy_10": idFile(2), "000000_0_copy_2": idFile(3), "000001_0": idFile(4),
			"HIVE_UNION_SUBDIR_1/000000_0": idFile(5, 6), thirdDeletes: deletesOf(0, 1, 3),
		}, "1 3 4 6"},
		"originals without names": {map[string][]byte{"000000_0": unnamed, firstDelta: inserts(1, 1), thirdDeletes: deletesOf(0, 0)}, "1 8"},
		"a loaded base":           {map[string][]byte{"base_0000002/000000_0": idFile(1, 2), thirdDeletes: deletesOf(2, 0)}, "2"},
		"insert-only": {map[string][]byte{
			"delta_0000001_0000001_0000/000000_0": idFile(9), "base_0000002/000000_0": idFile(1), "base_0000002/000001_0": nil,
			"delta_0000003_0000003_0000/HIVE_UNION_SUBDIR_1/part.orc": idFile(2),
		}, "1 2"},
		"a base of Hive 2":      {map[string][]byte{"base_0000002/bucket_00000": hive2File(acidEvent{operation: acidUpdate, id: 1})}, "1"},
		"names that only start": {map[string][]byte{"base_camp/f": idFile(1), "delta_2024/f": idFile(2)}, "1 2"},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLake(t, Config{TrustFolders: true})
			l.writeBelow("t", c.files)
			l.want("SELECT id FROM t ORDER BY id", strings.Fields(c.want)...)
		})
	}
}

func TestAcidRefusals(t *testing.T) {
	const fourth = "delta_0000004_0000004_0000/bucket_00000"
	for _, c := range []struct {
		path string
		data []byte
		kind error
		word string
	}{
		{fourth, hive2File(acidEvent{operation: acidUpdate, write: 1, id: 9}), ErrUnsupported, "Hive 2"},
		{fourth, eventFile(false, acidEvent{operation: acidDelete, write: 1}), ErrUnsupported, "Hive 2"},
		{fourth + "_flush_length", make([]byte, 8), ErrUnsupported, "streamed"},
		{firstDelta + "_1", inserts(1, 1, 2, 3), ErrUnsupported, "also in"},
		{"base_2024/f", idFile(1), ErrUnsupported, "ACID"},
		{"k=1/f", idFile(1), ErrUnsupported, "partition folder"},
		{"part.orc", idFile(1), ErrUnsupported, "no bucket"},
		{thirdDeletes, nil, ErrCorrupt, "empty"},
		{thirdDeletes, deletesOf(1, 1)[:90], ErrCorrupt, "cut short"},
		{thirdDeletes, idFile(1), ErrCorrupt, "no events"},
		{thirdDeletes, inserts(1, 1), ErrCorrupt, "no delete"},
		{"base_0000003_v0000009/bucket_00000", nil, ErrCorrupt, "being written"},
		{"base_0000003_v0000009/_tmp/f", nil, ErrUnsupported, "compaction"},
		{"delete_delta_0000001_0000003_v0000009/_tmp/f", nil, ErrUnsupported, "compaction"},
	} {
		l := newLake(t, Config{TrustFolders: true})
		l.writeBelow("t", smallAcidTable())
		l.write("t/"+c.path, c.data)
		for _, query := range []string{"SELECT count(*) FROM t", "SELECT id FROM t WHERE id = 1"} {
			l.wantError(query, c.kind, c.word, "t/"+strings.TrimSuffix(strings.TrimSuffix(c.path, "/f"), "/_tmp"))
		}
	}
	l := newLake(t, Config{TrustFolders: true})
	l.writeBelow("t", map[string][]byte{"base_0000002/bucket_00000": inserts(1, 1), "delta_0000002_0000003/bucket_00000": inserts(2, 1)})
	l.wantError("SELECT * FROM t", ErrUnsupported, "delta_0000002_0000003", "base_0000002")
}

func TestAcidPartsAreNotTables(t *testing.T) {
	l := newLake(t, Config{TrustFolders: true})
	l.writeBelow("t/k=1", smallAcidTable())
	l.write("t/k=1/000000_0", idFile(0))
	l.write("copied/f", inserts(1, 1))
	for _, path := range []string{"t/k=1/" + firstDelta, "t/k=1/" + filepath.Dir(firstDelta), "t/k=1/" + thirdDeletes, "t/k=1/000000_0", "copied", "copied/f"} {
		l.wantError("SELECT * FROM '"+path+"'", ErrUnsupported, "ACID", path)
	}
	l.want("SELECT sum(id) FROM 't/k=1'", "13")
	l.write("base_20240101/000000_0", idFile(1))
	l.want("SELECT * FROM base_20240101", "1")
	l.want("SELECT * FROM 'base_20240101/000000_0'", "1")
}

func TestAcidStatements(t *testing.T) {
	l := newLake(t, Config{TrustFolders: true})
	l.writeBelow("s.db/t/k=1", smallAcidTable())
	l.write("s.db/t/k=2/"+firstDelta, inserts(1, 6))
	l.want("SELECT * FROM t WHERE id > 4", "5|1", "6|2")
	l.want("SELECT id FROM t LIMIT 2", "1", "3")
	l.want("SHOW TABLES FROM s", "t")
	l.want("SHOW PARTITIONS t", "1", "2")
	for statement, word := range map[string]string{
		"DESCRIBE t": "id|bigint", "SHOW CREATE TABLE t": "id bigint", "EXPLAIN SELECT * FROM t": "k=1/" + filepath.Dir(thirdDeletes),
	} {
		if got := l.run(statement).String(); !strings.Contains(got, word) || strings.Contains(got, "rowId") {
			t.Errorf("%s gave %s", statement, got)
		}
	}
	l.run("CREATE INDEX i USING bloom ON t (id)")
	if deleted, kept := l.run("FIND 2 IN s"), l.run("FIND 3 IN s"); strings.Contains(deleted.String(), "|id|") || !strings.Contains(kept.String(), "|i|1|1|") {
		t.Errorf("FIND gave %q for a deleted row, and %q for another", deleted.rows, kept.rows)
	}
	l.run("CREATE TABLE s.d (id bigint, k varchar) WITH (external_location = 's.db/t', partitioned_by = ARRAY['k'])")
	l.want("SELECT id FROM s.d WHERE k = '1'", "1", "3", "4", "5")

	l.writeBelow("top", smallAcidTable())
	l.want("SHOW SCHEMAS", "default", "s")
}

func TestAcidReadsOnlyWhatItNeeds(t *testing.T) {
	l := newLake(t, Config{TrustFolders: true})
	write := func(path string, data []byte) {
		l.write("t/"+path, data)
		l.write("t/"+filepath.Dir(path)+"/_orc_acid_version", []byte("2"))
	}
	write(firstDelta, inserts(1, span(0, 40)...))
	l.run("CREATE INDEX i USING bloom ON t (id)")
	write(thirdDeletes, deletesOf(1, span(0, 39)...))
	write("delete_delta_0000003_0000003_0000/bucket_00001", []byte("of another bucket"))
	if r := l.run("UPDATE INDEX i"); r.StripesRead != 0 {
		t.Errorf("after a delete, the update read %d stripes", r.StripesRead)
	}
	write("delta_0000004_0000004_0000/bucket_00000", inserts(4, 50))
	if r := l.run("UPDATE INDEX i"); r.FilesOpened != 1 {
		t.Errorf("after an insert, the update opened %d files", r.FilesOpened)
	}
	for id, want := range map[int]int64{50: 1, 39: 2} {
		r := newLake(t, l.config).want(fmt.Sprint("SELECT id FROM t WHERE id = ", id), fmt.Sprint(id))
		if r.FilesOpened != want {
			t.Errorf("the lookup of %d opened %d files, want %d", id, r.FilesOpened, want)
		}
	}
}

func TestAcidDeletesCountTowardsMemory(t *testing.T) {
	const rows = 20_000
	l := newLake(t, Config{TrustFolders: true, MemoryLimit: 256 << 10})
	l.write("t/"+firstDelta, inserts(1, span(0, rows)...))
	l.write("t/"+thirdDeletes, deletesOf(1, span(1, rows-1)...))
	l.wantError("SELECT id FROM t", ErrLimit, "memory")
	l.want("SELECT id FROM t WHERE id < 4", "0") // needs few of the delete delta's stripes
}

func TestAcidStorageCallsFailInTurn(t *testing.T) {
	base := newLake(t, Config{TrustFolders: true, Threads: 1, NoIndex: true})
	base.writeBelow("t", smallAcidTable())
	base.writeBelow("t", map[string][]byte{"000000_0": idFile(6), "000000_0_copy_1": idFile(7), "delete_delta_0000004_0000004_0000/bucket_00000": deletesOf(0, 1)})
	for query, want := range map[string]string{"SELECT count(*) FROM t": "5", "SELECT sum(id) FROM t": "19"} {
		failedDeletes := 0
		for turn := 1; ; turn++ {
			store := &faultyStore{countdown: turn}
			l := newLakeOn(t, base.config, store)
			_, err := l.try(query)
			if store.call == "" {
				must(t, err)
				break
			}
			isOfData := strings.HasPrefix(store.path, base.config.Warehouse)
			if isOfData && (!errors.Is(err, errInjectedFault) || !strings.Contains(err.Error(), store.path)) {
				t.Errorf("%s of %s: %v", store.call, store.path, err)
			}
			if isOfData && strings.HasSuffix(store.path, thirdDeletes) {
				failedDeletes++
			}
			l.want(query, want)
		}
		if failedDeletes == 0 {
			t.Errorf("%s: no call for the delete delta was made to fail", query)
		}
	}
}

// interruptedStore calls change before the listing or opening that counts countdown down to zero.
type interruptedStore struct {
	storage.Store
	mutex     sync.Mutex
	countdown int
	change    func()
}

func (s *interruptedStore) step() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.countdown--
	if s.countdown == 0 {
		s.change()
	}
}

func (s *interruptedStore) List(ctx context.Context, dir string, options storage.ListOptions) ([]storage.Entry, error) {
	s.step()
	return s.Store.List(ctx, dir, options)
}

func (s *interruptedStore) Open(ctx context.Context, path string, want storage.Identity) (storage.File, error) {
	s.step()
	return s.Store.Open(ctx, path, want)
}

func TestAcidCompactionAtEachMoment(t *testing.T) {
	for _, cleaned := range [][]string{{thirdDeletes}, {firstDelta}, {filepath.Dir(thirdDeletes)}, {filepath.Dir(firstDelta), secondDelta, thirdDeletes}} {
		for turn := 1; ; turn++ {
			store := &interruptedStore{Store: local.Store{}, countdown: turn}
			l := newLakeOn(t, Config{TrustFolders: true, Threads: 1}, store)
			l.writeBelow("t", smallAcidTable())
			store.change = func() {
				l.write("t/base_0000003_v0000009/bucket_00000", inserts(1, 1, 3, 4, 5))
				for _, path := range cleaned {
					must(t, os.RemoveAll(filepath.Join(l.config.Warehouse, "t", path)))
				}
			}
			got, err := l.try("SELECT id FROM t ORDER BY id")
			if !errors.Is(err, ErrChanged) && (err != nil || !slices.Equal(got.rows, []string{"1", "3", "4", "5"})) {
				t.Errorf("with %s cleaned at call %d: %q, %v", cleaned, turn, got.rows, err)
			}
			if store.countdown > 0 {
				must(t, err)
				break
			}
			l.want("SELECT id FROM t ORDER BY id", "1", "3", "4", "5")
		}
	}
}

func TestS3Acid(t *testing.T) {
	store := storage.New(storage.Settings{})
	l := newLakeOn(t, Config{TrustFolders: true, Warehouse: s3Folder(t), Schema: "s"}, store)
	for path, data := range smallAcidTable() {
		must(t, store.WriteFile(t.Context(), l.config.Warehouse+"/s.db/t/k=1/"+path, data))
	}
	l.want("SELECT id FROM t", "1", "3", "4", "5")
	l.run(createOnS3("bloom"))
	l.want("SELECT id FROM t WHERE k = 1 AND id IN (2, 3)", "3")
	l.wantError("SELECT * FROM 's.db/t/k=1/"+firstDelta+"'", ErrUnsupported, "ACID")
	must(t, store.WriteFile(t.Context(), l.config.Warehouse+"/s.db/t/k=1/base_0000004/_metadata_acid", []byte("{}")))
	must(t, store.WriteFile(t.Context(), l.config.Warehouse+"/s.db/t/k=1/delta_0000005_0000005_0000/bucket_00000", inserts(5, 7)))
	l.want("SELECT id FROM t", "7")
}

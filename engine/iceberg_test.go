package engine

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/storage"
)

func newIceberg(t *testing.T) *icebergTable { return newIcebergTable(newLake(t, Config{Schema: "s"})) }

func (t *icebergTable) pathOf(name string) string {
	return filepath.Join(t.warehouse(), "s.db/t", name)
}

func TestIcebergDeletedRowsNeverComeBack(t *testing.T) {
	l := withDeletes(newIceberg(t))
	l.put("data/orphan", idFile(99))
	check := func() {
		l.want("SELECT id FROM t", "1", "2", "3", "4", "6", "7", "8", "21")
		l.want("SELECT count(*) FROM t", "8")
		l.want("SELECT p, count(*) FROM t GROUP BY p", "1|7", "2|1")
		l.want("SELECT id FROM t LIMIT 4", "1", "2", "3", "4")
		l.want("SELECT id FROM t WHERE id IN (5, 6, 20)", "6")
		l.want("SELECT count(*), count(u.id) FROM t FOR VERSION AS OF 1 old LEFT JOIN t u USING (p) WHERE old.id = 20", "1|1")
		l.want("SELECT id FROM t FOR VERSION AS OF 1 WHERE id = 5", "5")
		l.want("SELECT count(*) FROM 's.db/t/metadata/00001-a.metadata.json'", "12")
		l.want("SELECT id FROM t WHERE false")
	}
	check()
	l.run("CREATE INDEX i USING bloom ON t (id)")
	l.run("CREATE INDEX j USING bloom ON t (p)")
	check()
	l.want("SHOW PARTITIONS t", "1", "2")
	l.want("SHOW TABLES", "t")
	l.want("SELECT column_name, data_type FROM information_schema.columns WHERE table_name = 't'", "id|bigint", "p|integer")
	for value, isThere := range map[string]bool{"5": false, "6": true} {
		found := l.run("FIND " + value).String()
		if strings.Contains(found, "|id|i|1|") != isThere {
			t.Errorf("FIND %s: %s", value, found)
		}
	}
}

func TestIcebergDeletesTouchOnlyTheirFiles(t *testing.T) {
	l := newIceberg(t)
	home := []byte(icebergHome + "/data/")
	l.commit(l.deletes("older", 1, "a", 0))
	l.commit(l.ids("a", 1, 0, 1, 2, 3), l.deletes("same-commit", 1, "a", 1), with(l.ids("removed", 1, 7), "removed", true))
	l.commit(
		l.deletes("other-partition", 2, "a", 2),
		with(l.deletes("kept-sequence", 1, "a", 2), "sequence", 1),
		with(l.deletes("other-target", 1, "z", 2), "referenced_data_file", icebergHome+"/data/z"),
		withBounds(l.deletes("other-range", 1, "z", 2), deletedPathID, slices.Concat(home, []byte("x")), slices.Concat(home, []byte("z"))),
		withBounds(l.deletes("cut-bounds", 1, "a", 1, 3), deletedPathID, []byte("hdfs"), []byte("hdft")),
	)
	for _, name := range []string{"older", "removed", "other-partition", "kept-sequence", "other-target", "other-range"} {
		must(t, os.Remove(l.pathOf("data/"+name)))
	}
	l.want("SELECT id FROM t", "0", "2")
}

func TestIcebergLeavesPrunedFilesAlone(t *testing.T) {
	l := withDeletes(newIceberg(t))
	l.commit(l.ids("c", 1, 0, 100))
	l.run("CREATE INDEX i USING bloom ON t (id)")
	for _, name := range []string{"b", "db"} {
		must(t, os.Remove(l.pathOf("data/"+name)))
	}
	cold := func() *lake { return newLake(t, l.config) }
	cold().want("SELECT count(*) FROM t WHERE p = 1", "9")
	cold().want("SELECT id FROM t WHERE id > 21", "100")
	must(t, os.Remove(l.pathOf("data/c")))
	cold().want("SELECT id FROM t WHERE id = 3", "3")
	cold().wantError("SELECT sum(id) FROM t WHERE p = 2", fs.ErrNotExist, l.pathOf("data/b"))
	// A running engine needs no manifest again.
	must(t, os.Remove(l.pathOf("metadata/m1.avro")))
	l.want("SELECT id FROM t WHERE id = 3", "3")
}

func TestIcebergVersion1(t *testing.T) {
	l := newIceberg(t)
	l.commit(l.ids("a", 7, 1))
	l.metadata = object{
		"format-version": 1, "location": icebergHome + "/", "current-snapshot-id": 5,
		"schema":         icebergStruct(icebergField(1, "id", "int"), icebergField(2, "p", "int")),
		"partition-spec": []object{{"name": "p", "transform": "identity", "source-id": 2}},
		"snapshots":      []object{{"snapshot-id": 5, "manifests": []string{icebergHome + "/metadata/m1.avro"}}},
	}
	l.publish()
	l.want("SELECT * FROM t", "1|7")
}

func TestIcebergRefusals(t *testing.T) {
	for word, change := range map[string]object{"content 3": {"content": 3}, "AVRO": {"file_format": "AVRO"}} {
		l := withDeletes(newIceberg(t))
		for key, value := range change {
			l.commit(with(l.ids("odd", 1, 1), key, value))
		}
		l.wantError("SELECT count(*) FROM t", ErrUnsupported, word, "odd")
		l.want("SELECT count(*) FROM t FOR VERSION AS OF 2", "8")
	}
	l := withDeletes(newIceberg(t))
	l.write("s.db/plain/a", idFile(1))
	l.wantError("SELECT * FROM t FOR VERSION AS OF 3", ErrNotFound, "no snapshot 3")
	l.wantError("SELECT * FROM t FOR VERSION AS OF x", ErrInvalid, "not a column")
	l.wantError("SELECT * FROM t FOR VERSION AS OF 'dev'", ErrNotFound, "no branch or tag 'dev'")
	l.wantError("SELECT * FROM plain FOR VERSION AS OF 1", ErrUnsupported, "only for Iceberg")
	l.wantError("SELECT * FROM information_schema.tables FOR VERSION AS OF 1", ErrUnsupported, "only for Iceberg")
	l.wantError("WITH w AS (SELECT 1) SELECT * FROM w FOR VERSION AS OF 1", ErrUnsupported, "WITH")
	l.wantError("SHOW CREATE TABLE t", ErrUnsupported, "Iceberg")
	l.metadata["format-version"] = 4
	l.publish()
	l.wantError("SELECT * FROM t", ErrUnsupported, "version 4")
}

func TestIcebergFilesThatAreCutOrMissing(t *testing.T) {
	l := withDeletes(newIceberg(t))
	for _, name := range []string{"metadata/00002-a.metadata.json", "metadata/list2.avro", "metadata/m2.avro", "data/da", "data/a"} {
		whole, err := os.ReadFile(l.pathOf(name))
		must(t, err)
		cuts := []int{0, len(whole) / 2, len(whole) - 1}
		// An Avro file ends with the marker that also ends its header and each block.
		marker := whole[len(whole)-16:]
		for end := range len(whole) {
			if bytes.HasSuffix(whole[:end], marker) {
				cuts = append(cuts, end)
			}
		}
		for _, end := range cuts {
			l.put(name, whole[:end])
			newLake(t, l.config).wantError("SELECT sum(id) FROM t", ErrCorrupt, name)
		}
		if !strings.HasSuffix(name, ".json") {
			must(t, os.Remove(l.pathOf(name)))
			newLake(t, l.config).wantError("SELECT sum(id) FROM t", fs.ErrNotExist, name)
		}
		l.put(name, whole)
	}
}

func TestIcebergStorageCallsFailInTurn(t *testing.T) {
	base := withDeletes(newIceberg(t))
	const query = "SELECT count(*), sum(id) FROM t"
	for turn := 1; ; turn++ {
		store := &faultyStore{countdown: turn}
		l := newLakeOn(t, Config{Warehouse: base.config.Warehouse, Schema: "s", Threads: 1}, store)
		_, err := l.try(query)
		if store.call == "" {
			must(t, err)
			return
		}
		if store.call == "List" && strings.HasPrefix(store.path, base.pathOf("data")) {
			t.Errorf("%s was listed", store.path)
		}
		isReported := errors.Is(err, errInjectedFault) && strings.Contains(err.Error(), store.path)
		if !isReported && !strings.HasPrefix(store.path, l.config.IndexDir) {
			t.Errorf("%s of %s: %v", store.call, store.path, err)
		}
		l.want(query, "8|52")
	}
}

func TestS3Iceberg(t *testing.T) {
	store := storage.New(storage.Settings{})
	l := newIcebergTable(newLakeOn(t, Config{Warehouse: s3Folder(t), Schema: "s"}, store))
	l.put = func(path string, data []byte) {
		must(t, store.WriteFile(t.Context(), l.config.Warehouse+"/s.db/t/"+path, data))
	}
	withDeletes(l).want("SELECT count(*), sum(id) FROM t", "8|52")
	l.run("CREATE INDEX i USING bloom ON t (id)")
	l.want("SELECT id FROM t WHERE id IN (5, 6)", "6")
}

package engine

import (
	"testing"

	"github.com/minisql/minisql/internal/storage"
)

func checkStaleSizes(l *icebergTable) {
	l.commit(with(l.ids("a", 1, 1, 2, 3), "file_size_in_bytes", 1<<20), with(l.ids("b", 1, 4), "file_size_in_bytes", 9))
	l.manifests[0]["manifest_length"] = 1 << 20
	l.commit(with(l.deletes("d", 1, "a", 1), "file_size_in_bytes", 9))
	l.want("SELECT id FROM t", "1", "3", "4")
	l.run("CREATE INDEX i USING bloom ON t (id)")
	if r := l.want("SELECT id FROM t WHERE id IN (2, 4)", "4"); r.FilesUnindexed != 0 {
		l.Errorf("the index does not know the files: %+v", r.Stats)
	}
}

func TestIcebergStaleSizes(t *testing.T) { checkStaleSizes(newIceberg(t)) }

func TestS3IcebergStaleSizes(t *testing.T) {
	store := storage.New(storage.Settings{})
	l := newIcebergTable(newLakeOn(t, Config{Warehouse: s3Folder(t), Schema: "s", TrustFolders: true}, store))
	l.put = func(path string, data []byte) {
		must(t, store.WriteFile(t.Context(), l.config.Warehouse+"/s.db/t/"+path, data))
	}
	checkStaleSizes(l)
}

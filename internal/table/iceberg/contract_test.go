package iceberg

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"testing"

	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table/tabletest"
)

// diskWriter stores each commit of a madeTable as a version of a table without a catalog.
type diskWriter struct {
	*madeTable
	disk    *tabletest.Disk
	written map[string]bool
}

func (w diskWriter) Append(ids ...int64) {
	bound := func(id int64) string { return string(binary.LittleEndian.AppendUint64(nil, uint64(id))) }
	file := w.ids(fmt.Sprint(len(w.manifests)), ids...)
	w.store(withBounds(file, 1, bound(slices.Min(ids)), bound(slices.Max(ids))))
}

func (w diskWriter) DeleteFirst() { w.store(w.deletes("deletes", "0", 0)) }

func (w diskWriter) store(file object) {
	w.commit(file)
	version := len(w.manifests)
	list := fmt.Sprintf("%s/metadata/list%d.avro", w.home, version)
	w.files[list] = avroFile(listSchema, w.manifests)
	w.metadata["current-snapshot-id"] = version
	w.metadata["snapshots"] = []object{{"snapshot-id": version, "manifest-list": list}}
	w.files[fmt.Sprintf("%s/metadata/v%d.metadata.json", w.home, version)] = must(json.Marshal(w.metadata))
	w.files[w.home+"/metadata/"+hintName] = []byte("1")
	for path, content := range w.files {
		if !w.written[path] {
			w.written[path] = true
			w.disk.Write(storage.NameIn(w.disk.Root, path), string(content))
		}
	}
}

func TestContract(t *testing.T) {
	tabletest.Run(t, func(d *tabletest.Disk, dir string) tabletest.Writer {
		return diskWriter{madeTable: newMadeTable(d.T, d.Path(dir)), disk: d, written: map[string]bool{}}
	})
}

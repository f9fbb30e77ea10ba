package engine

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
	dt "github.com/minisql/minisql/internal/table/delta/deltatest"
)

func (f loggedFile) deletedPositions() (positions []uint64) {
	for at := range uint64(len(f.rows)) {
		if f.positions&(1<<at) != 0 {
			positions = append(positions, at)
		}
	}
	return positions
}

// deltaWriter is the logWriter of the Delta table t.
type deltaWriter struct {
	*lake
	dice
	isPartitioned, hasUUIDs bool

	table         deltaTable
	columns       loggedColumns
	written       map[string]dt.Object
	tables, names int
}

func (w *deltaWriter) create(columns loggedColumns) {
	must(w, os.RemoveAll(filepath.Join(w.warehouse(), "t")))
	w.tables++
	w.table, w.written = deltaIn(w.lake), map[string]dt.Object{}
	w.table.Metadata["id"] = fmt.Sprint("table-", w.tables)
	w.table.Metadata["configuration"] = dt.Object{"delta.columnMapping.mode": "name"}
	if w.isPartitioned {
		w.table.Metadata["partitionColumns"] = []string{"p"}
	}
	w.setColumns(columns)
}

func (w *deltaWriter) setColumns(c loggedColumns) dt.Object {
	w.columns = c
	return w.table.Columns(dt.Mapped("id", strings.Replace(c.idType, "int", "integer", 1), "col-1", 1), dt.Mapped("p", "integer", "col-2", 2),
		dt.Mapped(c.keyName, "long", fmt.Sprint("col-k", c.keyField), c.keyField))
}

func (w *deltaWriter) commit(actions ...dt.Object) {
	if len(actions) == 0 || !w.chance(4) {
		actions = append(actions, dt.Object{"commitInfo": dt.Object{"timestamp": 1000*w.tables + w.table.Next}})
	}
	w.table.Commit(actions...)
}

func (w *deltaWriter) alter(columns loggedColumns) { w.commit(w.setColumns(columns)) }

// newName uses the plain names of an earlier table again.
func (w *deltaWriter) newName() string {
	if w.names++; w.hasUUIDs {
		return fmt.Sprintf("part-%08x-416b-4344-ad97-2a38342ee2fc.parquet", w.Uint32())
	}
	return fmt.Sprint("f", w.names%64)
}

func (w *deltaWriter) dataOf(f loggedFile) []byte {
	id := parquet.Int(map[string]int{"int": 32, "long": 64}[w.columns.idType])
	schema := parquet.NewSchema("t", parquet.Group{
		"col-1": parquet.Optional(id), "col-2": parquet.Optional(parquet.Int(32)), fmt.Sprint("col-k", f.keyField): parquet.Optional(parquet.Int(64)),
	})
	var data bytes.Buffer
	out := parquet.NewWriter(&data, schema, parquet.MaxRowsPerRowGroup(3))
	for _, row := range f.rows {
		var values parquet.Row
		for column, value := range []any{row[0], f.partition, row[1]} {
			stored := parquet.NullValue().Level(0, 0, column)
			if value != nil {
				stored = parquet.ValueOf(value).Level(0, 1, column)
			}
			values = append(values, stored)
		}
		_, err := out.WriteRows([]parquet.Row{values})
		must(w, err)
	}
	must(w, out.Close())
	return data.Bytes()
}

func (w *deltaWriter) change(added, removed []loggedFile) {
	var actions []dt.Object
	for _, f := range added {
		if w.written[f.name] == nil {
			w.written[f.name] = dt.With(w.table.File(f.name, w.dataOf(f)), "stats", fmt.Sprintf(`{"numRecords":%d}`, len(f.rows)))
			if w.isPartitioned {
				w.written[f.name]["partitionValues"] = dt.Object{"col-2": fmt.Sprint(f.partition)}
			}
		}
		actions = append(actions, dt.Add(w.written[f.name]))
	}
	for _, f := range removed {
		actions = append(actions, w.table.Remove(f.name))
	}
	w.commit(actions...)
}

func (w *deltaWriter) deletesByValue() bool { return false }

func (w *deltaWriter) deleteRows(f loggedFile, _ any) {
	vector := dt.Inline(f.deletedPositions()...)
	if w.chance(2) || fmt.Sprint(vector) == fmt.Sprint(w.table.Live[f.name]["deletionVector"]) {
		vector, _ = w.table.Vector(f.deletedPositions()...)
	}
	w.commit(w.table.Delete(f.name, vector)...)
}

func (w *deltaWriter) mark() func() {
	then := maps.Clone(w.table.Live)
	return func() {
		var actions []dt.Object
		for _, name := range slices.Sorted(maps.Keys(w.written)) {
			old, live := then[name], w.table.Live[name]
			if (old == nil) == (live == nil) && fmt.Sprint(old["deletionVector"]) == fmt.Sprint(live["deletionVector"]) {
				continue
			}
			if old != nil {
				actions = append(actions, dt.Add(old))
			}
			if live != nil {
				actions = append(actions, w.table.Remove(name))
			}
		}
		w.commit(actions...)
	}
}

// tidy writes a checkpoint, and may clean the log before it. A file may also be added again, as for new statistics.
func (w *deltaWriter) tidy() bool {
	if names := slices.Sorted(maps.Keys(w.table.Live)); len(names) > 0 && w.chance(3) {
		w.commit(dt.Add(dt.With(w.table.Live[oneOf(w.dice, names...)], "dataChange", false)))
		return false
	}
	w.table.Checkpoint()
	for version := range oneOf(w.dice, 0, w.table.Next-1) {
		for _, rest := range []string{"json", "checkpoint.parquet"} {
			must(w, os.RemoveAll(w.table.pathOf(dt.LogPath(version, rest))))
		}
	}
	return false
}

// icebergWriter is the logWriter of the Iceberg table s.t. It keeps data and deletes in manifests of their own, and rewrites those that lose a file.
type icebergWriter struct {
	*lake
	dice
	table     *icebergTable
	columns   loggedColumns
	written   map[string]object
	manifests []writtenManifest
	sequence  int
	names     int
}

type writtenManifest struct {
	record  object
	entries []object
}

var (
	listWithContent   = strings.Replace(manifestListSchema, `"fields": [`, `"fields": [{"name": "content", "type": "int"},`, 1)
	manifestWithAdder = strings.Replace(manifestSchema, `"fields": [`, `"fields": [{"name": "snapshot_id", "type": ["null", "long"]},`, 1)
)

func (w *icebergWriter) create(columns loggedColumns) {
	must(w, os.RemoveAll(filepath.Join(w.warehouse(), "s.db/t")))
	w.table, w.written, w.manifests, w.sequence = newIcebergTable(w.lake), map[string]object{}, nil, 0
	w.table.metadata["format-version"], w.table.metadata["table-uuid"] = 3, w.newName()
	w.setColumns(columns)
}

func (w *icebergWriter) setColumns(c loggedColumns) {
	w.columns = c
	w.table.setColumns(icebergField(1, "id", c.idType), icebergField(2, "p", "int"), icebergField(c.keyField, c.keyName, "long"))
}

func (w *icebergWriter) alter(columns loggedColumns) {
	w.setColumns(columns)
	w.table.publish()
}

func (w *icebergWriter) newName() string {
	w.names++
	return fmt.Sprintf("%02x-%d", w.IntN(256), w.names)
}

func (w *icebergWriter) addManifest(entries []object) {
	if len(entries) == 0 {
		return
	}
	path, data := "metadata/m"+w.newName()+".avro", w.table.avroFile(manifestWithAdder, entries)
	w.table.put(path, data)
	w.manifests = append(w.manifests, writtenManifest{entries: entries, record: object{
		"manifest_path": w.table.home + "/" + path, "manifest_length": len(data), "partition_spec_id": 0, "content": min(1, entries[0]["data_file"].(object)["content"].(int)),
		"sequence_number": w.sequence, "added_snapshot_id": w.sequence, "added_files_count": len(entries), "existing_files_count": 0,
	}})
}

// commit adds files of one content, and removes those that pass a test.
func (w *icebergWriter) commit(added []object, isRemoved func(file object) bool) {
	w.sequence++
	old := w.manifests
	w.manifests = nil
	for _, m := range old {
		kept := slices.DeleteFunc(slices.Clone(m.entries), func(e object) bool { return isRemoved != nil && isRemoved(e["data_file"].(object)) })
		if len(kept) == len(m.entries) {
			w.manifests = append(w.manifests, m)
		} else {
			w.addManifest(asExisting(kept))
		}
	}
	var entries, records []object
	for _, file := range added {
		entries = append(entries, object{"status": 1, "snapshot_id": w.sequence, "sequence_number": w.sequence, "data_file": file})
	}
	w.addManifest(entries)
	for _, m := range w.manifests {
		records = append(records, m.record)
	}
	t, list := w.table, "metadata/list"+w.newName()+".avro"
	t.put(list, t.avroFile(listWithContent, records))
	t.snapshots = append(t.snapshots, object{"snapshot-id": w.sequence, "schema-id": t.metadata["current-schema-id"], "manifest-list": t.home + "/" + list})
	t.metadata["snapshots"], t.metadata["current-snapshot-id"] = t.snapshots, w.sequence
	t.publish()
}

func asExisting(entries []object) (existing []object) {
	for _, e := range entries {
		existing = append(existing, with(maps.Clone(e), "status", 0))
	}
	return existing
}

func (w *icebergWriter) change(added, removed []loggedFile) {
	var files []object
	for _, f := range added {
		if w.written[f.name] == nil {
			id := map[string]types.Kind{"int": types.Integer, "long": types.BigInt}[w.columns.idType]
			file := orctest.File{Columns: []types.Field{field("id", id), field(w.columns.keyName, types.BigInt)}}
			for _, row := range f.rows {
				file.Rows = append(file.Rows, row[:])
			}
			w.written[f.name] = w.table.orcFile(f.name, f.partition, file, 1, f.keyField)
		}
		files = append(files, w.written[f.name])
	}
	w.commit(files, func(file object) bool {
		return slices.ContainsFunc(removed, func(f loggedFile) bool {
			path := w.written[f.name]["file_path"]
			return file["file_path"] == path || file["referenced_data_file"] == path
		})
	})
}

func (w *icebergWriter) deletesByValue() bool { return true }

func (w *icebergWriter) deleteRows(f loggedFile, id any) {
	if id != nil {
		w.commit([]object{comparing(w.table.ids(w.newName(), f.partition, id.(int)), 1)}, nil)
		return
	}
	positions := f.deletedPositions()
	var file object
	if len(positions) == 1 && w.chance(2) {
		file = w.table.deletes(w.newName(), f.partition, f.name, int(positions[0]))
	} else {
		file = w.table.vector(w.newName(), f.partition, f.name, positions...)
	}
	w.commit([]object{file}, func(file object) bool { return file["referenced_data_file"] == w.written[f.name]["file_path"] })
}

func (w *icebergWriter) mark() func() {
	manifests, snapshot := w.manifests, w.table.metadata["current-snapshot-id"]
	return func() {
		w.manifests, w.table.metadata["current-snapshot-id"] = manifests, snapshot
		w.table.publish()
	}
}

// tidy merges the manifests of data files, or expires all snapshots but the current one.
func (w *icebergWriter) tidy() bool {
	t := w.table
	if w.chance(3) {
		t.snapshots = slices.DeleteFunc(t.snapshots, func(s object) bool {
			if s["snapshot-id"] == t.metadata["current-snapshot-id"] {
				return false
			}
			must(w, os.Remove(t.pathOf(strings.TrimPrefix(s["manifest-list"].(string), t.home))))
			return true
		})
		t.metadata["snapshots"] = t.snapshots
		t.publish()
		return true
	}
	var merged []object
	w.manifests = slices.DeleteFunc(slices.Clone(w.manifests), func(m writtenManifest) bool {
		if m.record["content"] == 0 {
			merged = append(merged, m.entries...)
		}
		return m.record["content"] == 0
	})
	w.addManifest(asExisting(merged))
	w.commit(nil, nil)
	return false
}

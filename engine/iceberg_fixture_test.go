package engine

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
)

type object = map[string]any

// The table s.t was written at icebergHome, and has been copied into the warehouse.
const icebergHome = "hdfs://old/lake/t"

const (
	manifestListSchema = `{"type": "record", "name": "manifest_file", "fields": [
		{"name": "manifest_path", "type": "string"}, {"name": "manifest_length", "type": "long"},
		{"name": "partition_spec_id", "type": "int"}, {"name": "sequence_number", "type": "long"},
		{"name": "added_snapshot_id", "type": "long"},
		{"name": "added_files_count", "type": "int"}, {"name": "existing_files_count", "type": "int"}]}`
	manifestSchema = `{"type": "record", "name": "manifest_entry", "fields": [
		{"name": "status", "type": "int"}, {"name": "sequence_number", "type": ["null", "long"]},
		{"name": "data_file", "type": {"type": "record", "name": "r2", "fields": [
			{"name": "content", "type": "int"}, {"name": "file_path", "type": "string"}, {"name": "file_format", "type": "string"},
			{"name": "partition", "type": {"type": "record", "name": "r102", "fields": [{"name": "p", "type": ["null", "int", "string"]}]}},
			{"name": "record_count", "type": "long"}, {"name": "file_size_in_bytes", "type": "long"},
			{"name": "lower_bounds", "type": ["null", {"type": "array", "logicalType": "map", "items":
				{"type": "record", "name": "bound", "fields": [{"name": "key", "type": "int"}, {"name": "value", "type": "bytes"}]}}]},
			{"name": "upper_bounds", "type": ["null", {"type": "array", "logicalType": "map", "items": "bound"}]},
			{"name": "null_value_counts", "default": null, "type": ["null", {"type": "array", "items":
				{"type": "record", "name": "count", "fields": [{"name": "key", "type": "int"}, {"name": "value", "type": "long"}]}}]},
			{"name": "equality_ids", "default": null, "type": ["null", {"type": "array", "items": "int"}]},
			{"name": "content_offset", "default": null, "type": ["null", "long"]},
			{"name": "content_size_in_bytes", "default": null, "type": ["null", "long"]},
			{"name": "referenced_data_file", "type": ["null", "string"]}]}}]}`
)

// icebergTable writes s.t. It starts with the columns 1: id and 2: p, and is partitioned by p.
type icebergTable struct {
	*lake
	home      string // as the metadata records it
	put       func(path string, data []byte)
	metadata  object
	version   int
	manifests []object
	snapshots []object
	files     int
	spec      int // of the next commit
}

func newIcebergTable(l *lake) *icebergTable {
	t := &icebergTable{lake: l, home: icebergHome, metadata: object{"format-version": 2, "table-uuid": "u", "location": icebergHome}}
	t.put = func(path string, data []byte) { l.write("s.db/t/"+path, data) }
	t.setColumns(icebergField(1, "id", "long"), icebergField(2, "p", "int"))
	t.partitionBy("identity", 2)
	return t
}

func icebergField(id int, name string, of any) object {
	return object{"id": id, "name": name, "type": of}
}

func icebergStruct(fields ...object) object { return object{"type": "struct", "fields": fields} }

func (t *icebergTable) partitionBy(transform string, source int) {
	t.metadata["partition-specs"] = []object{{"spec-id": 0, "fields": []object{{"name": "p", "transform": transform, "source-id": source}}}}
}

func (t *icebergTable) setColumns(fields ...object) {
	schemas, _ := t.metadata["schemas"].([]object)
	t.metadata["current-schema-id"] = len(schemas)
	t.metadata["schemas"] = append(schemas, object{"type": "struct", "schema-id": len(schemas), "fields": fields})
}

func (t *icebergTable) metadataJSON() []byte {
	data, err := json.Marshal(t.metadata)
	must(t, err)
	return data
}

// publish writes the next metadata file, and a hint that names it.
func (t *icebergTable) publish() {
	t.version++
	name := fmt.Sprintf("%05d-a.metadata.json", t.version)
	t.put("metadata/"+name, t.metadataJSON())
	t.put("metadata/version-hint.text", []byte(name))
}

// avroFile has a block for each record.
func (t *icebergTable) avroFile(schema string, records []object) []byte {
	var out bytes.Buffer
	w, err := ocf.NewWriter(&out, avro.MustParse(schema))
	must(t, err)
	for _, record := range records {
		must(t, w.Encode(record))
		must(t, w.Flush())
	}
	must(t, w.Close())
	return out.Bytes()
}

// commit adds snapshot N, with the manifest mN.avro and the list listN.avro.
func (t *icebergTable) commit(files ...object) {
	n := len(t.snapshots) + 1
	var entries []object
	live := 0
	for _, file := range files {
		entry := object{"status": 1, "sequence_number": file["sequence"], "data_file": file}
		if file["removed"] == nil {
			live++
		} else {
			entry["status"] = 2
		}
		entries = append(entries, entry)
	}
	t.files += live
	manifest, list := fmt.Sprintf("metadata/m%d.avro", n), fmt.Sprintf("metadata/list%d.avro", n)
	data := t.avroFile(manifestSchema, entries)
	t.put(manifest, data)
	t.manifests = append(t.manifests, object{
		"manifest_path": t.home + "/" + manifest, "manifest_length": len(data), "partition_spec_id": t.spec,
		"sequence_number": n, "added_snapshot_id": n, "added_files_count": live, "existing_files_count": 0,
	})
	t.put(list, t.avroFile(manifestListSchema, t.manifests))
	t.snapshots = append(t.snapshots, object{
		"snapshot-id": n, "schema-id": t.metadata["current-schema-id"], "manifest-list": t.home + "/" + list,
		"summary": object{"total-data-files": strconv.Itoa(t.files)},
	})
	t.metadata["snapshots"], t.metadata["current-snapshot-id"] = t.snapshots, n
	t.publish()
}

// orcFile writes a file whose columns have the given field IDs, in pre-order, and returns its entry.
func (t *icebergTable) orcFile(name string, partition int, file orctest.File, ids ...int) object {
	file.Type, file.StripeRows, file.GroupRows = map[int]orctest.Message{}, 4, 2
	for i, id := range ids {
		pair := orctest.Message{}.Bytes(1, []byte("iceberg.id")).Bytes(2, []byte(strconv.Itoa(id)))
		file.Type[i+1] = orctest.Message{}.Bytes(7, pair)
	}
	return t.anyFile(name, partition, file.Bytes(), len(file.Rows))
}

func (t *icebergTable) anyFile(name string, partition int, data []byte, rows int) object {
	t.put("data/"+name, data)
	return object{
		"content": 0, "file_path": t.home + "/data/" + name, "file_format": "ORC", "partition": object{"p": partition},
		"record_count": rows, "file_size_in_bytes": len(data), "lower_bounds": nil, "upper_bounds": nil, "referenced_data_file": nil,
	}
}

// ids writes a file with just id, as an integer. The ids ascend.
func (t *icebergTable) ids(name string, partition int, ids ...int) object {
	file := orctest.File{Columns: []types.Field{field("id", types.Integer)}}
	for _, id := range ids {
		file.Rows = append(file.Rows, []any{id})
	}
	bound := func(id int) []byte { return binary.LittleEndian.AppendUint32(nil, uint32(id)) }
	return withBounds(t.orcFile(name, partition, file, 1), 1, bound(ids[0]), bound(ids[len(ids)-1]))
}

func withBounds(file object, id int, lower, upper []byte) object {
	file["lower_bounds"], file["upper_bounds"] = []object{{"key": id, "value": lower}}, []object{{"key": id, "value": upper}}
	return file
}

const deletedPathID = 2147483546

func (t *icebergTable) deletes(name string, partition int, target string, positions ...int) object {
	file := orctest.File{Columns: []types.Field{field("file_path", types.Varchar), field("pos", types.BigInt)}}
	for _, position := range positions {
		file.Rows = append(file.Rows, []any{t.home + "/data/" + target, position})
	}
	return with(t.orcFile(name, partition, file, deletedPathID, deletedPathID-1), "content", 1)
}

func with(file object, key string, value any) object {
	file[key] = value
	return file
}

// withDeletes has the ids 1 to 4, 6 to 8 and 21.
func withDeletes(t *icebergTable) *icebergTable {
	t.commit(t.ids("a", 1, span(0, 10)...), t.ids("b", 2, 20, 21))
	t.commit(t.deletes("da", 1, "a", 0, 5, 9), t.deletes("db", 2, "b", 0))
	return t
}

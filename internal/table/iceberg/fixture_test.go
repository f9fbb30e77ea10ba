package iceberg

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/twmb/avro"
	"github.com/twmb/avro/ocf"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

type object = map[string]any

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantFailure(t *testing.T, err, kind error, words string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want an error of the kind %q with %q", err, kind, words)
	}
}

// memoryStore holds files by their paths. Like S3, it notices a wrong size only when a file is read.
type memoryStore struct {
	storage.Store
	files map[string][]byte
	stats int
}

func (s *memoryStore) ReadFile(_ context.Context, path string) ([]byte, string, error) {
	data, found := s.files[path]
	if !found {
		return nil, "", fault.InFile(fs.ErrNotExist, path)
	}
	return data, "", nil
}

func (s *memoryStore) Stat(ctx context.Context, path string) (storage.Entry, error) {
	s.stats++
	data, _, err := s.ReadFile(ctx, path)
	return storage.Entry{Identity: storage.Identity{Size: int64(len(data))}}, err
}

func (s *memoryStore) Open(_ context.Context, path string, want storage.Identity) (storage.File, error) {
	return memoryFile{s.files[path], want.Size}, nil
}

type memoryFile struct {
	data []byte
	want int64
}

func (f memoryFile) ReadAt(p []byte, offset int64) error {
	if int64(len(f.data)) != f.want {
		return fault.ErrChanged
	}
	if copy(p, f.data[offset:]) < len(p) {
		return io.ErrUnexpectedEOF
	}
	return nil
}

func (memoryFile) Check() error     { return nil }
func (memoryFile) BytesRead() int64 { return 0 }
func (memoryFile) Close()           {}

const (
	listSchema = `{"type": "record", "name": "manifest_file", "fields": [
		{"name": "manifest_path", "type": "string"}, {"name": "manifest_length", "type": "long"},
		{"name": "partition_spec_id", "type": "int"}, {"name": "sequence_number", "type": "long"},
		{"name": "added_snapshot_id", "type": "long"},
		{"name": "added_files_count", "type": ["null", "int"]}, {"name": "existing_files_count", "type": "int"}]}`
	entrySchema = `{"type": "record", "name": "manifest_entry", "fields": [
		{"name": "status", "type": "int"}, {"name": "sequence_number", "type": ["null", "long"]},
		{"name": "snapshot_id", "type": ["null", "long"]},
		{"name": "data_file", "type": {"type": "record", "name": "r2", "fields": [
			{"name": "content", "type": "int"}, {"name": "file_path", "type": "string"}, {"name": "file_format", "type": "string"},
			{"name": "partition", "type": %s},
			{"name": "record_count", "type": "long"}, {"name": "file_size_in_bytes", "type": "long"},
			{"name": "null_value_counts", "type": ["null", {"type": "array", "items":
				{"type": "record", "name": "count", "fields": [{"name": "key", "type": "int"}, {"name": "value", "type": "long"}]}}]},
			{"name": "lower_bounds", "type": ["null", {"type": "array", "items":
				{"type": "record", "name": "bound", "fields": [{"name": "key", "type": "int"}, {"name": "value", "type": "bytes"}]}}]},
			{"name": "upper_bounds", "type": ["null", {"type": "array", "items": "bound"}]},
			{"name": "referenced_data_file", "type": ["null", "string"]}]}}]}`
	partitionRecord = `{"type": "record", "name": "r102", "fields": [{"name": "p", "type": ["null", "int"]}]}`
)

// madeTable writes a table with the columns 1: id and 2: p. Its spec 0 has p's identity, and its spec 1 a void field.
type madeTable struct {
	*testing.T
	memoryStore
	// The table lies at home. Its manifests begin each path with prefix.
	home, prefix    string
	partitionSchema string
	spec            int
	metadata        object
	summary         object
	manifests       []object
}

func newMadeTable(t *testing.T, home string) *madeTable {
	m := &madeTable{T: t, home: home, prefix: home, partitionSchema: partitionRecord, summary: object{}}
	m.files = map[string][]byte{}
	m.metadata = object{
		"format-version": 2, "table-uuid": "u", "location": home, "current-snapshot-id": 1,
		"partition-specs": []object{specOf(0, identity, 2), specOf(1, "void", 2)},
	}
	m.setColumns(column(1, "id", "long"), column(2, "p", "int"))
	return m
}

func specOf(id int, transform string, source int) object {
	return object{"spec-id": id, "fields": []object{{"name": "p", "transform": transform, "source-id": source}}}
}

func column(id int, name string, of any) object { return object{"id": id, "name": name, "type": of} }

func structOf(fields ...object) object { return object{"type": "struct", "fields": fields} }

func (m *madeTable) setColumns(fields ...object) {
	m.metadata["schemas"] = []object{structOf(fields...)}
}

func with(o object, key string, value any) object {
	o[key] = value
	return o
}

func withBounds(file object, id int, lower, upper string) object {
	file["lower_bounds"] = []object{{"key": id, "value": []byte(lower)}}
	return with(file, "upper_bounds", []object{{"key": id, "value": []byte(upper)}})
}

// avroFile has a block for each record.
func avroFile(schema string, records []object, options ...ocf.WriterOpt) []byte {
	var out bytes.Buffer
	w := must(ocf.NewWriter(&out, avro.MustParse(schema), append(options, ocf.WithBlockCount(1))...))
	for _, record := range records {
		must(0, w.Encode(record))
	}
	must(0, w.Close())
	return out.Bytes()
}

// commit adds the manifest mN.avro, whose sequence number is N, and returns its record in the list.
func (m *madeTable) commit(files ...object) object {
	var entries []object
	for _, file := range files {
		entry := object{"status": statusAdded, "sequence_number": file["sequence"], "snapshot_id": file["snapshot"], "data_file": file}
		if file["status"] != nil {
			entry["status"] = file["status"]
		}
		entries = append(entries, entry)
	}
	n := len(m.manifests) + 1
	name := fmt.Sprintf("/metadata/m%d.avro", n)
	data := avroFile(fmt.Sprintf(entrySchema, m.partitionSchema), entries)
	m.files[m.home+name] = data
	m.manifests = append(m.manifests, object{
		"manifest_path": m.prefix + name, "manifest_length": len(data), "partition_spec_id": m.spec,
		"sequence_number": n, "added_snapshot_id": n, "added_files_count": len(files), "existing_files_count": 0,
	})
	return m.manifests[n-1]
}

// parquetEntry writes a file below data/ in the partition p = 1.
func parquetEntry[T any](m *madeTable, name string, rows ...T) object {
	var data bytes.Buffer
	must(0, parquet.Write(&data, rows, parquet.CreatedBy("parquet-mr", "1.13.1", "0")))
	m.files[m.home+"/data/"+name] = data.Bytes()
	return object{
		"content": contentData, "file_path": m.prefix + "/data/" + name, "file_format": "PARQUET", "partition": object{"p": 1},
		"record_count": len(rows), "file_size_in_bytes": data.Len(),
		"null_value_counts": nil, "lower_bounds": nil, "upper_bounds": nil, "referenced_data_file": nil,
	}
}

func (m *madeTable) ids(name string, ids ...int64) object {
	type row struct {
		ID int64 `parquet:"id,id(1)"`
	}
	var rows []row
	for _, id := range ids {
		rows = append(rows, row{id})
	}
	return parquetEntry(m, name, rows...)
}

func (m *madeTable) deletes(name, target string, positions ...int64) object {
	type row struct {
		Path     string `parquet:"file_path"`
		Position int64  `parquet:"pos"`
	}
	var rows []row
	for _, position := range positions {
		rows = append(rows, row{m.prefix + "/data/" + target, position})
	}
	return with(parquetEntry(m, name, rows...), "content", contentPositionDeletes)
}

func (m *madeTable) open() (*loadedTable, error) {
	m.files[m.home+"/metadata/list.avro"] = avroFile(listSchema, m.manifests)
	m.metadata["snapshots"] = []object{{"snapshot-id": 1, "manifest-list": m.prefix + "/metadata/list.avro", "summary": m.summary}}
	file := metadataFile{Path: m.home + "/metadata/v1.metadata.json"}
	m.files[file.Path] = must(json.Marshal(m.metadata))
	file.Size = int64(len(m.files[file.Path]))
	r := &reader{store: &m.memoryStore, threads: 1, cache: memory.NewCache[any, any](1 << 20)}
	parsed, err := r.metadataIn(m.Context(), file)
	if err != nil {
		return nil, err
	}
	return r.open(m.Context(), tableVersion{metadata: parsed, file: file.Path, home: m.home}, nil)
}

// openedFile is a data file as its table reads it.
type openedFile struct {
	storage.File
	*format.Tail
	columns []*format.Column
}

func (m *madeTable) openFile(t *loadedTable, f *dataFile) (*openedFile, error) {
	path := f.Path
	if !storage.IsAbsolute(path) {
		path = storage.Join(t.Path, path)
	}
	file, size, err := f.Open(m.Context(), &m.memoryStore, path)
	if err != nil {
		return nil, err
	}
	tail, err := format.ReadTail(file, size)
	if err != nil {
		return nil, err
	}
	tail, err = f.Project(tail)
	return &openedFile{file, tail, f.Stored(must(format.ParseSchema(tail.EncodedSchema)))}, err
}

// find returns the column behind a name such as s.a.
func (f *openedFile) find(t *loadedTable, name string) *format.Column {
	c := &format.Column{Type: t.root.sqlType, Children: f.columns}
	for part := range strings.SplitSeq(name, ".") {
		if c != nil {
			c = c.Children[types.FindField(c.Type.Fields, part)]
		}
	}
	return c
}

// read returns the values of a column in the rows of a file that are not deleted.
func (m *madeTable) read(t *loadedTable, f *dataFile, name string) (texts []string, err error) {
	deleted, err := f.Deletes.Among(m.Context(), table.StripeRows{To: f.Rows, Hold: func(int) error { return nil }})
	if err != nil {
		return nil, err
	}
	file, err := m.openFile(t, f)
	if err != nil {
		return nil, err
	}
	v := new(vector.Vector)
	v.Fill(types.Of(types.Unknown), types.Value{Null: true}, int(f.Rows))
	if c := file.find(t, name); c != nil {
		reader, err := must(file.OpenStripe(file, 0, nil)).Reader(c, &format.Room{Bytes: 1 << 20})
		if err != nil {
			return nil, err
		}
		if err := reader.Read(v, 0, int(f.Rows), nil); err != nil {
			return nil, err
		}
	}
	for i := range v.Len {
		switch {
		case slices.Contains(deleted, int64(i)):
		case v.IsNull(i):
			texts = append(texts, "NULL")
		default:
			texts = append(texts, string(v.AppendText(nil, i)))
		}
	}
	return texts, nil
}

// values returns a column of the whole table, with spaces between.
func (m *madeTable) values(name string) (string, error) {
	t, err := m.open()
	if err != nil {
		return "", err
	}
	var all []string
	for _, f := range t.Files {
		texts, err := m.read(t, f, name)
		if err != nil {
			return "", err
		}
		all = append(all, texts...)
	}
	return strings.Join(all, " "), nil
}

func (m *madeTable) want(name, want string) {
	m.Helper()
	if got, err := m.values(name); got != want || err != nil {
		m.Errorf("%s: got %s and %v, want %s", name, strconv.Quote(got), err, strconv.Quote(want))
	}
}

func (m *madeTable) wantFailure(name string, kind error, words string) {
	m.Helper()
	_, err := m.values(name)
	wantFailure(m.T, err, kind, words)
}

// Package deltatest writes Delta tables for tests, from the protocol's text and apart from the code that reads them.
package deltatest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/parquet-go/parquet-go"
)

// Object is a JSON object.
type Object = map[string]any

// Table is a table that is being written. It starts with the one column id, a bigint.
type Table struct {
	// Put stores a file, whose path is relative to the table.
	Put func(path string, data []byte)
	// Protocol and Metadata go into the next commit if it is the first, and into each checkpoint.
	Protocol, Metadata Object
	// Next is the version of the next commit.
	Next int
	// Live has the add action of each file, by its path.
	Live map[string]Object
}

// New returns a table without commits.
func New(put func(path string, data []byte)) *Table {
	t := &Table{Put: put, Live: map[string]Object{}}
	t.Protocol = Object{"minReaderVersion": 3, "minWriterVersion": 7, "readerFeatures": []string{"deletionVectors", "columnMapping"}}
	t.Metadata = Object{"id": "table-1", "format": Object{"provider": "parquet"}, "partitionColumns": []string{}, "configuration": Object{}}
	t.Columns(Field("id", "long"))
	return t
}

// Field returns a field of a struct.
func Field(name string, of any) Object {
	return Object{"name": name, "type": of, "nullable": true, "metadata": Object{}}
}

// Mapped returns a field of a table with column mapping.
func Mapped(name string, of any, physical string, id int) Object {
	return With(Field(name, of), "metadata", Object{"delta.columnMapping.physicalName": physical, "delta.columnMapping.id": id})
}

// Struct returns the type of one.
func Struct(fields ...Object) Object { return Object{"type": "struct", "fields": fields} }

// With returns a copy of an object with one more entry.
func With(o Object, key string, value any) Object {
	o = maps.Clone(o)
	o[key] = value
	return o
}

// Columns changes the schema, and returns the action that says so.
func (t *Table) Columns(fields ...Object) Object {
	t.Metadata = With(t.Metadata, "schemaString", string(JSON(Struct(fields...))))
	return Object{"metaData": t.Metadata}
}

// JSON returns the text of a value.
func JSON(value any) []byte { return must(json.Marshal(value)) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Parquet returns a file with some rows.
func Parquet[T any](rows ...T) []byte {
	var file bytes.Buffer
	must(0, parquet.Write(&file, rows))
	return file.Bytes()
}

// File stores a data file, and returns what an add action says of it.
func (t *Table) File(path string, data []byte) Object {
	t.Put(path, data)
	return Object{"path": path, "size": len(data), "modificationTime": 1000, "partitionValues": Object{}, "dataChange": true}
}

// IDs is File for the column id, with statistics.
func (t *Table) IDs(path string, ids ...int64) Object {
	type row struct {
		ID int64 `parquet:"id"`
	}
	var rows []row
	for _, id := range ids {
		rows = append(rows, row{id})
	}
	stats := Object{"numRecords": len(ids), "minValues": Object{"id": slices.Min(ids)}, "maxValues": Object{"id": slices.Max(ids)}, "nullCount": Object{"id": 0}}
	return With(t.File(path, Parquet(rows...)), "stats", string(JSON(stats)))
}

// Add returns the action that adds a file.
func Add(file Object) Object { return Object{"add": file} }

// Remove returns the action that removes a live file.
func (t *Table) Remove(path string) Object {
	return Object{"remove": Object{"path": path, "deletionVector": t.Live[path]["deletionVector"], "dataChange": true}}
}

// Delete returns the actions that give a live file another deletion vector.
func (t *Table) Delete(path string, vector Object) []Object {
	return []Object{Add(With(t.Live[path], "deletionVector", vector)), t.Remove(path)}
}

// LogPath returns the path of a file of a version, given what follows the number.
func LogPath(version int, rest string) string {
	return fmt.Sprintf("_delta_log/%020d.%s", version, rest)
}

// Commit writes the next version.
func (t *Table) Commit(actions ...Object) {
	if t.Next == 0 {
		actions = append([]Object{{"protocol": t.Protocol}, {"metaData": t.Metadata}}, actions...)
	}
	for _, action := range actions {
		if file, isRemoval := action["remove"].(Object); isRemoval {
			delete(t.Live, file["path"].(string))
		}
	}
	for _, action := range actions {
		if file, isAdd := action["add"].(Object); isAdd {
			t.Live[file["path"].(string)] = file
		}
	}
	t.Put(LogPath(t.Next, "json"), Lines(actions...))
	t.Next++
}

// Lines returns actions as a commit has them.
func Lines(actions ...Object) (lines []byte) {
	for _, action := range actions {
		lines = append(append(lines, JSON(action)...), '\n')
	}
	return lines
}

// State returns the actions of a checkpoint: the protocol, the metadata and the live files.
func (t *Table) State() []Object {
	actions := []Object{{"protocol": t.Protocol}, {"metaData": t.Metadata}}
	for _, path := range slices.Sorted(maps.Keys(t.Live)) {
		actions = append(actions, Add(t.Live[path]))
	}
	return actions
}

// Checkpoint writes one for the last version, and notes it as the last.
func (t *Table) Checkpoint() {
	t.Put(LogPath(t.Next-1, "checkpoint.parquet"), CheckpointFile(t.State()...))
	t.Put("_delta_log/_last_checkpoint", JSON(Object{"version": t.Next - 1, "size": len(t.Live) + 2}))
}

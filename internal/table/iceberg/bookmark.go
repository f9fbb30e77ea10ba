package iceberg

import (
	"cmp"
	"context"
	"encoding/json"
	"math"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// bookmark names a snapshot. Indexes store it as JSON.
type bookmark struct {
	Table        string `json:"table-uuid"`
	Snapshot     int64  `json:"snapshot-id"`
	ManifestList string `json:"manifest-list"`
	// Location is the one that the paths in the notes start from.
	Location string `json:"location"`
	// Schema gave the partition values in the notes their types.
	Schema int   `json:"schema-id"`
	Rows   int64 `json:"rows"`
}

func (s tableSnapshot) Bookmark(context.Context) (string, error) {
	t := s.read
	if t.snapshot == nil || t.snapshot.ManifestList == "" || t.hasMixedManifest {
		return "", nil
	}
	encoded, err := json.Marshal(bookmark{t.metadata.UUID, t.snapshot.ID, t.snapshot.ManifestList, t.metadata.Location, t.metadata.SchemaID, t.rows})
	return string(encoded), err
}

// note is what an index keeps of a data file's entry, as JSON.
type note struct {
	// Path is the recorded one, unless that is the file's path below the table's recorded location.
	Path      []byte       `json:"f,omitempty"`
	Size      int64        `json:"s"`
	Rows      int64        `json:"r"`
	Sequence  int64        `json:"n"`
	AddedBy   int64        `json:"a"`
	Spec      int          `json:"i,omitempty"`
	Partition []notedValue `json:"p,omitempty"`
}

// notedValue is a types.Value in a form that JSON keeps exactly.
type notedValue struct {
	Null  bool   `json:"null,omitempty"`
	Int   int64  `json:"int,omitempty"`
	Float uint64 `json:"float,omitempty"`
	High  int64  `json:"high,omitempty"`
	Low   uint64 `json:"low,omitempty"`
	Text  []byte `json:"text,omitempty"`
}

func (t *loadedTable) usualPath(name string) string { return storage.Join(t.metadata.Location, name) }

func (s tableSnapshot) NoteOf(f *table.File) string {
	data := dataFileOf(f)
	n := note{Size: data.Size, Rows: data.Rows, Sequence: data.sequence, AddedBy: data.addedBy, Spec: data.partition.specID}
	if data.recordedPath != s.read.usualPath(data.Path) {
		n.Path = []byte(data.recordedPath)
	}
	for _, v := range data.partition.values {
		n.Partition = append(n.Partition, notedValue{v.Null, v.Int, math.Float64bits(v.Float), v.Wide.Hi, v.Wide.Lo, []byte(v.Text)})
	}
	encoded, _ := json.Marshal(n) // it has only numbers and bytes
	return string(encoded)
}

// entryOfNote returns an entry without bounds.
func (t *loadedTable) entryOfNote(noted table.NotedFile) (*entry, error) {
	var n note
	if err := json.Unmarshal([]byte(noted.Note), &n); err != nil {
		return nil, err
	}
	spec, found := t.metadata.specWith(n.Spec)
	if !found || len(spec.Fields) != len(n.Partition) {
		return nil, corrupt("the metadata no longer has partition spec %d", n.Spec)
	}
	p := &partition{specID: spec.ID, fields: spec.Fields}
	for _, v := range n.Partition {
		p.values = append(p.values, types.Value{Null: v.Null, Int: v.Int, Float: math.Float64frombits(v.Float), Wide: types.Int128{Hi: v.High, Lo: v.Low}, Text: string(v.Text)})
	}
	p.setKey()
	e := &entry{recordedPath: cmp.Or(string(n.Path), t.usualPath(noted.Path)), sequence: n.Sequence, addedBy: n.AddedBy, partition: p}
	e.Size, e.Rows = n.Size, n.Rows
	return e, nil
}

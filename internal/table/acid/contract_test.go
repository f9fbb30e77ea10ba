package acid_test

import (
	"fmt"
	"testing"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
	"github.com/minisql/minisql/internal/table/tabletest"
)

// writer makes a delta for each write, below folder.
type writer struct {
	disk   *tabletest.Disk
	folder string
	writes int
}

const (
	insertEvent, deleteEvent = 0, 2
	firstBucket              = 1 << 29
)

func (w *writer) commit(prefix string, events [][]any) {
	number := func(name string, kind types.Kind) types.Field { return types.Field{Name: name, Type: types.Of(kind)} }
	row := &types.Type{Kind: types.Struct, Fields: []types.Field{number("id", types.BigInt)}}
	file := orctest.File{Rows: events, Columns: []types.Field{
		number("operation", types.Integer), number("originalTransaction", types.BigInt), number("bucket", types.Integer),
		number("rowId", types.BigInt), number("currentTransaction", types.BigInt), {Name: "row", Type: row},
	}}
	w.disk.Write(fmt.Sprintf("%s/%s_%07d_%07[3]d_0000/bucket_00000", w.folder, prefix, w.writes), string(file.Bytes()))
}

func (w *writer) Append(ids ...int64) {
	w.writes++
	var events [][]any
	for row, id := range ids {
		events = append(events, []any{insertEvent, w.writes, firstBucket, row, w.writes, []any{id}})
	}
	w.commit("delta", events)
}

func (w *writer) DeleteFirst() {
	w.writes++
	w.commit("delete_delta", [][]any{{deleteEvent, 1, firstBucket, 0, w.writes, nil}})
}

func TestContract(t *testing.T) {
	for name, partition := range map[string]string{"Unpartitioned": "", "Partitioned": "/k=1"} {
		t.Run(name, func(t *testing.T) {
			tabletest.Run(t, func(d *tabletest.Disk, dir string) tabletest.Writer { return &writer{disk: d, folder: dir + partition} })
		})
	}
}

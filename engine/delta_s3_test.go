package engine

import (
	"fmt"
	"testing"

	"github.com/minisql/minisql/internal/storage"
	dt "github.com/minisql/minisql/internal/table/delta/deltatest"
)

func TestS3DeltaTakesFewRequests(t *testing.T) {
	store := storage.New(storage.Settings{})
	l := newLakeOn(t, Config{Warehouse: s3Folder(t), Schema: "s", NoIndex: true}, store)
	home := l.config.Warehouse + "/s.db/t/"
	d := dt.New(func(path string, data []byte) { must(t, store.WriteFile(t.Context(), home+path, data)) })
	for id := range int64(20) {
		d.Commit(dt.Add(d.IDs(fmt.Sprint("f", id), 2*id, 2*id+1)))
	}
	d.Checkpoint()
	vector, _ := d.Vector(0)
	d.Commit(d.Delete("f3", vector)...)
	// The folder, the hint, the log, its checkpoint and a commit; then the data file's tail, its vector and its rows.
	// Later, only the log, the vector and the rows.
	for _, requests := range []int64{8, 3} {
		if r := l.want("SELECT id FROM t WHERE id IN (6, 7)", "7"); r.Requests != requests {
			t.Errorf("took %d requests, want %d", r.Requests, requests)
		}
	}

	d.Commit(dt.Add(dt.With(d.Live["f1"], "path", "file:///etc/hosts")))
	l.wantError("SELECT * FROM t", ErrUnsupported, "local path")
	entries, err := store.List(t.Context(), home+"_delta_log", storage.ListOptions{})
	must(t, err)
	for _, entry := range entries {
		must(t, store.Remove(t.Context(), home+"_delta_log/"+entry.Name))
	}
	must(t, store.Remove(t.Context(), home+"_delta_log"))
	must(t, store.WriteFile(t.Context(), home+".hoodie/hoodie.properties", nil))
	l.wantError("SELECT * FROM t", ErrUnsupported, "Hudi")
}

package delta_test

import (
	"fmt"
	"testing"

	_ "github.com/minisql/minisql/internal/builtin"
	"github.com/minisql/minisql/internal/table/delta/deltatest"
	"github.com/minisql/minisql/internal/table/tabletest"
)

type writer struct{ *deltatest.Table }

func (w writer) Append(ids ...int64) {
	w.Commit(deltatest.Add(w.IDs(fmt.Sprint("data/", w.Next), ids...)))
}

func (w writer) DeleteFirst() {
	vector, _ := w.Vector(0)
	w.Commit(w.Delete("data/0", vector)...)
	w.Checkpoint()
}

func TestContract(t *testing.T) {
	tabletest.Run(t, func(d *tabletest.Disk, dir string) tabletest.Writer {
		return writer{deltatest.New(func(path string, data []byte) { d.Write(dir+"/"+path, string(data)) })}
	})
}

package hive_test

import (
	"fmt"
	"testing"

	"github.com/minisql/minisql/internal/table/tabletest"
)

// writer gives each file a partition. Hive deletes a row by writing its file again.
type writer struct {
	disk  *tabletest.Disk
	dir   string
	files [][]int64
}

func (w *writer) write(number int) {
	w.disk.Write(fmt.Sprintf("%s/k=%d/data", w.dir, number), tabletest.DataFile(w.files[number]...))
}

func (w *writer) Append(ids ...int64) {
	w.files = append(w.files, ids)
	w.write(len(w.files) - 1)
}

func (w *writer) DeleteFirst() {
	w.files[0] = w.files[0][1:]
	w.write(0)
}

func TestContract(t *testing.T) {
	tabletest.Run(t, func(d *tabletest.Disk, dir string) tabletest.Writer { return &writer{disk: d, dir: dir} })
}

package iceberg

import (
	"io/fs"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
)

var homes = []string{"/t", "s3://bucket/t"}

func TestRecordedSizesAreHints(t *testing.T) {
	for _, home := range homes {
		for _, size := range []int{0, 1, 300, 1 << 20} {
			m := newMadeTable(t, home)
			listed := m.commit(with(m.ids("a", 1, 2, 3), "file_size_in_bytes", size), with(m.deletes("d", "a", 1), "file_size_in_bytes", size))
			listed["manifest_length"] = size
			m.want("id", "1 3")
		}
	}
}

func TestAnObjectStoreIsAskedOnlyForAStaleSizeAndOnce(t *testing.T) {
	m := newMadeTable(t, "s3://bucket/t")
	m.commit(m.ids("a", 1), with(m.ids("b", 2), "file_size_in_bytes", 9))
	table := must(m.open())
	for want, f := range table.Files {
		must(m.read(table, f, "id"))
		must(m.read(table, f, "id"))
		if m.stats != want {
			t.Errorf("after %s, the store was asked for %d sizes, want %d", f.Path, m.stats, want)
		}
	}
}

func TestAFileThatIsNotTheRecordedOneIsRefused(t *testing.T) {
	for _, home := range homes {
		for _, name := range []string{"/data/a", "/data/d"} {
			m := newMadeTable(t, home)
			m.commit(m.ids("a", 1, 2, 3), m.deletes("d", "a", 0, 1))
			whole := m.files[home+name]
			m.files[home+name] = whole[:len(whole)-1]
			m.wantFailure("id", fault.ErrCorrupt, "cut short")
			m.deletes(name[len("/data/"):], "a", 0)
			m.wantFailure("id", fault.ErrCorrupt, "has 1 row, but")
			delete(m.files, home+name)
			m.wantFailure("id", fs.ErrNotExist, name)
		}
	}
}

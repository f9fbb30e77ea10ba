package iceberg

import (
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
)

func TestFilesMoveWithTheirTableHoweverItsLocationIsSpelled(t *testing.T) {
	for _, spelling := range [][2]string{
		{"./x", "x"}, {"x", "./x"}, {"./x/", "x"}, {".", "."}, {"/a//x", "/a/x"}, {"file:/a/./x", "file:///a/x"},
		{"../x", "../x"}, {"s3a://b/x/", "s3://b/x"}, {"hdfs://n/x", "hdfs://n/x"},
	} {
		for _, home := range homes {
			m := newMadeTable(t, home)
			m.metadata["location"], m.prefix = spelling[0], spelling[1]
			m.commit(m.ids("a", 1, 2), m.deletes("d", "a", 0))
			m.want("id", "2")
		}
	}
}

func TestAKeyIsNeverTakenForAnotherPlace(t *testing.T) {
	for _, key := range []string{"s3://b/t//data/a", "s3://b/t/s3://other/a", "s3://b/t/data//a"} {
		m := newMadeTable(t, "s3://b/t")
		m.commit(with(m.ids("a", 1), "file_path", key))
		m.files[key] = m.files["s3://b/t/data/a"]
		m.ids("a", 2)
		m.files["/data/a"], m.files["s3://other/a"] = m.files["s3://b/t/data/a"], m.files["s3://b/t/data/a"]
		m.want("id", "1")
	}
}

func TestATableOnAnObjectStoreNamesNoLocalFile(t *testing.T) {
	for _, path := range []string{"/data/a", "file:///data/a", "data/a"} {
		m := newMadeTable(t, "s3://b/t")
		listed := m.commit(with(m.ids("a", 1), "file_path", path))
		m.wantFailure("id", fault.ErrUnsupported, "names the local path")
		listed["manifest_path"] = path
		m.wantFailure("id", fault.ErrUnsupported, "names the local path")
	}
}

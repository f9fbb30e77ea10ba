package iceberg

import (
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
)

func TestAFileThatIsListedTwiceIsRefused(t *testing.T) {
	m := newMadeTable(t, "/t")
	m.commit(m.ids("a", 1), m.ids("b", 2))
	m.commit(m.ids("a", 1))
	m.wantFailure("id", fault.ErrCorrupt, "lists the file data/a twice")
}

func TestAFileHasTheVersionOfTheTableAndSnapshotThatAddedIt(t *testing.T) {
	versions := func(uuid string) (first, rewritten, second string) {
		m := newMadeTable(t, "/t")
		m.metadata["table-uuid"] = uuid
		m.commit(m.ids("a", 1))
		m.commit(with(m.ids("b", 1), "snapshot", 1), m.ids("c", 1))
		table := must(m.open())
		return table.Version(table.Files[0]), table.Version(table.Files[1]), table.Version(table.Files[2])
	}
	first, rewritten, second := versions("u")
	ofOtherTable, _, _ := versions("v")
	if first != rewritten || first == second || first == ofOtherTable {
		t.Errorf("got %s, %s, %s and %s", first, rewritten, second, ofOtherTable)
	}
}

func TestEqualValuesOfTwoSpecsAreTwoPartitions(t *testing.T) {
	m := newMadeTable(t, "/t")
	m.metadata["partition-specs"] = []object{specOf(0, identity, 2), specOf(1, "bucket[4]", 1)}
	m.commit(m.ids("a", 1), m.ids("b", 2))
	m.spec = 1
	m.commit(m.ids("c", 3))
	if columns, rows := must(m.open()).Partitions(); len(columns) != 2 || len(rows) != 2 {
		t.Errorf("got %v and %v", columns, rows)
	}
}

package catalog

import (
	"testing"

	"github.com/minisql/minisql/internal/fault"
	"github.com/minisql/minisql/internal/storage"
)

func TestDatabricksMarkersPickTheFiles(t *testing.T) {
	const first, failedTask, second, vacuumed = "part-0-tid-1-a", "part-0-tid-1-b", "part-0-tid-12-a", "part-0-tid-7-a"
	d := newDisk(t, "t/old", "t/"+first, "t/"+failedTask, "t/"+second, "t/"+vacuumed, "t/k=1/"+second)
	d.write("t/_started_1", "")
	d.write("t/_started_12", "")
	d.wantFiles("t", "k=1/"+second, "old", vacuumed)

	d.write("t/_committed_1", `{"added": ["`+first+`"], "removed": []}`)
	d.write("t/_committed_12", "")
	d.wantFiles("t", "k=1/"+second, "old", first, vacuumed)
	d.remove("t/_started_1")
	d.wantFiles("t", "k=1/"+second, "old", first, vacuumed)

	d.write("t/_committed_12", `{"added": ["`+second+`"], "removed": ["old", "`+first+`"]}`)
	d.write("t/_committed_vacuum5", `{"added": [], "removed": ["_committed_12", "_committed_vacuum5"]}`)
	d.wantFiles("t", "k=1/"+second, second, vacuumed)

	d.write("t/k=1/_committed_12", `{"added": [`)
	d.wantError("t", fault.ErrCorrupt, "Databricks", "k=1/_committed_12")
}

func TestListingThatWasRecordedWithoutMarkersIsNotUsed(t *testing.T) {
	d := newDisk(t, "t/part-0-tid-1-a", "t/old", "t/_started_1")
	d.rest()
	folder, err := d.Stat(t.Context(), d.path("t"))
	d.must(err)
	record := &Record{Index: "i", Version: 1, Listing: func(string) (storage.Listing, bool) {
		return storage.Listing{Identity: folder.Identity, Entries: []storage.Entry{{Name: "old"}, {Name: "part-0-tid-1-a"}}}, true
	}}
	table, err := d.list(WithRecords(t.Context(), func(string) *Record { return record }), "t")
	d.must(err)
	if len(table.Files) != 1 || table.Files[0].Path != "old" {
		t.Errorf("the files are %v", table.Files)
	}
}

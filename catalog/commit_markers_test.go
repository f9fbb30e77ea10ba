package catalog

import (
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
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

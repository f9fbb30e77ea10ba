package hive_test

import (
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	_ "github.com/minisql/minisql/internal/builtin"
	"github.com/minisql/minisql/internal/table/tabletest"
)

func TestDatabricksMarkersPickTheFiles(t *testing.T) {
	const first, failedTask, second, vacuumed = "part-0-tid-1-a", "part-0-tid-1-b", "part-0-tid-12-a", "part-0-tid-7-a"
	d := tabletest.NewDisk(t, "t/old", "t/"+first, "t/"+failedTask, "t/"+second, "t/"+vacuumed, "t/k=1/"+second)
	d.Write("t/_started_1", "")
	d.Write("t/_started_12", "")
	d.WantFiles("t", "k=1/"+second, "old", vacuumed)

	d.Write("t/_committed_1", `{"added": ["`+first+`"], "removed": []}`)
	d.Write("t/_committed_12", "")
	d.WantFiles("t", "k=1/"+second, "old", first, vacuumed)
	d.Delete("t/_started_1")
	d.WantFiles("t", "k=1/"+second, "old", first, vacuumed)

	d.Write("t/_committed_12", `{"added": ["`+second+`"], "removed": ["old", "`+first+`"]}`)
	d.Write("t/_committed_vacuum5", `{"added": [], "removed": ["_committed_12", "_committed_vacuum5"]}`)
	d.WantFiles("t", "k=1/"+second, second, vacuumed)

	d.Write("t/k=1/_committed_12", `{"added": [`)
	d.WantError("t", fault.ErrCorrupt, "Databricks", "k=1/_committed_12")
}

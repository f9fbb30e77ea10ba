package acid_test

import (
	"testing"

	_ "github.com/minisql/minisql/internal/builtin"
	"github.com/minisql/minisql/internal/table/tabletest"
)

func TestDeletesApplyToTheirOwnWriteAndEarlierOnes(t *testing.T) {
	d := tabletest.NewDisk(t)
	folders := []string{"delta_0000004_0000004_0000", "delta_0000005_0000005_0000", "delta_0000006_0000006_0000", "delete_delta_0000005_0000005_0001"}
	for _, folder := range folders {
		d.Write("t/"+folder+"/bucket_00000", "events")
		d.Write("t/"+folder+"/"+"_orc_acid_version", "2")
	}
	table, err := d.Table(t.Context(), "t")
	d.Must(err)
	for i, want := range []bool{true, true, false} {
		if f := table.Files[i]; (f.Deletes != nil) != want {
			t.Errorf("%s may have deleted rows: %v", f.Path, !want)
		}
	}
}

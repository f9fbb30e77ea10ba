package exec

import (
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/table/tabletest"
)

func TestFindCountsRowsByEachIndexAndNamesTheTablesWithoutOne(t *testing.T) {
	f := newFixture(t, Options{})
	f.Write("lake/shop.db/refunds/data", tabletest.DataFile(4))
	f.run("CREATE INDEX by_id USING bloom ON shop.orders (id)")
	o := f.want("FIND 4", "hive.shop.orders|id|by_id|1|1|SELECT * FROM shop.orders WHERE id = 4")
	if len(o.warnings) != 1 || !strings.Contains(o.warnings[0], "1 table (shop.refunds)") {
		t.Errorf("the warnings are %q", o.warnings)
	}
	f.wantError("FIND ' '", fault.ErrValue, "blank")
}

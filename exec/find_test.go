package exec

import (
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/table/tabletest"
)

func TestFindNamesTheTablesThatLackATokenIndex(t *testing.T) {
	f := newFixture(t, Options{})
	f.run("CREATE INDEXES USING token IN shop")
	f.Write("lake/shop.db/refunds/data", tabletest.DataFile(4))
	o := f.want("FIND 4 IN shop",
		"hive.shop.orders|id|token_shop_orders|1|1|SELECT * FROM shop.orders WHERE has_token(id, '4')|4",
		"hive.shop.refunds|id||1|1|SELECT * FROM shop.refunds WHERE has_token(id, '4')|4")
	if len(o.warnings) != 1 || !strings.Contains(o.warnings[0], "1 table (hive.shop.refunds)") {
		t.Errorf("the warnings are %q", o.warnings)
	}
}

func TestFindNeedsValues(t *testing.T) {
	f := newFixture(t, Options{})
	f.wantError("FIND ' '", fault.ErrValue, "blank")
	f.wantError("FIND NULL", fault.ErrValue, "blank")
	f.wantError("FIND (VALUES '', NULL)", fault.ErrValue, "no value")
	f.wantError("FIND (SELECT 1, 2)", fault.ErrInvalid, "one column")
	f.wantError("FIND (SELECT ARRAY[1])", fault.ErrInvalid, "array")
}

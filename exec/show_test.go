package exec

import (
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
)

func TestShowDescribesATable(t *testing.T) {
	f := newFixture(t, Options{})
	f.want("SHOW SCHEMAS LIKE 's%'", "shop")
	f.want("DESCRIBE shop.orders", "id|bigint|", "day|bigint|partition key")
	f.want("SHOW PARTITIONS FROM shop.orders", "1", "2", "3")
}

func TestInformationSchemaOpensOnlyTheTablesThatAreAskedFor(t *testing.T) {
	f := newFixture(t, Options{})
	f.Write("lake/shop.db/broken/data", "no data file")
	f.want("SELECT column_name FROM information_schema.columns WHERE table_name = 'orders'", "id", "day")
	f.wantError("SELECT column_name FROM information_schema.columns", fault.ErrCorrupt, "WHERE table_name <> 'broken'")
}

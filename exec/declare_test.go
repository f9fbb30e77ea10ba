package exec

import (
	"fmt"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
)

func TestADeclarationHidesAFolderUntilItIsDropped(t *testing.T) {
	f := newFixture(t, Options{})
	const create = "CREATE TABLE %s shop.orders (id varchar, day date) WITH (external_location = 'shop.db/orders', partitioned_by = ARRAY['day'])"
	f.run(fmt.Sprintf(create, ""))
	f.wantError(fmt.Sprintf(create, ""), fault.ErrExists, "already declared")
	f.run(fmt.Sprintf(create, "IF NOT EXISTS"))
	// The folders are no dates, but DESCRIBE does not list them.
	f.want("DESCRIBE shop.orders", "id|varchar|", "day|date|partition key")
	f.wantError("SELECT * FROM shop.orders", fault.ErrValue, "day=1")

	f.run("DROP TABLE shop.orders")
	f.want("SELECT count(*) FROM shop.orders", "6")
	f.wantError("DROP TABLE shop.orders", fault.ErrInvalid, "never removes a folder")
}

func TestAMistypedLocationIsNotDeclared(t *testing.T) {
	f := newFixture(t, Options{})
	f.wantError("CREATE TABLE t (id bigint) WITH (external_location = 'shop.db/order')", fault.ErrNotFound, "no such folder")
	f.want("SHOW TABLES", "shop.orders")
}

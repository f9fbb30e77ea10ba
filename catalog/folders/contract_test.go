package folders_test

import (
	"testing"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/catalog/catalogtest"
	_ "github.com/minisql/minisql/internal/builtin"
	"github.com/minisql/minisql/internal/table/tabletest"
)

func TestContract(t *testing.T) {
	catalogtest.Run(t, func(d *tabletest.Disk, _ []catalogtest.Table) (catalog.Resolver, func(catalogtest.Table) string) {
		return catalog.OpenWarehouse(d.Root, d.Reader(1)), func(made catalogtest.Table) string { return made.Schema + ".db/" + made.Name }
	})
}

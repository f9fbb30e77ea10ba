package declared_test

import (
	"fmt"
	"testing"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/catalog/catalogtest"
	"github.com/minisql/minisql/catalog/declared"
	_ "github.com/minisql/minisql/internal/builtin"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/table/tabletest"
)

func folderOf(made catalogtest.Table) string { return "elsewhere/" + made.Name + "_of_" + made.Schema }

func TestContract(t *testing.T) {
	catalogtest.Run(t, func(d *tabletest.Disk, tables []catalogtest.Table) (catalog.Resolver, func(catalogtest.Table) string) {
		d.Write("warehouse/.keep", "")
		warehouse := d.Path("warehouse")
		c := &declared.Catalog{Base: catalog.OpenWarehouse(warehouse, d.Reader(1)), Warehouse: warehouse}
		for _, made := range tables {
			text := fmt.Sprintf("CREATE TABLE %s.%s (id bigint) WITH (external_location = '%s')", made.Schema, made.Name, d.Path(folderOf(made)))
			statement, err := parse.Parse(text, nil)
			d.Must(err)
			declaration, _, err := declared.Declare(statement.(*parse.CreateTable), catalog.Place{}, warehouse)
			d.Must(err)
			c.Declarations = append(c.Declarations, declaration)
		}
		return c, folderOf
	})
}

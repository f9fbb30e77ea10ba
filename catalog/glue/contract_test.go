package glue

import (
	"testing"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/catalog/catalogtest"
	"github.com/minisql/minisql/internal/table/tabletest"
)

func TestContract(t *testing.T) {
	catalogtest.Run(t, func(d *tabletest.Disk, tables []catalogtest.Table) (catalog.Resolver, func(catalogtest.Table) string) {
		m := newMock(d.T)
		m.addDatabase(ownAccount, "default")
		folderOf := func(made catalogtest.Table) string { return made.Name + "-of-" + made.Schema }
		for _, made := range tables {
			m.addTable(ownAccount, made.Schema, made.Name)["StorageDescriptor"] = orcAt(d.Path(folderOf(made)))
		}
		return m.open("glue://"), folderOf
	})
}

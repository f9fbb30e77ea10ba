package rest

import (
	"testing"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/catalog/catalogtest"
	"github.com/minisql/minisql/internal/table/tabletest"
)

func TestContract(t *testing.T) {
	catalogtest.Run(t, func(d *tabletest.Disk, tables []catalogtest.Table) (catalog.Resolver, func(catalogtest.Table) string) {
		folderOf := func(made catalogtest.Table) string { return made.Schema + "-" + made.Name }
		m := newMock(d.T)
		m.addNamespace("default")
		for _, made := range tables {
			m.addTable("file:"+d.Path(folderOf(made)), made.Schema, made.Name)
		}
		resolver, err := Driver.New(m.URL+"/api", catalog.Settings{Name: catalog.DefaultName})
		d.Must(err)
		return resolver, folderOf
	})
}

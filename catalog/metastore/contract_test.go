package metastore

import (
	"testing"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/catalog/catalogtest"
	"github.com/minisql/minisql/catalog/metastore/metastoretest"
	"github.com/minisql/minisql/internal/table/tabletest"
)

func TestContract(t *testing.T) {
	inEachVersion(t, func(t *testing.T, version metastoretest.Version) {
		catalogtest.Run(t, func(d *tabletest.Disk, tables []catalogtest.Table) (catalog.Resolver, func(catalogtest.Table) string) {
			server := metastoretest.Start(d, version)
			folderOf := func(made catalogtest.Table) string { return made.Schema + "-" + made.Name }
			for _, made := range tables {
				server.AddTable(metastoretest.ORC(made.Schema, made.Name, d.Path(folderOf(made)), []string{"id bigint"}))
			}
			resolver, err := Driver.New(server.URL(), catalog.Settings{Name: catalog.DefaultName})
			d.Must(err)
			d.Cleanup(resolver.Close)
			return resolver, folderOf
		})
	})
}

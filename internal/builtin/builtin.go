// Package builtin registers the stores, formats, table kinds, catalogs and index kinds that minisql comes with.
// It is the only package that imports them. Each takes one line here.
package builtin

import (
	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/catalog/folders"
	"github.com/minisql/minisql/catalog/glue"
	"github.com/minisql/minisql/catalog/metastore"
	"github.com/minisql/minisql/catalog/rest"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/format/keylist"
	"github.com/minisql/minisql/internal/format/orc"
	"github.com/minisql/minisql/internal/format/parquet"
	"github.com/minisql/minisql/internal/format/text"
	"github.com/minisql/minisql/internal/index"
	"github.com/minisql/minisql/internal/index/bloom"
	"github.com/minisql/minisql/internal/index/hash"
	"github.com/minisql/minisql/internal/index/ngram"
	"github.com/minisql/minisql/internal/index/token"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/azure"
	"github.com/minisql/minisql/internal/storage/gcs"
	"github.com/minisql/minisql/internal/storage/hdfs"
	"github.com/minisql/minisql/internal/storage/local"
	"github.com/minisql/minisql/internal/storage/s3"
	"github.com/minisql/minisql/internal/table"
	"github.com/minisql/minisql/internal/table/acid"
	"github.com/minisql/minisql/internal/table/delta"
	"github.com/minisql/minisql/internal/table/hive"
	"github.com/minisql/minisql/internal/table/iceberg"
	"github.com/minisql/minisql/internal/table/unsupported"
)

func init() {
	storage.Register(local.Driver)
	storage.Register(s3.Driver)
	storage.Register(azure.Driver)
	storage.Register(gcs.Driver)
	storage.Register(hdfs.Driver)

	format.Register(orc.Format{})
	format.Register(parquet.Format{})
	format.Register(text.JSON)
	format.Register(text.CSV)
	format.Register(text.Lines)
	format.Register(text.Delimited)
	format.Register(text.JSONLines)
	format.Register(keylist.Format{})

	// A Delta table can have Iceberg's metadata as well, which may lag. So its own log comes first.
	table.Register(unsupported.Hudi)
	table.Register(delta.Kind{})
	table.Register(unsupported.Paimon)
	table.Register(iceberg.Kind{})
	table.Register(acid.Kind{})
	table.Register(hive.Kind{})

	catalog.Register(folders.Driver)
	catalog.Register(glue.Driver)
	catalog.Register(rest.Driver)
	catalog.Register(metastore.Driver)

	index.Register(hash.Kind{})
	index.Register(bloom.Default)
	index.Register(ngram.Default)
	index.Register(token.Kind{})
}

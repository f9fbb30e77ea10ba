// Package builtin registers the stores, formats, table kinds, catalogs and index kinds that minisql comes with.
// It is the only package that imports them. Each takes one line here.
package builtin

import (
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/format/keylist"
	"github.com/minisql/minisql/internal/format/orc"
	"github.com/minisql/minisql/internal/format/parquet"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/local"
	"github.com/minisql/minisql/internal/storage/s3"
)

func init() {
	storage.Register(local.Driver)
	storage.Register(s3.Driver)

	format.Register(orc.Format{})
	format.Register(parquet.Format{})
	format.Register(keylist.Format{})
}

// Package builtin registers the stores, formats, table kinds, catalogs and index kinds that minisql comes with.
// It is the only package that imports them. Each takes one line here.
package builtin

import (
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/local"
	"github.com/minisql/minisql/internal/storage/s3"
)

func init() {
	storage.Register(local.Driver)
	storage.Register(s3.Driver)
}

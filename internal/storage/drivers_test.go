package storage_test

import (
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/storage/local"
	"github.com/minisql/minisql/internal/storage/s3"
)

// The tests within the package cannot import these.
func init() {
	storage.Register(local.Driver)
	storage.Register(s3.Driver)
}

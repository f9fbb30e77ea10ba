package catalog

import (
	"context"

	"github.com/minisql/minisql/internal/base/fault"
)

type trustKey struct{}

// TrustingFolders returns a context in which every write that a table's folder shows counts as committed.
func TrustingFolders(ctx context.Context) context.Context {
	return context.WithValue(ctx, trustKey{}, true)
}

func trustsFolders(ctx context.Context) bool { return ctx.Value(trustKey{}) != nil }

const trustAdvice = "if this is a copy that nothing writes to, pass --trust-folders, or SET SESSION trust_folders = true"

func errUnprovenIceberg(dir string) error {
	return fault.InFile(fault.New(fault.ErrUnsupported,
		"only its catalog knows which metadata file of this Iceberg table is current, and --catalog is not supported yet; "+
			"name that file, the table's metadata_location, as in FROM '.../metadata/00012-5f1c.metadata.json', or, %s", trustAdvice), dir)
}

func errUnprovenAcid(dir string) error {
	return fault.InFile(fault.New(fault.ErrUnsupported,
		"only its metastore knows which writes to this Hive ACID table are committed, and --catalog is not supported yet; %s", trustAdvice), dir)
}

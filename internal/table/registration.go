package table

import (
	"context"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

// Registration is what a catalog's server records of a table. It decides in place of the table's folder.
type Registration struct {
	// Refusal, if set, is why the table cannot be read. The Ref then need have only its names.
	Refusal error
	// Kind is the name of the table's kind. It is empty for a Hive table, transactional or not.
	Kind string
	// MetadataFile is the resolved path of the entry file that is current, if the kind has such files.
	MetadataFile string
	// Metadata is the content of that file, if the catalog has sent it along.
	Metadata []byte
	// Grant is nil unless the catalog says how to read the table's files. It has secrets.
	Grant storage.Grant
	// Partitions is nil unless the catalog lists the table's partitions.
	Partitions func(context.Context, PartitionQuery) ([]RegisteredPartition, error)
	// ValidWrites is nil unless the table is transactional. It is called before anything is listed.
	ValidWrites func(context.Context) (*ValidWrites, error)
	// LatestWrites comes with ValidWrites, which may repeat its first answer. It asks the catalog each time.
	LatestWrites func(context.Context) (*ValidWrites, error)
	// InSubfolders says that the table's files may lie at any depth below a partition's folder.
	InSubfolders bool
	// IsManaged says that the catalog moves the table's folder when the table is renamed.
	IsManaged bool
}

// ErrView is the Refusal of a view.
var ErrView = fault.New(fault.ErrUnsupported, "it is a view, and the views of a catalog are not supported; query its tables")

// PartitionQuery asks for the partitions that a statement may need. The answer may have more, but never fewer.
type PartitionQuery struct {
	Keys []types.Field
	// Condition is true of the wanted partitions, or nil. Its columns are positions among Keys.
	Condition *prune.Predicate
	// Keep tells the wanted partitions by their values, for a catalog that can list those alone. It may be nil.
	Keep func(values [][]string) ([]bool, error)
}

// RegisteredPartition is a partition as its catalog records it.
type RegisteredPartition struct {
	// Values has a text for each key, without escapes. NULL is NullPartition.
	Values []string
	// Path is the resolved path of its folder, unless Refusal says why it cannot be read.
	Path    string
	Refusal error
	// Dialect is nil if it is the table's.
	Dialect *format.Dialect
}

// NullPartition is how Hive writes a partition key that is NULL.
const NullPartition = "__HIVE_DEFAULT_PARTITION__"

// ValidWrites says which writes to a transactional table were committed at one moment.
type ValidWrites struct {
	// Writes are numbered for each table. Transactions, which name compactions, are numbered for the whole catalog.
	Writes, Transactions ValidIDs
}

// ValidIDs are the numbers up to HighWatermark, less the open and the aborted ones. Both lists ascend.
type ValidIDs struct {
	HighWatermark int64
	Open, Aborted []int64
}

package table

import (
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

// Ref is what a catalog knows of a table.
type Ref struct {
	// Name is catalog.schema.table, or the path in quotes.
	Name string
	// CatalogName, SchemaName and TableName are the parts of Name, if a catalog has given the Ref.
	CatalogName, SchemaName, TableName string
	Path                               string
	// Glob is nil unless the table has only the files below Path that match it.
	Glob *Glob
	// Declared is nil unless the catalog gives the table its columns.
	Declared *Declaration
	// Registered is nil unless a catalog's server has given the Ref.
	Registered *Registration
}

// RefAt returns the Ref of the table at a resolved path.
func RefAt(path string) Ref { return Ref{Name: "'" + path + "'", Path: path} }

// RefOfGlob returns the Ref of the files that a glob matches below a resolved path.
func RefOfGlob(dir string, glob *Glob) Ref {
	return Ref{Name: "'" + storage.Join(dir, glob.String()) + "'", Path: dir, Glob: glob}
}

// Declaration gives a table its columns, in place of those that its folders and files would.
type Declaration struct {
	Columns, Keys []types.Field
	// Statement is the CREATE TABLE that says so. It is empty if a catalog's server does.
	Statement string
	Matching  Matching
	// WithDefaults names the columns that are not NULL in a file that lacks them. They cannot be read from such a file.
	WithDefaults []string
	// Dialect is set if the files are text, whatever their names.
	Dialect format.Dialect
}

// Matching is how declared columns are found in a file that has names of its own.
type Matching uint8

// The matchings.
const (
	ByName Matching = iota
	ByPosition
	// ByNameUnlessRenamed refuses a column that an ORC file may have under an earlier name.
	// Hive reads that as NULL, and Trino by its position.
	ByNameUnlessRenamed
)

// Options say how to open a table.
type Options struct {
	// Filter, if there is one, rules partitions out.
	Filter Filter
	// Condition, if set, returns what Filter implies about some partition keys, for a catalog to test.
	Condition func(keys []types.Field) (*prune.Predicate, error)
	// KeepsAll, if set, reports whether Filter is sure to keep every partition of a table with some keys.
	KeepsAll func(keys []types.Field) bool
	// AsOf is nil for the table's current state. A kind without earlier ones fails with ErrNoVersions.
	AsOf *AsOf
	// TrustFolders takes every write that a table's folder shows as committed.
	TrustFolders bool
	// StoredListings, if set, returns what an index has stored of the folders of the table at a path, or nil.
	StoredListings func(tablePath string) *StoredListings
	// Bookmark, if set, returns one that an index has stored of the table at a path, or "". The table may then be Deferred.
	Bookmark func(tablePath string) string
	// ColumnsOnly leaves a table without files if the catalog has given its columns.
	// They would add nothing, and a folder that does not fit would fail the listing.
	ColumnsOnly bool
	// PartitionsOnly leaves a table without files if the catalog lists its partitions.
	PartitionsOnly bool
	// TablePath, if set, is where the table of an entry file is known to lie. The file's own path may suggest another place.
	TablePath string
	// KeepListings gives the table its Listings.
	KeepListings bool
}

// TrustAdvice ends the error of a kind whose folder cannot show which writes are committed.
const TrustAdvice = "if this is a copy that nothing writes to, pass --trust-folders, or SET SESSION trust_folders = true"

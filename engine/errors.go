package engine

import "github.com/minisql/minisql/internal/base/fault"

// Error is a failure with its place. Line, Column and Word point into the statement, and Path
// names a file; those that do not apply are zero. Get it with [errors.As].
type Error = fault.Error

// The kinds of error, for [errors.Is]. A cancelled statement fails with its context's error instead.
var (
	// ErrSyntax is text that is not a statement.
	ErrSyntax = fault.ErrSyntax
	// ErrNotFound is an unknown catalog, schema, table, column, function, property or index.
	ErrNotFound = fault.ErrNotFound
	// ErrExists is an index or a declared table whose name is taken.
	ErrExists = fault.ErrExists
	// ErrUnsupported is SQL, a column type or a file feature that minisql refuses by name.
	ErrUnsupported = fault.ErrUnsupported
	// ErrInvalid is a statement or a call that makes no sense, such as one with mismatched types.
	ErrInvalid = fault.ErrInvalid
	// ErrValue is an overflow, a division by zero, a bad cast or a value out of range.
	ErrValue = fault.ErrValue
	// ErrCorrupt is a damaged file, a malformed key list, or a data file that is neither ORC nor Parquet.
	ErrCorrupt = fault.ErrCorrupt
	// ErrChanged is a data file that changed while it was being read. Running the statement again may succeed.
	// CHECK INDEXES gives it for an index that is out of date.
	ErrChanged = fault.ErrChanged
	// ErrLimit is input past a documented limit, or an operator past Config.MemoryLimit.
	ErrLimit = fault.ErrLimit
	// ErrStorage is a failure of a disk, an object store or a catalog. The error also wraps its cause, such as [io/fs.ErrPermission].
	ErrStorage = fault.ErrStorage
	// ErrInternal is a bug in minisql.
	ErrInternal = fault.ErrInternal
)

var errClosed = fault.New(ErrInvalid, "the engine is closed")

// Package hivetable reads the records of tables in the form of Hive's metastore, which AWS Glue has too.
package hivetable

import (
	"context"

	"github.com/minisql/minisql/internal/table"
)

// Table is the record of a table or a view.
type Table struct {
	Schema, Name string
	// Type is MANAGED_TABLE, EXTERNAL_TABLE, VIRTUAL_VIEW and the like. Glue may leave it out.
	Type       string
	Parameters map[string]string
	Keys       []Column
	Storage
}

// Storage is the storage descriptor of a table or a partition.
type Storage struct {
	Location, InputFormat, SerDe string
	SerDeParameters              map[string]string
	// Columns are those of a table. A partition needs none.
	Columns []Column
	// InSubfolders is storedAsSubDirectories.
	InSubfolders bool
}

// Column has its type as Hive writes it.
type Column struct{ Name, Type string }

// Partition is the record of a partition. Its Values have no escapes.
type Partition struct {
	Values []string
	Storage
}

// Fetcher gives what the record of a table lacks.
type Fetcher interface {
	// Partitions returns at least those that a query wants, in any order. If the table is gone, it fails with fault.ErrNotFound.
	Partitions(ctx context.Context, t *Table, query table.PartitionQuery) ([]Partition, error)
	// ValidWrites is asked of a transactional table. A catalog without write IDs fails with fault.ErrUnsupported.
	ValidWrites(ctx context.Context, t *Table) (*table.ValidWrites, error)
}

// Package acid is the kind of Hive's transactional tables. It is a layer on package hive, which finds the partitions.
package acid

import (
	"context"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/table"
	"github.com/minisql/minisql/internal/table/hive"
)

// Kind is a hive.Layer.
type Kind struct{}

var _ hive.Layer = Kind{}

// Name implements table.Kind.
func (Kind) Name() string { return "Hive ACID" }

// Markers implements table.Kind.
func (Kind) Markers() table.Markers {
	return table.Markers{IsMarkerFile: isMarker, IsPartFolder: isNeverATable, RefusePart: refusePart}
}

// Detect implements table.Kind.
func (Kind) Detect(_ context.Context, folder *table.Folder) (*table.Match, error) {
	if !slices.ContainsFunc(folder.Entries, isTransactionalFolder) {
		return nil, nil
	}
	return new(table.Match), nil
}

// Open implements table.Kind.
func (Kind) Open(ctx context.Context, request *table.Request) (*table.Table, error) {
	return hive.Kind{}.Open(ctx, request)
}

// IsOwnFolder implements hive.Layer.
func (Kind) IsOwnFolder(name string) bool { return isTransactional(name) }

// RowsIn implements hive.Layer.
func (Kind) RowsIn(schema *format.Schema) *format.Column {
	if !hasEvents(schema) {
		return nil
	}
	return schema.Root.Children[eventRow]
}

// CheckFile implements hive.Layer.
func (Kind) CheckFile(f *table.File) error {
	if !hasEvents(f.Schema) || slices.ContainsFunc(strings.Split(f.Path, "/"), isTransactional) {
		return nil
	}
	return fault.New(fault.ErrUnsupported, "this file is from a Hive ACID table, and its rows may be deleted; read the table's folder")
}

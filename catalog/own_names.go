package catalog

import (
	"context"
	"strings"

	"github.com/minisql/minisql/internal/table/iceberg"
)

// FormatAt names what keeps a log or metadata of the files in a folder and below it, or returns "".
func (c *Catalog) FormatAt(ctx context.Context, dir string) (string, error) {
	found, err := c.examine(ctx, dir)
	if found.format == "" && found.isSink {
		return "Spark streaming", err
	}
	return found.format, err
}

// IsMetadataName reports whether a file is named like one that says which files make a table.
func IsMetadataName(name string) bool {
	return iceberg.IsMetadataName(name) || isAcidMarker(name) || isCommitMarker(name) || name == "version-hint.text" || name == "_SUCCESS"
}

// IsPartName reports whether a folder is named like a part of a table: a partition, or a base or delta of Hive's.
func IsPartName(name string) bool { return strings.Contains(name, "=") || isNeverATable(name) }

// IsSchemaName reports whether a folder of the warehouse is a schema, whatever it holds.
func IsSchemaName(name string) bool {
	_, isSchema := cutSchemaSuffix(name)
	return isSchema
}

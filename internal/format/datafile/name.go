package datafile

import (
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/format/parquet"
)

// NameUnlessORC returns the name that SQL has for the format of a file with the given schema, or "" for the default one.
func NameUnlessORC(schema *format.Schema) string {
	if parquet.IsSchema(schema.Encoded) {
		return "PARQUET"
	}
	return ""
}

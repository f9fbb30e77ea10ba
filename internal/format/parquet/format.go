package parquet

import (
	"slices"

	"github.com/minisql/minisql/internal/format"
)

// Format is Apache Parquet.
type Format struct{}

// Name implements format.Format.
func (Format) Name() string { return "PARQUET" }

// Extensions implements format.Format.
func (Format) Extensions() []string { return []string{".parquet"} }

// Noun implements format.Columnar.
func (Format) Noun() string { return "a Parquet file" }

// Magics implements format.Columnar.
func (Format) Magics() []string { return []string{magic, encryptedMagic} }

// IsEnd implements format.Columnar.
func (f Format) IsEnd(last []byte) bool { return slices.Contains(f.Magics(), string(last)) }

// SchemaPrefix implements format.Columnar.
func (Format) SchemaPrefix() string { return magic }

// ParseSchema implements format.Columnar.
func (Format) ParseSchema(encoded string) (*format.Schema, error) { return ParseSchema(encoded) }

// ReadTail implements format.Columnar.
func (Format) ReadTail(file format.File, size int64) (*format.Tail, error) {
	return ReadTail(file, size)
}

// Package parquet reads Apache Parquet files into vectors. It knows nothing of SQL or Hive.
//
// A file is its row groups and then a footer:
//
//	"PAR1" row-group... footer length-of-footer "PAR1"
//	row group = a chunk for each leaf of the schema
//	chunk     = [dictionary page] data page...
//
// What Parquet calls a row group is a stripe here, as in package format, whose row groups are
// stretches of stride rows. The layers are ReadTail, stripe, columnReader (nesting), leafReader
// (rows to pages), page (levels and values) and pageSource (headers, checksums, compression).
//
// Pages are found and sized here, not by parquet-go's file reader, which allocates what a file
// claims and decompresses the pages that it skips. No length in a file is trusted.
package parquet

import "github.com/minisql/minisql/internal/base/fault"

const (
	// stride is how finely an index tells rows apart. Writers end a page after 20,000 rows.
	stride = 10_000

	maxFooterSize = 256 << 20
	maxHeaderSize = 16 << 20 // of a page, with its statistics
	maxTypeDepth  = 100
	maxColumns    = 1 << 20
	maxElements   = 1 << 24 // in the lists or maps of one read, and four more for each byte of the stripe

	// The pages that are open at once in a stripe may take basePageBytes, and pageBytesPerByte for each stored byte.
	basePageBytes    = 256 << 20
	pageBytesPerByte = 64
)

func corrupt(format string, args ...any) error {
	return fault.New(fault.ErrCorrupt, "damaged Parquet file: "+format, args...)
}

func unsupported(format string, args ...any) error {
	return fault.New(fault.ErrUnsupported, format+" is not supported", args...)
}

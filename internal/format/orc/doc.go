// Package orc reads Apache ORC files (format versions 0.11 and 0.12) into vectors.
// It knows nothing of SQL or Hive.
//
// A file is its stripes and then a tail:
//
//	"ORC" stripe... metadata footer postscript length-of-postscript
//	stripe = index streams, data streams, stripe footer
//
// The reader has a layer for each: ReadTail, Stripe.Open, stream (compression chunks),
// the run-length decoders, and a decoder for each column type.
//
// No length in a file is trusted. Buffers grow as data arrives, or after a check against the
// file's size or a limit below.
package orc

import "github.com/minisql/minisql/internal/base/fault"

const (
	maxTailSize   = 256 << 20 // footer and metadata, before and after decompression
	maxSchemaSize = 32 << 20  // several copies of a schema are in memory at once
	maxTypeDepth  = 100
	maxColumns    = 1 << 20
	maxBlockSize  = 1 << 23 // the most that a chunk header can express
	maxElements   = 1 << 24 // in the lists or maps of one read, and four more for each byte of the stripe
)

func corrupt(format string, args ...any) error {
	return fault.New(fault.ErrCorrupt, "damaged ORC file: "+format, args...)
}

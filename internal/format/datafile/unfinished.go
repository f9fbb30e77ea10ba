package datafile

import (
	"bytes"
	"io"

	"github.com/minisql/minisql/internal/format/parquet"
)

var orcMagic = []byte("ORC")

// IsUnfinished is true of a file that begins as ORC or Parquet does, but lacks the magic that its writer puts last.
func IsUnfinished(file io.ReaderAt, size int64) bool {
	const markSize = int64(parquet.MagicSize)
	start := make([]byte, min(size, markSize))
	if _, err := file.ReadAt(start, 0); err != nil {
		return false
	}
	if size < markSize {
		return bytes.HasPrefix(orcMagic, start) || bytes.HasPrefix([]byte("PAR"), start)
	}
	if !parquet.IsMagic(start) && !bytes.HasPrefix(start, orcMagic) {
		return false
	}
	end := make([]byte, markSize)
	if _, err := file.ReadAt(end, size-markSize); err != nil {
		return false
	}
	// ORC's last byte is the length of its postscript, which ends in the magic.
	hasEnd := size > markSize && (parquet.IsMagic(end) || bytes.HasPrefix(end, orcMagic))
	return !hasEnd
}

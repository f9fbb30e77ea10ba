package objects

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
)

// Download is the answer to a request for an object's bytes.
type Download struct {
	Data    []byte
	Version string
	// ContentRange is that header. It is empty for a whole object.
	ContentRange string
}

// ReadBody reads an answer to its end, in place of what a buffer holds.
func ReadBody(data *bytes.Buffer, body io.Reader, statedLength int64) ([]byte, error) {
	const maxReserved = 80 << 20 // on the store's word alone
	data.Reset()
	data.Grow(int(min(max(0, statedLength), maxReserved)) + bytes.MinRead)
	_, err := data.ReadFrom(body)
	return data.Bytes(), err
}

// Check fails unless d is the range of the version that was asked for, since a store or a proxy may ignore either header.
func (d Download) Check(path string, r storage.Range, want storage.Identity) (err error) {
	first, last, size := int64(0), int64(len(d.Data))-1, int64(len(d.Data))
	if d.ContentRange != "" {
		_, err = fmt.Sscanf(d.ContentRange, "bytes %d-%d/%d", &first, &last, &size)
	}
	switch {
	case err != nil || first != r.Offset || last != min(r.End(), size)-1 || int64(len(d.Data)) != last+1-first:
		return fault.InFile(errors.New("the object store did not send the range that was asked for"), path)
	case want != storage.Identity{} && !IsVersion(want, size, d.Version):
		return storage.Changed(path)
	default:
		return nil
	}
}

// IsVersion reports whether a file is the wanted one. Of a file that a table's log names, only the size is known.
func IsVersion(want storage.Identity, size int64, version string) bool {
	return size == want.Size && (want.ETag == "" || version == want.ETag)
}

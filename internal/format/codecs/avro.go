package codecs

import (
	"bytes"
	"compress/bzip2"
	"errors"
	"fmt"
	"io"
)

// AvroBzip2 reads a codec that PyIceberg can write and package ocf lacks.
type AvroBzip2 struct{}

// Name is the one in a file's header.
func (AvroBzip2) Name() string { return "bzip2" }

// Compress is not supported.
func (AvroBzip2) Compress([]byte) ([]byte, error) { return nil, errors.ErrUnsupported }

// Decompress refuses a block that unpacks without end.
func (AvroBzip2) Decompress(stored []byte) ([]byte, error) {
	const mostBlockBytes = 64 << 20
	block, err := io.ReadAll(io.LimitReader(bzip2.NewReader(bytes.NewReader(stored)), mostBlockBytes+1))
	if len(block) > mostBlockBytes {
		return nil, fmt.Errorf("a block is over the limit of %d MiB", mostBlockBytes>>20)
	}
	return block, err
}

// Close does nothing.
func (AvroBzip2) Close() error { return nil }

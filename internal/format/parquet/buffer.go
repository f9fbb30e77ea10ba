package parquet

import (
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/format/codecs"
)

// buffer is memory whose size a file decides. It counts towards what its stripe may hold.
type buffer struct {
	data    []byte
	charged int64
}

// resize returns size arbitrary bytes, with codecs.Slack after them.
func (b *buffer) resize(s *stripe, size int64) ([]byte, error) {
	if err := s.charge(&b.charged, size); err != nil {
		return nil, err
	}
	if int64(cap(b.data)) < size+codecs.Slack {
		// The next page is likely to be a little larger.
		b.data = make([]byte, size+size/16+codecs.Slack)
	}
	return b.data[:size], nil
}

// release readies the buffer for another stripe.
func (b *buffer) release() {
	const worthKeeping = 4 << 20
	b.charged = 0
	if cap(b.data) > worthKeeping {
		b.data = nil
	}
}

// charge raises what one user has been charged to size.
func (s *stripe) charge(charged *int64, size int64) error {
	if size <= *charged {
		return nil
	}
	limit := basePageBytes + pageBytesPerByte*s.info.Length
	if size > limit || s.held.Add(size-*charged) > limit {
		return fault.New(fault.ErrLimit, "the pages of a row group of %d bytes expand past its limit of %d MiB", s.info.Length, limit>>20)
	}
	*charged = size
	return nil
}

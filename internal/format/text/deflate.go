package text

import (
	"bufio"
	"errors"
	"io"

	"github.com/klauspost/compress/zlib"
)

// deflateMagic begins a zlib stream of the default level, which is what Hadoop's .deflate files hold. It cannot begin
// UTF-8, while the magics of other levels can.
const deflateMagic = "\x78\x9c"

// deflateStreams reads zlib streams that follow each other.
type deflateStreams struct {
	packed  *bufio.Reader
	current io.Reader
}

func openDeflate(packed *bufio.Reader, _ *fileReader) (io.Reader, error) {
	return &deflateStreams{packed: packed}, nil
}

func (d *deflateStreams) Read(p []byte) (n int, err error) {
	if d.current == nil {
		if _, err := d.packed.Peek(1); err != nil {
			return 0, err
		}
		d.current, err = zlib.NewReader(d.packed)
		if err != nil {
			return 0, err
		}
	}
	n, err = d.current.Read(p)
	if errors.Is(err, io.EOF) {
		d.current, err = nil, nil
	}
	return n, err
}

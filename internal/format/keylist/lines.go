package keylist

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/format"
)

// maxRowSize also stops a quote that is never closed from taking in the whole file.
const maxRowSize = 1 << 20

// lineReader gives a list's lines as UTF-8. A line ends with LF, CR LF or CR.
type lineReader struct {
	ctx     context.Context
	source  io.Closer
	scanner *bufio.Scanner
	// number is that of the last line read. The first skipped lines are left out.
	number, skipped int
	// rowLine and rowSize are the first line of the current row, and its bytes so far.
	rowLine, rowSize int
	// ending is that of the last line read.
	ending string
	// bytes are those of the lines read, and skippedBytes those of the skipped ones.
	bytes, skippedBytes int64
	isAtEnd             bool
}

func openLines(ctx context.Context, content format.Content) (*lineReader, error) {
	source, err := content(ctx)
	if err != nil {
		return nil, err
	}
	lines := newLineReader(ctx, transform.NewReader(source, unicode.BOMOverride(transform.Nop)), 0)
	lines.source = source
	return lines, nil
}

const readSize = 64 << 10

// newLineReader takes UTF-8. size is that of its first read, or 0 for a small one.
func newLineReader(ctx context.Context, source io.Reader, size int) *lineReader {
	scanner := bufio.NewScanner(source)
	scanner.Buffer(make([]byte, min(size, maxRowSize)), maxRowSize+len("\r\n"))
	scanner.Split(splitLines)
	return &lineReader{ctx: ctx, scanner: scanner}
}

// splitLines leaves each line its ending.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	for i, b := range data {
		switch {
		case b != '\n' && b != '\r':
		case bytes.HasPrefix(data[i:], []byte("\r\n")):
			return i + 2, data[:i+2], nil
		case b == '\n' || i+1 < len(data) || atEOF:
			return i + 1, data[:i+1], nil
		}
	}
	if atEOF && len(data) > 0 {
		return len(data), data, nil
	}
	return 0, nil, nil
}

func (r *lineReader) startRow() { r.rowSize = 0 }

// next returns a line without its ending, or io.EOF.
func (r *lineReader) next() (string, error) {
	const linesPerCheck = 1024
	for {
		if r.number%linesPerCheck == 0 && r.ctx.Err() != nil {
			return "", r.ctx.Err()
		}
		r.number++
		if r.rowSize == 0 {
			r.rowLine = r.number
		}
		// After a failed read the scanner still gives the half line that it has.
		if !r.scanner.Scan() || r.scanner.Err() != nil && !bytes.HasSuffix(r.scanner.Bytes(), []byte("\n")) {
			r.isAtEnd = r.scanner.Err() == nil
			return "", r.whyEnded()
		}
		r.bytes += int64(len(r.scanner.Bytes()))
		if r.number > r.skipped {
			whole := r.scanner.Text()
			line := strings.TrimRight(whole, "\r\n")
			r.ending = whole[len(line):]
			return line, r.check(line)
		}
		r.skippedBytes = r.bytes
	}
}

func (r *lineReader) whyEnded() error {
	switch err := r.scanner.Err(); {
	case err == nil:
		return io.EOF
	case errors.Is(err, bufio.ErrTooLong):
		return r.tooLong()
	default:
		return err
	}
}

func (r *lineReader) tooLong() error {
	return fault.New(fault.ErrLimit, "line %d: the row is over the limit of %d MiB, or a quote is not closed", r.rowLine, maxRowSize>>20)
}

// check refuses NUL, which UTF-16 without its mark is full of, and U+FFFD, which stands for a character that was lost.
func (r *lineReader) check(line string) error {
	if !utf8.ValidString(line) || strings.Contains(line, string(utf8.RuneError)) || strings.IndexByte(line, 0) >= 0 {
		return fault.New(fault.ErrCorrupt, "line %d is not UTF-8 text, or has lost a character; save the file as UTF-8", r.number)
	}
	if r.rowSize > 0 || len(line) > 0 {
		r.rowSize += len(line) + 1
	}
	if r.rowSize > maxRowSize+1 {
		return r.tooLong()
	}
	return nil
}

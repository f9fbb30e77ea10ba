package text

import (
	"bytes"
	"context"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/format"
)

// otherCodecs are the extensions by which Hadoop or Trino pick a codec that we lack. Most of those have no magic bytes.
var otherCodecs = []string{".snappy", ".lz4", ".lzo", ".lzo_deflate", ".br", ".xz", ".lzma"}

// splitHadoopLine is a splitter for lines that end in LF, CR LF, or a CR alone.
func splitHadoopLine(data []byte, at int, isLast bool) (row span, next int, isWhole bool) {
	end := endOfHadoopLine(data, at)
	switch {
	case end == len(data):
		if isLast && at < end {
			return span{at, end}, end, true
		}
		return span{}, at, false
	case data[end] == '\r' && end+1 == len(data) && !isLast: // an LF may follow
		return span{}, at, false
	case data[end] == '\r' && byteAt(data, end+1) == '\n':
		return span{at, end}, end + 2, true
	default:
		return span{at, end}, end + 1, true
	}
}

// endOfHadoopLine searches a part at a time, or each line of a file without LF would cost a search of its whole block.
func endOfHadoopLine(data []byte, at int) int {
	const partBytes = 1024
	for ; at < len(data); at += partBytes {
		part := data[at:min(at+partBytes, len(data))]
		line, _, hasLF := bytes.Cut(part, []byte("\n"))
		if cr := bytes.IndexByte(line, '\r'); cr >= 0 {
			return at + cr
		}
		if hasLF {
			return at + len(line)
		}
	}
	return len(data)
}

// isBlank has the meaning that Java's trim gives it.
func isBlank(line []byte) bool {
	return !slices.ContainsFunc(line, func(b byte) bool { return b > ' ' })
}

// rowLines finds the lines that a SerDe makes rows of.
type rowLines struct {
	*format.SerDe
	// headerLeft is how many rows are still to be left out.
	headerLeft int
}

// rowLinesOfBlock is for a scan. Only a stream has to pass its header again.
func rowLinesOfBlock(d *description) *rowLines {
	lines := &rowLines{SerDe: &d.Dialect.SerDe}
	if d.IsStream {
		lines.headerLeft = lines.HeaderLines
	}
	return lines
}

func (l *rowLines) isSkipped(line []byte) bool {
	skipsBlanks := l.Name == format.SparkCSV || l.Name == format.SparkJSON
	return skipsBlanks && isBlank(line) || l.Comment != 0 && byteAt(line, 0) == l.Comment
}

// afterHeader passes as much of the header as the data has.
func (l *rowLines) afterHeader(data []byte, at int, isLast bool) int {
	for l.headerLeft > 0 {
		line, next, isWhole := splitHadoopLine(data, at, isLast)
		if !isWhole {
			break
		}
		if !l.isSkipped(line.in(data)) {
			l.headerLeft--
		}
		at = next
	}
	return at
}

// split is a splitter.
func (l *rowLines) split(data []byte, at int, isLast bool) (row span, next int, isWhole bool) {
	for at = l.afterHeader(data, at, isLast); ; at = next {
		row, next, isWhole = splitHadoopLine(data, at, isLast)
		if !isWhole || !l.isSkipped(row.in(data)) {
			return row, next, isWhole
		}
	}
}

// describeLines reads a file of a SerDe through. check, if there is one, gets each row and the number of its line.
func (p *pass) describeLines(ctx context.Context, check func(row []byte, line int64) error) error {
	if extension := path.Ext(p.file.Name); slices.Contains(otherCodecs, strings.ToLower(extension)) {
		return fault.New(fault.ErrUnsupported, "text that is compressed as %s is not supported, only gzip, zstd, bzip2 and deflate", extension)
	}
	lines := &rowLines{SerDe: &p.Dialect.SerDe, headerLeft: p.Dialect.SerDe.HeaderLines}
	if err := p.passHeader(lines); err != nil {
		return err
	}
	return p.eachBlock(ctx, func(data []byte, isLast bool) (taken int, rows int64, err error) {
		endsRow := isLast && (bytes.HasSuffix(data, []byte("\n")) || len(data) == 0 || !p.file.IsGrowing())
		for line, counted := p.line, 0; ; rows++ {
			row, next, isWhole := lines.split(data, taken, endsRow)
			taken = next
			if !isWhole {
				return taken, rows, nil
			}
			if check == nil {
				continue
			}
			line += countLines(data[counted:row.start])
			counted = row.start
			if err := check(row.in(data), line); err != nil {
				return 0, 0, err
			}
		}
	})
}

// passHeader leaves the header out of the blocks, and the content at the first row.
func (p *pass) passHeader(lines *rowLines) (err error) {
	const leastRead = 4 << 10
	var data []byte
	for isLast := false; lines.headerLeft > 0 && !isLast; {
		if len(data) > mostRowBytes {
			return fault.New(fault.ErrLimit, "line %d: the header is over the limit of %d MiB", p.line, mostRowBytes>>20)
		}
		data, isLast, err = appendRead(data, p.content, max(leastRead, len(data)))
		if errors.Is(err, errCut) {
			isLast, err = true, nil // the next read finds the cut again
		}
		if err != nil {
			return err
		}
		taken := lines.afterHeader(data, 0, false)
		p.addBlock(int64(taken), 0, countLines(data[:taken]))
		data = data[taken:]
	}
	p.content.Reader = io.MultiReader(bytes.NewReader(data), p.content.Reader)
	return nil
}

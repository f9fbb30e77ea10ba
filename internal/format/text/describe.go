package text

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"sync"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

const mostRowBytes = 64 << 20

func errLongRow(line int64) error {
	return fault.New(fault.ErrLimit, "line %d: the row is over the limit of %d MiB", line, mostRowBytes>>20)
}

// pass is one reading of a whole file.
type pass struct {
	description
	file    format.TextFile
	content *content
	// offset and line are where the next block starts.
	offset, line int64
	blocks       []format.StripeInfo
	linesBefore  []int64
	rows         int64
	// atBlock, if set, is called at the start of each block that has rows.
	atBlock func()
}

func newPass(file format.TextFile, content *content) *pass {
	file.IsGrowing = sync.OnceValue(file.IsGrowing)
	p := &pass{file: file, content: content, offset: content.start, line: 1}
	p.Dialect, p.IsStream = file.Dialect, content.isCompressed || content.isUTF16
	return p
}

// Describe implements format.Sequential.
func (f *Format) Describe(ctx context.Context, file format.TextFile) (*format.Tail, error) {
	content, err := openContent(file, file.Size)
	if err != nil {
		return nil, err
	}
	if !content.isCompressed && isNamedCompressed(file.Name) {
		return nil, fault.New(fault.ErrCorrupt, "the file is named as a compressed one, but is not in gzip, zstd, bzip2 or deflate of the default level")
	}
	p := newPass(file, content)
	if err := f.describe(ctx, p); err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(&p.description)
	if err != nil {
		return nil, err
	}
	tail := &format.Tail{EncodedSchema: f.SchemaPrefix() + string(encoded), Stripes: p.blocks}
	if p.IsStream && p.rows > math.MaxInt32 {
		return nil, fault.New(fault.ErrLimit, "the file is over the limit of %d rows in a compressed file", math.MaxInt32)
	}
	if p.IsStream && p.rows > 0 {
		tail.Stripes = []format.StripeInfo{{Range: storage.Range{Length: file.Size}, Rows: p.rows}}
		tail.Stride = int64(tuning.From(ctx).TextGroupRows)
	}
	// A scan has no use for the shape, which may be large.
	p.Shape = nil
	tail.Contents = &contents{syntax: f.syntax, description: new(p.description), blocks: tail.Stripes, schemaBytes: len(encoded), linesBefore: p.linesBefore}
	return tail, nil
}

// addBlock takes the next bytes of the content, in which so many lines end.
func (p *pass) addBlock(length, rows, lines int64) {
	if rows > 0 && p.atBlock != nil {
		p.atBlock()
	}
	if rows > 0 && !p.IsStream {
		p.blocks = append(p.blocks, format.StripeInfo{Range: storage.Range{Offset: p.offset, Length: length}, Rows: rows})
		p.linesBefore = append(p.linesBefore, p.line-1)
	}
	p.offset += length
	p.line += lines
	p.rows += rows
}

// rowTaker checks the whole rows at the start of some bytes, and says how far they go. isLast says that the file ends there.
type rowTaker func(data []byte, isLast bool) (taken int, rows int64, err error)

var passBuffers = sync.Pool{New: func() any { return new([]byte) }}

// eachBlock reads the content through.
func (p *pass) eachBlock(ctx context.Context, take rowTaker) (err error) {
	blockBytes := tuning.From(ctx).TextBlockBytes
	buffer := passBuffers.Get().(*[]byte)
	data := (*buffer)[:0]
	for isLast := false; !isLast; {
		if len(data) > mostRowBytes {
			return errLongRow(p.line)
		}
		// A long row doubles, so that it is not checked again for each small part.
		more := max(blockBytes-len(data), min(len(data), mostRowBytes+1-len(data)))
		data, isLast, err = appendRead(data, p.content, more)
		if errors.Is(err, errCut) && p.file.IsGrowing() {
			isLast, err = true, nil
		}
		if err != nil {
			return err
		}
		taken, rows, err := take(data, isLast)
		if err != nil {
			return err
		}
		p.addBlock(int64(taken), rows, countLines(data[:taken]))
		data = data[:copy(data, data[taken:])]
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	if cap(data) <= 2*blockBytes {
		*buffer = data
		passBuffers.Put(buffer)
	}
	return nil
}

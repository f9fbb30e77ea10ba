package text

import (
	"io"
	"sync"

	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/format"
)

// TailOf implements format.Sequential.
func (f *Format) TailOf(schema *format.Schema, stripes []format.StripeInfo, stride int64) *format.Tail {
	known := &contents{syntax: f.syntax, description: schema.Root.Text.(*description), blocks: stripes, schemaBytes: len(schema.Encoded)}
	return &format.Tail{EncodedSchema: schema.Encoded, Stripes: stripes, Stride: stride, Contents: known}
}

// contents implements format.Contents. Text has no statistics.
type contents struct {
	syntax
	*description
	blocks      []format.StripeInfo
	schemaBytes int

	mutex sync.Mutex
	// linesBefore has a count for each of the first blocks. An index stores none, so they are counted when they are needed.
	linesBefore []int64
}

func (c *contents) Size() int {
	const bytesOfTail, bytesOfBlock, bytesOfColumn = 1024, 32, 128
	size := bytesOfTail + c.schemaBytes + bytesOfBlock*len(c.blocks)
	if c.Table != nil {
		size += bytesOfColumn * len(c.Table.Columns)
	}
	return size
}

func (*contents) FileBounds(*format.Column) prune.Bounds { return prune.Bounds{} }

func (*contents) StripeBounds(int, *format.Column) prune.Bounds { return prune.Bounds{} }

func (*contents) Distrust(int, *format.Column) format.Distrust { return format.Distrust{} }

func (c *contents) OpenStripe(file format.File, number int, done format.Stripe) (format.Stripe, error) {
	s := &stripe{contents: c, file: file, number: number, first: unopened}
	if old, isText := done.(*stripe); isText && old.syntax == c.syntax {
		s.rows, s.all = old.rows, old.all
	} else {
		s.rows = c.newRows()
	}
	return s, nil
}

// linesBeforeBlock returns how many lines end before a block.
func (c *contents) linesBeforeBlock(file format.File, number int) (int64, error) {
	if c.IsStream {
		return 0, nil
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for next := len(c.linesBefore); next <= number; next++ {
		between := &fileReader{file: file, end: c.blocks[next].Offset}
		counter := lineCounter{endsAtCR: c.Table != nil}
		if next > 0 {
			between.offset, counter.lines = c.blocks[next-1].Offset, c.linesBefore[next-1]
		}
		if _, err := io.Copy(&counter, between); err != nil {
			return 0, err
		}
		c.linesBefore = append(c.linesBefore, counter.lines)
	}
	return c.linesBefore[number], nil
}

// lineCounter counts the lines that are written to it. In CSV, a CR alone ends one too.
type lineCounter struct {
	endsAtCR, isAfterCR bool
	lines               int64
}

func (c *lineCounter) Write(p []byte) (int, error) {
	if !c.endsAtCR {
		c.lines += countLines(p)
		return len(p), nil
	}
	for _, b := range p {
		if b == '\r' || b == '\n' && !c.isAfterCR {
			c.lines++
		}
		c.isAfterCR = b == '\r'
	}
	return len(p), nil
}

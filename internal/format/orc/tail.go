package orc

import (
	"bytes"
	"fmt"
	"strings"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

// Tail is the parsed end of a file. It is safe for concurrent use.
type Tail struct {
	// EncodedSchema is the input of ParseSchema. Files of one table mostly share it.
	EncodedSchema string
	Stripes       []StripeInfo
	// Stride is the number of rows in a row group, or 0 if the file has no row index.
	Stride int64

	compression
	writer   writer
	julian   bool
	sections []stripeSections
	rows     int64

	footer      []byte
	stripeStats func() [][]byte
	lastZone    func() string // of the last stripe; "" unless its footer came with the tail
	size        int
}

// stripeSections are the lengths of the index and data at the start of a stripe; the rest is its footer.
type stripeSections struct{ index, data int64 }

// Size returns about how many bytes t takes.
func (t *Tail) Size() int { return t.size }

const (
	magic     = "ORC"
	tailGuess = 16 << 10
)

// ErrNotORC is what ReadTail says of a file without the magic.
var ErrNotORC = fault.New(fault.ErrCorrupt, "not an ORC file")

// ReadTail reads the tail of a file of the given size.
func ReadTail(source format.File, size int64) (*Tail, error) {
	if size <= int64(len(magic)) {
		return nil, ErrNotORC
	}
	end := make([]byte, min(size, tailGuess))
	if err := source.ReadAt(end, size-int64(len(end))); err != nil {
		return nil, err
	}
	t := new(Tail)
	scriptSize := int(end[len(end)-1]) + 1
	script := parsePostscript(end[max(0, len(end)-scriptSize) : len(end)-1])
	if err := script.check(source, size-int64(scriptSize)); err != nil {
		return nil, err
	}
	t.compression, t.writer.version = script.compression, script.writerVersion

	tailSize := script.metadataSize + script.footerSize + int64(scriptSize)
	if tailSize > int64(len(end)) {
		end = make([]byte, tailSize)
		if err := source.ReadAt(end, size-tailSize); err != nil {
			return nil, err
		}
	}
	beforeTail, end := end[:int64(len(end))-tailSize], end[int64(len(end))-tailSize:]
	var err error
	if t.footer, err = t.expandAll(end[script.metadataSize:][:script.footerSize]); err != nil {
		return nil, err
	}
	if err := t.parseFooter(size - tailSize); err != nil {
		return nil, err
	}
	metadata := bytes.Clone(end[:script.metadataSize])
	t.stripeStats = sync.OnceValue(func() [][]byte { return t.splitStripeStats(metadata) })
	lastFooter := bytes.Clone(t.lastStripeFooter(beforeTail, size-tailSize))
	t.lastZone = sync.OnceValue(func() string { return t.zoneIn(lastFooter) })
	t.size = 640 + len(lastFooter) + 2*len(t.footer) + 4*len(metadata) + 64*len(t.Stripes)
	return t, nil
}

// lastStripeFooter returns the last stripe's footer if it lies in data, which ends at the given offset of the file.
func (t *Tail) lastStripeFooter(data []byte, end int64) []byte {
	last := len(t.Stripes) - 1
	if last < 0 {
		return nil
	}
	start := end - int64(len(data))
	from := t.Stripes[last].Offset + t.sections[last].index + t.sections[last].data
	if from < start {
		return nil
	}
	return data[from-start : t.Stripes[last].End()-start]
}

func (c compression) expandAll(stored []byte) ([]byte, error) {
	var s stream
	s.reset(memory(stored), c, storage.Range{Length: int64(len(stored))})
	return s.readAll()
}

type postscript struct {
	compression
	footerSize, metadataSize int64
	format                   []uint64
	writerVersion            uint64
	hasMagic, parsed         bool
}

func parsePostscript(data []byte) postscript {
	p := postscript{compression: compression{blockSize: 256 << 10}}
	m := message{rest: data}
	for m.next() {
		switch m.number {
		case 1:
			p.footerSize = m.size()
		case 2:
			p.codec = codec(m.value)
		case 3:
			p.blockSize = int(m.size())
		case 4:
			p.format = m.appendRepeated(p.format)
		case 5:
			p.metadataSize = m.size()
		case 6:
			p.writerVersion = m.value
		case 8000:
			p.hasMagic = string(m.bytes) == magic
		}
	}
	p.parsed = !m.broken && p.footerSize > 0
	return p
}

// check takes the number of bytes before the postscript.
func (p postscript) check(source format.File, before int64) error {
	if !p.hasMagic || !p.parsed {
		// Hive 0.11 put the magic only at the start of the file.
		start := make([]byte, len(magic))
		if err := source.ReadAt(start, 0); err != nil {
			return err
		}
		switch {
		case string(start) != magic && !p.hasMagic:
			return ErrNotORC
		case !p.parsed:
			return corrupt("it has no postscript; it may be cut short or still being written")
		}
	}
	switch {
	case p.footerSize+p.metadataSize > maxTailSize:
		return errTailTooLarge
	case p.footerSize+p.metadataSize > before:
		return corrupt("its tail is longer than the file; it may be cut short")
	case len(p.format) > 0 && p.format[0] != 0:
		return fault.New(fault.ErrUnsupported, "ORC format version %s is not supported",
			strings.ReplaceAll(strings.Trim(fmt.Sprint(p.format), "[]"), " ", "."))
	case p.codec > codecBrotli:
		return fault.New(fault.ErrUnsupported, "compression kind %d is not supported", p.codec)
	case p.codec != codecNone && (p.blockSize == 0 || p.blockSize > maxBlockSize):
		return corrupt("its compression block size is %d", p.blockSize)
	}
	return nil
}

const footerStatistics = 7

// parseFooter takes the number of bytes before the tail.
func (t *Tail) parseFooter(before int64) error {
	const julianGregorian = 1
	var schema []byte
	var calendar uint64
	var err error
	declaredRows := int64(-1)
	m := message{rest: t.footer}
	for err == nil && m.next() {
		switch m.number {
		case 3:
			err = t.addStripe(m.bytes, before)
		case footerTypes:
			if len(schema)+len(m.bytes) > maxSchemaSize {
				return fault.New(fault.ErrLimit, "the schema is over the limit of %d MiB", maxSchemaSize>>20)
			}
			schema = protowire.AppendBytes(protowire.AppendTag(schema, footerTypes, protowire.BytesType), m.bytes)
		case 5:
			t.writer.noteMetadata(m.bytes)
		case 6:
			declaredRows = m.size()
		case 8:
			t.Stride = m.size()
		case 9:
			t.writer.id = m.value
		case footerEncryption:
			schema, err = appendEncryptedRoots(schema, m.bytes)
		case 11:
			calendar = m.value
		case 12:
			t.writer.software = string(m.bytes)
		}
	}
	if err != nil {
		return err
	}
	if err := m.done("footer"); err != nil {
		return err
	}
	if declaredRows >= 0 && declaredRows != t.rows {
		return corrupt("the footer counts %d rows, but its stripes %d", declaredRows, t.rows)
	}
	// The Java writer used the Julian calendar before footers could say so.
	t.julian = calendar == julianGregorian || calendar == 0 && t.writer.id == writerJava
	t.EncodedSchema = string(schema)
	return nil
}

const maxStripeRows = 1<<31 - 1

func (t *Tail) addStripe(data []byte, before int64) error {
	var fields [6]int64
	m := message{rest: data}
	for m.next() {
		if int(m.number) < len(fields) {
			fields[m.number] = m.size()
		}
	}
	offset, index, body, footer, rows := fields[1], fields[2], fields[3], fields[4], fields[5]
	info := StripeInfo{Range: storage.Range{Offset: offset, Length: index + body + footer}, Rows: rows}
	earliest := int64(len(magic))
	if len(t.Stripes) > 0 {
		earliest = t.Stripes[len(t.Stripes)-1].End()
	}
	switch {
	case offset < earliest || info.End() > before || footer == 0:
		return corrupt("stripe %d lies outside the file or overlaps another; the file may be cut short", len(t.Stripes))
	case rows > maxStripeRows:
		return corrupt("stripe %d claims %d rows", len(t.Stripes), rows)
	}
	t.Stripes, t.sections = append(t.Stripes, info), append(t.sections, stripeSections{index, body})
	t.rows += rows
	return m.done("list of stripes")
}

package parquet

import (
	"encoding/binary"
	"math"
	"sync"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
	magicSize      = len(magic)
	trailerSize    = int64(4 + magicSize)
)

// tail implements format.Contents.
type tail struct {
	stripes           []rowGroup
	infos             []format.StripeInfo
	schema            func() (*schema, error)
	typeOrdered       []bool
	writer            writer
	arrowDictionaries func() []bool // nil unless the writer spoils their statistics
	soundFilters      bool
	calendar          calendar
	footerStart       int64
	size              int
}

// Size implements format.Contents.
func (t *tail) Size() int { return t.size }

// ReadTail reads the footer of a file of the given size.
func ReadTail(source format.File, size int64) (*format.Tail, error) {
	data, err := readFooter(source, size)
	if err != nil {
		return nil, err
	}
	f, err := parseFooter(data)
	if err != nil {
		return nil, err
	}
	t := &tail{
		typeOrdered: f.typeOrdered, writer: writerOf(f.createdBy), soundFilters: hasSoundFilters(f.createdBy),
		calendar:    calendarOf(f.properties, f.createdBy),
		footerStart: size - trailerSize - int64(len(data)),
		size:        640 + len(data) + 16*len(f.schema),
	}
	if t.writer.spoilsDictionaries {
		t.arrowDictionaries = sync.OnceValue(func() []bool { return arrowDictionaries(f.arrowSchema) })
	}
	for _, group := range f.rowGroups {
		if err := t.addStripe(group); err != nil {
			return nil, err
		}
	}
	encoded := encodeSchema(f.schema, t.stripes)
	t.schema = sync.OnceValues(func() (*schema, error) { return t.checkedSchema(encoded) })
	return &format.Tail{EncodedSchema: encoded, Stripes: t.infos, Stride: stride, Contents: t}, nil
}

func readFooter(source format.File, size int64) ([]byte, error) {
	var trailer [trailerSize]byte
	before := size - trailerSize - int64(magicSize)
	if before > 0 {
		if err := source.ReadAt(trailer[:], size-trailerSize); err != nil {
			return nil, err
		}
	}
	length := int64(binary.LittleEndian.Uint32(trailer[:]))
	switch end := string(trailer[4:]); {
	case end == encryptedMagic:
		return nil, unsupported("an encrypted Parquet file")
	case end != magic:
		return nil, corrupt("it has no footer; it may be cut short or still being written")
	case length > before:
		return nil, corrupt("its footer is longer than the file")
	case length > maxFooterSize:
		return nil, fault.New(fault.ErrLimit, "the footer is over the limit of %d MiB", maxFooterSize>>20)
	}
	data := make([]byte, length)
	return data, source.ReadAt(data, size-trailerSize-length)
}

func (t *tail) addStripe(group rowGroup) error {
	if group.rows == 0 {
		return nil
	}
	if group.rows > math.MaxInt32 {
		return fault.New(fault.ErrLimit, "a row group is over the limit of %d rows", math.MaxInt32)
	}
	start, end := t.footerStart, int64(0)
	for _, c := range group.chunks {
		switch {
		case c.elsewhere:
			return unsupported("a Parquet file whose columns are in other files")
		case c.encrypted:
			continue
		case !t.holds(c.Range):
			return corrupt("a column lies outside the file's data")
		case c.entries < group.rows:
			return corrupt("a column has %d values for %d rows", c.entries, group.rows)
		}
		start = min(start, c.Offset)
		end = max(end, c.End())
	}
	const bytesPerChunk = 224
	t.size += bytesPerChunk * cap(group.chunks)
	t.stripes = append(t.stripes, group)
	t.infos = append(t.infos, format.StripeInfo{Range: storage.Range{Offset: start, Length: max(0, end-start)}, Rows: group.rows})
	return nil
}

// holds reports whether r is a part of the file between the magic and the footer.
func (t *tail) holds(r storage.Range) bool {
	return r.Offset >= int64(magicSize) && r.Length > 0 && r.Length <= t.footerStart-r.Offset
}

func (t *tail) checkedSchema(encoded string) (*schema, error) {
	s, err := parseSchema(encoded)
	if err != nil {
		return nil, err
	}
	for _, group := range t.stripes {
		if len(group.chunks) != len(s.leaves) {
			return nil, corrupt("a row group has %d columns, and the schema %d", len(group.chunks), len(s.leaves))
		}
		for i, l := range s.leaves {
			c := &group.chunks[i]
			if !c.encrypted && (c.physical != l.physical || l.maxRepetition == 0 && c.entries != group.rows) {
				return nil, corrupt("the column %q does not agree with its row group", fault.Shorten(l.name))
			}
		}
	}
	return s, nil
}

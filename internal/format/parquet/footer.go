package parquet

import (
	"github.com/parquet-go/parquet-go/encoding/thrift"
	spec "github.com/parquet-go/parquet-go/format"

	"github.com/minisql/minisql/internal/storage"
)

// footer is what we use of FileMetaData. The field numbers in this package are those of parquet.thrift.
type footer struct {
	schema      []byte // the list of schema elements, still encoded
	rowGroups   []rowGroup
	properties  map[string]string // only those that bear on reading
	createdBy   string
	arrowSchema []byte
	// typeOrdered says for each leaf whether its minima and maxima follow the order of its type.
	typeOrdered []bool
}

type rowGroup struct {
	rows   int64
	chunks []chunk
}

// chunk describes one leaf's pages in a row group.
type chunk struct {
	storage.Range
	physical spec.Type
	codec    spec.CompressionCodec
	entries  int64 // values, NULLs and empty lists
	statistics
	offsetIndex, columnIndex storage.Range
	bloom                    storage.Range // older writers give no length
	hasDictionary            bool
	isCoded                  bool // whether it lists RLE_DICTIONARY, as polars has done without saying where the dictionary is
	encrypted                bool
	elsewhere                bool // in another file
}

// statistics are nil, or -1, where the file has none.
type statistics struct {
	min, max []byte
	// signedMin and signedMax are the deprecated pair, for which all values were compared as signed.
	signedMin, signedMax []byte
	nulls                int64
}

func parseFooter(data []byte) (*footer, error) {
	f := &footer{properties: map[string]string{}}
	m := newMessage(data, thrift.STRUCT)
	for field := range m.fields() {
		switch field {
		case 2:
			start := m.in.BytesRead()
			m.skip()
			f.schema = data[start:m.in.BytesRead()]
		case 4:
			for range m.elements() {
				f.rowGroups = append(f.rowGroups, parseRowGroup(m))
			}
		case 5:
			for range m.elements() {
				f.parseProperty(m)
			}
		case 6:
			f.createdBy = string(m.bytes())
		case 7:
			for range m.elements() {
				f.typeOrdered = append(f.typeOrdered, m.member() == 1)
			}
		}
	}
	return f, m.done("footer")
}

func (f *footer) parseProperty(m *message) {
	var key, value []byte
	for field := range m.fields() {
		switch field {
		case 1:
			key = m.bytes()
		case 2:
			value = m.bytes()
		}
	}
	switch name := string(key); name {
	case sparkVersion, sparkLegacyDates, sparkLegacyInt96, sparkZone, hiveZone, hiveProleptic, hiveLegacyZone:
		f.properties[name] = string(value)
	case arrowSchema:
		f.arrowSchema = value
	}
}

func parseRowGroup(m *message) rowGroup {
	group := rowGroup{rows: -1}
	for field := range m.fields() {
		switch field {
		case 1:
			for range m.elements() {
				group.chunks = append(group.chunks, parseChunk(m))
			}
		case 3:
			group.rows = m.int()
		}
	}
	if group.rows < 0 {
		m.note(errMissingField)
	}
	return group
}

func parseChunk(m *message) chunk {
	c := chunk{entries: -1, statistics: statistics{nulls: -1}}
	for field := range m.fields() {
		switch field {
		case 1:
			c.elsewhere = len(m.bytes()) > 0
		case 3:
			c.parseMetadata(m)
		case 4:
			c.offsetIndex.Offset = m.int()
		case 5:
			c.offsetIndex.Length = m.int()
		case 6:
			c.columnIndex.Offset = m.int()
		case 7:
			c.columnIndex.Length = m.int()
		case 8:
			c.encrypted = m.member() != 0
		}
	}
	if c.entries < 0 && !c.encrypted {
		m.note(errMissingField)
	}
	return c
}

func (c *chunk) parseMetadata(m *message) {
	var dictionaryOffset int64
	for field := range m.fields() {
		switch field {
		case 1:
			c.physical = spec.Type(m.int())
		case 2:
			for range m.elements() {
				encoding := spec.Encoding(m.int())
				c.isCoded = c.isCoded || encoding == spec.RLEDictionary
			}
		case 4:
			c.codec = spec.CompressionCodec(m.int())
		case 5:
			c.entries = m.int()
		case 7:
			c.Length = m.int()
		case 9:
			c.Offset = m.int()
		case 11:
			dictionaryOffset = m.int()
		case 12:
			c.parseStatistics(m)
		case 14:
			c.bloom.Offset = m.int()
		case 15:
			if m.kind == thrift.I32 { // Dremio had a list of its own under this number.
				c.bloom.Length = m.int()
			}
		}
	}
	// Some writers give 0 for a page that is not there.
	if dictionaryOffset > 0 && (dictionaryOffset < c.Offset || c.Offset == 0) {
		c.Offset, c.hasDictionary = dictionaryOffset, true
	}
}

func (s *statistics) parseStatistics(m *message) {
	for field := range m.fields() {
		switch field {
		case 1:
			s.signedMax = m.bytes()
		case 2:
			s.signedMin = m.bytes()
		case 3:
			s.nulls = m.int()
		case 5:
			s.max = m.bytes()
		case 6:
			s.min = m.bytes()
		}
	}
}

package parquet

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	spec "github.com/parquet-go/parquet-go/format"

	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
)

// fileBytes is a source that counts what is read.
type fileBytes struct {
	data []byte
	read int
}

func (f *fileBytes) ReadAt(p []byte, offset int64) error {
	if offset < 0 || offset+int64(len(p)) > int64(len(f.data)) {
		return io.ErrUnexpectedEOF
	}
	f.read += copy(p, f.data[offset:])
	return nil
}

type openFile struct {
	*format.Tail
	source *fileBytes
	root   *format.Column
}

func openBytes(data []byte) (*openFile, error) {
	source := &fileBytes{data: data}
	tail, err := ReadTail(source, int64(len(data)))
	if err != nil {
		return nil, err
	}
	schema, err := ParseSchema(tail.EncodedSchema)
	if err != nil {
		return nil, err
	}
	return &openFile{tail, source, schema.Root}, nil
}

func (f *openFile) readerOf(stripe int, c *format.Column, room *format.Room) (format.ColumnReader, error) {
	s, err := f.OpenStripe(f.source, stripe, nil)
	if err != nil {
		return nil, err
	}
	return s.Reader(c, room)
}

func textsOf(v *vector.Vector) (texts []string) {
	for i := range v.Len {
		text := "null"
		if !v.IsNull(i) {
			text = string(v.AppendText(nil, i))
		}
		texts = append(texts, text)
	}
	return texts
}

// firstColumn returns the values of a file's first column, with spaces between.
func firstColumn(data []byte) (string, error) {
	f, err := openBytes(data)
	if err != nil {
		return "", err
	}
	reader, err := f.readerOf(0, f.root.Children[0], nil)
	if err != nil {
		return "", err
	}
	var texts []string
	var v vector.Vector
	for row := range f.Stripes[0].Rows {
		if err := reader.Read(&v, row, 1, nil); err != nil {
			return "", err
		}
		texts = append(texts, textsOf(&v)...)
	}
	return strings.Join(texts, " "), nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func wantFailure(t *testing.T, err, kind error, words string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		t.Errorf("got %v, want an error of the kind %q with %q", err, kind, words)
	}
}

func encodeThrift(value any) []byte { return must(thrift.Marshal(new(thrift.CompactProtocol), value)) }

func groupElement(name string, repetition spec.FieldRepetitionType, children int32) spec.SchemaElement {
	return spec.SchemaElement{Name: name, RepetitionType: thrift.New(repetition), NumChildren: thrift.New(children)}
}

func leafElement(name string, repetition spec.FieldRepetitionType, physical spec.Type) spec.SchemaElement {
	return spec.SchemaElement{Name: name, RepetitionType: thrift.New(repetition), Type: thrift.New(physical)}
}

func converted(e spec.SchemaElement, to deprecated.ConvertedType) spec.SchemaElement {
	e.ConvertedType = thrift.New(to)
	return e
}

func logical(e spec.SchemaElement, to spec.LogicalTypeValue) spec.SchemaElement {
	e.LogicalType.Value = to
	return e
}

func fixedElement(length int32) spec.SchemaElement {
	e := leafElement("c", spec.Required, spec.FixedLenByteArray)
	e.TypeLength = thrift.New(length)
	return e
}

// madePage is a page of version 1 whose header can be changed before it is stored.
type madePage struct {
	spec.PageHeader
	body []byte
}

func dataPage(entries int32, body ...[]byte) madePage {
	all := bytes.Join(body, nil)
	return madePage{spec.PageHeader{
		UncompressedPageSize: int32(len(all)), CompressedPageSize: int32(len(all)),
		DataPageHeader: thrift.New(spec.DataPageHeader{NumValues: entries, DefinitionLevelEncoding: spec.RLE, RepetitionLevelEncoding: spec.RLE}),
	}, all}
}

func (p madePage) in(encoding spec.Encoding) madePage {
	p.DataPageHeader.V.Encoding = encoding
	return p
}

// levelRuns encodes levels of up to eight bits.
func levelRuns(levels ...byte) []byte {
	encoded := littleEndian.AppendUint32(nil, uint32(2*len(levels)))
	for _, level := range levels {
		encoded = append(encoded, 2, level)
	}
	return encoded
}

func int32s(values ...int32) (plain []byte) {
	for _, n := range values {
		plain = littleEndian.AppendUint32(plain, uint32(n))
	}
	return plain
}

func int64s(values ...int64) (plain []byte) {
	for _, n := range values {
		plain = littleEndian.AppendUint64(plain, uint64(n))
	}
	return plain
}

// madeFile has one row group and one column, whose last element is its only leaf.
type madeFile struct {
	spec.FileMetaData
	pages []byte
}

func makeFile(rows int64, column []spec.SchemaElement, pages ...madePage) *madeFile {
	f := new(madeFile)
	metadata := spec.ColumnMetaData{Type: column[len(column)-1].Type.V, DataPageOffset: int64(magicSize)}
	for _, p := range pages {
		f.pages = append(append(f.pages, encodeThrift(&p.PageHeader)...), p.body...)
		metadata.NumValues += int64(p.DataPageHeader.V.NumValues)
	}
	metadata.TotalCompressedSize = int64(len(f.pages))
	f.Schema = append([]spec.SchemaElement{groupElement("root", spec.Required, 1)}, column...)
	f.RowGroups = []spec.RowGroup{{NumRows: rows, Columns: []spec.ColumnChunk{{MetaData: metadata}}}}
	return f
}

// flatFile has a column whose values are given in plain form.
func flatFile(e spec.SchemaElement, rows int32, plain []byte) *madeFile {
	return makeFile(int64(rows), []spec.SchemaElement{e}, dataPage(rows, plain))
}

func (f *madeFile) chunk() *spec.ColumnChunk { return &f.RowGroups[0].Columns[0] }

func (f *madeFile) changed(change func(*madeFile)) *madeFile {
	change(f)
	return f
}

func (f *madeFile) bytes() []byte { return withFooter(f.pages, encodeThrift(&f.FileMetaData)) }

func withFooter(pages, footer []byte) []byte {
	return bytes.Join([][]byte{[]byte(magic), pages, footer, int32s(int32(len(footer))), []byte(magic)}, nil)
}

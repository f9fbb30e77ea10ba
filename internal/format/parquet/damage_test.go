package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	library "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	spec "github.com/parquet-go/parquet-go/format"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
)

func uvarints(values ...uint64) (encoded []byte) {
	for _, n := range values {
		encoded = binary.AppendUvarint(encoded, n)
	}
	return encoded
}

func TestDamageIsNamed(t *testing.T) {
	good := func() *madeFile { return flatFile(int32Leaf, 2, int32s(1, 2)) }
	withPage := func(e spec.SchemaElement, p madePage, change func(*spec.PageHeader)) *madeFile {
		change(&p.PageHeader)
		return makeFile(int64(p.DataPageHeader.V.NumValues), []spec.SchemaElement{e}, p)
	}
	asItIs := func(*spec.PageHeader) {}
	zipped := func(f *madeFile) { f.chunk().MetaData.Codec = spec.Gzip }
	words := madePage{spec.PageHeader{
		Type: spec.DictionaryPage, CompressedPageSize: 4, UncompressedPageSize: 4,
		DictionaryPageHeader: thrift.New(spec.DictionaryPageHeader{NumValues: 1}),
	}, int32s(7)}
	const many = maxElements + 1000
	run := func(level byte) []byte { return prefixed(string(append(uvarints(2, 0, 2*(many-1)), level))) }
	endless := dataPage(many, run(1), run(0))
	for _, test := range []struct {
		file  []byte
		kind  error
		words string
	}{
		{good().bytes()[:30], fault.ErrCorrupt, "cut short"},
		{[]byte("PAR1PAR1"), fault.ErrCorrupt, "cut short"},
		{[]byte("PAR1....\xff\xff\x00\x00PAR1"), fault.ErrCorrupt, "longer than the file"},
		{[]byte("PARE....\x04\x00\x00\x00PARE"), fault.ErrUnsupported, "encrypted"},
		{withFooter(nil, bytes.Repeat([]byte{0xfc}, 1<<20)), fault.ErrCorrupt, "nested too deeply"},
		{withFooter(nil, []byte{0x49, 0xfc, 0xff, 0xff, 0xff, 0xff, 0x07, 0}), fault.ErrCorrupt, "footer"},
		{good().changed(func(f *madeFile) { f.chunk().CryptoMetadata.Value = new(spec.EncryptionWithFooterKey) }).bytes(), fault.ErrUnsupported, "encrypted"},
		{good().changed(func(f *madeFile) { f.chunk().FilePath = "other" }).bytes(), fault.ErrUnsupported, "other files"},
		{good().changed(func(f *madeFile) { f.RowGroups[0].NumRows = 3 }).bytes(), fault.ErrCorrupt, "2 values for 3 rows"},
		{good().changed(func(f *madeFile) { f.RowGroups[0].NumRows = 1 }).bytes(), fault.ErrCorrupt, "does not agree"},
		{good().changed(func(f *madeFile) { f.RowGroups[0].NumRows = 1 << 40 }).bytes(), fault.ErrLimit, "rows"},
		{good().changed(func(f *madeFile) { f.chunk().MetaData.TotalCompressedSize = 999 }).bytes(), fault.ErrCorrupt, "outside"},
		{good().changed(func(f *madeFile) { f.chunk().MetaData.Codec = 9 }).bytes(), fault.ErrUnsupported, "compression 9"},
		{good().changed(func(f *madeFile) { f.Schema[0].NumChildren.V = 2 }).bytes(), fault.ErrCorrupt, "tree"},
		{good().changed(zipped).bytes(), fault.ErrCorrupt, "GZIP"},
		{makeFile(0, append(slices.Repeat([]spec.SchemaElement{groupElement("g", spec.Required, 1)}, 300), int32Leaf)).bytes(), fault.ErrLimit, "nested"},
		{flatFile(int32Leaf, 2, int32s(1)).bytes(), fault.ErrCorrupt, "ends before its values"},
		{flatFile(bytesLeaf, 1, int32s(-1)).bytes(), fault.ErrCorrupt, "ends before its values"},
		{withPage(int32Leaf, dataPage(1, int32s(1)), func(h *spec.PageHeader) { h.CRC = 1 }).bytes(), fault.ErrCorrupt, "checksum"},
		{withPage(int32Leaf, dataPage(1, int32s(1)), func(h *spec.PageHeader) { h.CompressedPageSize = 999 }).bytes(), fault.ErrCorrupt, "sizes"},
		{withPage(int32Leaf, dataPage(1, int32s(1)), func(h *spec.PageHeader) { h.UncompressedPageSize = math.MaxInt32 }).changed(zipped).bytes(), fault.ErrLimit, "256 MiB"},
		{withPage(int32Leaf, dataPage(1, int32s(1)).in(spec.ALP), asItIs).bytes(), fault.ErrUnsupported, "encoding 10"},
		{withPage(int32Leaf, dataPage(1, []byte{0, 2}).in(spec.RLEDictionary), asItIs).bytes(), fault.ErrCorrupt, "no dictionary"},
		{makeFile(1, []spec.SchemaElement{int32Leaf}, words, dataPage(1, []byte{1, 2, 1}).in(spec.RLEDictionary)).bytes(), fault.ErrCorrupt, "outside its dictionary"},
		{withPage(int32Leaf, dataPage(1<<30, uvarints(1<<30, 1, 1<<30, 0, 0, 0)).in(spec.DeltaBinaryPacked), asItIs).bytes(), fault.ErrLimit, "256 MiB"},
		{makeFile(1, []spec.SchemaElement{leafElement("c", spec.Repeated, spec.Int32)}, endless).bytes(), fault.ErrLimit, "elements"},
	} {
		_, err := firstColumn(test.file)
		wantFailure(t, err, test.kind, test.words)
	}
}

// exercise uses a file in every way, and returns the first failure.
func exercise(data []byte) error {
	f, err := openBytes(data)
	if err != nil {
		return err
	}
	var s format.Stripe
	for number, info := range f.Stripes {
		if s, err = f.OpenStripe(f.source, number, s); err != nil {
			return err
		}
		for _, c := range f.root.Children {
			f.FileBounds(c)
			_, boundsErr := s.GroupBounds(0, c)
			var bloomErr error
			if s.HasFilters(c) {
				_, bloomErr = s.GroupsLacking(c, []types.Value{{}}, []int{0})
			}
			err = errors.Join(err, boundsErr, bloomErr, exerciseColumn(s, c, min(info.Rows, 2000)))
		}
	}
	return err
}

func exerciseColumn(s format.Stripe, c *format.Column, rows int64) error {
	room := &format.Room{Bytes: 1 << 20}
	reader, err := s.Reader(c, room)
	if err != nil {
		return err
	}
	var v vector.Vector
	return room.Batches(0, rows, 64, func(first int64, n int) error {
		for _, picked := range [][]int32{{int32(n - 1)}, nil} {
			if err := reader.Read(&v, first, n, picked); err != nil {
				return err
			}
			if v.Len != n && picked == nil {
				panic("rows were lost")
			}
			if v.Size() < room.Bytes {
				textsOf(&v)
			}
		}
		return nil
	})
}

func sampleFiles() (files [][]byte) {
	records := randomRecords(rand.New(rand.NewPCG(1, 1)), 12)
	trusted := library.CreatedBy("parquet-mr", "1.13.1", "0")
	for _, version := range []int{1, 2} {
		files = append(files, withoutChecksums(written(records, trusted, library.DataPageVersion(version), library.PageBufferSize(100))))
	}
	return append(files,
		written(records[:2], trusted, library.Compression(&library.Zstd), library.BloomFilters(library.SplitBlockFilter(10, "narrow"))),
		flatFile(logical(fixedElement(5), &spec.DecimalType{Precision: 9}), 2, make([]byte, 10)).bytes(),
		flatFile(int96Leaf, 1, make([]byte, 12)).bytes())
}

// withoutChecksums lets damage reach the decoders. No offset changes.
func withoutChecksums(data []byte) []byte {
	f := must(openBytes(data))
	s := must(f.OpenStripe(f.source, 0, nil)).(*stripe)
	for i := range s.chunks {
		source := pageSource{stripe: s, chunk: &s.chunks[i]}
		for offset := source.chunk.Offset; offset < source.chunk.End(); {
			h := must(source.header(offset))
			m := newMessage(data[offset:], thrift.STRUCT)
			for field := range m.fields() {
				if at := offset + int64(m.in.BytesRead()) - 1; field == 4 {
					m.int()
					moveLast(data[at:h.stored.Offset-1], int(offset-at)+m.in.BytesRead())
					break
				}
			}
			offset = h.stored.End()
		}
	}
	return data
}

// moveLast puts the checksum, which is the first size bytes of fields, after the one field that follows it, under a number that we skip.
func moveLast(fields []byte, size int) {
	checksum := slices.Clone(fields[:size])
	copy(fields, fields[size:])
	fields[0] += 1 << 4
	checksum[0] = 9<<4 | byte(thrift.I32)
	copy(fields[len(fields)-size:], checksum)
}

func TestChangedBytesGiveRowsOrAnError(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under the race detector, which sees the same paths in other tests")
	}
	random := rand.New(rand.NewPCG(2, 2))
	for _, data := range sampleFiles() {
		if err := exercise(data); err != nil {
			t.Fatal(err)
		}
		for range 1500 {
			changed := slices.Clone(data)
			changed[random.IntN(len(data))] ^= 1 << random.IntN(8)
			checkFailure(t, exercise(changed))
		}
	}
}

func checkFailure(t *testing.T, err error) {
	t.Helper()
	if _, isOurs := errors.AsType[*fault.Error](err); err != nil && !isOurs {
		t.Fatalf("the failure has no kind: %v", err)
	}
}

func FuzzFile(f *testing.F) {
	for _, data := range sampleFiles() {
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) { checkFailure(t, exercise(data)) })
}

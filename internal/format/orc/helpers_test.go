package orc

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/format/orc/orctest"
	"github.com/minisql/minisql/internal/storage"
)

func fixture(t testing.TB, name string) []byte {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("../../../testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// strictSource panics on a read outside the file, and keeps a record of the others.
type strictSource struct {
	data  []byte
	reads []storage.Range
}

func (s *strictSource) ReadAt(p []byte, offset int64) error {
	copy(p, s.data[offset:len(s.data):len(s.data)][:len(p)])
	s.reads = append(s.reads, storage.Range{Offset: offset, Length: int64(len(p))})
	return nil
}

type testFile struct {
	*Tail
	source format.File
	root   *Column
	stripe Stripe
}

func open(source format.File, size int) (*testFile, error) {
	tail, err := ReadTail(source, int64(size))
	if err != nil {
		return nil, err
	}
	schema, err := ParseSchema(tail.EncodedSchema)
	if err != nil {
		return nil, err
	}
	return &testFile{Tail: tail, source: source, root: schema.Root}, nil
}

func openBytes(data []byte) (*testFile, error) { return open(&strictSource{data: data}, len(data)) }

func mustOpen(t testing.TB, data []byte) *testFile {
	t.Helper()
	f, err := openBytes(data)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// column finds a column by a path such as "person.name".
func (f *testFile) column(path string) *Column {
	c := f.root
	for name := range strings.SplitSeq(path, ".") {
		c = c.Children[types.FindField(c.Type.Fields, name)]
	}
	return c
}

func (f *testFile) reader(stripe int, c *Column) (*ColumnReader, error) {
	if err := f.stripe.Open(f.source, f.Tail, stripe); err != nil {
		return nil, err
	}
	return f.stripe.Column(c)
}

func appendTexts(texts []string, v *vector.Vector) []string {
	for i := range v.Len {
		if v.IsNull(i) {
			texts = append(texts, "null")
		} else {
			texts = append(texts, string(v.AppendText(nil, i)))
		}
	}
	return texts
}

// read returns, as text, the rows of the file that keep picks by their number; nil picks all.
func (f *testFile) read(c *Column, batch int, keep func(row int) bool) (texts []string, err error) {
	var v vector.Vector
	before := 0
	for number, info := range f.Stripes {
		r, err := f.reader(number, c)
		for first := 0; err == nil && first < int(info.Rows); first += batch {
			n := min(batch, int(info.Rows)-first)
			var rows []int32
			if keep != nil {
				rows = []int32{}
				for i := range n {
					if keep(before + first + i) {
						rows = append(rows, int32(i))
					}
				}
			}
			if err = r.Read(&v, int64(first), n, rows); err == nil {
				texts = appendTexts(texts, &v)
			}
		}
		if err != nil {
			return nil, err
		}
		before += int(info.Rows)
	}
	return texts, nil
}

func (f *testFile) expect(t *testing.T, c *Column, batch int, keep func(int) bool, all []string) {
	t.Helper()
	var want []string
	for row, text := range all {
		if keep == nil || keep(row) {
			want = append(want, text)
		}
	}
	got, err := f.read(c, batch, keep)
	if err != nil {
		t.Fatalf("column %d: %v", c.ID, err)
	}
	if !slices.Equal(got, want) {
		t.Fatalf("column %d in batches of %d:\n got %.400s\nwant %.400s", c.ID, batch, fmt.Sprint(got), fmt.Sprint(want))
	}
}

// oneColumn describes a file with a column "x".
func oneColumn(typ *types.Type, values ...any) orctest.File {
	file := orctest.File{Columns: []types.Field{{Name: "x", Type: typ}}}
	for _, value := range values {
		file.Rows = append(file.Rows, []any{value})
	}
	return file
}

func readAll(data []byte) ([]string, error) {
	f, err := openBytes(data)
	if err != nil {
		return nil, err
	}
	return f.read(f.root, vector.BatchRows, nil)
}

func expectError(t *testing.T, err, kind error, words string) {
	t.Helper()
	if !errors.Is(err, kind) || !strings.Contains(err.Error(), words) {
		t.Errorf("got the error %v, want %q with %q", err, kind, words)
	}
}

func streamOf(c compression, stored []byte) *stream {
	s := new(stream)
	s.reset(&strictSource{data: stored}, c, storage.Range{Length: int64(len(stored))})
	return s
}

// chunked splits data into chunks of the given size that are stored as they are.
func chunked(data []byte, size int) (stored []byte) {
	for part := range slices.Chunk(data, size) {
		stored = append(stored, chunk(part, true)...)
	}
	return stored
}

func chunk(data []byte, original bool) []byte {
	header := len(data)<<1 | int(types.Bool(original))
	return append([]byte{byte(header), byte(header >> 8), byte(header >> 16)}, data...)
}

package parquet

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"testing"

	spec "github.com/parquet-go/parquet-go/format"

	"github.com/minisql/minisql/internal/data/types"
)

func TestWhoseFiltersAreSound(t *testing.T) {
	for createdBy, sound := range map[string]bool{
		"parquet-mr version 1.12.0 (build db75a68)": true,
		"parquet-mr version 1.11.1 (build 765bd5c)": false,
		"parquet-mr-trino version 455 (build n/a)":  false,
		"parquet-cpp-arrow version 24.0.0":          true,
		"parquet-rs version 49.0.0":                 true,
		"parquet-go version 18.0.0":                 false,
		"":                                          false,
	} {
		if hasSoundFilters(createdBy) != sound {
			t.Errorf("%q is not %v", createdBy, sound)
		}
	}
}

func TestFormsInWhichAValueIsHashed(t *testing.T) {
	integer := func(bits int64, unsigned bool) annotation {
		return annotation{logical: logicalInteger, bits: bits, unsigned: unsigned}
	}
	decimal := annotation{logical: logicalDecimal, precision: 4}
	for _, c := range []struct {
		element element
		value   types.Value
		want    string
	}{
		{element{physical: spec.Int32, annotation: integer(8, true)}, types.Value{Int: 127}, "[7f000000]"},
		{element{physical: spec.Int32, annotation: integer(8, true)}, types.Value{Int: 254}, "[feffffff fe000000]"},
		{element{physical: spec.Int32, annotation: integer(16, false)}, types.Value{Int: -2}, "[feffffff feff0000]"},
		{element{physical: spec.Int32, annotation: integer(32, true)}, types.Value{Int: 1 << 31}, "[00000080]"},
		{element{physical: spec.Int64, annotation: integer(64, true)}, types.Value{Wide: types.Int128{Lo: 1 << 63}}, "[0000000000000080]"},
		{element{physical: spec.FixedLenByteArray, length: 3, annotation: decimal}, types.Value{Wide: types.Wide(-2)}, "[fffffe]"},
		{element{physical: spec.ByteArray, annotation: decimal}, types.Value{Wide: types.Wide(1)}, "[]"},
		{element{physical: spec.Int96}, types.Value{}, "[]"},
		{
			element{physical: spec.Int64, annotation: annotation{logical: logicalTimestamp, perSecond: 1e3}},
			types.Value{Wide: types.Time(-1, 998e6)}, "[feffffffffffffff]",
		},
		{
			element{physical: spec.FixedLenByteArray, length: 16, annotation: annotation{logical: logicalUUID}},
			types.Value{Text: "00112233-4455-6677-8899-aabbccddeeff"}, "[00112233445566778899aabbccddeeff]",
		},
	} {
		l, err := newLeaf(&c.element, levels{})
		if err != nil {
			t.Fatal(err)
		}
		if got := fmt.Sprintf("%x", l.plainForms(c.value)); got != c.want {
			t.Errorf("%+v of %s gives %s, want %s", c.value, l.typ, got, c.want)
		}
	}
}

// filteredFile panics on a read outside the file, and counts the others.
type filteredFile struct {
	data         []byte
	reads, bytes int
	failingRead  int
}

func (f *filteredFile) ReadAt(p []byte, offset int64) error {
	f.reads++
	f.bytes += copy(p, f.data[offset:len(f.data):len(f.data)][:len(p)])
	if f.reads == f.failingRead {
		return io.ErrClosedPipe
	}
	return nil
}

// openFiltered returns a file, where the filter of i32 is in its first stripe, and a function that asks that filter.
func openFiltered(t *testing.T) (f *filteredFile, start int64, lacks func(...int64) (bool, error)) {
	data, err := os.ReadFile("../../../testdata/filters/arrow.parquet")
	if err != nil {
		t.Fatal(err)
	}
	f = &filteredFile{data: data}
	tail, err := ReadTail(f, int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	opened, err := tail.OpenStripe(f, 0, nil)
	if err != nil {
		t.Fatal(err)
	}
	const position = 2
	s := opened.(*stripe)
	return f, s.chunks[position].bloom.Offset, func(numbers ...int64) (bool, error) {
		var values []types.Value
		for _, n := range numbers {
			values = append(values, types.Value{Int: n})
		}
		f.reads, f.bytes = 0, 0
		lacking, err := s.GroupsLacking(s.schema.nodes[0].Children[position], values, []int{0})
		return slices.Equal(lacking, []int{0}), err
	}
}

func TestOneValueReadsOneBlockAndAListTheFilterOnce(t *testing.T) {
	f, _, lacks := openFiltered(t)
	for _, c := range []struct {
		values []int64
		lacks  bool
		bytes  int
	}{{[]int64{0}, false, 32}, {[]int64{1}, true, 32}, {[]int64{1, 2, 0}, false, 256}, {[]int64{1, 2, 3}, true, 256}} {
		got, err := lacks(c.values...)
		if err != nil || got != c.lacks || f.reads != 2 || f.bytes != filterHeaderGuess+c.bytes {
			t.Errorf("%v: got %v and %v, with %d bytes in %d reads", c.values, got, err, f.bytes, f.reads)
		}
	}
}

func TestDamagedFilterHeaderLosesNoRowAndAFailedReadIsAnError(t *testing.T) {
	f, start, lacks := openFiltered(t)
	const headerSize = 16
	for bit := range int64(8 * headerSize) {
		f.data[start+bit/8] ^= 1 << (bit % 8)
		got, err := lacks(0)
		if got || err != nil {
			t.Errorf("with bit %d damaged: got %v and %v", bit, got, err)
		}
		f.data[start+bit/8] ^= 1 << (bit % 8)
	}
	for _, values := range [][]int64{{1}, {1, 2}} {
		for f.failingRead = 1; f.failingRead <= 2; f.failingRead++ {
			if _, err := lacks(values...); !errors.Is(err, io.ErrClosedPipe) {
				t.Errorf("with read %d failing: got %v", f.failingRead, err)
			}
		}
	}
}

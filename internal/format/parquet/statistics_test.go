package parquet

import (
	"fmt"
	"strings"
	"testing"

	library "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	spec "github.com/parquet-go/parquet-go/format"

	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
)

func describeBounds(b prune.Bounds) string {
	var words []string
	if b.NoNulls {
		words = append(words, "no NULLs")
	}
	if b.OnlyNulls {
		words = append(words, "only NULLs")
	}
	if b.Type != nil {
		words = append(words, types.Literal(b.Type, b.Min)+" to "+types.Literal(b.Type, b.Max))
	}
	return strings.Join(words, ", ")
}

func TestWhichStatisticsAreTrusted(t *testing.T) {
	const java, oldCpp = "parquet-mr version 1.13.1", "parquet-cpp version 1.5.1"
	number := leafElement("c", spec.Optional, spec.Int32)
	text := converted(leafElement("c", spec.Optional, spec.ByteArray), deprecated.UTF8)
	current := func(least, most []byte) spec.Statistics {
		return spec.Statistics{MinValue: least, MaxValue: most, NullCount: 1}
	}
	signed := func(least, most []byte) spec.Statistics { return spec.Statistics{Min: least, Max: most, NullCount: 1} }
	for i, test := range []struct {
		writer     string
		isOrdered  bool
		element    spec.SchemaElement
		statistics spec.Statistics
		want       string
	}{
		{java, true, number, current(int32s(-1), int32s(5)), "-1 to 5"},
		{oldCpp, false, number, signed(int32s(-1), int32s(5)), "-1 to 5"},
		{"someone", true, number, current(int32s(-1), int32s(5)), ""},
		{java, true, number, current(int32s(5), int32s(-1)), ""},
		{java, true, number, current([]byte{1}, int32s(5)), ""},
		{java, true, number, spec.Statistics{}, "no NULLs"},
		{java, true, number, spec.Statistics{NullCount: 3}, "only NULLs"},
		{java, true, number, spec.Statistics{NullCount: 4}, ""},
		{java, true, int32Leaf, spec.Statistics{NullCount: 3}, ""},
		{java, true, converted(number, deprecated.Int8), current(int32s(-9), int32s(255)), ""},
		{java, true, converted(number, deprecated.Uint32), current(int32s(1), int32s(-1)), "1 to 4294967295"},
		{java, true, converted(number, deprecated.Uint32), signed(int32s(1), int32s(5)), ""},
		{java, true, text, current([]byte("a"), []byte("é")), "'a' to 'é'"},
		{java, false, text, current([]byte("a"), []byte("b")), ""},
		{oldCpp, true, text, current([]byte("a"), []byte("b")), ""},
		{java, true, text, signed([]byte("a"), []byte("b")), ""},
		{java, true, leafElement("c", spec.Optional, spec.Double), current(int64s(0), int64s(0)), ""},
		{java, true, leafElement("c", spec.Optional, spec.Int96), current(make([]byte, 12), make([]byte, 12)), ""},
	} {
		made := flatFile(test.element, 3, nil)
		made.CreatedBy = test.writer
		made.chunk().MetaData.Statistics = test.statistics
		if test.isOrdered {
			made.ColumnOrders = []spec.ColumnOrder{{Value: new(spec.TypeDefinedOrder)}}
		}
		f := must(openBytes(made.bytes()))
		if got := describeBounds(f.FileBounds(f.root.Children[0])); got != test.want {
			t.Errorf("case %d: got %q, want %q", i, got, test.want)
		}
	}
}

func TestThePageIndexBoundsRowGroups(t *testing.T) {
	type row struct {
		ID *int64 `parquet:"id,plain"`
	}
	rows := make([]row, 4*stride)
	for i := range 2*stride + stride/2 {
		rows[i].ID = new(int64(i))
	}
	f := must(openBytes(written(rows, library.PageBufferSize(4000), library.CreatedBy("parquet-mr", "1.13.1", "0"))))
	s := must(f.OpenStripe(f.source, 0, nil))
	var got []string
	for group := range 4 {
		b := must(s.GroupBounds(group, f.root.Children[0]))
		from, to := int64(group*stride), int64(min(group*stride+stride, 2*stride+stride/2)-1)
		const page = 500
		isTight := b.Type != nil && b.Min.Int <= from && b.Min.Int > from-page && b.Max.Int >= to && b.Max.Int < to+page
		got = append(got, fmt.Sprint(isTight, b.NoNulls, b.OnlyNulls))
	}
	if want := "[true true false true true false true false false false false true]"; fmt.Sprint(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

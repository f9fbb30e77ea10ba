package parquet

import (
	"encoding/base64"
	"fmt"
	"slices"
	"testing"

	library "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	spec "github.com/parquet-go/parquet-go/format"
)

// The schemas of one column, as pyarrow 25 serializes them.
const (
	arrowTextDictionary = "/////5AAAAAQAAAAAAAKAAwABgAFAAgACgAAAAABBAAEAAAAvP///wQAAAABAAAAFAAAABAAGAAIAAYABwAMABAAFAAQAAAAAAAB" +
		"BRQAAABAAAAAHAAAAAQAAAAAAAAAAQAAAGMAAAAIAAgAAAAEAAgAAAAMAAAACAAMAAgABwAIAAAAAAAAAQgAAAAEAAQABAAAAAAA" +
		"AAA="
	arrowText = "/////3AAAAAQAAAAAAAKAAwABgAFAAgACgAAAAABBAAMAAAACAAIAAAABAAIAAAABAAAAAEAAAAUAAAAEAAUAAgABgAHAAwAAAAQ" +
		"ABAAAAAAAAEFEAAAABgAAAAEAAAAAAAAAAEAAABjAAAABAAEAAQAAAAAAAAA"
)

// measuredFile has three rows without a NULL, by its statistics.
func measuredFile(writer string, e spec.SchemaElement, least, most []byte) *madeFile {
	made := flatFile(e, 3, nil)
	made.CreatedBy = writer
	made.ColumnOrders = []spec.ColumnOrder{{Value: new(spec.TypeDefinedOrder)}}
	made.chunk().MetaData.Statistics = spec.Statistics{MinValue: least, MaxValue: most}
	return made
}

var (
	optionalInt  = leafElement("c", spec.Optional, spec.Int32)
	optionalText = converted(leafElement("c", spec.Optional, spec.ByteArray), deprecated.UTF8)
)

func TestOldArrowDictionariesHaveNoStatistics(t *testing.T) {
	const trusted = "no NULLs, 'a' to 'b'"
	for _, test := range []struct{ writer, schema, want string }{
		{"parquet-cpp-arrow version 11.0.0", arrowTextDictionary, ""},
		{"parquet-cpp-arrow version 5.0.0", arrowTextDictionary, ""},
		{"parquet-cpp version 1.5.1-SNAPSHOT", arrowTextDictionary, ""},
		{"parquet-cpp-arrow version 11.0.0", "", ""},
		{"parquet-cpp-arrow version 11.0.0", arrowText[:40], ""},
		{"parquet-cpp-arrow version 11.0.0", arrowText, trusted},
		{"parquet-cpp-arrow version 12.0.0", arrowTextDictionary, trusted},
		{"parquet-mr version 1.13.1", arrowTextDictionary, trusted},
	} {
		made := measuredFile(test.writer, optionalText, []byte("a"), []byte("b"))
		made.KeyValueMetadata = []spec.KeyValue{{Key: arrowSchema, Value: test.schema}}
		f := must(openBytes(made.bytes()))
		c := f.root.Children[0]
		if got := describeBounds(f.FileBounds(c)); got != test.want || (f.Distrust(0, c).Range == arrowDictionary) != (got == "") {
			t.Errorf("%s, %.20s: got %q and %q, want %q", test.writer, test.schema, got, f.Distrust(0, c), test.want)
		}
	}
	f := must(openBytes(measuredFile("parquet-cpp-arrow version 5.0.0", optionalInt, int32s(1), int32s(2)).bytes()))
	if got := describeBounds(f.FileBounds(f.root.Children[0])); got != "no NULLs, 1 to 2" {
		t.Errorf("numbers have %q", got)
	}
}

func TestACutArrowSchemaNeverHidesADictionary(t *testing.T) {
	whole := must(base64.StdEncoding.DecodeString(arrowTextDictionary))
	for end := range len(whole) + 1 {
		got := arrowDictionaries(base64.StdEncoding.AppendEncode(nil, whole[:end]))
		if !slices.Equal(got, []bool{true}) && (got != nil || end == len(whole)) {
			t.Errorf("%d bytes give %v", end, got)
		}
	}
}

func TestWhichStatisticsOfPolarsAreTrusted(t *testing.T) {
	longDecimal := logical(fixedElement(4), &spec.DecimalType{Precision: 9})
	for i, test := range []struct {
		element     spec.SchemaElement
		encoding    spec.Encoding
		least, most []byte
		want        string
	}{
		{optionalInt, spec.Plain, int32s(-1), int32s(5), "no NULLs, -1 to 5"},
		{optionalInt, spec.RLEDictionary, int32s(-1), int32s(5), "-1 to 5"},
		{converted(optionalInt, deprecated.Uint16), spec.Plain, int32s(1), int32s(5), "no NULLs, 1 to 5"},
		{converted(optionalInt, deprecated.Uint32), spec.Plain, int32s(1), int32s(5), "no NULLs"},
		{optionalText, spec.Plain, []byte("ab"), []byte("b"), "no NULLs"},
		{longDecimal, spec.Plain, []byte{0, 0, 0, 1}, []byte{0, 0, 0, 5}, "no NULLs"},
	} {
		made := measuredFile("Polars", test.element, test.least, test.most)
		made.chunk().MetaData.Encoding = []spec.Encoding{spec.RLE, test.encoding}
		f := must(openBytes(made.bytes()))
		if got := describeBounds(f.FileBounds(f.root.Children[0])); got != test.want {
			t.Errorf("case %d: got %q, want %q", i, got, test.want)
		}
	}
}

func TestThePagesOfPolarsBoundItsText(t *testing.T) {
	type row struct {
		Name string `parquet:"name,plain"`
	}
	rows := make([]row, 2*stride)
	for i := range rows {
		rows[i].Name = fmt.Sprintf("%05d", i)
	}
	f := must(openBytes(written(rows, library.PageBufferSize(4000), library.CreatedBy("Polars", "1", "0"))))
	c := f.root.Children[0]
	second := must(must(f.OpenStripe(f.source, 0, nil)).GroupBounds(1, c))
	if f.StripeBounds(0, c).Type != nil || second.Min.Text < "09000" || second.Min.Text > "10000" || second.Max.Text != "19999" {
		t.Errorf("the stripe has %q, and its second row group %q", describeBounds(f.StripeBounds(0, c)), describeBounds(second))
	}
}

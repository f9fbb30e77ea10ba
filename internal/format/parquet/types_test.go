package parquet

import (
	"bytes"
	"slices"
	"testing"

	"github.com/parquet-go/parquet-go/deprecated"
	spec "github.com/parquet-go/parquet-go/format"

	"github.com/minisql/minisql/internal/base/fault"
)

var (
	int32Leaf = leafElement("c", spec.Required, spec.Int32)
	int64Leaf = leafElement("c", spec.Required, spec.Int64)
	int96Leaf = leafElement("c", spec.Required, spec.Int96)
	bytesLeaf = leafElement("c", spec.Required, spec.ByteArray)
)

func prefixed(text string) []byte { return append(int32s(int32(len(text))), text...) }

func TestValuesOfEachType(t *testing.T) {
	decimal := &spec.DecimalType{Precision: 9, Scale: 2}
	nanos := &spec.TimestampType{Unit: spec.TimeUnit{Value: new(spec.NanoSeconds)}}
	for _, test := range []struct {
		element   spec.SchemaElement
		plain     []byte
		typ, want string
	}{
		{converted(int32Leaf, deprecated.Int8), int32s(-1), "tinyint", "-1"},
		{converted(int32Leaf, deprecated.Uint8), int32s(-1), "smallint", "255"},
		{converted(int32Leaf, deprecated.Uint16), int32s(65535), "integer", "65535"},
		{converted(int32Leaf, deprecated.Uint32), int32s(-1), "bigint", "4294967295"},
		{logical(int64Leaf, &spec.IntType{BitWidth: 64}), int64s(-1), "decimal(20,0)", "18446744073709551615"},
		{converted(int32Leaf, deprecated.Date), int32s(-1), "date", "1969-12-31"},
		{converted(int64Leaf, deprecated.TimestampMillis), int64s(-1), "timestamp with time zone", "1969-12-31 23:59:59.999"},
		{logical(int64Leaf, nanos), int64s(1_000_000_001), "timestamp", "1970-01-01 00:00:01.000000001"},
		{int96Leaf, append(int64s(5e8), int32s(2440589)...), "timestamp", "1970-01-02 00:00:00.5"},
		{logical(int32Leaf, decimal), int32s(-150), "decimal(9,2)", "-1.50"},
		{logical(int64Leaf, decimal), int64s(-150), "decimal(9,2)", "-1.50"},
		{logical(fixedElement(20), decimal), append(bytes.Repeat([]byte{255}, 19), 106), "decimal(9,2)", "-1.50"},
		{logical(bytesLeaf, decimal), prefixed("\x00\x96"), "decimal(9,2)", "1.50"},
		{bytesLeaf, prefixed("ab"), "varbinary", "6162"},
		{converted(bytesLeaf, deprecated.Enum), prefixed("ab"), "varchar", "ab"},
		{logical(fixedElement(16), new(spec.UUIDType)), []byte("\xab123456789abcdef"), "varchar", "ab313233-3435-3637-3839-616263646566"},
		{logical(fixedElement(2), new(spec.Float16Type)), []byte{0, 0xbe}, "real", "-1.5"},
		{logical(fixedElement(2), new(spec.Float16Type)), []byte{0, 0xfc}, "real", "-Infinity"},
	} {
		data := flatFile(test.element, 1, test.plain).bytes()
		got, err := firstColumn(data)
		if typ := must(openBytes(data)).root.Children[0].Type.String(); typ != test.typ || got != test.want {
			t.Errorf("got the %s %s and %v, want the %s %s", typ, got, err, test.typ, test.want)
		}
	}
}

func TestTypesThatAreNotRead(t *testing.T) {
	for words, e := range map[string]spec.SchemaElement{
		"TIME on INT32":  converted(int32Leaf, deprecated.TimeMillis),
		"INTERVAL":       converted(fixedElement(12), deprecated.Interval),
		"DECIMAL(50,0)":  logical(fixedElement(32), &spec.DecimalType{Precision: 50}),
		"GEOMETRY":       logical(bytesLeaf, new(spec.GeometryType)),
		"DATE on INT64":  converted(int64Leaf, deprecated.Date),
		"type FIXED_LEN": fixedElement(0),
		"38 digits":      logical(fixedElement(17), &spec.DecimalType{Precision: 38}),
	} {
		_, err := firstColumn(flatFile(e, 1, bytes.Repeat([]byte{1}, 32)).bytes())
		wantFailure(t, err, fault.ErrUnsupported, words)
	}
}

func TestOldFormsOfListsAndMaps(t *testing.T) {
	list := converted(groupElement("c", spec.Optional, 1), deprecated.List)
	oldMap := converted(groupElement("c", spec.Optional, 1), deprecated.MapKeyValue)
	x, y := leafElement("x", spec.Required, spec.Int32), leafElement("y", spec.Optional, spec.Int64)
	repeated := leafElement("r", spec.Repeated, spec.Int32)
	for _, test := range []struct {
		want     string
		elements []spec.SchemaElement
	}{
		{"array(integer)", []spec.SchemaElement{repeated}},
		{"array(integer)", []spec.SchemaElement{list, repeated}},
		{"array(integer)", []spec.SchemaElement{list, groupElement("bag", spec.Repeated, 1), x}},
		{"array(row(x integer))", []spec.SchemaElement{list, groupElement("array", spec.Repeated, 1), x}},
		{"array(row(x integer))", []spec.SchemaElement{list, groupElement("c_tuple", spec.Repeated, 1), x}},
		{"array(row(x integer, y bigint))", []spec.SchemaElement{list, groupElement("list", spec.Repeated, 2), x, y}},
		{"array(array(integer))", []spec.SchemaElement{list, converted(groupElement("array", spec.Repeated, 1), deprecated.List), repeated}},
		{"map(integer, bigint)", []spec.SchemaElement{oldMap, groupElement("map", spec.Repeated, 2), x, y}},
		{"array(integer)", []spec.SchemaElement{oldMap, groupElement("map", spec.Repeated, 1), x}},
	} {
		if got := must(openBytes(makeFile(0, test.elements).bytes())).root.Children[0].Type.String(); got != test.want {
			t.Errorf("got %s, want %s", got, test.want)
		}
	}
}

func TestARowMaySpanPages(t *testing.T) {
	column := []spec.SchemaElement{
		converted(groupElement("c", spec.Optional, 1), deprecated.List),
		groupElement("list", spec.Repeated, 1), leafElement("element", spec.Optional, spec.Int32),
	}
	data := makeFile(4, column,
		dataPage(3, levelRuns(0, 0, 0), levelRuns(0, 1, 3), int32s(1)),
		dataPage(1, levelRuns(1), levelRuns(2)),
		dataPage(2, levelRuns(1, 0), levelRuns(3, 3), int32s(2, 3)),
	).bytes()
	if got, err := firstColumn(data); got != "null [] [1,null,2] [3]" {
		t.Errorf("got %s and %v", got, err)
	}
}

func TestDeprecatedLevelsAndHadoopFrames(t *testing.T) {
	packed := dataPage(3, []byte{0b1010_0000}, int32s(7, 8))
	packed.DataPageHeader.V.DefinitionLevelEncoding = bitPacked
	got, err := firstColumn(makeFile(3, []spec.SchemaElement{leafElement("c", spec.Optional, spec.Int32)}, packed).bytes())
	if got != "7 null 8" {
		t.Errorf("got %s and %v", got, err)
	}
	block := append([]byte{4 << 4}, int32s(7)...) // four literals
	framed := slices.Concat([]byte{0, 0, 0, 8, 0, 0, 0, 5}, block, []byte{0, 0, 0, 5}, block)
	for _, body := range [][]byte{framed, append([]byte{8 << 4}, int32s(7, 7)...)} {
		p := dataPage(2, body)
		p.UncompressedPageSize = 8
		f := makeFile(2, []spec.SchemaElement{int32Leaf}, p)
		f.chunk().MetaData.Codec = spec.Lz4
		if got, err := firstColumn(f.bytes()); got != "7 7" {
			t.Errorf("got %s and %v", got, err)
		}
	}
}

func TestSplitStreamsOfAnyWidth(t *testing.T) {
	for width, want := range map[int32]string{1: "61 62 63 64 65 66", 3: "616365 626466"} {
		f := makeFile(int64(6/width), []spec.SchemaElement{fixedElement(width)}, dataPage(6/width, []byte("abcdef")).in(spec.ByteStreamSplit))
		if got, err := firstColumn(f.bytes()); got != want {
			t.Errorf("got %s and %v, want %s", got, err, want)
		}
	}
}

func TestSparksOldCalendar(t *testing.T) {
	const day = -171_622 // 1500-02-03 in the Julian calendar
	date := flatFile(converted(int32Leaf, deprecated.Date), 1, int32s(day))
	noon := flatFile(int96Leaf, 1, append(int64s(12*3600e9), int32s(2440588+day)...))
	for _, test := range []struct {
		file       *madeFile
		properties map[string]string
		want       string
	}{
		{date, nil, "1500-02-12"},
		{date, map[string]string{sparkVersion: "3.5.1"}, "1500-02-12"},
		{date, map[string]string{sparkVersion: "2.4.8"}, "1500-02-03"},
		{date, map[string]string{sparkVersion: "3.5.1", sparkLegacyDates: ""}, "1500-02-03"},
		{noon, map[string]string{sparkVersion: "3.5.1", sparkLegacyDates: ""}, "1500-02-12 12:00:00"},
		{noon, map[string]string{sparkVersion: "3.0.3"}, "1500-02-03 12:00:00"},
		// Noon in UTC was 04:00 at -08:00, and local mean time there is -07:52:58.
		{noon, map[string]string{sparkVersion: "3.5.1", sparkLegacyInt96: "", sparkZone: "America/Los_Angeles"}, "1500-02-03 11:52:58"},
	} {
		test.file.KeyValueMetadata = nil
		for key, value := range test.properties {
			test.file.KeyValueMetadata = append(test.file.KeyValueMetadata, spec.KeyValue{Key: key, Value: value})
		}
		if got, err := firstColumn(test.file.bytes()); got != test.want {
			t.Errorf("%v: got %s and %v, want %s", test.properties, got, err, test.want)
		}
	}
}

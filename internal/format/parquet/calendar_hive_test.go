package parquet

import (
	"bytes"
	"slices"
	"testing"

	library "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	spec "github.com/parquet-go/parquet-go/format"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
)

// julianYear1 is 0001-01-01 in the Julian calendar, two days before the Gregorian one.
const julianYear1 = -719_164

func marked(f *madeFile, writer string, pairs ...string) []byte {
	f.CreatedBy, f.KeyValueMetadata = writer, nil
	for pair := range slices.Chunk(pairs, 2) {
		f.KeyValueMetadata = append(f.KeyValueMetadata, spec.KeyValue{Key: pair[0], Value: pair[1]})
	}
	return f.bytes()
}

// int96File stores times in UTC, by the Gregorian calendar.
func int96File(times ...string) *madeFile {
	var plain []byte
	for _, text := range times {
		stamp, _ := types.ParseTimestamp(text)
		day := types.FloorDiv(stamp.Hi, types.SecondsPerDay)
		plain = slices.Concat(plain, int64s((stamp.Hi-day*types.SecondsPerDay)*1e9+int64(stamp.Lo)), int32s(int32(2440588+day)))
	}
	return flatFile(int96Leaf, int32(len(times)), plain)
}

func TestHivesMarks(t *testing.T) {
	const hive, trino, la = "parquet-mr version 1.13.1", "parquet-mr-trino version 434", "America/Los_Angeles"
	date := flatFile(converted(int32Leaf, deprecated.Date), 2, int32s(julianYear1, 0))
	instant := flatFile(converted(leafElement("c", spec.Required, spec.Int64), deprecated.TimestampMillis), 1, int64s(-171_622*86_400_000))
	old := int96File("1500-02-12 12:00:00") // the 3rd in the Julian calendar
	for i, test := range []struct {
		file []byte
		want string
	}{
		{marked(date, hive, hiveProleptic, "false"), "0001-01-01 1970-01-01"},
		{marked(date, hive, hiveProleptic, "true", hiveZone, la), "0000-12-30 1970-01-01"},
		{marked(date, hive, hiveZone, "no zone"), "0000-12-30 1970-01-01"},
		{marked(instant, hive, hiveProleptic, "false", hiveZone, la), "1500-02-12 00:00:00"},
		{marked(int96File("2024-07-01 19:00:00.5"), hive), "2024-07-01 19:00:00.5"},
		{marked(int96File("2024-07-01 19:00:00.5"), hive, hiveZone, la), "2024-07-01 12:00:00.5"},
		{marked(int96File("2024-07-01 19:00:00"), trino, hiveZone, "+05:30"), "2024-07-02 00:30:00"},
		{marked(old, hive, hiveZone, "Etc/UTC", hiveProleptic, "true"), "1500-02-03 12:00:00"},
		{marked(old, trino, hiveZone, "UTC"), "1500-02-12 12:00:00"},
		// Local mean time there is -07:52:58, which Java's old classes do not know.
		{marked(old, hive, hiveZone, la, hiveLegacyZone, "false"), "1500-02-03 04:07:02"},
		{marked(old, hive, hiveZone, la, hiveLegacyZone, "true"), "1500-02-03 04:00:00"},
	} {
		if got, err := firstColumn(test.file); got != test.want {
			t.Errorf("case %d: got %s and %v, want %s", i, got, err, test.want)
		}
	}
	_, err := firstColumn(marked(old, hive, hiveZone, "Mars/Olympus"))
	wantFailure(t, err, fault.ErrUnsupported, "Mars/Olympus")
}

func TestEachClockOfABatchHasItsOwnOffset(t *testing.T) {
	const spring = 1710064800 // 2024-03-10 10:00:00 UTC, when summer time began
	c := hiveCalendar(map[string]string{hiveZone: "America/Los_Angeles"}, "")
	stamps := []types.Int128{{Hi: spring - 1}, {Hi: spring}, {Hi: spring - 1}}
	want := []types.Int128{{Hi: spring - 1 - 8*3600}, {Hi: spring - 7*3600}, {Hi: spring - 1 - 8*3600}}
	if err := c.restoreClocks(stamps); err != nil || !slices.Equal(stamps, want) {
		t.Errorf("got %v and %v, want %v", stamps, err, want)
	}
}

func TestStatisticsAndFiltersFollowHivesCalendar(t *testing.T) {
	type row struct {
		Day int32 `parquet:"day,date"`
	}
	var data bytes.Buffer
	options := []library.WriterOption{
		library.CreatedBy("parquet-mr", "1.13.1", "0"), library.KeyValueMetadata(hiveProleptic, "false"),
		library.BloomFilters(library.SplitBlockFilter(64, "day")),
	}
	must(0, library.Write(&data, []row{{julianYear1}}, options...))
	f := must(openBytes(data.Bytes()))
	c := f.root.Children[0]
	if got, want := describeBounds(f.FileBounds(c)), "no NULLs, DATE '0001-01-01' to DATE '0001-01-01'"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	s := must(f.OpenStripe(f.source, 0, nil))
	for day, want := range map[int64]int{julianYear1 + 2: 0, 19_000: 1} {
		if lacking := must(s.GroupsLacking(c, []types.Value{{Int: day}}, []int{0})); len(lacking) != want {
			t.Errorf("day %d is ruled out of %v", day, lacking)
		}
	}
}

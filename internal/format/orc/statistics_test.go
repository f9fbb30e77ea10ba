package orc

import (
	"errors"
	"math"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/data/zone"
	"github.com/minisql/minisql/internal/format/orc/orctest"
)

type msg = orctest.Message

func inUTC() string { return "UTC" }

func rangeText(b prune.Bounds) string {
	if b.Type == nil {
		return "unknown"
	}
	return string(types.AppendText(append(types.AppendText(nil, b.Type, b.Min), ".."...), b.Type, b.Max))
}

func TestWhichRangesAreTrusted(t *testing.T) {
	java := func(version uint64) writer { return writer{id: writerJava, version: version} }
	cpp := func(release string) writer { return writer{id: writerCpp, version: 6, software: release} }
	current, trino, other := java(9), writer{id: writerTrino, version: 6}, writer{id: 5, version: 6}
	ints := func(low, high int64) msg { return msg{}.Signed(1, low).Signed(2, high) }
	floats := func(low, high float64) msg { return msg{}.Double(1, low).Double(2, high) }
	texts := func(low, high string) msg { return msg{}.Bytes(1, []byte(low)).Bytes(2, []byte(high)) }
	millis, seconds := msg{}.Signed(3, 10_500).Signed(4, 20_500), "1970-01-01 00:00:08..1970-01-01 00:00:22"
	bigint, double, varchar := types.Of(types.BigInt), types.Of(types.Double), types.Of(types.Varchar)
	boolean, timestamp := types.Of(types.Boolean), types.Of(types.Timestamp)
	short, long := types.DecimalOf(18, 2), types.DecimalOf(19, 2)

	for _, test := range []struct {
		name   string
		writer writer
		typ    *types.Type
		fields msg
		want   string
	}{
		{"integers", java(1), bigint, ints(-3, 7), "-3..7"},
		{"the first Java writer", java(0), bigint, ints(-3, 7), "unknown"},
		{"cuDF", other, bigint, ints(-3, 7), "unknown"},
		{"a version that C++ never had", writer{id: writerCpp, version: 1}, bigint, ints(-3, 7), "unknown"},
		{"Presto", writer{id: writerPresto, version: 6}, bigint, ints(-3, 7), "-3..7"},
		{"tinyints", current, types.Of(types.TinyInt), ints(-128, 127), "-128..127"},
		{"unsigned tinyints", cpp("2.0.0"), types.Of(types.TinyInt), ints(5, 255), "unknown"},
		{"below a smallint", current, types.Of(types.SmallInt), ints(-32769, 0), "unknown"},
		{"above an integer", current, types.Of(types.Integer), ints(0, 1<<31), "unknown"},
		{"above a date", current, types.Of(types.Date), ints(0, 1<<31), "unknown"},
		{"above a decimal", current, types.DecimalOf(3, 2), texts("1", "10"), "unknown"},
		{"texts of the full length", current, &types.Type{Kind: types.Varchar, Length: 2}, texts("aé", "éé"), "aé..éé"},
		{"texts before they were cut", current, &types.Type{Kind: types.Varchar, Length: 2}, texts("abc", "b"), "unknown"},
		{"more true than values", current, boolean, msg{}.Int(1, 11), "unknown"},
		{"timestamps upside down", current, timestamp, msg{}.Signed(3, 10_501).Signed(4, 10_500), "unknown"},
		{"no minimum", current, bigint, msg{}.Signed(2, 7), "unknown"},
		{"no maximum", current, bigint, msg{}.Signed(1, -3), "unknown"},
		{"upside down", current, bigint, ints(7, -3), "unknown"},
		{"cut", current, bigint, append(ints(-3, 7), 0x18), "unknown"},
		{"no true", current, boolean, msg{}.Bytes(1, []byte{0}), "false..false"},
		{"some true", current, boolean, msg{}.Int(1, 3), "false..true"},
		{"all true", current, boolean, msg{}.Bytes(1, []byte{10}), "true..true"},
		{"no count of true", current, boolean, nil, "unknown"},
		{"doubles", current, double, floats(1, 2).Double(3, 15), "1.0..2.0"},
		{"NaN in the sum", current, double, floats(1, 2).Double(3, math.NaN()), "unknown"},
		{"NaN in the range", current, double, floats(1, math.NaN()).Double(3, 15), "unknown"},
		{"no sum", current, double, floats(1, 2), "unknown"},
		{"no sum from Trino", trino, double, floats(1, 2), "1.0..2.0"},
		{"texts", current, varchar, texts("", "é"), "..é"},
		{"long texts", current, varchar, msg{}.Bytes(4, []byte("a")).Bytes(5, []byte("c")), "a..c"},
		{"text without maximum", current, varchar, msg{}.Bytes(1, nil), "unknown"},
		{"replaced UTF-8", current, varchar, texts("a", "b\ufffd"), "unknown"},
		{"invalid UTF-8", current, varchar, texts("a", "b\xff"), "unknown"},
		{"zero byte", cpp("2.0.0"), varchar, texts("a\x00b", "c"), "unknown"},
		{"char", current, &types.Type{Kind: types.Char, Length: 1}, texts("a", "b"), "unknown"},
		{"decimals", java(7), short, texts("-1.5", "1E+2"), "-1.50..100.00"},
		{"decimals before Java 4", java(3), long, texts("1", "2"), "unknown"},
		{"short decimals of Java 6", java(6), short, texts("1", "2"), "unknown"},
		{"long decimals of Java 6", java(6), long, texts("1", "2"), "1.00..2.00"},
		{"short decimals of C++", cpp(""), short, texts("1", "2"), "1.00..2.00"},
		{"decimal without maximum", current, short, msg{}.Bytes(1, []byte("-1")), "unknown"},
		{"timestamps", java(6), timestamp, millis, seconds},
		{"timestamps before Java 6", java(5), timestamp, millis, "unknown"},
		{"timestamps in local time only", current, timestamp, ints(1, 2), "unknown"},
		{"timestamps of Trino", trino, timestamp, millis, seconds},
		{"timestamps of another writer", other, timestamp, millis, "unknown"},
		{"timestamps of a nameless C++", cpp(""), timestamp, millis, "unknown"},
		{"timestamps of C++ 1.7.4", cpp("1.7.4-SNAPSHOT"), timestamp, millis, "unknown"},
		{"timestamps of C++ 1.7.5", cpp("1.7.5"), timestamp, millis, seconds},
		{"timestamps of C++ 1.7.10", cpp("1.7.10"), timestamp, millis, seconds},
	} {
		statistics := msg{}.Int(statsCount, 10)
		for field := range protowire.Number(8) {
			statistics = statistics.Bytes(field+2, test.fields)
		}
		tail := Tail{writer: test.writer}
		if got := rangeText(tail.bounds(&Column{Type: test.typ}, statistics, 10, inUTC)); got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}

func boundsOf(tail *Tail, c *Column, statistics msg) prune.Bounds {
	tail.writer = writer{id: writerCpp, version: 6, software: "2.0.0"}
	return tail.bounds(c, statistics, 10, inUTC)
}

func TestRangeOfRealsIsRounded(t *testing.T) {
	fields := msg{}.Double(1, 0.1).Double(2, 0.1).Double(3, 1)
	b := boundsOf(new(Tail), &Column{Type: types.Of(types.Real)}, msg{}.Int(statsCount, 10).Bytes(3, fields))
	if stored := float64(float32(0.1)); b.Min.Float != stored || b.Max.Float != stored {
		t.Errorf("got %v to %v, want %v", b.Min.Float, b.Max.Float, stored)
	}
}

func TestRangesOfOldTimes(t *testing.T) {
	days := msg{}.Int(statsCount, 10).Bytes(7, msg{}.Signed(1, types.GregorianStart-1).Signed(2, 0))
	if got := rangeText(boundsOf(&Tail{julian: true}, &Column{Type: types.Of(types.Date)}, days)); got != "1582-10-04..1970-01-01" {
		t.Errorf("Julian dates: got %s", got)
	}
	if low, high := widenTimes(fromMillis(-9e12), fromMillis(-8e12), true); low.Hi != math.MinInt64 || high.Hi <= zone.Year1900 {
		t.Errorf("timestamps before 1900: got %d to %d", low.Hi, high.Hi)
	}
}

func TestWhatCountsSayOfNulls(t *testing.T) {
	for _, test := range []struct {
		name       string
		statistics msg
		encrypted  bool
		want       prune.Bounds
	}{
		{"every row counted", msg{}.Int(statsCount, 10), false, prune.Bounds{NoNulls: true}},
		{"masked values", msg{}.Int(statsCount, 10), true, prune.Bounds{}},
		{"NULLs in a struct above", msg{}.Int(statsCount, 9).Int(statsHasNull, 0), false, prune.Bounds{}},
		{"contradiction", msg{}.Int(statsCount, 10).Int(statsHasNull, 1), false, prune.Bounds{}},
		{"only NULLs", msg{}.Int(statsCount, 0).Int(statsHasNull, 1), false, prune.Bounds{OnlyNulls: true}},
		{"never filled in", msg{}.Int(statsCount, 0), false, prune.Bounds{}},
		{"no count", msg{}.Int(statsHasNull, 1), false, prune.Bounds{}},
		{"too many", msg{}.Int(statsCount, 11).Bytes(2, msg{}.Signed(1, 1).Signed(2, 2)), false, prune.Bounds{}},
		{"rows left out", msg{}.Int(statsCount, 9).Int(statsHasNull, 0).Bytes(2, msg{}.Signed(1, 1).Signed(2, 2)), false, prune.Bounds{}},
		{"a range of no values", msg{}.Int(statsCount, 0).Int(statsHasNull, 1).Bytes(2, msg{}.Signed(1, 1).Signed(2, 2)), false, prune.Bounds{}},
		{"a range upside down", msg{}.Int(statsCount, 10).Bytes(2, msg{}.Signed(1, 2).Signed(2, 1)), false, prune.Bounds{}},
		{"nothing", nil, false, prune.Bounds{}},
	} {
		if got := boundsOf(new(Tail), &Column{Type: types.Of(types.BigInt), Encrypted: test.encrypted}, test.statistics); got != test.want {
			t.Errorf("%s: got %+v", test.name, got)
		}
	}
}

func TestBoundsOfFixturesHoldTheirValues(t *testing.T) {
	f := mustOpen(t, fixture(t, "warehouse/sample.db/typed/000000_0"))
	var v vector.Vector
	for _, c := range f.root.Children {
		for stripe := range f.Stripes {
			r, err := f.reader(stripe, c)
			for group := 0; err == nil && group < f.stripe.Groups(); group++ {
				from, to := f.stripe.GroupRows(group)
				inGroup, indexErr := f.stripe.GroupBounds(group, c)
				if err = errors.Join(indexErr, r.Read(&v, from, int(to-from), nil)); err == nil {
					expectWithin(t, &v, inGroup, f.StripeBounds(stripe, c), f.FileBounds(c))
				}
			}
			if err != nil {
				t.Fatal(err)
			}
		}
	}
}

func expectWithin(t *testing.T, v *vector.Vector, levels ...prune.Bounds) {
	t.Helper()
	ordered := v.Type.Kind != types.Char && v.Type.Kind != types.Binary
	for _, b := range levels {
		if b.OnlyNulls || b.NoNulls != (len(v.Nulls) == 0) || ordered != (b.Type != nil) {
			t.Fatalf("%s: got %+v", v.Type, b)
		}
		for i := range v.Len {
			value := v.Value(i)
			if ordered && !value.Null && (types.Compare(v.Type, value, b.Min) < 0 || types.Compare(v.Type, value, b.Max) > 0) {
				t.Fatalf("%s is outside %s", v.AppendText(nil, i), rangeText(b))
			}
		}
	}
}

func TestBoundsAtEachLevel(t *testing.T) {
	file := oneColumn(types.Of(types.BigInt), 1, 2, 3, 4, 5, 6, 7, 8)
	file.StripeRows, file.GroupRows = 4, 2
	for statistics, want := range map[bool][3]string{true: {"1..8", "5..8", "7..8"}, false: {"unknown", "unknown", "unknown"}} {
		file.Statistics = statistics
		f := mustOpen(t, file.Bytes())
		c := f.column("x")
		_, err := f.reader(1, c)
		group, indexErr := f.stripe.GroupBounds(1, c)
		got := [3]string{rangeText(f.FileBounds(c)), rangeText(f.StripeBounds(1, c)), rangeText(group)}
		if err = errors.Join(err, indexErr); err != nil || got != want {
			t.Errorf("got %v and %v, want %v", got, err, want)
		}
	}
}

func TestRangeOfAFieldBelowNullStructs(t *testing.T) {
	field := &Column{Type: types.Of(types.BigInt), Parent: &Column{Parent: new(Column)}}
	b := boundsOf(new(Tail), field, msg{}.Int(statsCount, 9).Int(statsHasNull, 0).Bytes(2, msg{}.Signed(1, 1).Signed(2, 2)))
	if b.NoNulls || rangeText(b) != "1..2" {
		t.Errorf("got %+v", b)
	}
}

func TestUnknownWritersSayNothing(t *testing.T) {
	for _, id := range []int{3, 5, 6, math.MaxUint32} {
		file := oneColumn(types.Of(types.BigInt), 1, 2)
		file.Statistics, file.Footer = true, msg{}.Int(9, id)
		f := mustOpen(t, file.Bytes())
		if b := f.FileBounds(f.column("x")); b != (prune.Bounds{}) {
			t.Errorf("writer %d: got %+v", id, b)
		}
	}
}

func TestTimestampRangesAreTightOnlyInUTC(t *testing.T) {
	const tight, wide = "2024-07-01 11:59:58..2024-07-01 12:00:02", "2024-06-30 09:59:58..2024-07-02 14:00:02"
	for _, test := range []struct {
		writer, stripes int
		zone            string
		want            [4]string // of the file, the first stripe, the last stripe, and a row group
	}{
		{writerCpp, 2, "GMT", [4]string{tight, tight, tight, tight}},
		{writerTrino, 2, "UTC", [4]string{tight, tight, tight, tight}},
		{writerJava, 1, "Etc/UTC", [4]string{tight, tight, tight, tight}},
		{writerJava, 2, "UTC", [4]string{wide, wide, tight, tight}},
		{writerJava, 1, "America/Mexico_City", [4]string{wide, wide, wide, wide}},
		{writerJava, 1, "Atlantic/Reykjavik", [4]string{wide, wide, wide, wide}},
		{writerJava, 1, "GMT+08:00", [4]string{wide, wide, wide, wide}},
		{writerJava, 1, "", [4]string{wide, wide, wide, wide}},
		{writerCpp, 2, "Europe/Amsterdam", [4]string{wide, wide, wide, wide}},
	} {
		file := oneColumn(types.Of(types.Timestamp), "2024-07-01 12:00:00", "2024-07-01 12:00:00")
		file.Statistics, file.StripeRows = true, 2/test.stripes
		file.Footer, file.StripeFooter = msg{}.Int(9, test.writer), msg{}.Bytes(3, []byte(test.zone))
		f := mustOpen(t, file.Bytes())
		c := f.column("x")
		_, err := f.reader(0, c)
		group, indexErr := f.stripe.GroupBounds(0, c)
		got := [4]string{
			rangeText(f.FileBounds(c)), rangeText(f.StripeBounds(0, c)), rangeText(f.StripeBounds(test.stripes-1, c)), rangeText(group),
		}
		if err = errors.Join(err, indexErr); err != nil || got != test.want {
			t.Errorf("%+v: got %v and %v", test, got, err)
		}
	}
}

func TestZoneIsUnknownBeforeALongTail(t *testing.T) {
	file := oneColumn(types.Of(types.Timestamp), "2024-07-01 12:00:00")
	file.Footer = msg{}.Bytes(99, make([]byte, tailGuess))
	if got := mustOpen(t, file.Bytes()).zoneOfFile(); got != "" {
		t.Errorf("got %q", got)
	}
}

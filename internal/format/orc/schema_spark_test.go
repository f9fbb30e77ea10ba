package orc

import (
	"math"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
)

func sparkColumn(stored types.Kind, name string, values ...any) []byte {
	file := oneColumn(types.Of(stored), values...)
	file.Statistics, file.Type = true, map[int]msg{1: orctest.SparkType(name)}
	// Neither the calendar nor the zone applies to these types.
	file.Footer, file.StripeFooter = msg{}.Int(9, writerJava).Int(11, 1), msg{}.Bytes(3, []byte("Asia/Tokyo"))
	return file.Bytes()
}

func TestSparkTypes(t *testing.T) {
	for _, test := range []struct {
		stored             types.Kind
		name               string
		low, high          int64
		typ, first, second string
	}{
		{types.BigInt, "timestamp_ntz", -1, 1709618828123456, "timestamp", "1969-12-31 23:59:59.999999", "2024-03-05 06:07:08.123456"},
		{types.BigInt, "timestamp_ntz", -62135596800e6, math.MaxInt64, "timestamp", "0001-01-01 00:00:00", "+294247-01-10 04:00:54.775807"},
		{types.BigInt, "interval day to second", -1000, 90061001000, "interval day to second", "-0 00:00:00.001", "1 01:01:01.001"},
		{types.BigInt, "interval minute", 0, 60e6, "interval day to second", "0 00:00:00.000", "0 00:01:00.000"},
		{types.Integer, "interval year to month", -1, 14, "interval year to month", "-0-1", "1-2"},
		{types.Integer, "interval month", 0, 1, "interval year to month", "0-0", "0-1"},
		{types.BigInt, "bigint", 1, 2, "bigint", "1", "2"},
		{types.BigInt, "interval year", 1, 2, "bigint", "1", "2"},
		{types.Integer, "timestamp_ntz", 1, 2, "integer", "1", "2"},
	} {
		f := mustOpen(t, sparkColumn(test.stored, test.name, test.low, test.high))
		c := f.column("x")
		f.expect(t, c, 2, nil, []string{test.first, test.second})
		f.expect(t, c, 2, func(row int) bool { return row == 1 }, []string{test.first, test.second})
		if bounds := rangeText(f.FileBounds(c)); c.Type.String() != test.typ || bounds != test.first+".."+test.second {
			t.Errorf("%s: got the type %s and the range %s", test.name, c.Type, bounds)
		}
	}
}

func TestIntervalWithMicrosecondsIsRefused(t *testing.T) {
	data := sparkColumn(types.BigInt, "interval second", 1000, 1500)
	_, err := readAll(data)
	expectError(t, err, fault.ErrUnsupported, "1500 microseconds")
	f := mustOpen(t, data)
	if got := rangeText(f.FileBounds(f.column("x"))); got != "unknown" {
		t.Errorf("got the range %s", got)
	}
}

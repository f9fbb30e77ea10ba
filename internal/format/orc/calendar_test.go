package orc

import (
	"slices"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format/orc/orctest"
)

// It walks back from the reform, a day at a time, with the Julian lengths of the months.
func TestFromJulianKeepsYearMonthAndDay(t *testing.T) {
	year, month, day := 1582, 10, 4
	for number := int64(types.GregorianStart - 1); year > -5; number-- {
		gotYear, gotMonth, gotDay := types.Midnight(types.FromJulian(number)).Date()
		want := [3]int{year, month, day}
		if month == 2 && day == 29 && year%100 == 0 && year%400 != 0 {
			want = [3]int{year, 3, 1}
		}
		if got := [3]int{gotYear, int(gotMonth), gotDay}; got != want {
			t.Fatalf("day %d: got %v, want %v", number, got, want)
		}
		if day--; day == 0 {
			if month--; month == 0 {
				year, month = year-1, 12
			}
			if day = []int{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}[month-1]; month == 2 && year%4 == 0 {
				day++
			}
		}
	}
}

func TestFooterChoosesTheCalendar(t *testing.T) {
	const unknown, julian, proleptic = 0, 1, 2
	for _, test := range []struct {
		writer, calendar int
		day              string
	}{
		{writerJava, julian, "1582-10-04"}, {writerJava, unknown, "1582-10-04"}, {writerJava, proleptic, "1582-10-14"},
		{writerCpp, julian, "1582-10-04"}, {writerCpp, unknown, "1582-10-14"},
	} {
		for kind, clock := range map[types.Kind]string{types.Date: "", types.Timestamp: " 23:59:59.25"} {
			file := oneColumn(types.Of(kind), "1582-10-14"+clock, "1582-10-15"+clock)
			file.Footer = orctest.Message{}.Int(9, test.writer).Int(11, test.calendar)
			f := mustOpen(t, file.Bytes())
			f.expect(t, f.column("x"), 2, nil, []string{test.day + clock, "1582-10-15" + clock})
		}
	}
}

func TestTimestampsKeepTheWritersClock(t *testing.T) {
	want := []string{"1969-12-31 23:59:58.5", "1985-07-01 12:00:00", "2015-01-01 00:00:00", "2024-07-04 01:02:03.000456"}
	for _, city := range strings.Fields("los_angeles kolkata sydney") {
		f := mustOpen(t, fixture(t, "orc/zone_"+city+".orc"))
		f.expect(t, f.column("clock"), 4, nil, want)
		f.expect(t, f.column("instant"), 4, nil, want)
	}
}

// The stored seconds count from 2015 in the writer's zone. So the clock moves from what it would be
// in UTC only by the difference between the offset then and the offset at the start of 2015.
func TestWriterZones(t *testing.T) {
	for _, test := range []struct{ zone, inUTC, want string }{
		{"", "0001-01-01 00:00:00.000000001", "0001-01-01 00:00:00.000000001"},
		{"UTC", "9999-12-31 23:59:59.999999999", "9999-12-31 23:59:59.999999999"},
		{"GMT", "1969-12-31 23:59:58.001", "1969-12-31 23:59:58.001"},
		{"GMT+08:00", "2020-07-01 12:00:00", "2020-07-01 12:00:00"},
		{"GMT-03:30", "2020-07-01 12:00:00", "2020-07-01 12:00:00"},
		{"US/Pacific", "2020-07-01 12:00:00", "2020-07-01 13:00:00"},
		{"PST", "2500-07-01 12:00:00", "2500-07-01 13:00:00"},
		{"America/Los_Angeles", "1850-07-01 12:00:00", "1850-07-01 12:00:00"},
		{"Australia/Sydney", "1850-07-01 12:00:00", "1850-07-01 11:00:00"},
		{"Europe/Moscow", "2012-01-01 12:00:00", "2012-01-01 13:00:00"},
		{"Europe/Amsterdam", "1935-01-15 01:00:00", "1935-01-15 00:00:00"},
		{"Europe/Istanbul", "1850-01-01 12:00:00", "1850-01-01 13:00:00"},
	} {
		file := oneColumn(types.Of(types.Timestamp), test.inUTC)
		file.StripeFooter = orctest.Message{}.Bytes(3, []byte(test.zone))
		f := mustOpen(t, file.Bytes())
		f.expect(t, f.column("x"), 1, nil, []string{test.want})
	}
}

func TestUnknownZoneIsRefused(t *testing.T) {
	for _, zone := range []string{"Mars/Olympus", "Local", "../UTC"} {
		file := oneColumn(types.Of(types.Timestamp), "2020-01-01")
		file.StripeFooter = orctest.Message{}.Bytes(3, []byte(zone))
		_, err := readAll(file.Bytes())
		expectError(t, err, fault.ErrUnsupported, zone)
	}
}

// orctest rounds as Java does, so what it stores for a short fraction is what Trino stores for the second before.
func TestShortFractionsBefore1970(t *testing.T) {
	const kindField = 1
	signature := msg{}.Bytes(5, msg{}.Bytes(1, []byte("trino.writer.version")).Bytes(2, []byte("434")))
	written := []string{
		"1969-06-01 00:00:01", "1969-06-01 00:00:01.000000999", "1969-06-01 00:00:01.000001",
		"1969-06-01 00:00:01.000999", "1969-06-01 00:00:01.001", "1970-06-01 00:00:01.000001",
	}
	byTrino := slices.Clone(written)
	byTrino[2], byTrino[3] = "1969-06-01 00:00:00.000001", "1969-06-01 00:00:00.000999"
	for name, test := range map[string]struct {
		footer, postscript, kind msg
		want                     []string
	}{
		"Java":                           {msg{}.Int(9, writerJava), nil, nil, written},
		"C++":                            {msg{}.Int(9, writerCpp), nil, nil, written},
		"Trino":                          {msg{}.Int(9, writerTrino), nil, nil, byTrino},
		"Presto":                         {msg{}.Int(9, writerPresto), nil, nil, byTrino},
		"Trino, with instants":           {msg{}.Int(9, writerTrino), nil, msg{}.Int(kindField, kindTimestampInstant), written},
		"Trino, posing as Java":          {slices.Concat(signature, msg{}.Int(9, writerJava)), msg{}.Int(6, 4), nil, byTrino},
		"Java, with metadata from Trino": {slices.Concat(signature, msg{}.Int(9, writerJava)), msg{}.Int(6, 9), nil, written},
	} {
		t.Run(name, func(t *testing.T) {
			file := oneColumn(types.Of(types.Timestamp))
			for _, value := range written {
				file.Rows = append(file.Rows, []any{value})
			}
			file.Footer, file.Postscript, file.Type = test.footer, test.postscript, map[int]msg{1: test.kind}
			f := mustOpen(t, file.Bytes())
			f.expect(t, f.column("x"), len(written), nil, test.want)
		})
	}
}

func TestIcebergsColumnsAreGregorianWhateverTheFooterSays(t *testing.T) {
	const julian = 1
	fieldID := orctest.Message{}.Bytes(7, orctest.Message{}.Bytes(1, []byte("iceberg.id")).Bytes(2, []byte("1")))
	for kind, written := range map[types.Kind]string{types.Date: "0001-01-01", types.Timestamp: "0001-01-01 00:00:00"} {
		file := oneColumn(types.Of(kind), written)
		file.Footer = orctest.Message{}.Int(9, writerJava).Int(11, julian)
		file.Type, file.Statistics = map[int]orctest.Message{1: fieldID}, true
		f := mustOpen(t, file.Bytes())
		c := f.column("x")
		f.expect(t, c, 1, nil, []string{written})
		if b := f.FileBounds(c); kind == types.Date && types.Literal(c.Type, b.Min) != "DATE '0001-01-01'" {
			t.Errorf("the statistics start at %s", types.Literal(c.Type, b.Min))
		}
	}
}

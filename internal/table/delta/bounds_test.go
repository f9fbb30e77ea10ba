package delta

import (
	"fmt"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/data/types"
)

func TestRecordedBoundsHoldWhatTheirWritersLeftOut(t *testing.T) {
	for _, test := range []struct{ of, low, high, inside, outside string }{
		{"long", "-5", "9223372036854775806", "9223372036854775806", "9223372036854775807"},
		{"string", "ab", "ab", "abzzz", "ac"},
		{"string", "a", "ab\ufffd", "ab😀", "ac"},
		{"string", "a", "ab\x7f", "abé", "ac"},
		{"string", "a\ufffdb", "a\ufffdb", "a\x80b", "b"},
		{"string", "ab?", "b", "ab!", "aa"},
		{"decimal(18,2)", "0.1", "9007199254740992", "9007199254740992.99", "0.09"},
		{"decimal(9,7)", "1e-7", "2.97", "2.97", "2.9700001"},
		{"date", "2024-01-01", "2024-01-02", "2024-01-02", "2024-01-03"},
		{"timestamp", "2024-01-01T00:00:00.000Z", "2024-01-01T03:00:00.123+02:00", "2024-01-01 01:00:00.123999", "2024-01-01 01:00:00.125"},
		{"timestamp", "1960-01-01T00:00:00.000-00:44", "1960-01-01T00:00:00.000-00:44", "1960-01-01 00:44:30", "1960-01-01 00:46:00"},
		{"timestamp_ntz", "2024-09-09", "2024-09-09", "2024-09-09 00:00:00", "2024-09-09 00:00:01"},
	} {
		of := primitiveType(test.of)
		bounds := rangeOf(of, test.low, test.high)
		holds := func(text string) bool {
			v, err := types.Parse(text, of)
			if err != nil {
				t.Fatal(err)
			}
			return types.Compare(of, bounds.Min, v) <= 0 && types.Compare(of, v, bounds.Max) <= 0
		}
		if bounds.Type == nil || !holds(test.inside) || holds(test.outside) {
			t.Errorf("%v gives %v", test, bounds)
		}
	}
}

func TestBoundsThatMayBeWrongAreNotUsed(t *testing.T) {
	for _, test := range [][3]string{
		{"double", "1.0", "2.0"}, {"binary", "a", "b"}, {"long", "2", "1"}, {"integer", "1", "4294967296"}, {"long", "1.5", "x"},
		{"decimal(4,2)", "0", "1e20"}, {"decimal(38,0)", "0", "1e30"}, {"decimal(4,2)", "NaN", "1"},
		{"date", "1500-01-01", "2024-01-01"}, {"timestamp", "1800-01-01T00:00:00Z", "2024-01-01T00:00:00Z"},
	} {
		if bounds := rangeOf(primitiveType(test[0]), test[1], test[2]); bounds.Type != nil {
			t.Errorf("%v gives %v", test, bounds)
		}
	}
}

func TestNamesOfStatisticsTakeBoundedMemory(t *testing.T) {
	text := `{"` + strings.Repeat("k", 1<<20) + `":{`
	for leaf := range 40 {
		text += fmt.Sprintf(`"%d":1,`, leaf)
	}
	names := new(statNames)
	if rows, _ := names.compact(text + `"last":1},"numRecords":7}`); rows != 7 || names.footprint() > mostNameBytes+2<<20 {
		t.Errorf("got %d rows, and names of %d bytes", rows, names.footprint())
	}
}

func FuzzStats(f *testing.F) {
	f.Add(`{"numRecords":2,"minValues":{"a":{"b":"\ud83d"},"c":[1]},"nullCount":{"a":null},"tightBounds":false}`)
	f.Fuzz(func(t *testing.T, text string) {
		rows, stats := new(statNames).compact(text)
		if texts, _ := stats.of([3]int{0, 1, 2}); rows < -1 || len(texts[0]) > 3*len(text) {
			t.Errorf("got %d rows and %q", rows, texts)
		}
	})
}

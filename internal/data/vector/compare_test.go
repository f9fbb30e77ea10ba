package vector

import (
	"testing"

	"github.com/minisql/minisql/internal/data/types"
)

func TestRankAgreesWithCompare(t *testing.T) {
	for typ, ascending := range map[*types.Type][]string{
		types.Of(types.BigInt):    {"-9223372036854775808", "-1", "0", "9223372036854775807"},
		types.Of(types.Double):    {"-Infinity", "-2", "-1e-300", "0", "1e-300", "Infinity", "NaN"},
		types.DecimalOf(38, 0):    {"-1e30", "-1e20", "-9223372036854775808", "-1", "7", "9223372036854775807", "1e20", "1e30"},
		types.Of(types.Timestamp): {"0001-01-01", "1969-12-31 23:59:59.5", "1970-01-01", "1970-01-01 00:00:00.1"},
		types.Of(types.Varchar):   {"", "\x00", "a", "abcdefgh", "abcdefghi", "b", "é"},
		types.Of(types.Char):      {"a\t", "a", "ab"},
	} {
		v := New(typ)
		for i, text := range ascending {
			value, err := types.Parse(text, typ)
			if err != nil {
				t.Fatal(err)
			}
			if v.AppendValue(value); i > 0 && (Compare(v, i-1, v, i) >= 0 || v.Rank(i-1) > v.Rank(i)) {
				t.Errorf("%s: %q does not come before %q", typ, ascending[i-1], text)
			}
		}
	}
}

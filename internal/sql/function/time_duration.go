package function

import (
	"math"
	"strconv"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/lazy"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

var (
	dayInterval  = types.Of(types.IntervalDay)
	aDayInterval = expr.Parameter{Accepts: func(t *types.Type) bool { return t.Kind == types.IntervalDay }, Null: dayInterval}

	durationSyntax = lazy.Regexp(`^\s*(\d+(?:\.\d+)?)\s*(ns|us|ms|s|m|h|d)\s*$`)
	millisPerUnit  = map[string]float64{"ns": 1e-6, "us": 1e-3, "ms": 1, "s": 1e3, "m": 60e3, "h": 3600e3, "d": 86400e3}
)

func toMilliseconds(out *vector.Vector, args []*vector.Vector, i int) error {
	out.AppendInt(args[0].Ints[i])
	return nil
}

func parseDuration(out *vector.Vector, args []*vector.Vector, i int) error {
	text := string(args[0].Bytes(i))
	parts := durationSyntax().FindStringSubmatch(text)
	if parts == nil {
		return fault.New(fault.ErrValue, "'%s' is not a duration, which is a number and one of ns, us, ms, s, m, h and d", fault.Shorten(text))
	}
	count, _ := strconv.ParseFloat(parts[1], 64) // too many digits give infinity
	millis := math.Round(count * millisPerUnit[parts[2]])
	if millis >= math.MaxInt64 {
		return expr.Overflow(dayInterval)
	}
	out.AppendInt(int64(millis))
	return nil
}

func bindReadableSeconds(c *expr.Call) (*expr.Expr, error) {
	if !takesDoubles(c, 1) {
		return nil, c.Mismatch()
	}
	return c.Returns(varchar, expr.PerRow(func(out *vector.Vector, args []*vector.Vector, i int) error {
		seconds := math.Round(math.Abs(args[0].Floats[i]))
		if math.IsNaN(seconds) || seconds >= math.MaxInt64 {
			return fault.New(fault.ErrValue, "%s seconds are out of range", args[0].AppendText(nil, i))
		}
		var parts []string
		rest := int64(seconds)
		for _, unit := range [...]string{"week", "day", "hour", "minute", "second"} {
			size := timeUnits[unit].millis / 1000
			if rest >= size || size == 1 && parts == nil {
				parts = append(parts, fault.Counted(int(rest/size), unit))
			}
			rest %= size
		}
		out.AppendBytes([]byte(strings.Join(parts, ", ")))
		return nil
	}))
}

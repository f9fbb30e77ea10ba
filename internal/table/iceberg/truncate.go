package iceberg

import (
	"math"
	"strings"

	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
)

// truncatedRange returns the range that a truncate partition confines a field to.
func (p *partition) truncatedRange(f *field) prune.Bounds {
	start, width, found := p.transformed(f, "truncate")
	if !found || f.typeName == uuidType {
		return prune.Bounds{}
	}
	var end types.Value
	isSound := false
	switch f.sqlType.Kind {
	case types.Integer, types.BigInt:
		end.Int, isSound = lastOfIntegers(start.Int, width)
	case types.Decimal:
		end.Wide, isSound = start.Wide.Add(types.Wide(width - 1))
	case types.Varchar:
		// No character has this byte. The width plays no part, so it does not matter what a writer counted.
		end.Text, isSound = start.Text+"\xff", true
	case types.Binary:
		end.Text, isSound = pastPrefix(start.Text)
	default:
	}
	if !isSound {
		return prune.Bounds{}
	}
	return prune.Bounds{Type: f.sqlType, Min: start, Max: end}
}

// lastOfIntegers is not sound where a writer's arithmetic can overflow. That takes the least values to a range
// that passes the greatest one, which may be that of an int although the column is now a long.
func lastOfIntegers(start, width int64) (last int64, isSound bool) {
	const widestSafe = 1 << 30 // writers add the width to a remainder
	last = start + width - 1
	wraps := last < start || start <= math.MaxInt32 && last > math.MaxInt32
	return last, !wraps && width <= widestSafe
}

// pastPrefix returns bytes that come after all those with a prefix.
func pastPrefix(prefix string) (_ string, exists bool) {
	for strings.HasSuffix(prefix, "\xff") {
		prefix = prefix[:len(prefix)-1]
	}
	if prefix == "" {
		return "", false
	}
	past := []byte(prefix)
	past[len(past)-1]++
	return string(past), true
}

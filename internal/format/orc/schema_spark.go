package orc

import (
	"strings"

	"github.com/minisql/minisql/internal/data/types"
)

// sparkType returns the type that a column of integers stands for, if Spark has marked it as one that ORC lacks.
func sparkType(stored *types.Type, encoded []byte) *types.Type {
	if !stored.IsInteger() {
		return nil
	}
	name := attribute(encoded, "spark.sql.catalyst.type")
	units, isInterval := strings.CutPrefix(name, "interval ")
	inMonths := strings.HasPrefix(units, "year") || units == "month"
	switch {
	case stored.Kind == types.BigInt && name == "timestamp_ntz":
		return types.Of(types.Timestamp)
	case stored.Kind == types.BigInt && isInterval && !inMonths:
		return types.Of(types.IntervalDay)
	case stored.Kind == types.Integer && isInterval && inMonths:
		return types.Of(types.IntervalMonth)
	default:
		return nil
	}
}

// attribute returns the value that an encoded type has for a key, or "".
func attribute(encoded []byte, key string) string {
	const attributes, pairKey, pairValue = 7, 1, 2
	for m := (message{rest: encoded}); m.next(); {
		if m.number == attributes && string(nth(m.bytes, pairKey, 0)) == key {
			return string(nth(m.bytes, pairValue, 0))
		}
	}
	return ""
}

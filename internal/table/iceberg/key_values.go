package iceberg

import (
	"encoding/binary"
	"hash/maphash"
	"math"

	"github.com/minisql/minisql/internal/base/hashset"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// Keys are equal as in Iceberg's Java library: NULL equals NULL and NaN equals NaN, but -0.0 is not 0.0.

var textSeed = maphash.MakeSeed()

// hashKeys hashes as many rows as there are hashes, from first on. Mix can be undone, so one integer's hash stands for it.
func hashKeys(hashes []uint64, columns []*vector.Vector, first int) {
	const ofNull = 0x6e756c6c
	clear(hashes)
	for _, v := range columns {
		layout := v.Type.Layout()
		if layout == types.Ints && len(v.Nulls) == 0 {
			for i, n := range v.Ints[first:][:len(hashes)] {
				hashes[i] = hashset.Mix(hashes[i] ^ uint64(n))
			}
			continue
		}
		for i := range hashes {
			var word uint64
			switch row := first + i; {
			case v.IsNull(row):
				word = ofNull
			case layout == types.Bytes:
				word = maphash.Bytes(textSeed, v.Bytes(row))
			case layout == types.Ints:
				word = uint64(v.Ints[row])
			case layout == types.Floats:
				word = floatBits(v.Floats[row])
			default:
				wide := v.WideKey(row)
				word = hashset.Mix(uint64(wide.Hi)) ^ wide.Lo
			}
			hashes[i] = hashset.Mix(hashes[i] ^ word)
		}
	}
}

// appendKey appends bytes that are the same for two rows exactly if their keys are equal.
func appendKey(key []byte, columns []*vector.Vector, row int) []byte {
	for _, v := range columns {
		if v.Type.IsFloat() && !v.IsNull(row) {
			key = binary.LittleEndian.AppendUint64(append(key, 1), floatBits(v.Floats[row]))
		} else {
			key = v.AppendKey(key, row)
		}
	}
	return key
}

func floatBits(f float64) uint64 {
	if math.IsNaN(f) {
		f = math.NaN()
	}
	return math.Float64bits(f)
}

// promoted returns stored values in a form that compares with those of the table's type.
// The other promotions, such as int to long, do not change how a vector holds a value.
func promoted(v *vector.Vector, to *types.Type) *vector.Vector {
	if v.Type.Kind != types.Date || to.Kind != types.Timestamp {
		return v
	}
	times := vector.New(to)
	for row := range v.Len {
		times.AppendValue(types.Value{Null: v.IsNull(row), Wide: midnight(v.Ints[row])})
	}
	return times
}

func midnight(day int64) types.Int128 { return types.Time(day*types.SecondsPerDay, 0) }

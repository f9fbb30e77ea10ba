package orc

import (
	"encoding/binary"
	"math/big"
	"math/bits"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// decimalDecoder reads zigzag varints of any length. Each value has a scale of its own.
type decimalDecoder struct {
	digits  *lazyStream
	scales  *intDecoder
	scale   int
	scratch []int64
}

func (d *decimalDecoder) read(v *vector.Vector, n int) {
	start := v.Extend(n)
	values := v.Wides[start:]
	d.scratch = vector.Resize(d.scratch, n)
	d.scales.read(d.scratch)
	in := d.digits.ready()
	for i := 0; i < n && in.err == nil; i++ {
		for end := i + countLeading(d.scratch[i:], int64(d.scale)); i < end && in.err == nil; {
			count, size := decodeVarints(values[i:end], in.data[in.at:])
			i, in.at = i+count, in.at+size
			if i < end {
				values[i] = d.readOne(in)
				i++
			}
		}
		if i < n {
			values[i] = d.readAny(in, d.scratch[i])
		}
	}
}

func countLeading(values []int64, wanted int64) int {
	for i, value := range values {
		if value != wanted {
			return i
		}
	}
	return len(values)
}

// readOne reads a value that has the column's scale.
func (d *decimalDecoder) readOne(in *stream) types.Int128 {
	value, size := binary.Varint(in.data[in.at:])
	if size <= 0 {
		return d.readAny(in, int64(d.scale))
	}
	in.at += size
	return types.Wide(value)
}

func (d *decimalDecoder) readAny(in *stream, scale int64) types.Int128 {
	// Hive 0.11 had no limit on digits, so a value may fit only once it is rounded.
	const longest, largestScale = 64, 200
	var groups [longest]byte
	n := 0
	for more := true; more; n++ {
		if n == longest || scale > largestScale || scale < -largestScale {
			in.fail(corrupt("a decimal is malformed"))
			return types.Int128{}
		}
		b := in.byte()
		groups[n], more = b&0x7f, b >= 0x80
	}
	value, fits := rescaleGroups(groups[:n], d.scale-int(scale))
	if !fits || !value.HasDigits(types.MaxPrecision) {
		in.fail(fault.New(fault.ErrCorrupt, "a decimal has more than %d digits", types.MaxPrecision))
	}
	return value
}

// rescaleGroups returns a zigzag number, given in groups of seven bits from the lowest, times 10^shift.
func rescaleGroups(groups []byte, shift int) (types.Int128, bool) {
	negative := groups[0]&1 != 0
	if len(groups) <= 128/7 {
		var hi, lo uint64
		for i := len(groups) - 1; i >= 0; i-- {
			hi, lo = hi<<7|lo>>57, lo<<7|uint64(groups[i])
		}
		value := types.Int128{Hi: int64(hi >> 1), Lo: lo>>1 | hi<<63}
		if negative {
			value = types.Int128{Hi: ^value.Hi, Lo: ^value.Lo}
		}
		return value.Rescale(shift)
	}
	value := new(big.Int)
	for i := len(groups) - 1; i >= 0; i-- {
		value.Lsh(value, 7).Or(value, big.NewInt(int64(groups[i])))
	}
	value.Rsh(value, 1)
	if negative {
		value.Not(value)
	}
	if shift < 0 {
		return types.FromBig(types.BigDivRound(value, types.BigPow10(-shift)))
	}
	return types.FromBig(value.Mul(value, types.BigPow10(shift)))
}

func (d *decimalDecoder) skip(n int) {
	d.scales.skip(n)
	for in := d.digits.ready(); n > 0 && in.err == nil; {
		if n > 8 && in.at+8 <= len(in.data) {
			n -= bits.OnesCount64(^binary.LittleEndian.Uint64(in.data[in.at:]) & continuationBits)
			in.at += 8
		} else if in.byte() < 0x80 {
			n--
		}
	}
}

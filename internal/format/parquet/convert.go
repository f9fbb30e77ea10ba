package parquet

import (
	"encoding/binary"
	"math"

	spec "github.com/parquet-go/parquet-go/format"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

var littleEndian = binary.LittleEndian

// appendFixed adds to v the values of a fixed width that data holds in plain form.
func (l *leaf) appendFixed(v *vector.Vector, data []byte) error {
	if l.typ.Layout() == types.Bytes || l.isBytes() && l.typ.Kind == types.Decimal {
		for ; len(data) > 0; data = data[l.width:] {
			if err := l.appendBytes(v, data[:l.width]); err != nil {
				return err
			}
		}
		return nil
	}
	start := v.Extend(len(data) / l.width)
	switch {
	case l.typ.Kind == types.Unknown:
		return errValueOfNull
	case l.typ.Layout() == types.Ints:
		l.toInts(v.Ints[start:], data)
	case l.typ.Layout() == types.Floats:
		l.toFloats(v.Floats[start:], data)
	case l.typ.Kind == types.Timestamp:
		l.toTimestamps(v.Wides[start:], data)
	default:
		l.toDecimals(v.Wides[start:], data)
	}
	return nil
}

var errValueOfNull = corrupt("a column that is declared to be all NULL has a value")

func (l *leaf) toInts(dst []int64, data []byte) {
	switch l.width {
	case 1:
		for i := range dst {
			dst[i] = int64(data[i] & 1)
		}
	case 4:
		for i := range dst {
			dst[i] = int64(int32(littleEndian.Uint32(data[4*i:])))
		}
	default:
		for i := range dst {
			dst[i] = int64(littleEndian.Uint64(data[8*i:]))
		}
	}
	if l.logical != logicalInteger || !l.unsigned && l.bits == int64(8*l.width) {
		return
	}
	// Writers fill the bits above a narrow integer in either way.
	spare := uint(64 - l.bits)
	for i, n := range dst {
		if l.unsigned {
			dst[i] = int64(uint64(n) << spare >> spare)
		} else {
			dst[i] = n << spare >> spare
		}
	}
}

func (l *leaf) toFloats(dst []float64, data []byte) {
	switch l.width {
	case 2:
		for i := range dst {
			dst[i] = fromFloat16(littleEndian.Uint16(data[2*i:]))
		}
	case 4:
		for i := range dst {
			dst[i] = float64(math.Float32frombits(littleEndian.Uint32(data[4*i:])))
		}
	default:
		for i := range dst {
			dst[i] = math.Float64frombits(littleEndian.Uint64(data[8*i:]))
		}
	}
}

func fromFloat16(bits uint16) float64 {
	sign := float64(1 - 2*int(bits>>15))
	exponent, fraction := int(bits>>10&31), float64(bits&1023)
	switch {
	case exponent == 0:
		return sign * math.Ldexp(fraction, -24)
	case exponent < 31:
		return sign * math.Ldexp(1024+fraction, exponent-25)
	case fraction == 0:
		return math.Inf(int(sign))
	default:
		return math.NaN()
	}
}

func (l *leaf) toTimestamps(dst []types.Int128, data []byte) {
	if l.physical == spec.Int96 {
		const julianDayOf1970 = 2440588
		for i := range dst {
			nanos := int64(littleEndian.Uint64(data[12*i:]))
			day := int64(int32(littleEndian.Uint32(data[12*i+8:]))) - julianDayOf1970
			dst[i] = types.Time(day*types.SecondsPerDay, nanos)
		}
		return
	}
	nanosPerUnit := 1e9 / l.perSecond
	for i := range dst {
		units := int64(littleEndian.Uint64(data[8*i:]))
		dst[i] = types.Time(units/l.perSecond, units%l.perSecond*nanosPerUnit)
	}
}

func (l *leaf) toDecimals(dst []types.Int128, data []byte) {
	for i := range dst {
		switch {
		case l.width == 4:
			dst[i] = types.Wide(int64(int32(littleEndian.Uint32(data[4*i:]))))
		case l.unsigned:
			dst[i] = types.Int128{Lo: littleEndian.Uint64(data[8*i:])}
		default:
			dst[i] = types.Wide(int64(littleEndian.Uint64(data[8*i:])))
		}
	}
}

// appendBytes adds one byte array, of either kind, to v.
func (l *leaf) appendBytes(v *vector.Vector, value []byte) error {
	switch l.logical {
	case logicalDecimal:
		x, fits := types.FromBigEndian(value)
		v.AppendWide(x)
		if !fits {
			return errLongDecimal
		}
	case logicalNull:
		return errValueOfNull
	case logicalUUID:
		v.Data = types.AppendUUID(v.Data, value)
		v.EndRow()
	default:
		v.AppendBytes(value)
	}
	return nil
}

var errLongDecimal = unsupported("a decimal of more than %d digits", types.MaxPrecision)

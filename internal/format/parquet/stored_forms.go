package parquet

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"strings"

	spec "github.com/parquet-go/parquet-go/format"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/zone"
)

// storedForms returns all that may be stored for some values, unless that is not known for one.
func (l *leaf) storedForms(values []types.Value, inOldCalendar bool) (all [][]byte, known bool) {
	// Rebasing can move an instant of 1899 a little into 1900.
	const neverRebased = zone.Year1900 + 2*types.SecondsPerDay
	for _, v := range values {
		if inOldCalendar && (v.Int < neverRebased/types.SecondsPerDay || v.Wide.Hi < neverRebased) {
			return nil, false
		}
		forms := l.plainForms(v)
		if forms == nil {
			return nil, false
		}
		all = append(all, forms...)
	}
	return all, true
}

// plainForms returns each way to store a value, or nil if they are too many.
// A value that the column cannot hold may give any bytes: at worst, rows are read in vain.
func (l *leaf) plainForms(v types.Value) [][]byte {
	switch {
	case l.isInteger():
		return l.integerForms(v)
	case l.physical == spec.Float:
		return floatForms(v.Float, func(x float64) []byte { return littleEndian.AppendUint32(nil, math.Float32bits(float32(x))) })
	case l.physical == spec.Double:
		return floatForms(v.Float, func(x float64) []byte { return littleEndian.AppendUint64(nil, math.Float64bits(x)) })
	case l.logical == logicalUUID:
		stored, _ := hex.DecodeString(strings.ReplaceAll(v.Text, "-", ""))
		return [][]byte{stored}
	case l.typ.Layout() == types.Bytes:
		return [][]byte{[]byte(v.Text)}
	case l.logical == logicalDecimal && l.physical == spec.FixedLenByteArray && l.width <= 16:
		stored := binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, uint64(v.Wide.Hi)), v.Wide.Lo)
		return [][]byte{stored[16-l.width:]}
	default:
		return nil
	}
}

func (l *leaf) integerForms(v types.Value) [][]byte {
	plain := func(n int64) []byte { return littleEndian.AppendUint64(nil, uint64(n))[:l.width] }
	switch {
	case l.typ.Kind == types.Decimal:
		return [][]byte{plain(int64(v.Wide.Lo))}
	case l.typ.Kind == types.Timestamp:
		return [][]byte{plain(v.Wide.Hi*l.perSecond + int64(v.Wide.Lo)/(1e9/l.perSecond))}
	case l.logical == logicalInteger && l.bits < int64(8*l.width) && v.Int>>(l.bits-1) != 0:
		// Writers fill the bits above a narrow integer in either way.
		above := int64(-1) << l.bits
		return [][]byte{plain(v.Int | above), plain(v.Int &^ above)}
	default:
		return [][]byte{plain(v.Int)}
	}
}

func floatForms(x float64, plain func(float64) []byte) [][]byte {
	if x == 0 {
		return [][]byte{plain(x), plain(-x)}
	}
	return [][]byte{plain(x)}
}

package parquet

import (
	"strings"

	spec "github.com/parquet-go/parquet-go/format"

	"github.com/minisql/minisql/internal/data/types"
)

// leaf is a column that has pages.
type leaf struct {
	*element
	maxDefinition, maxRepetition int32
	typ                          *types.Type
	// width is the size of a value in plain form, or 0 for a byte array, which has its length before it.
	// A boolean is widened to a byte.
	width int
}

var widths = map[spec.Type]int{spec.Boolean: 1, spec.Int32: 4, spec.Int64: 8, spec.Int96: 12, spec.Float: 4, spec.Double: 8}

// newLeaf returns a leaf in any case, and with it why its values cannot be read.
func newLeaf(e *element, at levels) (*leaf, error) {
	l := &leaf{element: e, maxDefinition: at.definition, maxRepetition: at.repetition, width: widths[e.physical]}
	if e.physical == spec.FixedLenByteArray && e.length > 0 && e.length <= basePageBytes {
		l.width = int(e.length)
	}
	if l.width > 0 || e.physical == spec.ByteArray {
		l.typ = l.sqlType()
	}
	if l.typ != nil {
		return l, nil
	}
	l.typ = types.Of(types.Unknown)
	if e.logical == logicalDecimal {
		return l, unsupported("the Parquet type DECIMAL(%d,%d) on %s", e.precision, e.scale, e.physical)
	}
	return l, unsupported("the Parquet type %s", strings.TrimPrefix(logicalNames[e.logical]+" on "+e.physical.String(), " on "))
}

var plainKinds = map[spec.Type]types.Kind{
	spec.Boolean: types.Boolean, spec.Int32: types.Integer, spec.Int64: types.BigInt, spec.Int96: types.Timestamp,
	spec.Float: types.Real, spec.Double: types.Double, spec.ByteArray: types.Binary, spec.FixedLenByteArray: types.Binary,
}

// sqlType returns nil for an annotation that we do not read, or that does not suit the physical type.
func (l *leaf) sqlType() *types.Type {
	when := func(suits bool, t *types.Type) *types.Type {
		if !suits {
			return nil
		}
		return t
	}
	isFixed := l.physical == spec.FixedLenByteArray
	switch l.logical {
	case plain:
		return types.Of(plainKinds[l.physical])
	case logicalNull:
		return types.Of(types.Unknown)
	case logicalString, logicalEnum, logicalJSON:
		return when(l.isBytes(), types.Of(types.Varchar))
	case logicalBSON:
		return when(l.isBytes(), types.Of(types.Binary))
	case logicalUUID:
		return when(isFixed && l.width == 16, types.Of(types.Varchar))
	case logicalFloat16:
		return when(isFixed && l.width == 2, types.Of(types.Real))
	case logicalDate:
		return when(l.physical == spec.Int32, types.Of(types.Date))
	case logicalTimestamp:
		return when(l.physical == spec.Int64 && l.perSecond > 0, &types.Type{Kind: types.Timestamp, Instant: l.instant})
	case logicalDecimal:
		fits := l.precision > 0 && l.precision <= types.MaxPrecision && l.scale >= 0 && l.scale <= l.precision
		return when(fits && (l.isBytes() || l.isInteger()), types.DecimalOf(int(l.precision), int(l.scale)))
	case logicalInteger:
		return when(l.isInteger() && l.bits <= int64(8*l.width), integerTypes[integerForm{l.bits, l.unsigned}])
	default:
		return nil
	}
}

func (l *leaf) isBytes() bool {
	return l.physical == spec.ByteArray || l.physical == spec.FixedLenByteArray
}
func (l *leaf) isInteger() bool { return l.physical == spec.Int32 || l.physical == spec.Int64 }

type integerForm struct {
	bits     int64
	unsigned bool
}

var integerTypes = map[integerForm]*types.Type{
	{8, false}: types.Of(types.TinyInt), {8, true}: types.Of(types.SmallInt),
	{16, false}: types.Of(types.SmallInt), {16, true}: types.Of(types.Integer),
	{32, false}: types.Of(types.Integer), {32, true}: types.Of(types.BigInt),
	{64, false}: types.Of(types.BigInt), {64, true}: types.DecimalOf(20, 0),
}

package parquetout

import (
	"encoding/binary"
	"fmt"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// pageBytes of text are handed over at a time, since a batch with a dictionary can stand for any amount.
const pageBytes = 1 << 20

// leaf writes the values of one column that is not nested.
type leaf struct {
	path    string
	index   int
	writer  *parquet.ColumnWriter
	convert func(v *vector.Vector, row int) parquet.Value
	failure error // of convert
	scratch *scratch
}

// scratch is shared by all leaves. Values may point into bytes.
type scratch struct {
	values []parquet.Value
	bytes  []byte
}

func (l *leaf) write(v *vector.Vector, slots []slot) error {
	values, size := l.scratch.values[:0], 0
	l.scratch.bytes = l.scratch.bytes[:0]
	hasBytes := v.Type.Layout() == types.Bytes
	for _, s := range slots {
		if size >= pageBytes && s.repetition == 0 {
			if err := l.flush(values); err != nil {
				return err
			}
			values, size = values[:0], 0
		}
		var value parquet.Value
		if s.row != absent {
			value = l.convert(v, int(s.row))
			if hasBytes {
				size += len(value.ByteArray())
			}
		}
		values = append(values, value.Level(int(s.repetition), int(s.definition), l.index))
	}
	l.scratch.values = values
	return l.flush(values)
}

func (l *leaf) flush(values []parquet.Value) error {
	if l.failure != nil {
		return l.failure
	}
	_, err := l.writer.WriteRowValues(values)
	return err
}

// choose sets how values of a type are converted, and returns their type in the file.
func (l *leaf) choose(t *types.Type, sample []*vector.Vector) parquet.Node {
	switch t.Kind {
	case types.Unknown:
		l.convert = int32Value
		return parquet.Leaf(nullType{parquet.Int32Type})
	case types.Boolean:
		l.convert = func(v *vector.Vector, row int) parquet.Value { return parquet.BooleanValue(v.Ints[row] != 0) }
		return parquet.Leaf(parquet.BooleanType)
	case types.TinyInt, types.SmallInt, types.Integer:
		l.convert = int32Value
		return parquet.Int(8 << (t.Kind - types.TinyInt))
	case types.BigInt:
		l.convert = func(v *vector.Vector, row int) parquet.Value { return parquet.Int64Value(v.Ints[row]) }
		return parquet.Int(64)
	case types.Real:
		l.convert = func(v *vector.Vector, row int) parquet.Value { return parquet.FloatValue(float32(v.Floats[row])) }
		return parquet.Leaf(parquet.FloatType)
	case types.Double:
		l.convert = func(v *vector.Vector, row int) parquet.Value { return parquet.DoubleValue(v.Floats[row]) }
		return parquet.Leaf(parquet.DoubleType)
	case types.Decimal:
		return parquet.Decimal(t.Scale, t.Precision, l.chooseDecimal(t.Precision))
	case types.Date:
		l.convert = l.date
		return parquet.Date()
	case types.Timestamp:
		return parquet.TimestampAdjusted(l.chooseUnit(sample), t.Instant)
	case types.Binary:
		l.convert = func(v *vector.Vector, row int) parquet.Value { return parquet.ByteArrayValue(v.Bytes(row)) }
		return parquet.Leaf(parquet.ByteArrayType)
	case types.Varchar, types.Char:
		l.convert = l.text
		return parquet.String()
	default:
		// Parquet's own interval has no sign, and reaches pandas as twelve bytes.
		l.convert = l.printed
		return parquet.String()
	}
}

// nullType marks a column of bare NULLs. The library's own gets a physical type that DuckDB refuses.
type nullType struct{ parquet.Type }

func (nullType) LogicalType() *format.LogicalType { return parquet.NullType.LogicalType() }

func (nullType) ConvertedType() *deprecated.ConvertedType { return nil }

func int32Value(v *vector.Vector, row int) parquet.Value {
	return parquet.Int32Value(int32(v.Ints[row]))
}

func (l *leaf) date(v *vector.Vector, row int) parquet.Value {
	if days := v.Ints[row]; days != int64(int32(days)) {
		l.refuse("has a date that Parquet cannot hold; write CAST(… AS varchar) to keep it")
	}
	return int32Value(v, row)
}

func (l *leaf) chooseDecimal(precision int) parquet.Type {
	switch {
	case precision <= 9:
		l.convert = func(v *vector.Vector, row int) parquet.Value { return parquet.Int32Value(int32(v.Wides[row].Lo)) }
		return parquet.Int32Type
	case precision <= 18:
		l.convert = func(v *vector.Vector, row int) parquet.Value { return parquet.Int64Value(int64(v.Wides[row].Lo)) }
		return parquet.Int64Type
	default:
		l.convert = l.wideDecimal
		return parquet.FixedLenByteArrayType(16)
	}
}

func (l *leaf) wideDecimal(v *vector.Vector, row int) parquet.Value {
	s := l.scratch
	start := len(s.bytes)
	s.bytes = binary.BigEndian.AppendUint64(s.bytes, uint64(v.Wides[row].Hi))
	s.bytes = binary.BigEndian.AppendUint64(s.bytes, v.Wides[row].Lo)
	return parquet.FixedLenByteArrayValue(s.bytes[start:])
}

func (l *leaf) printed(v *vector.Vector, row int) parquet.Value {
	s := l.scratch
	start := len(s.bytes)
	s.bytes = v.AppendText(s.bytes, row)
	return parquet.ByteArrayValue(s.bytes[start:])
}

// text refuses invalid UTF-8, for which readers would refuse the whole file.
func (l *leaf) text(v *vector.Vector, row int) parquet.Value {
	text := v.Bytes(row)
	if !utf8.Valid(text) {
		l.refuse("has bytes that are not UTF-8, which a Parquet string cannot hold; write CAST(… AS varbinary) to keep them")
	}
	return parquet.ByteArrayValue(text)
}

// refuse fails the file over a value that it would hold otherwise than it is.
func (l *leaf) refuse(trouble string) {
	if l.failure == nil {
		l.failure = fmt.Errorf("the column %q %s", l.path, trouble)
	}
}

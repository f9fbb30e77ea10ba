package main

import (
	"fmt"
	"math"
	"slices"
	"time"
	"unicode/utf8"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/bitutil"
	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/arrow/memory/mallocator"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// Python keeps the buffers, so they are C's memory.
var allocator = mallocator.NewMallocator()

// recordOf copies a batch that has no dictionaries.
func recordOf(columns []types.Field, b *vector.Batch) (arrow.RecordBatch, error) {
	fields, arrays := make([]arrow.Field, len(columns)), make([]arrow.Array, len(columns))
	for i, column := range columns {
		c := new(converter)
		data := c.convert(b.Columns[i])
		arrays[i] = array.MakeFromData(data)
		data.Release()
		defer arrays[i].Release()
		if c.trouble != "" {
			return nil, fault.New(fault.ErrValue, "the column %q has %s", column.Name, c.trouble)
		}
		fields[i] = fieldOf(column.Name, arrays[i].Data())
	}
	return array.NewRecordBatch(arrow.NewSchema(fields, nil), arrays, int64(b.Len)), nil
}

func fieldOf(name string, data arrow.ArrayData) arrow.Field {
	return arrow.Field{Name: name, Type: data.DataType(), Nullable: true}
}

// converter makes one column's array. It notes a value that Arrow cannot hold, and goes on so that all is released alike.
type converter struct{ trouble string }

// dataOf takes over the buffers and the children.
func dataOf(t arrow.DataType, rows, nulls int, buffers []*memory.Buffer, children ...arrow.ArrayData) arrow.ArrayData {
	data := array.NewData(t, rows, buffers, children, nulls, 0)
	for _, buffer := range buffers {
		if buffer != nil {
			buffer.Release()
		}
	}
	for _, child := range children {
		child.Release()
	}
	return data
}

// bufferOf returns a buffer of zeros, and its values.
func bufferOf[T any](length int) (*memory.Buffer, []T) {
	buffer := memory.NewResizableBuffer(allocator)
	buffer.Resize(max(1, length) * int(unsafe.Sizeof(*new(T))))
	return buffer, unsafe.Slice((*T)(unsafe.Pointer(&buffer.Bytes()[0])), length)
}

func narrowed[To, From int8 | int16 | int32 | int64 | int | float32 | float64](values []From) *memory.Buffer {
	buffer, out := bufferOf[To](len(values))
	for i, value := range values {
		out[i] = To(value)
	}
	return buffer
}

func validityOf(v *vector.Vector) (_ *memory.Buffer, nulls int) {
	if !slices.Contains(v.Nulls, true) {
		return nil, 0
	}
	buffer, bits := bufferOf[byte]((v.Len + 7) / 8)
	for i, isNull := range v.Nulls {
		if isNull {
			nulls++
		} else {
			bitutil.SetBit(bits, i)
		}
	}
	return buffer, nulls
}

func (c *converter) convert(v *vector.Vector) arrow.ArrayData {
	switch v.Type.Kind {
	case types.Unknown:
		return dataOf(arrow.Null, v.Len, v.Len, []*memory.Buffer{nil})
	case types.Union:
		return c.union(v)
	case types.IPAddress:
		return c.convert(printed(v))
	}
	var children []arrow.ArrayData
	for _, child := range v.Children {
		children = append(children, c.convert(child))
	}
	validity, nulls := validityOf(v)
	buffers := []*memory.Buffer{validity}
	switch v.Type.Kind {
	case types.Struct:
		return dataOf(arrow.StructOf(fieldsOf(v.Type, children)...), v.Len, nulls, buffers, children...)
	case types.List:
		return dataOf(arrow.ListOf(children[0].DataType()), v.Len, nulls, append(buffers, c.offsets(v)), children...)
	case types.Map:
		t := arrow.MapOf(children[0].DataType(), children[1].DataType())
		if children[0].NullN() > 0 {
			c.trouble = "a map with a NULL key, which Arrow cannot hold; write map_entries(…)"
		}
		entries := dataOf(t.Elem(), children[0].Len(), 0, []*memory.Buffer{nil}, children...)
		return dataOf(t, v.Len, nulls, append(buffers, c.offsets(v)), entries)
	case types.Varchar, types.Char, types.Binary:
		return dataOf(c.typeOfBytes(v), v.Len, nulls, append(buffers, c.offsets(v), copied(v.Data)))
	default:
		t, values := c.fixedWidth(v)
		return dataOf(t, v.Len, nulls, append(buffers, values))
	}
}

func fieldsOf(t *types.Type, children []arrow.ArrayData) (fields []arrow.Field) {
	for i, child := range children {
		fields = append(fields, fieldOf(t.Fields[i].Name, child))
	}
	return fields
}

// union has no NULLs of its own in Arrow. Ours are NULL in every child.
func (c *converter) union(v *vector.Vector) arrow.ArrayData {
	const mostCodes = 128
	var children []arrow.ArrayData
	var codes []arrow.UnionTypeCode
	if len(v.Children) > mostCodes {
		c.trouble = fmt.Sprintf("a union of more than %d types, which Arrow cannot hold", mostCodes)
	}
	for i, child := range v.Children[:min(mostCodes, len(v.Children))] {
		children, codes = append(children, c.convert(child)), append(codes, int8(i))
	}
	buffer, tags := bufferOf[int8](v.Len)
	for i := range tags {
		if !v.IsNull(i) {
			tags[i] = int8(v.Ints[i])
		}
	}
	return dataOf(arrow.SparseUnionOf(fieldsOf(v.Type, children), codes), v.Len, 0, []*memory.Buffer{nil, buffer}, children...)
}

func printed(v *vector.Vector) *vector.Vector {
	texts := &vector.Vector{Type: types.Of(types.Varchar), Len: v.Len, Nulls: v.Nulls, Offsets: make([]int, v.Len+1)}
	texts.Data = v.AppendTexts(nil, texts.Offsets[1:], 0)
	return texts
}

func copied[T any](values []T) *memory.Buffer {
	buffer, out := bufferOf[T](len(values))
	copy(out, values)
	return buffer
}

func (c *converter) offsets(v *vector.Vector) *memory.Buffer {
	if v.Offsets[v.Len] > math.MaxInt32 {
		c.trouble = "a value of 2 GiB or more"
	}
	return narrowed[int32](v.Offsets)
}

func (c *converter) typeOfBytes(v *vector.Vector) arrow.DataType {
	if v.Type.Kind == types.Binary {
		return arrow.BinaryTypes.Binary
	}
	// In a whole that is valid, a row is too unless it starts within a character.
	startsWithin := func(offset int) bool { return offset < len(v.Data) && !utf8.RuneStart(v.Data[offset]) }
	if utf8.Valid(v.Data) && !slices.ContainsFunc(v.Offsets, startsWithin) {
		return arrow.BinaryTypes.String
	}
	for i := range v.Len {
		if !v.IsNull(i) && !utf8.Valid(v.Bytes(i)) {
			c.trouble = "bytes that are not UTF-8, which a string cannot hold; write CAST(… AS varbinary) to keep them"
		}
	}
	return arrow.BinaryTypes.String
}

func (c *converter) fixedWidth(v *vector.Vector) (arrow.DataType, *memory.Buffer) {
	switch v.Type.Kind {
	case types.Boolean:
		buffer, bits := bufferOf[byte]((v.Len + 7) / 8)
		for i, value := range v.Ints {
			bitutil.SetBitTo(bits, i, value != 0)
		}
		return arrow.FixedWidthTypes.Boolean, buffer
	case types.TinyInt:
		return arrow.PrimitiveTypes.Int8, narrowed[int8](v.Ints)
	case types.SmallInt:
		return arrow.PrimitiveTypes.Int16, narrowed[int16](v.Ints)
	case types.Integer:
		return arrow.PrimitiveTypes.Int32, narrowed[int32](v.Ints)
	case types.Real:
		return arrow.PrimitiveTypes.Float32, narrowed[float32](v.Floats)
	case types.Double:
		return arrow.PrimitiveTypes.Float64, copied(v.Floats)
	case types.Date:
		c.checkInt32(v)
		return arrow.FixedWidthTypes.Date32, narrowed[int32](v.Ints)
	case types.IntervalDay:
		return arrow.FixedWidthTypes.Duration_ms, copied(v.Ints)
	case types.IntervalMonth:
		c.checkInt32(v)
		buffer, intervals := bufferOf[arrow.MonthDayNanoInterval](v.Len)
		for i, months := range v.Ints {
			intervals[i].Months = int32(months)
		}
		return arrow.FixedWidthTypes.MonthDayNanoInterval, buffer
	case types.Decimal:
		buffer, numbers := bufferOf[decimal128.Num](v.Len)
		for i, x := range v.Wides {
			numbers[i] = decimal128.New(x.Hi, x.Lo)
		}
		return &arrow.Decimal128Type{Precision: int32(v.Type.Precision), Scale: int32(v.Type.Scale)}, buffer
	case types.Timestamp:
		return c.timestamps(v)
	default:
		return arrow.PrimitiveTypes.Int64, copied(v.Ints)
	}
}

func (c *converter) checkInt32(v *vector.Vector) {
	for i, n := range v.Ints {
		if n != int64(int32(n)) && !v.IsNull(i) {
			c.refuse(v, i)
		}
	}
}

func (c *converter) refuse(v *vector.Vector, row int) {
	c.trouble = fmt.Sprintf("%s, which Arrow cannot hold there; write CAST(… AS varchar) to keep it", v.AppendText(nil, row))
}

// timestamps are in microseconds, whose range has all of Python's years, unless one has finer digits.
func (c *converter) timestamps(v *vector.Vector) (arrow.DataType, *memory.Buffer) {
	t := &arrow.TimestampType{Unit: arrow.Microsecond}
	if v.Type.Instant {
		t.TimeZone = "UTC"
	}
	for i, x := range v.Wides {
		if x.InUTC().Lo%1000 != 0 && !v.IsNull(i) {
			t.Unit = arrow.Nanosecond
		}
	}
	perSecond := int64(time.Second / t.Unit.Multiplier())
	farthest := math.MaxInt64 / perSecond
	buffer, ticks := bufferOf[int64](v.Len)
	for i, x := range v.Wides {
		fraction := int64(x.InUTC().Lo)
		if t.Unit == arrow.Microsecond {
			fraction /= 1000
		}
		ticks[i] = x.Hi*perSecond + fraction
		if (x.Hi < -farthest || x.Hi >= farthest) && !v.IsNull(i) {
			c.refuse(v, i)
		}
	}
	return t, buffer
}

// Package types defines SQL types, their single values, and how those compare and convert.
package types

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Kind is a type without its parameters.
type Kind uint8

// The numeric kinds stand in the order in which they widen.
const (
	Unknown Kind = iota // the type of a bare NULL
	Boolean
	TinyInt
	SmallInt
	Integer
	BigInt
	Decimal
	Real
	Double
	Date
	Timestamp
	Varchar
	Char // has no padding, as in Hive, so that a search need not know its width
	Binary
	IntervalDay   // in milliseconds
	IntervalMonth // in months
	IPAddress
	Struct
	List
	Map
	Union
)

var kindNames = [...]string{
	"unknown", "boolean", "tinyint", "smallint", "integer", "bigint", "decimal", "real", "double",
	"date", "timestamp", "varchar", "char", "varbinary", "interval day to second",
	"interval year to month", "ipaddress", "row", "array", "map", "union",
}

func (k Kind) String() string { return kindNames[k] }

// Layout is how the values of a type are held in memory.
type Layout uint8

// The layouts.
const (
	Ints   Layout = iota // boolean, integers, date (days since 1970), intervals
	Floats               // real, widened exactly, and double
	Wides                // decimal (unscaled), timestamp (see Time) and ipaddress (see FromAddress)
	Bytes                // varchar, varbinary, and char without its padding
	Nested
)

// MaxPrecision is the most digits that a decimal holds.
const MaxPrecision = 38

// Type is a SQL type. It is never changed once made.
type Type struct {
	Kind             Kind
	Precision, Scale int     // of a decimal
	Length           int     // of a char or varchar; 0 is unbounded
	Instant          bool    // a timestamp with time zone: each value is a point in time, with a zone to show it in
	Parameter        bool    // an instant from Go, which has one type for all times: beside one without a zone it stands for its wall clock
	Digits           bool    // a varchar partition key of zero-padded numbers
	Subtype          string  // of a varchar: the name of JSON or UUID, whose values are text wherever no cast or function says otherwise
	Key              *Key    // set while the values are those of an inferred partition key, or cells of a key list
	Fields           []Field // a struct's fields, a list's element, a map's key and value, a union's variants
}

// Field is a named part of a nested type, or a column.
type Field struct {
	Name string
	Type *Type
}

var plain = func() (all [Struct]Type) {
	for kind := range all {
		all[kind].Kind = Kind(kind)
	}
	return all
}()

// Of returns the type of a kind that needs no parameters.
func Of(kind Kind) *Type { return &plain[kind] }

// The subtypes of varchar. A UUID is in lower case, with its dashes.
var (
	JSON = &Type{Kind: Varchar, Subtype: "json"}
	UUID = &Type{Kind: Varchar, Subtype: "uuid"}
)

// IsJSON reports whether t is JSON.
func (t *Type) IsJSON() bool { return t.Subtype == JSON.Subtype }

// WithoutSubtypes returns t with varchar in place of each.
func (t *Type) WithoutSubtypes() *Type {
	plain := *t
	plain.Subtype, plain.Fields = "", slices.Clone(t.Fields)
	for i, field := range t.Fields {
		plain.Fields[i].Type = field.Type.WithoutSubtypes()
	}
	return &plain
}

// FieldName returns the name of a field of a row that has been given none.
func FieldName(position int) string { return "field" + strconv.Itoa(position) }

// RowOf returns a row with such fields.
func RowOf(fields ...*Type) *Type {
	row := &Type{Kind: Struct}
	for i, field := range fields {
		row.Fields = append(row.Fields, Field{FieldName(i), field})
	}
	return row
}

// MapOf returns map(key, value).
func MapOf(key, value *Type) *Type {
	return &Type{Kind: Map, Fields: []Field{{Type: key}, {Type: value}}}
}

// DecimalOf returns decimal(precision, scale), with the precision capped at MaxPrecision.
func DecimalOf(precision, scale int) *Type {
	return &Type{Kind: Decimal, Precision: max(1, min(precision, MaxPrecision)), Scale: scale}
}

// ListOf returns array(element).
func ListOf(element *Type) *Type { return &Type{Kind: List, Fields: []Field{{Type: element}}} }

// Layout returns how values of t are held.
func (t *Type) Layout() Layout {
	switch t.Kind {
	case Real, Double:
		return Floats
	case Decimal, Timestamp, IPAddress:
		return Wides
	case Varchar, Char, Binary:
		return Bytes
	case Struct, List, Map, Union:
		return Nested
	default:
		return Ints
	}
}

// IsInteger reports whether t is tinyint, smallint, integer or bigint.
func (t *Type) IsInteger() bool { return t.Kind >= TinyInt && t.Kind <= BigInt }

// IsExact reports whether t is an integer or a decimal.
func (t *Type) IsExact() bool { return t.Kind >= TinyInt && t.Kind <= Decimal }

// IsFloat reports whether t is real or double.
func (t *Type) IsFloat() bool { return t.Kind == Real || t.Kind == Double }

// IsNumber reports whether t is exact or floating-point.
func (t *Type) IsNumber() bool { return t.Kind >= TinyInt && t.Kind <= Double }

// IsText reports whether t is varchar or char.
func (t *Type) IsText() bool { return t.Kind == Varchar || t.Kind == Char }

// IsTime reports whether t is date or timestamp.
func (t *Type) IsTime() bool { return t.Kind == Date || t.Kind == Timestamp }

// IsInterval reports whether t is an interval of either kind.
func (t *Type) IsInterval() bool { return t.Kind == IntervalDay || t.Kind == IntervalMonth }

// Holds reports whether n is in the range of t, which has the Ints layout.
func (t *Type) Holds(n int64) bool {
	switch t.Kind {
	case TinyInt:
		return n >= math.MinInt8 && n <= math.MaxInt8
	case SmallInt:
		return n >= math.MinInt16 && n <= math.MaxInt16
	case Integer, Date, IntervalMonth:
		return n >= math.MinInt32 && n <= math.MaxInt32
	default:
		return true
	}
}

var integerDigits = [...]int{TinyInt: 3, SmallInt: 5, Integer: 10, BigInt: 19}

// AsDecimal returns the narrowest decimal that holds every value of the exact type t.
func (t *Type) AsDecimal() *Type {
	if t.Kind == Decimal {
		return t
	}
	return DecimalOf(integerDigits[t.Kind], 0)
}

// EqualsMayDiffer reports whether a function can tell two equal values of t apart, as it can 0.0 and -0.0, or one instant in two zones.
func (t *Type) EqualsMayDiffer() bool {
	return t.IsFloat() || t.Instant || slices.ContainsFunc(t.Fields, func(f Field) bool { return f.Type.EqualsMayDiffer() })
}

// Unnested returns the columns that UNNEST makes of a list or a map. Only a struct's fields have names.
func (t *Type) Unnested() []Field {
	if t.Kind == Map {
		return []Field{{Type: t.Fields[0].Type}, {Type: t.Fields[1].Type}}
	}
	element := t.Fields[0].Type
	if element.Kind == Struct {
		return element.Fields
	}
	return []Field{{Type: element}}
}

// Equal reports whether t and other are the same type.
func (t *Type) Equal(other *Type) bool {
	return t == other || t.Kind == other.Kind && t.Precision == other.Precision && t.Scale == other.Scale &&
		t.Length == other.Length && t.Instant == other.Instant && t.Parameter == other.Parameter &&
		slices.EqualFunc(t.Fields, other.Fields, func(a, b Field) bool {
			return a.Name == b.Name && a.Type.Equal(b.Type)
		})
}

// FindField returns the position of the field with the given name, or -1.
// Letter case matters only between fields that differ in nothing else.
func FindField(fields []Field, name string) int {
	if at := slices.IndexFunc(fields, func(f Field) bool { return f.Name == name }); at >= 0 {
		return at
	}
	return slices.IndexFunc(fields, func(f Field) bool { return strings.EqualFold(f.Name, name) })
}

// Names returns the names of fields.
func Names(fields []Field) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.Name
	}
	return names
}

// String returns the type as Trino spells it.
func (t *Type) String() string {
	switch {
	case t.Subtype != "":
		return t.Subtype
	case t.Kind == Decimal:
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	case t.Length > 0:
		return fmt.Sprintf("%s(%d)", t.Kind, t.Length)
	case t.Instant:
		return "timestamp with time zone"
	case t.Layout() == Nested:
		parts := make([]string, len(t.Fields))
		for i, field := range t.Fields {
			parts[i] = strings.TrimSpace(field.Name + " " + field.Type.String())
		}
		return t.Kind.String() + "(" + strings.Join(parts, ", ") + ")"
	default:
		return t.Kind.String()
	}
}

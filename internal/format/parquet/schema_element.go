package parquet

import (
	"github.com/parquet-go/parquet-go/deprecated"
	spec "github.com/parquet-go/parquet-go/format"
)

// element is a node of the schema as it is stored.
type element struct {
	fieldID    int
	hasFieldID bool
	name       string
	physical   spec.Type // isGroup if it has none
	length     int64     // of a fixed-length byte array
	repetition spec.FieldRepetitionType
	childCount int64
	children   []*element
	annotation
}

const isGroup spec.Type = -1

// annotation is a logical type, or the one that stands for an older converted type.
type annotation struct {
	logical          logicalType
	precision, scale int64
	bits             int64
	unsigned         bool
	perSecond        int64 // the unit of a timestamp
	instant          bool
}

// logicalType is the number of a field of the union LogicalType.
type logicalType int16

const (
	plain logicalType = iota
	logicalString
	logicalMap
	logicalList
	logicalEnum
	logicalDecimal
	logicalDate
	logicalTime
	logicalTimestamp
	logicalInterval
	logicalInteger
	logicalNull
	logicalJSON
	logicalBSON
	logicalUUID
	logicalFloat16
	logicalVariant
	logicalGeometry
	logicalGeography
	logicalNewer
)

var logicalNames = [...]string{
	"", "STRING", "MAP", "LIST", "ENUM", "DECIMAL", "DATE", "TIME", "TIMESTAMP", "INTERVAL", "INTEGER",
	"UNKNOWN", "JSON", "BSON", "UUID", "FLOAT16", "VARIANT", "GEOMETRY", "GEOGRAPHY", "of a newer kind",
}

var convertedTypes = map[deprecated.ConvertedType]annotation{
	deprecated.UTF8:            {logical: logicalString},
	deprecated.Map:             {logical: logicalMap},
	deprecated.MapKeyValue:     {logical: logicalMap},
	deprecated.List:            {logical: logicalList},
	deprecated.Enum:            {logical: logicalEnum},
	deprecated.Decimal:         {logical: logicalDecimal},
	deprecated.Date:            {logical: logicalDate},
	deprecated.TimeMillis:      {logical: logicalTime},
	deprecated.TimeMicros:      {logical: logicalTime},
	deprecated.TimestampMillis: {logical: logicalTimestamp, perSecond: 1e3, instant: true},
	deprecated.TimestampMicros: {logical: logicalTimestamp, perSecond: 1e6, instant: true},
	deprecated.Uint8:           {logical: logicalInteger, bits: 8, unsigned: true},
	deprecated.Uint16:          {logical: logicalInteger, bits: 16, unsigned: true},
	deprecated.Uint32:          {logical: logicalInteger, bits: 32, unsigned: true},
	deprecated.Uint64:          {logical: logicalInteger, bits: 64, unsigned: true},
	deprecated.Int8:            {logical: logicalInteger, bits: 8},
	deprecated.Int16:           {logical: logicalInteger, bits: 16},
	deprecated.Int32:           {logical: logicalInteger, bits: 32},
	deprecated.Int64:           {logical: logicalInteger, bits: 64},
	deprecated.Json:            {logical: logicalJSON},
	deprecated.Bson:            {logical: logicalBSON},
	deprecated.Interval:        {logical: logicalInterval},
}

func parseElement(m *message) *element {
	e := &element{physical: isGroup}
	var converted annotation
	var precision, scale int64
	named := false
	for field := range m.fields() {
		switch field {
		case 1:
			e.physical = spec.Type(m.int())
		case 2:
			e.length = m.int()
		case 3:
			e.repetition = spec.FieldRepetitionType(m.int())
		case 4:
			e.name, named = string(m.bytes()), true
		case 5:
			e.childCount = m.int()
		case 6:
			converted = convertedTypes[deprecated.ConvertedType(m.int())]
		case 7:
			scale = m.int()
		case 8:
			precision = m.int()
		case 9:
			e.fieldID, e.hasFieldID = int(m.int()), true
		case 10:
			e.parseLogicalType(m)
		}
	}
	if !named {
		m.note(errMissingField)
	}
	if e.logical == plain {
		e.annotation = converted
		e.precision, e.scale = precision, scale
	}
	if e.childCount > 0 {
		e.physical = isGroup
	}
	return e
}

func (a *annotation) parseLogicalType(m *message) {
	for member := range m.fields() {
		a.logical = logicalType(min(uint16(member), uint16(logicalNewer)))
		for field := range m.fields() {
			a.parseParameter(m, field)
		}
	}
}

var unitsPerSecond = map[int16]int64{1: 1e3, 2: 1e6, 3: 1e9}

func (a *annotation) parseParameter(m *message, field int16) {
	switch {
	case a.logical == logicalDecimal && field == 1:
		a.scale = m.int()
	case a.logical == logicalDecimal && field == 2:
		a.precision = m.int()
	case a.logical == logicalTimestamp && field == 1:
		a.instant = m.bool()
	case a.logical == logicalTimestamp && field == 2:
		a.perSecond = unitsPerSecond[m.member()]
	case a.logical == logicalInteger && field == 1:
		a.bits = m.int()
	case a.logical == logicalInteger && field == 2:
		a.unsigned = !m.bool()
	}
}

// listElement returns the element of a group that is annotated as a list, by the rules for
// backward compatibility in LogicalTypes.md. That may be the repeated field itself.
func (e *element) listElement() *element {
	repeated := e.children[0]
	if len(repeated.children) != 1 || repeated.children[0].repetition == spec.Repeated {
		return repeated
	}
	if repeated.name == "array" || repeated.name == e.name+"_tuple" {
		return repeated
	}
	return repeated.children[0]
}

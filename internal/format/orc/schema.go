package orc

import (
	"slices"
	"strconv"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
)

// The fields of a footer that are part of a schema.
const (
	footerTypes      = 4
	footerEncryption = 10
)

var kinds = [...]types.Kind{
	types.Boolean, types.TinyInt, types.SmallInt, types.Integer, types.BigInt, types.Real, types.Double,
	types.Varchar, types.Binary, types.Timestamp, types.List, types.Map, types.Struct, types.Union,
	types.Decimal, types.Date, types.Varchar, types.Char, types.Timestamp,
}

const (
	kindString           = 7
	kindTimestampInstant = 18
)

// ParseSchema makes a schema from its Encoded form.
func ParseSchema(encoded string) (*Schema, error) {
	var p schemaParser
	m := message{rest: []byte(encoded)}
	for m.next() {
		if m.number == footerTypes {
			p.encoded = append(p.encoded, m.bytes)
		} else {
			p.encrypted = m.appendRepeated(p.encrypted)
		}
		if len(p.encoded) > maxColumns {
			return nil, fault.New(fault.ErrLimit, "the schema is over the limit of %d columns", maxColumns)
		}
	}
	if err := m.done("schema"); err != nil {
		return nil, err
	}
	slices.Sort(p.encrypted)
	root, err := p.column(nil, 0, false)
	return &Schema{Root: root, Encoded: encoded}, err
}

// appendEncryptedRoots adds the IDs of encrypted columns to an encoded schema, and leaves the keys out.
func appendEncryptedRoots(encoded, encryption []byte) ([]byte, error) {
	const variants, variantRoot = 3, 1
	m := message{rest: encryption}
	for m.next() {
		if m.number != variants {
			continue
		}
		root := uint64(0)
		for variant := (message{rest: m.bytes}); variant.next(); {
			if variant.number == variantRoot {
				root = variant.value
			}
		}
		encoded = protowire.AppendVarint(protowire.AppendTag(encoded, footerEncryption, protowire.VarintType), root)
	}
	return encoded, m.done("list of encrypted columns")
}

type schemaParser struct {
	encoded   [][]byte
	encrypted []uint64
	nextID    int
}

func (p *schemaParser) column(parent *Column, depth int, encrypted bool) (*Column, error) {
	if p.nextID == len(p.encoded) {
		return nil, corrupt("the schema lacks a type")
	}
	if depth > maxTypeDepth {
		return nil, fault.New(fault.ErrLimit, "types are nested past the limit of %d levels", maxTypeDepth)
	}
	c := &Column{ID: p.nextID, Parent: parent}
	_, isRoot := slices.BinarySearch(p.encrypted, uint64(c.ID))
	encrypted = encrypted || isRoot
	p.nextID++
	t, childIDs, err := parseType(p.encoded[c.ID])
	if err != nil {
		return nil, err
	}
	c.Type, c.Encrypted = t, encrypted
	if marked := sparkType(t, p.encoded[c.ID]); marked != nil {
		c.Type, c.Micros = marked, t.Kind == types.BigInt
	}
	fieldID, err := strconv.Atoi(attribute(p.encoded[c.ID], "iceberg.id"))
	c.FieldID, c.HasFieldID = fieldID, err == nil
	if c.HasFieldID && c.Type.IsTime() {
		c.Reading = alwaysGregorian
	}
	for i, id := range childIDs {
		if id != uint64(p.nextID) {
			return nil, corrupt("the types do not form a tree")
		}
		child, err := p.column(c, depth+1, encrypted)
		if err != nil {
			return nil, err
		}
		c.Children, c.Encrypted = append(c.Children, child), c.Encrypted || child.Encrypted
		t.Fields[i].Type = child.Type
	}
	return c, nil
}

// parseType leaves the types of the fields to be filled in.
func parseType(data []byte) (*types.Type, []uint64, error) {
	t := new(types.Type)
	var kind uint64
	var children []uint64
	m := message{rest: data}
	for m.next() && len(children)+len(t.Fields) <= 2*maxColumns {
		switch m.number {
		case 1:
			kind = m.value
		case 2:
			children = m.appendRepeated(children)
		case 3:
			t.Fields = append(t.Fields, types.Field{Name: string(m.bytes)})
		case 4:
			t.Length = int(min(m.value, 1<<31-1))
		case 5:
			t.Precision = int(m.size())
		case 6:
			t.Scale = int(m.size())
		}
	}
	if kind >= uint64(len(kinds)) {
		return nil, nil, fault.New(fault.ErrUnsupported, "ORC type %d (geometry, geography or newer) is not supported", kind)
	}
	t.Kind, t.Instant = kinds[kind], kind == kindTimestampInstant
	// Some writers fill in every parameter of every type.
	if !t.IsText() || kind == kindString {
		t.Length = 0
	}
	if t.Kind != types.Decimal {
		t.Precision, t.Scale = 0, 0
	} else if t.Precision == 0 {
		t.Precision, t.Scale = types.MaxPrecision, 10 // Hive 0.11 declared neither
	}
	if !hasValidShape(t, len(children)) {
		return nil, nil, corrupt("a type of kind %s is malformed", t.Kind)
	}
	if t.Kind != types.Struct {
		t.Fields = make([]types.Field, len(children))
	}
	return t, children, m.done("schema")
}

func hasValidShape(t *types.Type, children int) bool {
	switch t.Kind {
	case types.Struct:
		return children == len(t.Fields)
	case types.Union:
		return children >= 1 && children <= 256
	case types.Map:
		return children == 2
	case types.List:
		return children == 1
	default:
		return children == 0 && t.Precision <= types.MaxPrecision && t.Scale <= t.Precision
	}
}

package parse

import (
	"maps"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
)

// deepestType is far more than a file can have.
const deepestType = 1000

var nestedTypeNames = map[string]types.Kind{
	"array": types.List, "map": types.Map, "row": types.Struct, "struct": types.Struct, "union": types.Union, "uniontype": types.Union,
}

// declaredType reads any type that a file can store, as Trino or Hive spells it.
func (c *cursor) declaredType(depth int) *types.Type {
	first := c.peek()
	name := strings.ToLower(c.source(first))
	switch {
	case depth > deepestType:
		c.fail(first.span(), fault.ErrUnsupported, "a type is nested more than %d deep", deepestType)
	case nestedTypeNames[name] != types.Unknown:
		return c.nestedType(nestedTypeNames[name], func() *types.Type { return c.declaredType(depth + 1) })
	case hiveTypeNames[name] != "":
		c.next()
		return types.Of(typeNames[hiveTypeNames[name]])
	case c.accept("INTERVAL", "DAY", "TO", "SECOND"):
		return types.Of(types.IntervalDay)
	case c.accept("INTERVAL", "YEAR", "TO", "MONTH"):
		return types.Of(types.IntervalMonth)
	case c.accept("TIMESTAMP"):
		return c.timestampType()
	case typeNames[name] != types.Unknown:
		return c.typeName()
	case isName(first):
		known := slices.Concat(slices.Sorted(maps.Keys(typeNames)), slices.Sorted(maps.Keys(nestedTypeNames)))
		c.fail(first.span(), fault.ErrUnsupported, "the type %q is not supported%s", fault.Shorten(name), fault.Suggest(name, known))
	default:
		c.expected("a type")
	}
	return types.Of(types.Unknown)
}

// timestampType takes any precision, since a timestamp keeps all the digits that were stored.
func (c *cursor) timestampType() *types.Type {
	if c.accept("(") {
		c.count("a precision")
		c.expect(")")
	}
	c.accept("WITHOUT", "TIME", "ZONE")
	return &types.Type{Kind: types.Timestamp, Instant: c.accept("WITH", "TIME", "ZONE") || c.accept("WITH", "LOCAL", "TIME", "ZONE")}
}

func (c *cursor) nestedType(kind types.Kind, part func() *types.Type) *types.Type {
	first := c.next()
	closer := ">"
	if !c.accept("<") {
		c.expect("(")
		closer = ")"
	}
	t := &types.Type{Kind: kind}
	seen := map[string]bool{}
	for more := !c.is(c.peek(), closer); more; more = c.accept(",") {
		var name Name
		if kind == types.Struct && c.is(c.ahead(1), ",", ")", "(") {
			name.Text = types.FieldName(len(t.Fields))
		} else if kind == types.Struct {
			name = c.name("a field")
			c.accept(":")
		}
		if kind == types.Struct && seen[name.Text] {
			c.fail(name.Span, fault.ErrInvalid, "the field %q is declared twice", name.Text)
		}
		seen[name.Text] = true
		t.Fields = append(t.Fields, types.Field{Name: name.Text, Type: part()})
	}
	c.expect(closer)
	switch {
	case kind == types.List && len(t.Fields) != 1:
		c.fail(c.since(first), fault.ErrInvalid, "an array has one type, that of its elements")
	case kind == types.Map && len(t.Fields) != 2:
		c.fail(c.since(first), fault.ErrInvalid, "a map has two types, those of its keys and values")
	}
	return t
}

// spellType is the type's String with the quotes that fields need. A part that has only NULLs can have any type.
func spellType(t *types.Type) string {
	if t.Kind == types.Unknown {
		return types.Varchar.String()
	}
	if t.Layout() != types.Nested {
		return t.String()
	}
	parts := make([]string, len(t.Fields))
	for i, field := range t.Fields {
		parts[i] = spellType(field.Type)
		if t.Kind == types.Struct {
			parts[i] = quoteColumn(field.Name) + " " + parts[i]
		}
	}
	return t.Kind.String() + "(" + strings.Join(parts, ", ") + ")"
}

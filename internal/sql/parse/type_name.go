package parse

import (
	"maps"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
)

var typeNames = map[string]types.Kind{
	"boolean": types.Boolean, "tinyint": types.TinyInt, "smallint": types.SmallInt, "int": types.Integer,
	"integer": types.Integer, "bigint": types.BigInt, "real": types.Real, "double": types.Double,
	"decimal": types.Decimal, "date": types.Date, "timestamp": types.Timestamp, "varchar": types.Varchar,
	"char": types.Char, "varbinary": types.Binary,
}

// hiveTypeNames are what Hive and Spark call some types.
var hiveTypeNames = map[string]string{"string": "varchar", "float": "real", "long": "bigint", "binary": "varbinary"}

// computedTypes are those that no file stores.
var computedTypes = map[string]*types.Type{
	"json": types.JSON, "uuid": types.UUID, "ipaddress": types.Of(types.IPAddress),
	"timestamptz": {Kind: types.Timestamp, Instant: true},
}

// duckDBTypeNames are what DuckDB calls some types, in casts.
var duckDBTypeNames = map[string]types.Kind{
	"text": types.Varchar, "string": types.Varchar, "bool": types.Boolean, "float": types.Real, "long": types.BigInt, "int8": types.BigInt, "blob": types.Binary,
}

// typeNamed returns the type of a literal, or nil.
func typeNamed(name string) *types.Type {
	if kind := typeNames[name]; kind != types.Unknown {
		return types.Of(kind)
	}
	return computedTypes[name]
}

// castTarget reads the type of a cast.
func (c *cursor) castTarget(depth int) *types.Type {
	name := strings.ToLower(c.source(c.peek()))
	switch kind := nestedTypeNames[name]; {
	case depth > deepestType:
		c.tooDeep(c.peek().span(), "types")
		return types.Of(types.Unknown)
	case kind != types.Unknown && kind != types.Union:
		return c.nestedType(kind, func() *types.Type { return c.castTarget(depth + 1) })
	case computedTypes[name] != nil:
		c.next()
		return computedTypes[name]
	case duckDBTypeNames[name] != types.Unknown:
		c.next()
		return types.Of(duckDBTypeNames[name])
	default:
		return c.typeName()
	}
}

// typeName reads a type that is not nested.
func (c *cursor) typeName() *types.Type {
	first := c.peek()
	name := strings.ToLower(c.name("a type").Text)
	t := &types.Type{Kind: typeNames[name]}
	if t.Kind == types.Unknown {
		hint := fault.Suggest(name, slices.Sorted(maps.Keys(typeNames)))
		if ours, ok := hiveTypeNames[name]; ok {
			hint = `; did you mean "` + ours + `"?`
		}
		c.fail(first.span(), fault.ErrUnsupported, "a cast to %q is not supported%s", name, hint)
	}
	c.accept("PRECISION")
	var sizes []int
	if c.accept("(") {
		for more := true; more; more = c.accept(",") {
			sizes = append(sizes, c.count("a size"))
		}
		c.expect(")")
	}
	valid := len(sizes) == 0
	switch t.Kind {
	case types.Decimal:
		valid, t.Precision = len(sizes) <= 2, types.MaxPrecision
		if len(sizes) > 0 {
			t.Precision = sizes[0]
		}
		if len(sizes) > 1 {
			t.Scale = sizes[1]
		}
		valid = valid && t.Precision >= 1 && t.Precision <= types.MaxPrecision && t.Scale <= t.Precision
	case types.Timestamp:
		t.Instant = c.accept("WITH", "TIME", "ZONE")
		if !t.Instant {
			c.accept("WITHOUT", "TIME", "ZONE")
		}
	case types.Varchar:
		if len(sizes) > 0 {
			t.Length = sizes[0]
		}
		valid = valid || len(sizes) == 1 && t.Length > 0
	case types.Char:
		t.Length = 1
		if len(sizes) > 0 {
			t.Length = sizes[0]
		}
		valid = len(sizes) <= 1 && t.Length > 0 && t.Length <= 1<<16
	}
	if !valid || c.is(c.peek(), "WITH") {
		c.fail(c.since(first), fault.ErrUnsupported, "the type %s is not supported with these parameters", name)
	}
	return t
}

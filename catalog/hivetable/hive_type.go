package hivetable

import (
	"cmp"
	"errors"
	"strconv"
	"strings"

	"github.com/minisql/minisql/internal/data/types"
)

const mostTypeDepth = 100

var (
	errMalformedType = errors.New("which is malformed")
	errDeepType      = errors.New("which is nested too deeply")
)

var instant = &types.Type{Kind: types.Timestamp, Instant: true}

// plainTypes have Hive's names, and Spark's where those differ.
var plainTypes = map[string]*types.Type{
	"boolean": types.Of(types.Boolean), "binary": types.Of(types.Binary), "date": types.Of(types.Date),
	"tinyint": types.Of(types.TinyInt), "byte": types.Of(types.TinyInt),
	"smallint": types.Of(types.SmallInt), "short": types.Of(types.SmallInt),
	"int": types.Of(types.Integer), "integer": types.Of(types.Integer),
	"bigint": types.Of(types.BigInt), "long": types.Of(types.BigInt),
	"float": types.Of(types.Real), "double": types.Of(types.Double), "double precision": types.Of(types.Double),
	"string": types.Of(types.Varchar), "varchar": types.Of(types.Varchar), "decimal": types.DecimalOf(10, 0),
	"timestamp": types.Of(types.Timestamp), "timestamp_ntz": types.Of(types.Timestamp), "timestamp with local time zone": instant,
}

// parseType reads a type such as map<string,array<decimal(9,2)>>. A name that we do not know, at any depth,
// becomes the type unknown, so that it fails only the queries that read it.
func parseType(text string) (*types.Type, error) {
	p := typeParser{rest: text}
	t, err := p.next(0)
	if err == nil && strings.TrimSpace(p.rest) != "" {
		return nil, errMalformedType
	}
	return t, err
}

type typeParser struct{ rest string }

// until takes the text before the first of some characters.
func (p *typeParser) until(ends string) string {
	at := strings.IndexAny(p.rest, ends)
	if at < 0 {
		at = len(p.rest)
	}
	taken := p.rest[:at]
	p.rest = p.rest[at:]
	return strings.TrimSpace(taken)
}

func (p *typeParser) accept(mark string) (found bool) {
	p.rest, found = strings.CutPrefix(strings.TrimLeft(p.rest, " \t\r\n"), mark)
	return found
}

func (p *typeParser) next(depth int) (*types.Type, error) {
	name := strings.ToLower(p.until("<>(,"))
	switch {
	case depth > mostTypeDepth:
		return nil, errDeepType
	case name == "":
		return nil, errMalformedType
	case p.accept("<"):
		return p.nested(name, depth)
	case p.accept("("):
		arguments := p.until(")")
		if !p.accept(")") {
			return nil, errMalformedType
		}
		return withArguments(name, arguments)
	default:
		return cmp.Or(plainTypes[name], types.Of(types.Unknown)), nil
	}
}

func withArguments(name, arguments string) (*types.Type, error) {
	first, second, hasTwo := strings.Cut(arguments, ",")
	size, sizeErr := strconv.Atoi(strings.TrimSpace(first))
	scale, scaleErr := strconv.Atoi(cmp.Or(strings.TrimSpace(second), "0"))
	switch {
	case name != "decimal" && name != "varchar" && name != "char":
		return cmp.Or(plainTypes[name], types.Of(types.Unknown)), nil
	case sizeErr != nil || scaleErr != nil || size < 1:
		return nil, errMalformedType
	case name == "varchar" && !hasTwo:
		return &types.Type{Kind: types.Varchar, Length: size}, nil
	case name == "char" && !hasTwo:
		return &types.Type{Kind: types.Char, Length: size}, nil
	case name == "decimal" && size <= types.MaxPrecision && scale >= 0 && scale <= size:
		return types.DecimalOf(size, scale), nil
	default:
		return nil, errMalformedType
	}
}

func (p *typeParser) nested(name string, depth int) (_ *types.Type, err error) {
	var fields []types.Field
	for !p.accept(">") {
		if fields != nil && !p.accept(",") {
			return nil, errMalformedType
		}
		var field types.Field
		if name == "struct" {
			field.Name = p.fieldName()
			if !p.accept(":") {
				return nil, errMalformedType
			}
		}
		field.Type, err = p.next(depth + 1)
		if err != nil {
			return nil, err
		}
		fields = append(fields, field)
	}
	switch {
	case name == "struct":
		return &types.Type{Kind: types.Struct, Fields: fields}, nil
	case name == "array" && len(fields) == 1:
		return types.ListOf(fields[0].Type), nil
	case name == "map" && len(fields) == 2:
		return &types.Type{Kind: types.Map, Fields: fields}, nil
	case name == "uniontype" && fields != nil:
		return &types.Type{Kind: types.Union, Fields: fields}, nil
	default:
		return nil, errMalformedType
	}
}

func (p *typeParser) fieldName() string {
	if !p.accept("`") {
		return p.until(":")
	}
	name := p.until("`")
	p.accept("`")
	return name
}

package parquetout

import (
	"cmp"
	"fmt"
	"reflect"
	"strconv"
	"unicode/utf8"

	"github.com/parquet-go/parquet-go"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// deepest is how far types nest. A level of lists takes two of Parquet's definition levels.
const deepest = parquet.MaxDefinitionLevel / 2

// schemaBuilder makes columns, and lists their leaves in the order of the file.
type schemaBuilder struct {
	leaves  []*leaf
	lists   uint8 // and maps, around the column being made
	scratch scratch
}

// column takes the first values of a column, which is at a depth counted from 1.
func (s *schemaBuilder) column(path string, t *types.Type, sample []*vector.Vector, depth int) (*column, error) {
	c := &column{path: path}
	switch {
	case !utf8.ValidString(path):
		return nil, fmt.Errorf("the name %q is not UTF-8, which Parquet needs; give the column another with AS", path)
	case t.Layout() != types.Nested:
		c.leaf = &leaf{path: path, index: len(s.leaves), scratch: &s.scratch}
		c.node = parquet.Optional(c.leaf.choose(t, sample))
		s.leaves = append(s.leaves, c.leaf)
		return c, nil
	case len(t.Fields) == 0:
		return nil, fmt.Errorf("the column %q is a row with no fields, which Parquet cannot hold", path)
	case depth > deepest:
		return nil, fmt.Errorf("the column %q is nested deeper than the %d levels that Parquet can hold", path, deepest)
	case t.Kind == types.List || t.Kind == types.Map:
		s.lists++
		defer func() { s.lists-- }()
		c.repetition = s.lists
	}

	members := new(group)
	if t.Kind == types.Union {
		tag, err := s.column(path+".tag", types.Of(types.Integer), nil, depth+1)
		if err != nil {
			return nil, err
		}
		c.tag = tag
		members.add("tag", tag.node)
	}
	for i, name := range types.UniqueNames(memberNames(t)) {
		var parts []*vector.Vector
		for _, v := range sample {
			parts = append(parts, v.Children[i])
		}
		child, err := s.column(path+"."+name, t.Fields[i].Type, parts, depth+1)
		if err != nil {
			return nil, err
		}
		c.children = append(c.children, child)
		members.add(name, child.node)
	}
	switch t.Kind {
	case types.List:
		c.node = parquet.Optional(parquet.List(c.children[0].node))
	case types.Map:
		c.children[0].isKey = true
		c.node = parquet.Optional(parquet.Map(c.children[0].node, c.children[1].node))
	default:
		c.node = parquet.Optional(members)
	}
	return c, nil
}

func memberNames(t *types.Type) []string {
	switch t.Kind {
	case types.List:
		return []string{"element"}
	case types.Map:
		return []string{"key", "value"}
	default:
		return fieldNames(t.Fields)
	}
}

// fieldNames gives a field without a name the one that Trino gives a union's variant.
func fieldNames(fields []types.Field) []string {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = cmp.Or(field.Name, "field"+strconv.Itoa(i))
	}
	return names
}

// group keeps its fields in order, where the library's own sorts them by name.
type group struct {
	parquet.Group
	fields []parquet.Field
}

func (g *group) add(name string, node parquet.Node) { g.fields = append(g.fields, member{node, name}) }

func (g *group) Fields() []parquet.Field { return g.fields }

type member struct {
	parquet.Node
	name string
}

func (m member) Name() string { return m.name }

// Value is for rows that are Go structs, which are never written here.
func (member) Value(reflect.Value) reflect.Value { return reflect.Value{} }

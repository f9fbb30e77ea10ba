package iceberg

import (
	"slices"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
)

// keyField is a field by whose values equality deletes name rows. The table may have dropped it.
type keyField struct {
	*field
	// root is a schema with nothing but the field and the structs around it.
	root *field
}

func (t *loadedTable) keyFieldWith(id int) (keyField, error) {
	root := t.root.only(id)
	for _, schema := range slices.Backward(t.metadata.Schemas) {
		if root == nil {
			root = t.metadata.roots[schema.SchemaID].only(id)
		}
	}
	if root == nil {
		return keyField{}, corrupt("the delete file compares the field %d, which no schema has outside a list or a map", id)
	}
	key := keyField{field: root.below(root.pathTo(id)), root: root}
	switch {
	case key.sqlType.Layout() == types.Nested:
		return key, corrupt("the delete file compares %q, which is a %s", key.name, key.typeName)
	case key.isUnsupported():
		return key, unsupported("the delete file compares %q, but %v", key.name, unknownType(key.field))
	default:
		return key, nil
	}
}

// only returns a struct without the fields that do not lead to the one with an ID, or nil if none does.
func (f *field) only(id int) *field {
	if f.sqlType.Kind != types.Struct {
		return nil
	}
	for _, child := range f.children {
		if child.id != id {
			child = child.only(id)
		}
		if child != nil {
			narrow := *f
			narrow.children = []*field{child}
			narrow.sqlType = &types.Type{Kind: types.Struct, Fields: []types.Field{{Name: child.name, Type: child.sqlType}}}
			return &narrow
		}
	}
	return nil
}

func (k keyField) isInStruct() bool { return k.root.children[0] != k.field }

// columnIn returns the column behind the field in a file, or nil if that has nothing for it.
func (k keyField) columnIn(m *matcher, stored *format.Column) (*format.Column, error) {
	c := m.ofRoot(k.root, stored)[0]
	for f := k.root.children[0]; f != k.field && c != nil && len(c.Children) > 0; f = f.children[0] {
		c = c.Children[0]
	}
	return c, c.Refusal(k.name)
}

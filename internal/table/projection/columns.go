// Package projection presents a file's columns as its table has them, for the kinds whose metadata gives the schema.
//
// A kind matches its fields with the stored columns. Where the two differ, it makes up a column: a view, which has
// the stored one as its Origin, or a constant. Those can be read only through the tail that Tail returns.
package projection

import (
	"slices"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
)

// View returns a column that shows a stored one in another type.
func View(stored *format.Column, t *types.Type) *format.Column {
	return &format.Column{ID: stored.ID, Type: t, Origin: stored, Encrypted: stored.Encrypted, Unreadable: stored.Unreadable}
}

// Nested returns a stored struct, list or map with the fields of wanted, given the column behind each of them, or nil.
func Nested(stored *format.Column, wanted *types.Type, children []*format.Column) *format.Column {
	view := View(stored, &types.Type{Kind: stored.Type.Kind, Fields: slices.Clone(wanted.Fields)})
	view.Children = children
	for i, child := range children {
		view.Type.Fields[i].Type = types.Of(types.Unknown)
		if child == nil {
			continue
		}
		view.Type.Fields[i].Type = child.Type
		if child.Unreadable != nil {
			view.Unreadable = child.Unreadable
		}
	}
	if view.Type.Equal(stored.Type) && slices.Equal(view.Children, stored.Children) {
		return stored
	}
	return view
}

// Unreadable returns a column of the wanted type that is refused, as is each field in it.
func Unreadable(stored *format.Column, wanted *types.Type, why error) *format.Column {
	view := View(stored, wanted)
	view.Unreadable = why
	for _, f := range wanted.Fields {
		view.Children = append(view.Children, Unreadable(stored, f.Type, why))
	}
	return view
}

package iceberg

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
)

// mappedName gives a field ID to a column of files that were written without any.
type mappedName struct {
	ID     *int         `json:"field-id"`
	Names  []string     `json:"names"`
	Fields []mappedName `json:"fields"`
}

// projection finds the table's columns in the files of one partition spec.
type projection struct {
	table    *loadedTable
	spec     []partitionField
	bySchema sync.Map // []*format.Column by *format.Schema
}

// Stored returns the column behind each of the table's in the file, which has the given schema, or nil where it is NULL.
// A constant, or one that the file stores in another shape and so has an Origin, can be read only through Project.
func (f *dataFile) Stored(schema *format.Schema) []*format.Column {
	p := f.projection
	known, found := p.bySchema.Load(schema)
	if !found {
		known, _ = p.bySchema.LoadOrStore(schema, p.ofRoot(schema.Root))
	}
	return known.([]*format.Column)
}

var errNoIDs = errors.New("the file has no Iceberg field IDs, and the table has no name mapping")

func (p *projection) ofRoot(root *format.Column) (columns []*format.Column) {
	wanted, mapping := p.table.root, p.table.metadata.mapping
	hasIDs := slices.ContainsFunc(root.Children, func(c *format.Column) bool { return c.HasFieldID })
	if hasIDs || mapping != nil || len(root.Children) == 0 {
		return p.ofFields(wanted, root, mapping)
	}
	for _, f := range wanted.children {
		columns = append(columns, unreadable(f, root, errNoIDs))
	}
	return columns
}

func (p *projection) hasIdentityOn(id int) bool {
	return slices.ContainsFunc(p.spec, func(f partitionField) bool { return f.SourceID == id && f.Transform == identity })
}

// mapped returns the entry of a name mapping for a name. Letter case counts only if it tells two apart.
func mapped(mapping []mappedName, name string) (found mappedName) {
	for _, entry := range mapping {
		if slices.Contains(entry.Names, name) {
			return entry
		}
		if slices.ContainsFunc(entry.Names, func(other string) bool { return strings.EqualFold(other, name) }) {
			found = entry
		}
	}
	return found
}

// ofFields matches the fields of a struct by their IDs.
func (p *projection) ofFields(wanted *field, stored *format.Column, mapping []mappedName) []*format.Column {
	positions := make(map[int]int, len(wanted.children))
	for i, f := range wanted.children {
		positions[f.id] = i
	}
	columns := make([]*format.Column, len(wanted.children))
	for i, c := range stored.Children {
		entry := mapped(mapping, stored.Type.Fields[i].Name)
		id := entry.ID
		if c.HasFieldID {
			id = &c.FieldID
		}
		if id == nil {
			continue
		}
		at, isWanted := positions[*id]
		if isWanted {
			columns[at] = p.ofColumn(wanted.children[at], c, entry.Fields)
		}
	}
	for i, f := range wanted.children {
		switch {
		case p.hasIdentityOn(f.id): // wins over a stored column, as in Iceberg's Java library, since files are pruned by it
			columns[i] = partitionColumn(stored, f)
		case columns[i] == nil:
			columns[i] = defaultColumn(stored, f)
		}
	}
	return columns
}

func (p *projection) ofColumn(wanted *field, stored *format.Column, mapping []mappedName) *format.Column {
	from, to := stored.Type, wanted.sqlType
	switch {
	case to.Kind == types.Unknown:
		return unreadable(wanted, stored, unknownType(wanted))
	case from.Kind == types.Unknown: // all NULL, or unreadable already
		return stored
	case to.Layout() == types.Nested && from.Kind == to.Kind:
		return p.ofNested(wanted, stored, mapping)
	case from.Kind == types.Binary && to.Kind == types.Varchar:
		view := viewOf(stored, to)
		view.IsUUID = wanted.typeName == uuidType
		return view
	case isPromotion(from, to):
		return stored
	case stored.Unsigned && to.IsInteger(), from.Kind == types.Varchar && wanted.typeName == "binary":
		// PyIceberg stores Arrow's unsigned integers as they come, and lets a string column become binary.
		return viewOf(stored, to)
	default:
		return unreadable(wanted, stored, fmt.Errorf("the table has it as %s, but the file as %s", to, from))
	}
}

// isPromotion also allows for the narrower types of files that were imported from Hive.
func isPromotion(from, to *types.Type) bool {
	switch {
	case from.IsInteger() && to.IsInteger(), from.IsFloat() && to.IsFloat():
		return from.Kind <= to.Kind
	case from.Kind == types.Decimal && to.Kind == types.Decimal:
		return from.Scale == to.Scale && from.Precision <= to.Precision
	default:
		return from.Kind == to.Kind || from.IsText() && to.Kind == types.Varchar
	}
}

func (p *projection) ofNested(wanted *field, stored *format.Column, mapping []mappedName) *format.Column {
	view := viewOf(stored, &types.Type{Kind: stored.Type.Kind, Fields: slices.Clone(wanted.sqlType.Fields)})
	if stored.Type.Kind == types.Struct {
		view.Children = p.ofFields(wanted, stored, mapping)
	} else {
		for i, f := range wanted.children {
			view.Children = append(view.Children, p.ofColumn(f, stored.Children[i], mapped(mapping, f.name).Fields))
		}
	}
	for i, child := range view.Children {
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

func viewOf(stored *format.Column, t *types.Type) *format.Column {
	return &format.Column{ID: stored.ID, Type: t, Origin: stored, Encrypted: stored.Encrypted, Unreadable: stored.Unreadable}
}

// unreadable returns a column that is refused, as is each field in it.
func unreadable(wanted *field, stored *format.Column, why error) *format.Column {
	view := viewOf(stored, wanted.sqlType)
	view.Unreadable = why
	for _, f := range wanted.children {
		view.Children = append(view.Children, unreadable(f, stored, why))
	}
	return view
}

func unknownType(f *field) error {
	return fmt.Errorf("the Iceberg type %s is not supported", f.typeName)
}

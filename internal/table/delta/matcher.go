package delta

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/table"
	"github.com/minisql/minisql/internal/table/projection"
)

// ColumnsIn implements table.Mapping.
func (s *schema) ColumnsIn(f *table.File) []*format.Column {
	known, found := s.bySchema.Load(f.Schema)
	if !found {
		known, _ = s.bySchema.LoadOrStore(f.Schema, s.matchRoot(f.Schema.Root))
	}
	return known.([]*format.Column)
}

// SharesColumns implements table.Mapping.
func (*schema) SharesColumns(a, b *table.File) bool { return a.Schema == b.Schema }

var errNoIDs = errors.New("the table maps its columns by ID, but the file has no field IDs")

func (s *schema) matchRoot(root *format.Column) (columns []*format.Column) {
	hasIDs := slices.ContainsFunc(root.Children, func(c *format.Column) bool { return c.HasFieldID })
	if s.mode != modeID || hasIDs || len(root.Children) == 0 {
		return s.matchFields(s.stored, root)
	}
	for _, f := range s.stored {
		columns = append(columns, projection.Unreadable(root, f.sqlType, errNoIDs))
	}
	return columns
}

func (s *schema) matchFields(wanted []*field, stored *format.Column) []*format.Column {
	byID, byName, byFoldedName := map[int]*format.Column{}, map[string]*format.Column{}, map[string]*format.Column{}
	for i, c := range stored.Children {
		name := stored.Type.Fields[i].Name
		byName[name], byFoldedName[strings.ToLower(name)] = c, c
		if c.HasFieldID {
			byID[c.FieldID] = c
		}
	}
	columns := make([]*format.Column, len(wanted))
	for i, f := range wanted {
		found := cmp.Or(byName[f.physical], byFoldedName[strings.ToLower(f.physical)])
		if s.mode == modeID {
			found = byID[f.id]
		}
		if found != nil && f.typeName != voidType {
			columns[i] = s.matchColumn(f, found)
		}
	}
	return columns
}

func (s *schema) matchColumn(wanted *field, stored *format.Column) *format.Column {
	from, to := stored.Type, wanted.sqlType
	switch {
	case wanted.refusal() != nil:
		return projection.Unreadable(stored, to, wanted.refusal())
	case from.Kind == types.Unknown: // all NULL, or unreadable already
		return stored
	case to.Kind == types.Struct && from.Kind == to.Kind:
		return projection.Nested(stored, to, s.matchFields(wanted.children, stored))
	case to.Layout() == types.Nested && from.Kind == to.Kind:
		var parts []*format.Column
		for i, part := range wanted.children {
			parts = append(parts, s.matchColumn(part, stored.Children[i]))
		}
		return projection.Nested(stored, to, parts)
	case widens(from, to):
		return stored
	case from.Layout() == types.Bytes && to.Layout() == types.Bytes, stored.Unsigned && to.IsInteger():
		// A folder that was converted keeps its files, whose writers may not mark text or may have unsigned integers.
		return projection.View(stored, to)
	case from.IsInteger() && to.IsInteger(), from.Kind == types.Decimal && to.Kind == types.Decimal && from.Scale == to.Scale:
		// After an UPDATE, delta-rs stores a column in the type of the expression, which may have more digits.
		return projection.View(stored, to)
	default:
		return projection.Unreadable(stored, to, fmt.Errorf("the table has it as %s, but the file as %s", to, from))
	}
}

// widens reports whether a table may have changed a column's type in this way, or not at all. A scan converts such values.
func widens(from, to *types.Type) bool {
	switch {
	case from.IsInteger() && to.IsInteger(), from.IsFloat() && to.IsFloat():
		return from.Kind <= to.Kind
	case from.IsInteger() && to.Kind == types.Double:
		return from.Kind <= types.Integer
	case from.IsExact() && to.Kind == types.Decimal:
		from = from.AsDecimal()
		return from.Scale <= to.Scale && from.Precision-from.Scale <= to.Precision-to.Scale
	case from.Kind == types.Date && to.Kind == types.Timestamp:
		return !to.Instant
	default:
		return from.Kind == to.Kind
	}
}

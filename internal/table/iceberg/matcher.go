package iceberg

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/table/projection"
)

// mappedName gives a field ID to a column of files that were written without any.
type mappedName struct {
	ID     *int         `json:"field-id"`
	Names  []string     `json:"names"`
	Fields []mappedName `json:"fields"`
}

// matcher finds the table's columns in the files of one partition spec.
type matcher struct {
	table    *loadedTable
	spec     []partitionField
	bySchema sync.Map // []*format.Column by *format.Schema
}

// Stored returns the column behind each of the table's in the file, which has the given schema, or nil where it is NULL.
// A constant, or one that the file stores in another shape and so has an Origin, can be read only through Project.
func (f *dataFile) Stored(schema *format.Schema) []*format.Column {
	m := f.matcher
	known, found := m.bySchema.Load(schema)
	if !found {
		known, _ = m.bySchema.LoadOrStore(schema, m.ofRoot(m.table.root, schema.Root))
	}
	return known.([]*format.Column)
}

// Project returns a tail of the file that also serves the columns that Stored has made up.
func (f *dataFile) Project(tail *format.Tail) (*format.Tail, error) {
	identityValue := func(id int) types.Value {
		value, _ := f.partition.identityValue(id)
		return value
	}
	return projection.Tail(tail, identityValue), f.CheckRows(tail)
}

var errNoIDs = errors.New("the file has no Iceberg field IDs, and the table has no name mapping")

func (m *matcher) ofRoot(wanted *field, root *format.Column) (columns []*format.Column) {
	mapping := m.table.metadata.mapping
	hasIDs := slices.ContainsFunc(root.Children, func(c *format.Column) bool { return c.HasFieldID })
	if hasIDs || mapping != nil || len(root.Children) == 0 {
		return m.ofFields(wanted, root, mapping)
	}
	for _, f := range wanted.children {
		columns = append(columns, projection.Unreadable(root, f.sqlType, errNoIDs))
	}
	return columns
}

func (m *matcher) hasIdentityOn(id int) bool {
	return slices.ContainsFunc(m.spec, func(f partitionField) bool { return f.SourceID == id && f.Transform == identity })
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
func (m *matcher) ofFields(wanted *field, stored *format.Column, mapping []mappedName) []*format.Column {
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
			columns[at] = m.ofColumn(wanted.children[at], c, entry.Fields)
		}
	}
	for i, f := range wanted.children {
		switch {
		case f.typeName == nullType:
		case m.hasIdentityOn(f.id): // wins over a stored column, as in Iceberg's Java library, since files are pruned by it
			columns[i] = partitionColumn(stored, f)
		case columns[i] == nil:
			columns[i] = defaultColumn(stored, f)
		}
	}
	return columns
}

func (m *matcher) ofColumn(wanted *field, stored *format.Column, mapping []mappedName) *format.Column {
	from, to := stored.Type, wanted.sqlType
	switch {
	case wanted.typeName == nullType:
		return nil
	case to.Kind == types.Unknown:
		return projection.Unreadable(stored, wanted.sqlType, unknownType(wanted))
	case from.Kind == types.Unknown: // all NULL, or unreadable already
		return stored
	case to.Layout() == types.Nested && from.Kind == to.Kind:
		return m.ofNested(wanted, stored, mapping)
	case from.Kind == types.Binary && to.Kind == types.Varchar:
		view := projection.View(stored, to)
		view.IsUUID = wanted.typeName == uuidType
		return view
	case isPromotion(from, to):
		return stored
	case stored.Unsigned && to.IsInteger(), from.Kind == types.Varchar && wanted.typeName == "binary":
		// PyIceberg stores Arrow's unsigned integers as they come, and lets a string column become binary.
		return projection.View(stored, to)
	default:
		return projection.Unreadable(stored, wanted.sqlType, fmt.Errorf("the table has it as %s, but the file as %s", to, from))
	}
}

// isPromotion also allows for the narrower types of files that were imported from Hive.
func isPromotion(from, to *types.Type) bool {
	switch {
	case from.IsInteger() && to.IsInteger(), from.IsFloat() && to.IsFloat():
		return from.Kind <= to.Kind
	case from.Kind == types.Decimal && to.Kind == types.Decimal:
		return from.Scale == to.Scale && from.Precision <= to.Precision
	case from.Kind == types.Date && to.Kind == types.Timestamp:
		return !to.Instant
	default:
		return from.Kind == to.Kind || from.IsText() && to.Kind == types.Varchar
	}
}

func (m *matcher) ofNested(wanted *field, stored *format.Column, mapping []mappedName) *format.Column {
	if stored.Type.Kind == types.Struct {
		return projection.Nested(stored, wanted.sqlType, m.ofFields(wanted, stored, mapping))
	}
	var children []*format.Column
	for i, f := range wanted.children {
		children = append(children, m.ofColumn(f, stored.Children[i], mapped(mapping, f.name).Fields))
	}
	return projection.Nested(stored, wanted.sqlType, children)
}

func unknownType(f *field) error {
	return fmt.Errorf("the Iceberg type %s is not supported", f.typeName)
}

package iceberg

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"github.com/minisql/minisql/internal/data/types"
)

// typeJSON is a type as the metadata has it: a name, or an object for a nested one.
type typeJSON struct {
	Name     string `json:"type"`
	SchemaID int    `json:"schema-id"`
	Fields   []struct {
		ID      int             `json:"id"`
		Name    string          `json:"name"`
		Type    *typeJSON       `json:"type"`
		Initial json.RawMessage `json:"initial-default"`
	} `json:"fields"`
	ElementID int       `json:"element-id"`
	Element   *typeJSON `json:"element"`
	KeyID     int       `json:"key-id"`
	Key       *typeJSON `json:"key"`
	ValueID   int       `json:"value-id"`
	Value     *typeJSON `json:"value"`
}

func (t *typeJSON) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &t.Name)
	}
	type object typeJSON
	return json.Unmarshal(data, (*object)(t))
}

// field is a node of a table's schema.
type field struct {
	id       int
	name     string
	typeName string
	sqlType  *types.Type // the unknown one if we have none for it
	children []*field
	initial  json.RawMessage // its value in a file that lacks it
	wasDate  bool            // in an earlier schema, and is now a timestamp
}

const (
	uuidType  = "uuid"
	uuidBytes = 16
	// nullType is that of a field which is always NULL, and which no file stores.
	nullType = "unknown"
)

var primitiveKinds = map[string]types.Kind{
	"boolean": types.Boolean, "int": types.Integer, "long": types.BigInt, "float": types.Real, "double": types.Double,
	"date": types.Date, "timestamp": types.Timestamp, "string": types.Varchar, uuidType: types.Varchar, "binary": types.Binary,
	"timestamp_ns": types.Timestamp,
}

func primitiveType(name string) *types.Type {
	var precision, scale int
	_, err := fmt.Sscanf(strings.ReplaceAll(name, " ", ""), "decimal(%d,%d)", &precision, &scale)
	switch {
	case err == nil && 0 <= scale && scale <= precision && precision <= types.MaxPrecision:
		return types.DecimalOf(precision, scale)
	case name == "timestamptz" || name == "timestamptz_ns":
		return &types.Type{Kind: types.Timestamp, Instant: true}
	case strings.HasPrefix(name, "fixed["):
		return types.Of(types.Binary)
	default:
		return types.Of(primitiveKinds[name])
	}
}

func newField(id int, name string, t *typeJSON) (f *field, err error) {
	if t == nil {
		return nil, corrupt("the field %q has no type", name)
	}
	f = &field{id: id, name: name, typeName: t.Name, sqlType: new(types.Type)}
	add := func(id int, name string, t *typeJSON, initial json.RawMessage) {
		child, failure := newField(id, name, t)
		if failure != nil {
			err = failure
			return
		}
		if f.sqlType.Kind != types.Struct {
			name = ""
		}
		child.initial = initial
		f.children = append(f.children, child)
		f.sqlType.Fields = append(f.sqlType.Fields, types.Field{Name: name, Type: child.sqlType})
	}
	switch t.Name {
	case "struct":
		f.sqlType.Kind = types.Struct
		for _, child := range t.Fields {
			add(child.ID, child.Name, child.Type, child.Initial)
		}
	case "list":
		f.sqlType.Kind = types.List
		add(t.ElementID, "element", t.Element, nil)
	case "map":
		f.sqlType.Kind = types.Map
		add(t.KeyID, "key", t.Key, nil)
		add(t.ValueID, "value", t.Value, nil)
	default:
		f.sqlType = primitiveType(t.Name)
	}
	return f, err
}

func (f *field) isUnsupported() bool {
	return f.sqlType.Kind == types.Unknown && f.typeName != nullType
}

func (f *field) countsNanos() bool {
	return f.typeName == "timestamp_ns" || f.typeName == "timestamptz_ns"
}

// timestamp returns the time that is some of the field's units after the start of 1970.
func (f *field) timestamp(units int64) types.Int128 {
	if f.countsNanos() {
		return types.Time(0, units)
	}
	return types.FromMicros(units)
}

func (f *field) each(visit func(*field)) {
	visit(f)
	for _, child := range f.children {
		child.each(visit)
	}
}

// below returns the field that some names lead to through structs, or nil.
func (f *field) below(names []string) *field {
	for _, name := range names {
		at := types.FindField(f.sqlType.Fields, name)
		if at < 0 {
			return nil
		}
		f = f.children[at]
	}
	return f
}

// pathTo returns the names that lead through structs to the field with an ID, or nil.
func (f *field) pathTo(id int) []string {
	if f.sqlType.Kind != types.Struct {
		return nil
	}
	for _, child := range f.children {
		rest := child.pathTo(id)
		if child.id == id || rest != nil {
			return append([]string{child.name}, rest...)
		}
	}
	return nil
}

// FieldKey returns a text that stands for a column, or a field within one, under any name. It is empty if there is none.
func (t *loadedTable) FieldKey(path []string) string {
	f := t.root.below(path)
	if f == nil {
		return ""
	}
	return fmt.Sprint(t.metadata.UUID, "#", f.id)
}

// FieldPath undoes FieldKey, if the key is of this table. The path is nil for a field that has been dropped.
func (t *loadedTable) FieldPath(key string) (path []string, isOurs bool) {
	digits, isOurs := strings.CutPrefix(key, t.metadata.UUID+"#")
	id, err := strconv.Atoi(digits)
	if !isOurs || err != nil {
		return nil, false
	}
	return t.root.pathTo(id), true
}

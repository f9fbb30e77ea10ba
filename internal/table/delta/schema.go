package delta

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/table"
)

// typeJSON is a type as Spark writes it: a name, or an object for a nested one.
type typeJSON struct {
	Name   string `json:"type"`
	Fields []struct {
		Name     string    `json:"name"`
		Type     *typeJSON `json:"type"`
		Metadata struct {
			ID           *int   `json:"delta.columnMapping.id"`
			PhysicalName string `json:"delta.columnMapping.physicalName"`
		} `json:"metadata"`
	} `json:"fields"`
	Element *typeJSON `json:"elementType"`
	Key     *typeJSON `json:"keyType"`
	Value   *typeJSON `json:"valueType"`
	// Stored is how a type of the user's own is stored.
	Stored *typeJSON `json:"sqlType"`
}

func (t *typeJSON) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	if decoder.PeekKind() == '"' {
		return json.UnmarshalDecode(decoder, &t.Name)
	}
	type object typeJSON
	return json.UnmarshalDecode(decoder, (*object)(t))
}

// The modes of column mapping.
const (
	modeNone = "none"
	modeName = "name"
	modeID   = "id"
)

// field is a node of a table's schema.
type field struct {
	name string
	// physical is its name in the log and, unless the table maps its columns by ID, in the files.
	physical string
	id       int
	typeName string
	sqlType  *types.Type // the unknown one if we have none for it
	children []*field
}

// schema is the columns of one version of a table.
type schema struct {
	tableID, mode string
	root          *field
	// stored are the fields of root that files have, and keys are the partition columns.
	stored, keys []*field
	// order is for table.Schema.
	order []int

	bySchema sync.Map // []*format.Column by *format.Schema
}

func newSchema(m *metadataAction, p *protocol) (s *schema, err error) {
	s = &schema{tableID: m.ID, mode: modeNone}
	if p.hasColumnMapping() {
		s.mode = cmp.Or(strings.ToLower(m.Configuration["delta.columnMapping.mode"]), modeNone)
	}
	if s.mode != modeNone && s.mode != modeName && s.mode != modeID {
		return nil, unsupported("the Delta column mapping mode %q is not supported", fault.Shorten(s.mode))
	}
	var root typeJSON
	if err := json.Unmarshal([]byte(m.Schema), &root, lenient); err != nil || root.Name != "struct" {
		return nil, corrupt("its schema cannot be parsed: %v", cmp.Or(err, errNoStruct))
	}
	s.root, err = s.newField("", &root)
	if err != nil {
		return nil, err
	}
	return s, s.separateKeys(m.PartitionColumns)
}

var errNoStruct = errors.New("it is no struct")

func (s *schema) separateKeys(names []string) error {
	for _, name := range names {
		key := s.root.below([]string{name})
		if key == nil || key.sqlType.Layout() == types.Nested || slices.Contains(s.keys, key) {
			return corrupt("%q cannot be a partition column of its schema", name)
		}
		s.keys = append(s.keys, key)
	}
	for _, f := range s.root.children {
		if at := slices.Index(s.keys, f); at >= 0 {
			s.order = append(s.order, len(s.root.children)-len(s.keys)+at)
			continue
		}
		s.order = append(s.order, len(s.stored))
		s.stored = append(s.stored, f)
	}
	return nil
}

func (s *schema) newField(name string, t *typeJSON) (f *field, err error) {
	if t == nil {
		return nil, corrupt("the field %q has no type", name)
	}
	f = &field{name: name, physical: name, typeName: t.Name}
	switch t.Name {
	case "udt":
		return s.newField(name, t.Stored)
	case "struct":
		f.sqlType = &types.Type{Kind: types.Struct}
		return f, s.addFields(f, t)
	case "array":
		f.sqlType = &types.Type{Kind: types.List}
		return f, s.addParts(f, t.Element)
	case "map":
		f.sqlType = &types.Type{Kind: types.Map}
		return f, s.addParts(f, t.Key, t.Value)
	default:
		f.sqlType = primitiveType(t.Name)
		return f, nil
	}
}

func (s *schema) addFields(parent *field, t *typeJSON) error {
	for _, given := range t.Fields {
		child, err := s.newField(given.Name, given.Type)
		if err != nil {
			return err
		}
		mapped := given.Metadata
		if s.mode != modeNone && mapped.PhysicalName == "" || s.mode == modeID && mapped.ID == nil {
			return corrupt("the field %q lacks its physical name or its ID", given.Name)
		}
		if s.mode != modeNone {
			child.physical = mapped.PhysicalName
		}
		if s.mode == modeID {
			child.id = *mapped.ID
		}
		parent.children = append(parent.children, child)
		parent.sqlType.Fields = append(parent.sqlType.Fields, types.Field{Name: child.name, Type: child.sqlType})
	}
	return nil
}

func (s *schema) addParts(parent *field, parts ...*typeJSON) error {
	for _, part := range parts {
		child, err := s.newField(parent.name, part)
		if err != nil {
			return err
		}
		parent.children = append(parent.children, child)
		parent.sqlType.Fields = append(parent.sqlType.Fields, types.Field{Type: child.sqlType})
	}
	return nil
}

// voidType is that of a column that is always NULL.
const voidType = "void"

var primitiveKinds = map[string]types.Kind{
	"boolean": types.Boolean, "byte": types.TinyInt, "short": types.SmallInt, "integer": types.Integer, "long": types.BigInt,
	"float": types.Real, "double": types.Double, "date": types.Date, "timestamp_ntz": types.Timestamp, "string": types.Varchar, "binary": types.Binary,
}

func primitiveType(name string) *types.Type {
	var precision, scale int
	_, err := fmt.Sscanf(strings.ReplaceAll(name, " ", ""), "decimal(%d,%d)", &precision, &scale)
	switch {
	case err == nil && 0 <= scale && scale <= precision && precision <= types.MaxPrecision:
		return types.DecimalOf(precision, scale)
	case name == "timestamp":
		return table.InstantType
	case strings.HasPrefix(name, "varchar("), strings.HasPrefix(name, "char("):
		return types.Of(types.Varchar)
	default:
		return types.Of(primitiveKinds[name])
	}
}

// refusal returns why a field cannot be read, if we lack its type.
func (f *field) refusal() error {
	if f.sqlType.Kind == types.Unknown && f.typeName != voidType {
		return fmt.Errorf("the Delta type %s is not supported", fault.Shorten(f.typeName))
	}
	return nil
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

func columnsOf(fields []*field) []types.Field {
	columns := make([]types.Field, len(fields))
	for i, f := range fields {
		columns[i] = types.Field{Name: f.name, Type: f.sqlType}
	}
	return columns
}

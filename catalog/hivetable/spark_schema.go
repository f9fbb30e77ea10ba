package hivetable

import (
	"cmp"
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/table"
)

// Spark keeps the schema of a table of its own in parameters, as JSON. Where Hive could not read
// the table, the record's columns are only a placeholder.
const sparkSchemaKey = "spark.sql.sources.schema"

func (t *Table) hasSparkSchema() bool {
	return t.isOfSpark() && (t.Parameters[sparkSchemaKey] != "" || t.Parameters[sparkSchemaKey+".part.0"] != "")
}

// numbered returns the parameters PREFIX.0, PREFIX.1 and so on.
func (t *Table) numbered(prefix string) (values []string) {
	for {
		value, isThere := t.Parameters[prefix+"."+strconv.Itoa(len(values))]
		if !isThere {
			return values
		}
		values = append(values, value)
	}
}

// applySparkSchema gives a declaration all of Spark's columns. The record's keys stand unless Spark names its own.
func (t *Table) applySparkSchema(d *table.Declaration) (err error) {
	text := cmp.Or(t.Parameters[sparkSchemaKey], strings.Join(t.numbered(sparkSchemaKey+".part"), ""))
	var schema sparkType
	var root *types.Type
	err = json.Unmarshal([]byte(text), &schema)
	if err == nil {
		root, err = schema.sqlType(0)
	}
	if err != nil {
		return fault.New(fault.ErrCorrupt, "the schema that Spark recorded for it cannot be read: %v", err)
	}
	var keys []types.Field
	for _, name := range t.numbered(sparkSchemaKey + ".partCol") {
		at := types.FindField(root.Fields, name)
		if at < 0 {
			return fault.New(fault.ErrCorrupt, "the schema that Spark recorded for it lacks its partition key %q", name)
		}
		keys = append(keys, root.Fields[at])
	}
	if keys != nil {
		d.Keys = keys
	}
	d.Columns = root.Fields
	for _, field := range schema.Fields {
		if value := strings.ToUpper(field.Metadata.Default); value != "" && value != "NULL" && !strings.HasPrefix(value, "CAST(NULL AS") {
			d.WithDefaults = append(d.WithDefaults, field.Name)
		}
	}
	return nil
}

// sparkType is a name, or an object for a nested type.
type sparkType struct {
	name string
	sparkObject
}

type sparkObject struct {
	Type   string
	Fields []struct {
		Name string
		Type *sparkType
		// Spark has string for char and varchar, and then the field's real type here.
		Metadata struct {
			HiveType string `json:"__CHAR_VARCHAR_TYPE_STRING"`
			// Default is the SQL of the value that the field has in files that lack it.
			Default string `json:"EXISTS_DEFAULT"`
		}
	}
	ElementType, KeyType, ValueType *sparkType
	// SQLType is how a user-defined type is stored.
	SQLType *sparkType
}

func (s *sparkType) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, &s.name)
	}
	return json.Unmarshal(data, &s.sparkObject)
}

func (s *sparkType) sqlType(depth int) (*types.Type, error) {
	switch {
	case s == nil:
		return nil, errors.New("a type is missing")
	case depth > mostTypeDepth:
		return nil, errors.New("it is nested too deeply")
	case s.name != "":
		name, _, _ := strings.Cut(s.name, " collate ")
		return parseType(name)
	case s.Type == "udt":
		return s.SQLType.sqlType(depth + 1)
	case s.Type == "array":
		return nestedOf(types.List, nil, []*sparkType{s.ElementType}, depth)
	case s.Type == "map":
		return nestedOf(types.Map, nil, []*sparkType{s.KeyType, s.ValueType}, depth)
	case s.Type != "struct":
		return types.Of(types.Unknown), nil
	}
	var names []string
	var parts []*sparkType
	for _, field := range s.Fields {
		names = append(names, field.Name)
		if field.Metadata.HiveType != "" {
			field.Type = &sparkType{name: field.Metadata.HiveType}
		}
		parts = append(parts, field.Type)
	}
	return nestedOf(types.Struct, names, parts, depth)
}

func nestedOf(kind types.Kind, names []string, parts []*sparkType, depth int) (_ *types.Type, err error) {
	t := &types.Type{Kind: kind, Fields: make([]types.Field, len(parts))}
	for i, part := range parts {
		if names != nil {
			t.Fields[i].Name = names[i]
		}
		t.Fields[i].Type, err = part.sqlType(depth + 1)
		if err != nil {
			return nil, err
		}
	}
	return t, nil
}

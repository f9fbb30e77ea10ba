package iceberg

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// Defaults are in the specification's JSON single-value serialization.

func isNull(value json.RawMessage) bool { return value == nil || string(value) == "null" }

// initialDefault returns a vector whose one row is the value of f in a file that lacks it.
func (f *field) initialDefault() (*vector.Vector, error) {
	v := vector.New(f.sqlType)
	return v, f.appendJSON(v, f.initial)
}

func (f *field) appendJSON(v *vector.Vector, value json.RawMessage) error {
	if isNull(value) {
		v.AppendNull()
		return nil
	}
	switch f.sqlType.Kind {
	case types.Unknown:
		return unknownType(f)
	case types.Struct:
		return f.appendStruct(v, value)
	case types.List:
		var elements []json.RawMessage
		if err := json.Unmarshal(value, &elements); err != nil {
			return err
		}
		return f.appendEntries(v, elements)
	case types.Map:
		var entries struct{ Keys, Values []json.RawMessage }
		if err := json.Unmarshal(value, &entries); err != nil {
			return err
		}
		if len(entries.Keys) != len(entries.Values) {
			return errors.New("a map has not as many values as keys")
		}
		return f.appendEntries(v, entries.Keys, entries.Values)
	default:
		parsed, err := f.primitiveFromJSON(value)
		v.AppendValue(parsed)
		return err
	}
}

// appendStruct gives a field that the value leaves out its own default.
func (f *field) appendStruct(v *vector.Vector, value json.RawMessage) error {
	var byID map[string]json.RawMessage
	if err := json.Unmarshal(value, &byID); err != nil {
		return err
	}
	v.Extend(1)
	for i, child := range f.children {
		part, isGiven := byID[strconv.Itoa(child.id)]
		if !isGiven {
			part = child.initial
		}
		if err := child.appendJSON(v.Children[i], part); err != nil {
			return err
		}
	}
	return nil
}

// appendEntries adds a list or a map, given the values of each of its children.
func (f *field) appendEntries(v *vector.Vector, parts ...[]json.RawMessage) error {
	for i, values := range parts {
		for _, value := range values {
			if err := f.children[i].appendJSON(v.Children[i], value); err != nil {
				return err
			}
		}
	}
	v.EndRow()
	return nil
}

func (f *field) primitiveFromJSON(value json.RawMessage) (types.Value, error) {
	text := string(value)
	if value[0] == '"' {
		if err := json.Unmarshal(value, &text); err != nil {
			return types.Value{}, err
		}
	}
	switch {
	case f.sqlType.Kind == types.Binary:
		data, err := hex.DecodeString(text)
		return types.Value{Text: string(data)}, err
	case f.typeName == uuidType:
		return types.Value{Text: strings.ToLower(text)}, nil
	default:
		return types.Parse(text, f.sqlType)
	}
}

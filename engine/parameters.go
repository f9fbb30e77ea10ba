package engine

import (
	"database/sql/driver"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/sql/parse"
)

// parseWithin reads a statement with its parameters, and counts their memory in a budget.
func parseWithin(budget *memory.Budget, statement string, args []any) (_ parse.Statement, err error) {
	defer fault.Recover(&err)
	parameters := new(parse.Parameters)
	for i, arg := range args {
		value, err := parameterOf(budget, arg)
		if errors.Is(err, ErrLimit) {
			return nil, err
		}
		if err != nil {
			return nil, fault.New(ErrInvalid, "parameter %d: %v", i+1, err)
		}
		if err := parameters.Add(budget, value); err != nil {
			return nil, err
		}
	}
	return parse.ParseWithin(budget, statement, parameters)
}

func parameterOf(budget *memory.Budget, arg any) (parse.Literal, error) {
	_, isValuer := arg.(driver.Valuer)
	slice := reflect.Indirect(reflect.ValueOf(arg))
	if isValuer || slice.Kind() != reflect.Slice || slice.Type().Elem().Kind() == reflect.Uint8 {
		return literalOf(arg)
	}
	members := new(parse.Literals)
	for i := range slice.Len() {
		member, err := literalOf(slice.Index(i).Interface())
		if err != nil {
			return parse.Literal{}, fmt.Errorf("element %d: %w", i, err)
		}
		if err := members.Add(budget, member); err != nil {
			return parse.Literal{}, err
		}
	}
	return parse.Slice(members), nil
}

func literalOf(arg any) (parse.Literal, error) {
	// Our own front ends pass the types that Go lacks in this way.
	if literal, isLiteral := arg.(parse.Literal); isLiteral {
		return literal, nil
	}
	value, err := driver.DefaultParameterConverter.ConvertValue(arg)
	if err != nil {
		return parse.Literal{}, err
	}
	kind, v := types.Unknown, types.Value{Null: true}
	switch value := value.(type) {
	case int64:
		return parse.Integer(value), nil
	case bool:
		kind, v = types.Boolean, types.Value{Int: types.Bool(value)}
	case float64:
		kind, v = types.Double, types.Value{Float: value}
		if isFloat32(arg) {
			kind = types.Real
		}
	case string:
		kind, v = types.Varchar, types.Value{Text: value}
	case []byte:
		kind, v = types.Binary, types.Value{Null: value == nil, Text: string(value)}
	case time.Time:
		return timeParameter(value), nil
	case nil:
	default:
		return parse.Literal{}, fmt.Errorf("unsupported type %T", value)
	}
	return parse.Literal{Type: types.Of(kind), Value: v}, nil
}

func timeParameter(t time.Time) parse.Literal {
	return parse.Literal{
		Type:  &types.Type{Kind: types.Timestamp, Instant: true, Parameter: true},
		Value: types.Value{Wide: types.FromZonedTime(t)},
	}
}

func isFloat32(arg any) bool { return reflect.Indirect(reflect.ValueOf(arg)).Kind() == reflect.Float32 }

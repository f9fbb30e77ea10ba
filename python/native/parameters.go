package main

import (
	"encoding/hex"
	"fmt"
	"strconv"
	"time"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/sql/parse"
)

// parameter is what encode_parameter makes in Python.
type parameter struct {
	Type, Text string
	Members    []parameter
}

var parsedKinds = map[string]types.Kind{"boolean": types.Boolean, "date": types.Date, "timestamp": types.Timestamp, "ipaddress": types.IPAddress}

func argumentsOf(parameters []parameter) (args []any, err error) {
	args = make([]any, len(parameters))
	for i, p := range parameters {
		if args[i], err = p.argument(); err != nil {
			return nil, fault.New(fault.ErrInvalid, "parameter %d: %v", i+1, err)
		}
	}
	return args, nil
}

func (p parameter) argument() (any, error) {
	switch p.Type {
	case "null":
		return nil, nil
	case "list":
		return argumentsOf(p.Members)
	case "varchar":
		return p.Text, nil
	case "varbinary":
		return hex.AppendDecode([]byte{}, []byte(p.Text))
	case "double":
		return strconv.ParseFloat(p.Text, 64)
	case "real":
		x, err := strconv.ParseFloat(p.Text, 32)
		return float32(x), err
	case "instant":
		return time.Parse(time.RFC3339Nano, p.Text)
	case "interval":
		millis, err := strconv.ParseInt(p.Text, 10, 64)
		return parse.Literal{Type: types.Of(types.IntervalDay), Value: types.Value{Int: millis}}, err
	case "integer", "decimal":
		return p.exactNumber()
	default:
		t := types.Of(parsedKinds[p.Type])
		value, err := types.Parse(p.Text, t)
		return parse.Literal{Type: t, Value: value}, err
	}
}

func (p parameter) exactNumber() (any, error) {
	if n, err := strconv.ParseInt(p.Text, 10, 64); err == nil && p.Type == "integer" {
		return n, nil
	}
	digits, t, fits := types.ParseDecimal(p.Text)
	if !fits {
		return nil, fmt.Errorf("%s is not a number of at most %d digits", fault.Shorten(p.Text), types.MaxPrecision)
	}
	return parse.Literal{Type: t, Value: types.Value{Wide: digits}}, nil
}

package text

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/lazy"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
)

// jsonLineSyntax has an object on each line, as the JSON readers of Hive and Spark need it.
type jsonLineSyntax struct{ serDeSyntax }

func (jsonLineSyntax) newRows() rowReader { return new(jsonRows) }

var numberedKey = lazy.Regexp(`^_col\d+$`)

func (jsonLineSyntax) describe(ctx context.Context, p *pass) error {
	serDe, all := &p.Dialect.SerDe, new(shape)
	var c checker
	err := p.describeLines(ctx, func(row []byte, line int64) error {
		c.data, c.line, c.err = row, line, nil
		return checkLine(&c, serDe, all)
	})
	if err != nil {
		return err
	}
	for _, m := range all.Members {
		if serDe.Name == format.HiveJSON && numberedKey().Match(m.Key) {
			return fault.New(fault.ErrUnsupported, "JsonSerDe takes the key %s for a column's position, which is not supported", m.Key)
		}
	}
	p.Shape = all.onlyRepeated()
	return nil
}

// checkLine accepts a line that is no object only where the SerDe is sure to make a row of NULLs of it.
func checkLine(c *checker, serDe *format.SerDe, all *shape) error {
	start := afterSpace(c.data, 0)
	switch first := byteAt(c.data, start); {
	case first == '{':
		if end := c.object(start, all, 1); end != failed && afterSpace(c.data, end) < len(c.data) {
			c.expected(afterSpace(c.data, end), "the end of the line")
		}
	case serDe.Name == format.OpenXJSON && !bytes.ContainsAny(firstVisible(c.data), "{["):
	default:
		c.expected(start, "an object")
	}
	isCut := errors.Is(c.err, errIncomplete)
	switch {
	case c.err == nil, isCut && serDe.IgnoresMalformed:
		return nil
	case isCut:
		return fault.New(fault.ErrCorrupt, "line %d: the line has no whole object of JSON, which each line of this table needs", c.line)
	case serDe.IgnoresMalformed:
		return fault.New(c.err, "line %d: %s; ignore.malformed.json is supported only for lines that are cut short or have no object", c.line, c.cause)
	default:
		return fault.New(c.err, "line %d: %s", c.line, c.cause)
	}
}

func firstVisible(line []byte) []byte {
	line = bytes.TrimLeftFunc(line, func(r rune) bool { return r <= ' ' })
	return line[:min(1, len(line))]
}

// onlyRepeated returns the parts of a shape that have a repeated key, or nil. A table that has its own columns needs no more,
// and its files then share one schema.
func (s *shape) onlyRepeated() *shape {
	if s == nil {
		return nil
	}
	kept := &shape{RepeatedOn: s.RepeatedOn, Values: s.Values.onlyRepeated(), Elements: s.Elements.onlyRepeated()}
	for _, m := range s.Members {
		if part := m.onlyRepeated(); part != nil {
			kept.Members = append(kept.Members, &member{Key: m.Key, shape: *part})
		}
	}
	if kept.RepeatedOn == 0 && kept.Members == nil && kept.Values == nil && kept.Elements == nil {
		return nil
	}
	return kept
}

// splitJSONLines returns a splitter that gives an empty row for a line without a whole object.
func splitJSONLines(d *description) splitter {
	lines := rowLinesOfBlock(d)
	return func(data []byte, at int, isLast bool) (row span, next int, isWhole bool) {
		row, next, isWhole = lines.split(data, at, isLast)
		line := data[:row.end]
		row.start = afterSpace(line, row.start)
		isObject := byteAt(line, row.start) == '{'
		if isObject && lines.IgnoresMalformed {
			_, isObject = endOfBrackets(line, row.start)
		}
		if !isObject {
			row.end = row.start
		}
		return row, next, isWhole
	}
}

// keyFor returns the form in which a reader of JSON compares a name with keys. Only Spark minds the letter case.
func keyFor(serDe format.SerDeName, name string) string {
	if serDe == format.SparkJSON {
		return name
	}
	return strings.ToLower(name)
}

// parseJSONScalar reads a value for a SerDe. It fails where that would give NULL, or a value other than the plain one.
func parseJSONScalar(serDe format.SerDeName, value []byte, isKey bool, t *types.Type) (types.Value, error) {
	text, isQuoted := string(appendText(nil, value)), value[0] == '"' && !isKey
	isOctal := len(text) > 1 && text[0] == '0'
	isNaNOrInfinite := slices.Contains([]string{"NaN", "Infinity", "+Infinity", "-Infinity"}, text)
	switch {
	case t.Kind == types.Binary:
		decoded, err := base64.StdEncoding.DecodeString(text)
		if err != nil || value[0] != '"' {
			return types.Value{}, fault.New(fault.ErrValue, "'%s' is not base64", fault.Shorten(text))
		}
		return types.Value{Text: string(decoded)}, nil
	case t.Kind == types.Timestamp && types.AllDigits(text) && (serDe == format.OpenXJSON || serDe == format.SparkJSON && !isQuoted):
		return parseEpoch(serDe, text, t)
	case serDe == format.OpenXJSON && t.IsInteger() && isOctal,
		serDe == format.SparkJSON && isQuoted && (t.IsInteger() || t.Kind == types.Boolean || t.IsFloat() && !isNaNOrInfinite):
		return types.Value{}, errMisfit(string(value), t)
	default:
		return parseChecked(text, t)
	}
}

// parseEpoch reads seconds since 1970. OpenX takes a long number for milliseconds.
func parseEpoch(serDe format.SerDeName, digits string, t *types.Type) (types.Value, error) {
	const leastDigitsOfMillis, secondsToYear10000 = 13, 253_402_300_800
	seconds, err := strconv.ParseInt(digits, 10, 64)
	var millis int64
	if serDe == format.OpenXJSON && len(digits) >= leastDigitsOfMillis {
		seconds, millis = seconds/1000, seconds%1000
	}
	if err != nil || seconds >= secondsToYear10000 {
		return types.Value{}, errMisfit(digits, t)
	}
	return types.Value{Wide: types.Time(seconds, millis*1e6)}, nil
}

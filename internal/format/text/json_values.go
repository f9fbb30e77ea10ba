package text

import (
	"bytes"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
)

// This file reads JSON that a pass has checked. If the file has changed since, it may give anything, but stays within the bytes.

// endOfText takes the position of an opening quote.
func endOfText(data []byte, at int) int {
	for at++; at < len(data); at++ {
		at = afterPlain(data, at)
		switch byteAt(data, at) {
		case '"':
			return at + 1
		case '\\':
			at++
		}
	}
	return len(data)
}

// endOfValue returns a later position than at, unless that is the end. isWhole is false if an object or array goes on past the data.
func endOfValue(data []byte, at int) (end int, isWhole bool) {
	switch byteAt(data, at) {
	case '"':
		return endOfText(data, at), true
	case '{', '[':
		return endOfBrackets(data, at)
	}
	for at++; at < len(data) && data[at] > ' ' && data[at] != ',' && data[at] != '}' && data[at] != ']'; {
		at++
	}
	return min(at, len(data)), true
}

func endOfBrackets(data []byte, at int) (end int, isWhole bool) {
	for depth := 0; at < len(data); at++ {
		switch data[at] {
		case '"':
			at = endOfText(data, at) - 1
		case '{', '[':
			depth++
		case '}', ']':
			depth--
			if depth == 0 {
				return at + 1, true
			}
		}
	}
	return len(data), false
}

// nextMember takes the position after an object's brace, or after one of its values. It returns the key with its quotes, or nil, and where the value starts.
func nextMember(data []byte, at int) (key []byte, valueStart int) {
	at = afterSeparator(data, at)
	if byteAt(data, at) != '"' {
		return nil, at
	}
	end := endOfText(data, at)
	return data[at:end], afterSeparator(data, end)
}

func afterSeparator(data []byte, at int) int {
	for at < len(data) && (data[at] <= ' ' || data[at] == ',' || data[at] == ':') {
		at++
	}
	return at
}

func appendUnquoted(dst, text []byte) []byte {
	if len(text) >= 2 && bytes.IndexByte(text, '\\') < 0 {
		return append(dst, text[1:len(text)-1]...)
	}
	dst, _ = jsontext.AppendUnquote(dst, text) // half of a surrogate pair becomes U+FFFD
	return dst
}

// appendFolded appends a key without its quotes, in lower case.
func appendFolded(dst, key []byte) []byte {
	start := len(dst)
	for _, b := range key[1:max(1, len(key)-1)] {
		switch {
		case b == '\\' || b >= utf8.RuneSelf:
			return append(dst[:start], strings.ToLower(string(appendUnquoted(nil, key)))...)
		case 'A' <= b && b <= 'Z':
			b += 'a' - 'A'
		}
		dst = append(dst, b)
	}
	return dst
}

// decoder appends values to vectors.
type decoder struct {
	folded []byte
	// positions has, for each struct, its fields by their folded names.
	positions map[*types.Type]map[string]int
	elementBudget
	// serDe is empty unless the table has one.
	serDe format.SerDeName
}

// fold leaves a key in folded, in the form that keyFor gives a name.
func (d *decoder) fold(key []byte) {
	if d.serDe == format.SparkJSON {
		d.folded = appendUnquoted(d.folded[:0], key)
	} else {
		d.folded = appendFolded(d.folded[:0], key)
	}
}

// appendElement is appendValue for an element of an array or a map, whose type has so many values.
func (d *decoder) appendElement(v *vector.Vector, data []byte, width int) (length int, err error) {
	if err := d.takeElement(width); err != nil {
		return 0, err
	}
	return d.appendValue(v, data)
}

// memberOf returns the start of an object's value under a key. It is nil if there is none.
func (d *decoder) memberOf(value []byte, folded string) []byte {
	for at := 1; ; {
		key, start := nextMember(value, at)
		if key == nil {
			return nil
		}
		d.fold(key)
		if string(d.folded) == folded {
			return value[start:]
		}
		at, _ = endOfValue(value, start)
	}
}

func isNull(value []byte) bool { return len(value) == 0 || value[0] == 'n' }

// appendValue appends the value with which some bytes start, and returns its length.
func (d *decoder) appendValue(v *vector.Vector, data []byte) (length int, err error) {
	switch kind := v.Type.Kind; {
	case isNull(data):
		v.AppendNull()
		return min(len(data), len("null")), nil
	case kind == types.Struct && data[0] == '{':
		return d.appendRow(v, data)
	case kind == types.Map && data[0] == '{':
		return d.appendMap(v, data)
	case kind == types.List && data[0] == '[':
		return d.appendArray(v, data)
	}
	length, _ = endOfValue(data, 0)
	return length, d.appendScalar(v, data[:length], false)
}

func (d *decoder) appendScalar(v *vector.Vector, value []byte, isKey bool) error {
	switch t := v.Type; {
	case isPlainText(t):
		v.Data = appendText(v.Data, value)
		v.EndRow()
		return nil
	case t.Kind == types.BigInt && value[0] != '"':
		if n, err := strconv.ParseInt(string(value), 10, 64); err == nil {
			v.AppendInt(n)
			return nil
		}
	case t.Kind == types.Double && value[0] != '"':
		if x, err := strconv.ParseFloat(string(value), 64); err == nil {
			v.AppendFloat(x)
			return nil
		}
	}
	parsed, err := d.parseScalar(value, isKey, v.Type)
	if err == nil {
		v.AppendValue(parsed)
	}
	return err
}

func (d *decoder) parseScalar(value []byte, isKey bool, t *types.Type) (types.Value, error) {
	if d.serDe != "" {
		return parseJSONScalar(d.serDe, value, isKey, t)
	}
	return parseAs(string(appendText(nil, value)), t)
}

// appendText appends a string as it is, and anything else as JSON without spaces, so that its layout in the file does not matter.
func appendText(dst, value []byte) []byte {
	switch value[0] {
	case '"':
		return appendUnquoted(dst, value)
	case '{', '[':
		dst, _ = jsontext.AppendFormat(dst, value, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)) // it has been checked
		return dst
	default:
		return append(dst, value...)
	}
}

func (d *decoder) positionsIn(t *types.Type) map[string]int {
	positions := d.positions[t]
	if positions == nil {
		positions = make(map[string]int, len(t.Fields))
		for i, f := range t.Fields {
			positions[keyFor(d.serDe, f.Name)] = i
		}
		d.positions[t] = positions
	}
	return positions
}

func (d *decoder) appendRow(v *vector.Vector, data []byte) (length int, err error) {
	positions, row := d.positionsIn(v.Type), v.Extend(1)
	key, at := nextMember(data, 1)
	for ; key != nil; key, at = nextMember(data, at+length) {
		d.fold(key)
		position, isField := positions[string(d.folded)]
		if !isField || v.Children[position].Len > row {
			length, _ = endOfValue(data[at:], 0)
			continue
		}
		length, err = d.appendValue(v.Children[position], data[at:])
		if err != nil {
			return 0, err
		}
	}
	for _, child := range v.Children {
		if child.Len == row {
			child.AppendNull()
		}
	}
	return min(at+1, len(data)), nil
}

func (d *decoder) appendMap(v *vector.Vector, data []byte) (length int, err error) {
	width := vector.Width(v.Children[1].Type)
	key, at := nextMember(data, 1)
	for ; key != nil; key, at = nextMember(data, at+length) {
		if err := d.appendScalar(v.Children[0], key, true); err != nil {
			return 0, err
		}
		length, err = d.appendElement(v.Children[1], data[at:], width)
		if err != nil {
			return 0, err
		}
	}
	v.EndRow()
	return min(at+1, len(data)), nil
}

func (d *decoder) appendArray(v *vector.Vector, data []byte) (length int, err error) {
	width := vector.Width(v.Children[0].Type)
	at := afterSeparator(data, 1)
	for ; at < len(data) && data[at] != ']'; at = afterSeparator(data, at+length) {
		length, err = d.appendElement(v.Children[0], data[at:], width)
		if err != nil {
			return 0, err
		}
	}
	v.EndRow()
	return min(at+1, len(data)), nil
}

package function

import (
	"bytes"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

func jsonFunctions() []Function {
	return []Function{
		scalar("json_extract_scalar", "JSON, path", "varchar", "the string, number or boolean there, or NULL", withPattern(varchar, compileJSONPath, atPath(appendScalar), 0, expr.AText, expr.AText)).
			with(expr.FailsOnlyForPattern | expr.PassesNulls),
		scalar("json_extract", "JSON, path", "json", "the JSON there, or NULL", withPattern(types.JSON, compileJSONPath, atPath(appendCompact), 0, expr.AText, expr.AText)),
		scalar("json_size", "JSON, path", "bigint", "the members or elements there, or 0", withPattern(bigint, compileJSONPath, atPath(appendSize), 0, expr.AText, expr.AText)),
		scalar("json_array_get", "JSON, index", "json", "an array's element, from 0 or from the end", simple(types.JSON, atIndex(appendUnlessNull), 0, expr.AText, expr.AnInteger)),
		scalar("json_parse", "text", "json", "the text as JSON", simple(types.JSON, jsonParse, 0, expr.AText)),
		scalar("is_json_scalar", "JSON", "boolean", "whether it is neither an array nor an object", simple(boolean, isJSONScalar, 0, expr.AText)),
		scalar("json_format", "JSON", "varchar", "the JSON as text", simple(varchar, encoder(appendSame), 0, expr.AText)),
		scalar("json_array_length", "JSON", "bigint", "the number of an array's elements, or NULL", simple(bigint, onJSON(jsonArrayLength), 0, expr.AText)),
		scalar("json_array_contains", "JSON, value", "boolean", "whether an array has the value", bindJSONArrayContains),
	}
}

// jsonReader reads no further into a text than it must. So, as in Trino, damage after a value does not hide it.
type jsonReader struct {
	jsontext.Decoder
	source bytes.Buffer
}

var (
	jsonReaders = sync.Pool{New: func() any { return new(jsonReader) }}
	lenientJSON = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}
)

// onJSON makes a function of a JSON text from one that appends a result, or returns false for NULL.
func onJSON(read func(r *jsonReader, out *vector.Vector, args []*vector.Vector, i int) bool) expr.RowFunc {
	return func(out *vector.Vector, args []*vector.Vector, i int) error {
		r := jsonReaders.Get().(*jsonReader)
		r.source = *bytes.NewBuffer(args[0].Bytes(i))
		r.Reset(&r.source, lenientJSON...)
		if !read(r, out, args, i) {
			out.AppendNull()
		}
		jsonReaders.Put(r)
		return nil
	}
}

// enter reads the bracket that opens a value of the given kind.
func (r *jsonReader) enter(kind jsontext.Kind) bool {
	token, err := r.ReadToken()
	return err == nil && token.Kind() == kind
}

// find reads the value at a path.
func (r *jsonReader) find(path []jsonStep) (jsontext.Value, bool) {
	for _, step := range path {
		isArray := r.PeekKind() == '['
		if isArray && !r.skipToElement(step.index) || !isArray && !r.skipToMember(step.name) {
			return nil, false
		}
	}
	value, err := r.ReadValue()
	return value, err == nil && (value.Kind() != '0' || r.isAfterNumber())
}

// isAfterNumber is false within 007 or 2024-01, of which the decoder would give the start as a number.
func (r *jsonReader) isAfterNumber() bool {
	rest := r.UnreadBuffer()
	return len(rest) == 0 || strings.IndexByte(",]} \t\r\n", rest[0]) >= 0
}

func (r *jsonReader) skipToElement(index int) bool {
	found := index >= 0 && r.enter('[')
	for ; found && index > 0; index-- {
		_, err := r.ReadValue()
		found = err == nil
	}
	return found
}

func (r *jsonReader) skipToMember(name string) bool {
	if !r.enter('{') {
		return false
	}
	for r.PeekKind() == '"' {
		quoted, err := r.ReadValue()
		if err != nil {
			return false
		}
		if string(unquoted(quoted)) == name {
			return true
		}
		if _, err := r.ReadValue(); err != nil {
			return false
		}
	}
	return false
}

// unquoted returns the text of a string that the reader has accepted.
func unquoted(quoted jsontext.Value) []byte {
	if bytes.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	text, _ := jsontext.AppendUnquote(nil, quoted) // it only reports the invalid characters that it has replaced
	return text
}

func jsonParse(out *vector.Vector, args []*vector.Vector, i int) error {
	value, err := types.ParseJSON(args[0].Bytes(i))
	out.AppendValue(value)
	return err
}

func isJSONScalar(out *vector.Vector, args []*vector.Vector, i int) error {
	value, err := types.ParseJSON(args[0].Bytes(i))
	out.AppendInt(types.Bool(err == nil && value.Text[0] != '[' && value.Text[0] != '{'))
	return err
}

// findElement reads an array up to an element that is wanted, or to its end. It returns false for any other text.
func (r *jsonReader) findElement(isWanted func(jsontext.Value) bool) (found, isArray bool) {
	if !r.enter('[') {
		return false, false
	}
	for r.PeekKind() != ']' {
		element, err := r.ReadValue()
		if err != nil {
			return false, false
		}
		if isWanted(element) {
			return true, true
		}
	}
	return false, true
}

func jsonArrayLength(r *jsonReader, out *vector.Vector, _ []*vector.Vector, _ int) bool {
	var length int64
	_, isArray := r.findElement(func(jsontext.Value) bool {
		length++
		return false
	})
	if isArray {
		out.AppendInt(length)
	}
	return isArray
}

var aJSONScalar = expr.Parameter{Accepts: func(t *types.Type) bool { return t.IsText() || t.IsNumber() || t.Kind == types.Boolean }, Null: varchar}

func bindJSONArrayContains(c *expr.Call) (*expr.Expr, error) {
	if !c.Takes(0, expr.AText, aJSONScalar) {
		return nil, c.Mismatch()
	}
	if sought := c.Args[1]; sought.Type.IsNumber() && !sought.Type.IsInteger() {
		c.Args[1] = expr.Promote(sought, double)
	}
	return c.Returns(boolean, expr.PerRow(onJSON(func(r *jsonReader, out *vector.Vector, args []*vector.Vector, i int) bool {
		found, isArray := r.findElement(func(element jsontext.Value) bool { return equalsJSON(args[1], i, element) })
		if isArray {
			out.AppendInt(types.Bool(found))
		}
		return isArray
	})))
}

// equalsJSON, like Trino, takes 1 and 1.0 for different numbers.
func equalsJSON(v *vector.Vector, i int, element jsontext.Value) bool {
	switch {
	case v.Type.IsText():
		return element.Kind() == '"' && bytes.Equal(unquoted(element), v.Bytes(i))
	case v.Type.IsFloat():
		x, err := strconv.ParseFloat(string(element), 64)
		return err == nil && x == v.Floats[i] && bytes.ContainsAny(element, ".eE")
	default:
		return bytes.Equal(element, v.AppendText(nil, i))
	}
}

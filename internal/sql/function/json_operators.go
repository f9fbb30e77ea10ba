package function

import (
	"bytes"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

// jsonOperators are DuckDB's. SHOW FUNCTIONS leaves them out.
func jsonOperators() []Function {
	return []Function{
		scalar("->", "JSON, key | path | index", "json", "", arrow(types.JSON, appendCompact)).
			with(expr.FailsOnlyForPattern | expr.PassesNulls),
		scalar("->>", "JSON, key | path | index", "varchar", "", arrow(varchar, appendAsText)).
			with(expr.FailsOnlyForPattern | expr.PassesNulls),
		scalar("::json", "value", "json", "", bindAsJSON),
		scalar("::varchar", "value", "varchar", "", bindAsText),
	}
}

// jsonResult appends what a function makes of a value, or returns false for NULL.
type jsonResult func(out *vector.Vector, value jsontext.Value) bool

func arrow(t *types.Type, result jsonResult) expr.Binder {
	return func(c *expr.Call) (*expr.Expr, error) {
		if c.Args[1].Type.IsInteger() {
			return simple(t, atIndex(result), 0, expr.AText, expr.AnInteger)(c)
		}
		return withPattern(t, compileKeyOrPath, atPath(result), 0, expr.AText, expr.AText)(c)
	}
}

// compileKeyOrPath also takes a JSON pointer, such as /list/0.
func compileKeyOrPath(text string) (steps []jsonStep, _ error) {
	switch {
	case strings.HasPrefix(text, "$"):
		return compileJSONPath(text)
	case strings.HasPrefix(text, "/"):
		for name := range jsontext.Pointer(text).Tokens() {
			steps = append(steps, stepTo(name))
		}
		return steps, nil
	default:
		return []jsonStep{{name: text, index: -1}}, nil
	}
}

func atPath(result jsonResult) func([]jsonStep) expr.RowFunc {
	return func(path []jsonStep) expr.RowFunc {
		return onJSON(func(r *jsonReader, out *vector.Vector, _ []*vector.Vector, _ int) bool {
			value, found := r.find(path)
			return found && result(out, value)
		})
	}
}

// atIndex counts from 0, or back from the end.
func atIndex(result jsonResult) expr.RowFunc {
	return onJSON(func(r *jsonReader, out *vector.Vector, args []*vector.Vector, i int) bool {
		var elements []jsontext.Value
		index := args[1].Ints[i]
		_, isArray := r.findElement(func(element jsontext.Value) bool {
			elements = append(elements, element.Clone())
			return int64(len(elements)-1) == index
		})
		if index < 0 {
			index += int64(len(elements))
		}
		return isArray && index >= 0 && index < int64(len(elements)) && result(out, elements[index])
	})
}

func appendScalar(out *vector.Vector, value jsontext.Value) bool {
	switch value.Kind() {
	case '{', '[', 'n':
		return false
	case '"':
		out.AppendBytes(unquoted(value))
	default:
		out.AppendBytes(value)
	}
	return true
}

func appendCompact(out *vector.Vector, value jsontext.Value) bool {
	compact, err := jsontext.AppendFormat(out.Data, value, lenientJSON...)
	if err != nil {
		return false
	}
	out.Data = compact
	out.EndRow()
	return true
}

func appendAsText(out *vector.Vector, value jsontext.Value) bool {
	return value.Kind() != 'n' && (appendScalar(out, value) || appendCompact(out, value))
}

func appendUnlessNull(out *vector.Vector, value jsontext.Value) bool {
	return value.Kind() != 'n' && appendCompact(out, value)
}

func appendSize(out *vector.Vector, value jsontext.Value) bool {
	var size int64
	if kind := value.Kind(); kind == '[' || kind == '{' {
		members := jsontext.NewDecoder(bytes.NewBuffer(value), lenientJSON...)
		_, err := members.ReadToken()
		for ; err == nil && members.PeekKind() != ']' && members.PeekKind() != '}'; size++ {
			err = members.SkipValue()
		}
		if kind == '{' {
			size /= 2
		}
	}
	out.AppendInt(size)
	return true
}

func bindAsText(c *expr.Call) (*expr.Expr, error) {
	if c.Args[0].Type.IsJSON() {
		return Call("json_format", c.Span, c.Args...)
	}
	return expr.Cast(c.Args[0], varchar, false, c.Span)
}

func bindAsJSON(c *expr.Call) (*expr.Expr, error) {
	if c.Args[0].Type.IsText() {
		return Call("json_parse", c.Span, c.Args...)
	}
	return expr.Cast(c.Args[0], types.JSON, false, c.Span)
}

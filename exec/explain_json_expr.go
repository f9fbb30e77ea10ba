package exec

import (
	"unicode/utf8"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/plan"
)

func (d *scanDescriber) expression(e *expr.Expr) *jsonExpr {
	node := &jsonExpr{Op: e.Name, Type: d.typeOf(e.Type)}
	for _, arg := range e.Args {
		node.Args = append(node.Args, d.expression(arg))
	}
	switch {
	case e.IsCall(expr.InLongList):
		d.err = fault.At(e.Span, fault.ErrLimit, "EXPLAIN (FORMAT JSON) needs more memory than the limit for this list; raise --memory-limit")
	case e.IsCall("array") && len(e.Values) > 0:
		node.Args = nil
		for _, value := range e.Values {
			node.Args = append(node.Args, d.expression(expr.Constant(e.Args[0].Type, value, e.Span)))
		}
	case e.Op == expr.OpLambda || e.Op == expr.OpVariable:
		node.Op = "lambda" // and not the name of its parameter, which could pass for an operator
	case e.Op == expr.OpColumn:
		c := d.scan.Columns[e.Column]
		if c.Kind == plan.Stored {
			c.Name = d.scan.Schema.Columns[c.Position].Name
		} else {
			d.checkSameKey(c.Name, e.Type)
		}
		node.Op, node.Name = "column", append([]string{c.Name}, c.Fields...)
	case e.Op == expr.OpConstant:
		node.Op, node.Values = "constant", []*string{d.value(e.Type, e.Value)}
	case e.Op == expr.OpTest && e.Name == "in":
		for _, value := range e.Values {
			node.Values = append(node.Values, d.value(e.Args[0].Type, value))
		}
		if e.HasNull {
			node.Values = append(node.Values, nil)
		}
	case e.Tokens != nil:
		for _, token := range e.Tokens.Values() {
			node.Args = append(node.Args, d.expression(expr.Constant(types.Of(types.Varchar), text(token), e.Span)))
		}
	case e.Op == expr.OpTest:
		for _, value := range e.Values {
			node.Args = append(node.Args, d.expression(expr.Constant(e.Args[0].Type, value, e.Span)))
		}
	}
	return node
}

func (d *scanDescriber) typeOf(t *types.Type) jsonType {
	kind := t.Kind.String()
	if t.Instant {
		kind = t.String()
	}
	return jsonType{Kind: kind, Precision: t.Precision, Scale: t.Scale, Length: t.Length, Digits: t.Digits, Fields: d.fields(t.Fields)}
}

// markMicros marks the parts of a file's type that it stores as microseconds.
func markMicros(t *jsonType, stored *format.Column) {
	t.Micros = stored.Micros
	for i, child := range stored.Children {
		markMicros(&t.Fields[i].Type, child)
	}
}

func (d *scanDescriber) fields(fields []types.Field) []jsonField {
	result := make([]jsonField, len(fields))
	for i, field := range fields {
		result[i] = jsonField{d.text(field.Name), d.typeOf(field.Type)}
	}
	return result
}

func (d *scanDescriber) value(t *types.Type, v types.Value) *string {
	if v.Null {
		return nil
	}
	return new(d.text(string(types.AppendText(nil, t, v))))
}

// text refuses what JSON would turn into other text.
func (d *scanDescriber) text(s string) string {
	if !utf8.ValidString(s) {
		d.err = fault.New(fault.ErrUnsupported, "EXPLAIN (FORMAT JSON) does not support %q, which is not UTF-8", fault.Shorten(s))
	}
	return s
}

package plan

import (
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/function"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/table"
)

// BindKey binds the key of an index as a query of the table would. The result names inputs by position.
func BindKey(syntax *parse.Expr, t *table.Table, schema *table.Schema, mayQualify bool) (_ *expr.Expr, inputs []Column, err error) {
	if err := checkRepeatable(syntax); err != nil {
		return nil, nil, err
	}
	var qualifier []string
	if mayQualify {
		qualifier = strings.SplitN(t.Name, ".", 3)
	}
	b := binder{planner: new(planner), pass: newPass()}
	b.scope = scanScope(b.columns.addScan(t, schema, syntax.Span), qualifier, &tableUse{table: t, schema: schema, widened: true})
	bound, err := b.scalars([]*parse.Expr{syntax}, "the key of an index")
	if err != nil {
		return nil, nil, err
	}
	e := bound[0].Rewrite(func(part *expr.Expr) *expr.Expr {
		o, isScanned := b.columns.originOf(part)
		if !isScanned {
			return nil
		}
		if o.Kind > PartitionKey && err == nil {
			err = noKey(part.Span, o.Name)
		}
		position := slices.IndexFunc(inputs, o.Is)
		if position < 0 {
			position = len(inputs)
			inputs = append(inputs, o.Column)
		}
		return expr.Column(position, o.Name, part.Type, part.Span)
	})
	switch {
	case err != nil:
		return nil, nil, err
	case inputs == nil:
		return nil, nil, fault.At(syntax.Span, fault.ErrInvalid, "the key of an index must depend on a column")
	case !slices.ContainsFunc(inputs, func(c Column) bool { return c.Kind == Stored }):
		return nil, nil, noKey(syntax.Span, inputs[0].Name)
	}
	return e, inputs, nil
}

func noKey(span fault.Span, name string) error {
	return fault.At(span, fault.ErrUnsupported, "%q is a partition or hidden column, which prunes files without an index", name)
}

func checkRepeatable(syntax *parse.Expr) (err error) {
	syntax.Walk(func(e *parse.Expr) {
		if e.Kind == parse.Call && function.ReadsClock(e.Name) && err == nil {
			err = fault.At(e.Span, fault.ErrInvalid, "%s cannot stand in the key of an index, since its value changes", e.Name)
		}
	})
	return err
}

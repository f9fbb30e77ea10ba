package plan

import (
	"errors"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/function"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/table"
)

// ResolveKey returns the table and the schema under which to bind the key of an index. That is the schema of the files that
// filter left in t. If there are none, or they lack a name in the key, the other files add their columns and fields, but change no type.
func ResolveKey(syntax *parse.Expr, t *table.Table, filter table.Filter, unpruned unpruner) (*table.Table, *table.Schema, error) {
	p := &planner{unpruned: unpruned, wantsField: func(string) bool { return true }}
	use := &tableUse{filter: filter}
	if err := use.take(t, p.unpruned, p.wantsField); err != nil {
		return nil, nil, err
	}
	r := p.newResolver(nil)
	r.scope = scanScope(r.columns.addScan(use.table, use.schema, syntax.Span), strings.SplitN(t.Name, ".", 3), use)
	err := r.expressions(syntax.KeyParts()...)
	if errors.Is(err, errTableChanged) || errors.Is(err, errUnresolved) {
		err = nil // BindKey says which name is still missing
	}
	return use.table, use.schema, err
}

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
		if e.Kind == parse.Call && (function.ReadsClock(e.Name) || function.IsRandom(e.Name)) && err == nil {
			err = fault.At(e.Span, fault.ErrInvalid, "%s cannot stand in the key of an index, since its value changes", e.Name)
		}
	})
	return err
}

// Package keys binds the key of an index to a table, and reduces a filter to the predicates that indexes can answer.
//
// A filter's tests are restated as conditions on values of the row, or on elements of its arrays and maps
// (conditions.go). The kind of each index then says what it can test of each condition (predicate.go).
package keys

import (
	"context"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/index"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/sql/plan"
	"github.com/minisql/minisql/internal/table"
)

// Key is the key of an index, bound to a table.
type Key struct {
	// Expr names Inputs by position.
	Expr   *expr.Expr
	Inputs []plan.Column
	// IsStoredValue says that the keys are the values of one column, in the type in which each file stores them.
	// Only where a declared type does more than widen them are they of that type.
	IsStoredValue bool

	definition *hindex.Definition
	kind       index.Kind
}

// Syntax returns the key of an index as it was written.
func Syntax(d *hindex.Definition) (*parse.Expr, error) {
	if d.Expression != "" {
		return parse.IndexKey(d.Expression)
	}
	column := &parse.Expr{Kind: parse.Column}
	for _, name := range d.Column {
		column.Path = append(column.Path, parse.Name{Text: name})
	}
	return column, nil
}

// Bind gives a key the types that a query of the table would, and checks that the index can hold it.
func Bind(d *hindex.Definition, syntax *parse.Expr, t *table.Table, schema *table.Schema) (*Key, error) {
	if index.KindOf(d).SpansColumns() {
		return bindColumns(d, syntax, t, schema)
	}
	e, inputs, err := plan.BindKey(syntax, t, schema, d.Expression != "")
	if err != nil {
		return nil, err
	}
	k := newKey(d, e, inputs)
	if k.kind.CanIndex(k.Type()) {
		return k, nil
	}
	what := "column"
	if d.Expression != "" {
		what = "key"
	}
	return nil, k.errType(syntax.Span, what, d.Key(), e.Type)
}

func (k *Key) errType(span fault.Span, what, name string, t *types.Type) error {
	return fault.At(span, fault.ErrUnsupported, "the %s %q has the type %s, which an index of the type %s does not support; it takes %s, and arrays and maps of those",
		what, fault.Shorten(name), t, k.kind.Name(), k.kind.KeyTypes())
}

// OfColumn is Bind for a key that is just a column. It returns nil if the index cannot hold that.
func OfColumn(d *hindex.Definition, column plan.Column) *Key {
	k := newKey(d, expr.Column(0, column.Name, column.Type, fault.Span{}), []plan.Column{column})
	if !k.kind.CanIndex(k.Type()) {
		return nil
	}
	return k
}

func newKey(d *hindex.Definition, e *expr.Expr, inputs []plan.Column) *Key {
	k := &Key{Expr: e, Inputs: inputs, definition: d, kind: index.KindOf(d)}
	k.IsStoredValue = k.kind.HoldsWholeValues() && d.Expression == "" && !k.isOfElements()
	return k
}

func (k *Key) isOfElements() bool {
	return !k.SpansColumns() && (k.Expr.Type.Kind == types.List || k.Expr.Type.Kind == types.Map)
}

// Type returns the type of the values that become keys.
func (k *Key) Type() *types.Type {
	if k.isOfElements() {
		fields := k.Expr.Type.Fields
		return fields[len(fields)-1].Type
	}
	return k.Expr.Type
}

// ProbeKeys turns a leaf of Predicate into keys, for files whose keys are of the given type. It fails if that is not exact.
// stored is nil for files that lack the column.
func (k *Key) ProbeKeys(leaf *prune.Predicate, stored *types.Type) (_ index.ProbeKeys, isExact bool) {
	if stored == nil {
		return noProbeKeys{}, true
	}
	return k.kind.ProbeKeys(leaf, stored)
}

type noProbeKeys struct{}

func (noProbeKeys) Len() int { return 0 }

func (noProbeKeys) Swap(int, int) {}

func (noProbeKeys) Probe(context.Context, *hindex.Probe, int, int, int64, int) (bool, error) {
	return true, nil
}

// Values returns the expressions, on the Columns of some Inputs, whose values a builder takes.
func (k *Key) Values(in Inputs) (values []*expr.Expr) {
	if !k.SpansColumns() {
		return []*expr.Expr{k.Expr}
	}
	for position, column := range in.Columns {
		values = append(values, expr.Column(position, column.Name, column.Type, fault.Span{}))
	}
	return values
}

// NewBuilder returns a builder that takes those.
func (k *Key) NewBuilder(w *hindex.Writer) index.Builder {
	builder := k.kind.NewBuilder(w, k.isOfElements())
	if k.isOfElements() {
		return elementBuilder{builder}
	}
	return builder
}

type elementBuilder struct{ index.Builder }

func (b elementBuilder) Build(ctx context.Context, groups int, read index.Reader) (hindex.Filters, error) {
	return b.Builder.Build(ctx, groups, func(add func(*vector.Vector), endGroup func()) error {
		return read(func(v *vector.Vector) { add(v.Children[len(v.Children)-1]) }, endGroup)
	})
}

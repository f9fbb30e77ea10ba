// Package keys knows the kinds of index: how the values of rows become keys, and which keys a condition looks for.
//
// What an index holds is a value of the row, or of each element of an array or a map (subject.go). A kind makes
// filters of those: bloom of whole values, and ngram of the pieces of texts. A filter's tests are restated as claims
// about such subjects (claim.go), and each index says which claims it can answer (ask.go).
package keys

import (
	"context"
	"fmt"
	"strings"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/sql/plan"
	"github.com/minisql/minisql/internal/table"
)

// kind is a way to make keys of values.
type kind interface {
	accepts(*types.Type) bool
	newBuilder(d *hindex.Definition, ofElements bool) Builder
	// ask returns the tests that an index on key can make of a claim, or nil.
	ask(key subject, c claim) *prune.Predicate
	// sought turns one of those into keys for values of the given type. It fails if that is not exact.
	sought(test *prune.Predicate, stored *types.Type) (_ Sought, exact bool)
	// whyNoKeys explains a filter that it can make no test of. hasClaim is whether that says anything of its subject.
	whyNoKeys(hasClaim bool) string
	// valueSought returns SQL that is true where key, whose form is value, has what a user typed.
	valueSought(key string, value *expr.Expr, typed string) (condition string, canHold bool)
}

// Builder makes the filters of one stripe after another, until it fails. It is for one goroutine.
type Builder interface {
	Build(ctx context.Context, groups int, read Reader) (hindex.Filters, error)
}

// Reader gives the values of a stripe to add, and calls endGroup after each row group. It may be called again.
type Reader = func(add func(*vector.Vector), endGroup func()) error

// Sought is some things that a row group must have one of.
type Sought interface {
	Len() int
	Swap(i, j int)
	// Probe asks about those at from to to-1, as hindex.Probe.AddWithin does.
	Probe(ctx context.Context, p *hindex.Probe, from, to int, budget int64, workers int) (finished bool, err error)
}

// Key is the key of an index, bound to a table.
type Key struct {
	// Expr names Inputs by position.
	Expr   *expr.Expr
	Inputs []plan.Column
	// IsStoredValue says that the keys are the values of one column, in the type in which each file stores them.
	// Only where a declared type does more than widen them are they of that type.
	IsStoredValue bool

	definition *hindex.Definition
	kind       kind
}

// Syntax returns the key of an index as it was written.
func Syntax(d *hindex.Definition) (*parse.Expr, error) {
	if d.Expression != "" {
		return parse.Expression(d.Expression)
	}
	column := &parse.Expr{Kind: parse.Column}
	for _, name := range d.Column {
		column.Path = append(column.Path, parse.Name{Text: name})
	}
	return column, nil
}

// Bind gives a key the types that a query of the table would, and checks that the index can hold it.
func Bind(d *hindex.Definition, syntax *parse.Expr, t *table.Table, schema *table.Schema) (*Key, error) {
	e, inputs, err := plan.BindKey(syntax, t, schema, d.Expression != "")
	if err != nil {
		return nil, err
	}
	k := newKey(d, e, inputs)
	if k.kind.accepts(k.Type()) {
		return k, nil
	}
	what, takes := "column", "booleans, numbers, dates, timestamps, text and varbinary"
	if d.Expression != "" {
		what = "key"
	}
	if d.MinLength > 0 {
		takes = "text"
	}
	return nil, fault.At(syntax.Span, fault.ErrUnsupported, "the %s %q has the type %s, which an index of the type %s does not support; it takes %s, and arrays and maps of those",
		what, fault.Shorten(d.Key()), e.Type, d.Kind(), takes)
}

// OfColumn is Bind for a key that is just a column. It returns nil if the index cannot hold that.
func OfColumn(d *hindex.Definition, column plan.Column) *Key {
	k := newKey(d, expr.Column(0, column.Name, column.Type, fault.Span{}), []plan.Column{column})
	if !k.kind.accepts(k.Type()) {
		return nil
	}
	return k
}

func newKey(d *hindex.Definition, e *expr.Expr, inputs []plan.Column) *Key {
	k := &Key{Expr: e, Inputs: inputs, definition: d, kind: bloom{}}
	if d.MinLength > 0 {
		k.kind = ngram{d.MinLength}
	}
	k.IsStoredValue = k.kind == bloom{} && d.Expression == "" && !k.isOfElements()
	return k
}

// Name returns the column or the expression, for people to read.
func (k *Key) Name() string { return k.definition.Key() }

func (k *Key) isOfElements() bool {
	return k.Expr.Type.Kind == types.List || k.Expr.Type.Kind == types.Map
}

// Type returns the type of the values that become keys.
func (k *Key) Type() *types.Type {
	if k.isOfElements() {
		fields := k.Expr.Type.Fields
		return fields[len(fields)-1].Type
	}
	return k.Expr.Type
}

// Sought turns a test that Ask has made into keys, for files whose keys are of the given type. It fails if that is not exact.
func (k *Key) Sought(test *prune.Predicate, stored *types.Type) (_ Sought, exact bool) {
	if stored == nil {
		return soughtValues{}, true
	}
	return k.kind.sought(test, stored)
}

// NewBuilder returns a builder that takes the values of Expr.
func (k *Key) NewBuilder() Builder {
	builder := k.kind.newBuilder(k.definition, k.isOfElements())
	if k.isOfElements() {
		return elementBuilder{builder}
	}
	return builder
}

type elementBuilder struct{ Builder }

func (b elementBuilder) Build(ctx context.Context, groups int, read Reader) (hindex.Filters, error) {
	return b.Builder.Build(ctx, groups, func(add func(*vector.Vector), endGroup func()) error {
		return read(func(v *vector.Vector) { add(v.Children[len(v.Children)-1]) }, endGroup)
	})
}

// Inputs is what a key's values in a file are made from. An index holds for a file only while that stays the same.
type Inputs struct {
	// Stored is the column behind the key's first input, or nil.
	Stored *format.Column
	// Type is that of the values, or nil if the file has none.
	Type *types.Type
	// Binding is the footing of the expression, and on further lines the expression, the columns that store its inputs, and how they are read.
	Binding string
}

// SourceIn returns the source of the key's values in a file.
func (k *Key) SourceIn(schema *table.Schema, f *table.File) Inputs {
	s := Inputs{Stored: k.Inputs[0].StoredIn(schema, f)}
	switch {
	case k.IsStoredValue && s.Stored == nil:
	case k.IsStoredValue && k.Inputs[0].FitOf(s.Stored) == types.Widened:
		s.Type = s.Stored.Type
		s.Binding = expr.Column(0, "", s.Type, fault.Span{}).Versions()
	default:
		s.Type = k.Type()
		s.Binding = k.Expr.Versions() + "\n" + k.Expr.Fingerprint()
		for _, input := range k.Inputs {
			s.Binding += "\n" + describe(input, input.StoredIn(schema, f))
		}
	}
	for _, input := range k.Inputs {
		s.Binding += readings(input.StoredIn(schema, f))
	}
	return s
}

// readings has a line for each rule by which a column, or one in it, is read.
func readings(stored *format.Column) (lines string) {
	if stored == nil {
		return ""
	}
	if stored.Reading != "" {
		lines = "\n" + stored.Reading
	}
	for _, child := range stored.Children {
		lines += readings(child)
	}
	return lines
}

func describe(input plan.Column, stored *format.Column) string {
	switch {
	case stored != nil && stored.Origin != nil:
		// Fields may swap their names and places.
		text := fmt.Sprint(stored.ID, " ", stored.Type)
		for _, child := range stored.Children {
			text += " (" + describe(input, child) + ")"
		}
		return text
	case stored != nil:
		return fmt.Sprint(stored.ID, " ", stored.Type)
	case !input.Declared:
		return "constant"
	case input.Kind == plan.Stored:
		// One declaration may leave a column NULL, and the next make it a partition key of the same type.
		return "null"
	default:
		return "folder"
	}
}

// ColumnID returns the number by which an index knows Stored.
func (s Inputs) ColumnID() int {
	if s.Stored == nil {
		return hindex.NoColumn
	}
	return s.Stored.ID
}

// Made reports whether the keys of a record were made from this source.
func (s Inputs) Made(record *hindex.File) bool {
	return record.Column == s.ColumnID() && record.Binding == s.Binding
}

// DiffersInTypes reports whether a record was made on the same footing, but of an expression with other types.
// An update may not change that, since a query of some partitions takes their types.
func (s Inputs) DiffersInTypes(record *hindex.File) bool {
	ours, theirs := strings.SplitN(s.Binding, "\n", 3), strings.SplitN(record.Binding, "\n", 3)
	return len(ours) == 3 && len(theirs) == 3 && ours[0] == theirs[0] && ours[1] != theirs[1]
}

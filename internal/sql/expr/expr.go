// Package expr builds typed expressions by Trino's rules and evaluates them on vectors.
// It has the operators and the casts. The functions are in package function, which binds them through Call.
package expr

import (
	"math"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/words"
)

// Op says how an expression is evaluated.
type Op uint8

// The ways of evaluating.
const (
	OpColumn    Op = iota
	OpConstant     // Value
	OpCall         // a kernel on the values of all Args
	OpTest         // Args[0] against the constants Values; Name is a comparison, "in", "like", "regexp_like" or "has_token"
	OpAnd          // each of Args sees only the rows that those before it leave open
	OpOr           // likewise
	OpCase         // likewise: when, then, ..., else
	OpCoalesce     // likewise
	OpTry          // Args[0], or NULL in the rows for which a value makes it fail
	OpEach         // the function Name of the array Args[0] and the lambda Args[1]
	OpLambda       // Args[0], with the parameter Name
	OpVariable     // the parameter of a lambda; Value is the number of lambdas between the two
	OpAggregate    // Name over Args, which the planner takes out before evaluation
	OpWindow       // likewise
	OpDeferred     // a placeholder, numbered by Value, which the planner replaces before evaluation
)

// Expr is a typed expression. It is never changed once made, so workers share it.
type Expr struct {
	Op   Op
	Type *types.Type
	Name string
	Args []*Expr
	Span fault.Span

	Column   int           // position in the batch
	Value    types.Value   // of a constant
	Values   []types.Value // of a test; ascending, with neither NULL nor NaN. Also the elements of a constant array
	Tokens   *words.Set    // in place of Values, for "has_token"
	HasNull  bool          // whether the list of an "in" also had a NULL
	Distinct bool          // of an aggregate

	properties Properties
	seesNulls  bool // the kernel may give a value where an argument is NULL
	kernel     Kernel
	match      matcher
	needles    func() *prune.Predicate // of the test of a PatternSet
	accumulate func() Accumulator
	window     WindowFunction
}

// Kernel appends a row to out for each row of args.
type Kernel func(out *vector.Vector, args []*vector.Vector) error

// matcher fills the start of hits, which has room for all, with the rows of v that pass, and
// returns how many. It treats a NULL as the arbitrary value in its place.
type matcher func(v *vector.Vector, hits []int32) int

var (
	boolean = types.Of(types.Boolean)
	bigint  = types.Of(types.BigInt)
	double  = types.Of(types.Double)
	varchar = types.Of(types.Varchar)
	instant = &types.Type{Kind: types.Timestamp, Instant: true}
)

// Column returns a reference to a column of the batch.
func Column(position int, name string, t *types.Type, span fault.Span) *Expr {
	return &Expr{Op: OpColumn, Column: position, Name: name, Type: t, Span: span}
}

// Constant returns a constant.
func Constant(t *types.Type, value types.Value, span fault.Span) *Expr {
	return &Expr{Op: OpConstant, Type: t, Value: value, Span: span}
}

// NullOf returns the NULL of a type.
func NullOf(t *types.Type, span fault.Span) *Expr { return Constant(t, types.Value{Null: true}, span) }

// fold turns an expression of constants into a constant. One that fails stays as it is,
// since it may be in a branch that no row takes.
func fold(e *Expr) *Expr {
	if e.Op == OpLambda || slices.ContainsFunc(e.Args, func(arg *Expr) bool { return !arg.isFixed() }) {
		return e
	}
	return evaluated(e)
}

// isFixed reports whether e is a constant, or a nested value that is made of constants.
func (e *Expr) isFixed() bool {
	return e.Op == OpConstant || e.Op == OpCall && e.Type.Layout() == types.Nested && !slices.ContainsFunc(e.Args, func(arg *Expr) bool { return !arg.isFixed() })
}

func evaluated(e *Expr) *Expr {
	if e.Type.Layout() == types.Nested {
		return e
	}
	result, err := new(Evaluator).Eval(e, &vector.Batch{Len: 1})
	if err != nil {
		return e
	}
	return Constant(e.Type, result.Value(0), e.Span)
}

// Walk calls visit for e and each expression in it, parents first.
func (e *Expr) Walk(visit func(*Expr)) {
	if e == nil {
		return
	}
	visit(e)
	for _, arg := range e.Args {
		arg.Walk(visit)
	}
}

// Rewrite returns e with each outermost part for which replace returns an expression replaced by it.
func (e *Expr) Rewrite(replace func(*Expr) *Expr) *Expr {
	if e == nil {
		return nil
	}
	if replacement := replace(e); replacement != nil {
		return replacement
	}
	rewritten := *e
	rewritten.Args = make([]*Expr, len(e.Args))
	for i, arg := range e.Args {
		rewritten.Args[i] = arg.Rewrite(replace)
	}
	return &rewritten
}

// Equal reports whether two expressions are written alike, apart from their places.
func (e *Expr) Equal(other *Expr) bool {
	if e.Op == OpColumn {
		return other.Op == OpColumn && e.Column == other.Column
	}
	hasFreeName := e.Op == OpLambda || e.Op == OpVariable
	return e.Op == other.Op && (hasFreeName || e.Name == other.Name) && e.Type.Equal(other.Type) && e.Type.Subtype == other.Type.Subtype && identical(e.Value, other.Value) &&
		e.HasNull == other.HasNull && e.Distinct == other.Distinct && slices.Equal(e.tokens(), other.tokens()) &&
		slices.EqualFunc(e.Values, other.Values, identical) && slices.EqualFunc(e.Args, other.Args, (*Expr).Equal)
}

// identical compares floats by their bits, so that NaN is itself and the two zeros differ.
func identical(a, b types.Value) bool {
	sameFloat := math.Float64bits(a.Float) == math.Float64bits(b.Float)
	a.Float, b.Float = 0, 0
	return sameFloat && a == b
}

// Conjuncts returns the terms of an AND, or else e itself, if there is one.
func (e *Expr) Conjuncts() []*Expr {
	switch {
	case e == nil:
		return nil
	case e.Op == OpAnd:
		return e.Args
	default:
		return []*Expr{e}
	}
}

// Any reports whether e or an expression in it passes a test.
func (e *Expr) Any(test func(*Expr) bool) bool {
	return e != nil && (test(e) || slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.Any(test) }))
}

// Operand returns e without a conversion that its context implied.
func (e *Expr) Operand() *Expr {
	if e.Op == OpCall && e.Name == promotion {
		return e.Args[0]
	}
	return e
}

// String returns the expression for people to read. Long lists are cut short.
func (e *Expr) String() string {
	const longest = 8
	var parts []string
	shown := e.Args[:min(len(e.Args), longest)]
	if _, _, isConstant := e.ConstantElements(); isConstant && e.Name == ArrayName {
		shown = nil
	}
	for _, arg := range shown {
		text := arg.String()
		if e.IsOperator() && arg.Operand().IsOperator() {
			text = "(" + text + ")"
		}
		parts = append(parts, text)
	}
	for _, value := range e.Values[:min(len(e.Values), longest)] {
		parts = append(parts, fault.Shorten(types.Literal(e.Args[0].Type, value)))
	}
	for _, token := range e.tokens()[:min(len(e.tokens()), longest)] {
		parts = append(parts, fault.Shorten(types.Literal(varchar, types.Value{Text: token})))
	}
	if max(len(e.Args), len(e.Values), len(e.tokens())) > longest {
		parts = append(parts, "…")
	}
	if e.HasNull {
		parts = append(parts, "NULL")
	}
	return e.join(parts)
}

// IsOperator reports whether e needs brackets as an operand.
func (e *Expr) IsOperator() bool {
	switch e.Name {
	case "and", "or", AtTimeZone, "in", "like", "is null", "is distinct from", "+", "-", "*", "/", "%", "=", "<>", "<", "<=", ">", ">=":
		return e.Op != OpColumn && e.Op != OpVariable && e.Op != OpLambda
	default:
		return false
	}
}

func (e *Expr) join(parts []string) string {
	switch {
	case e.Op == OpColumn || e.Op == OpDeferred || e.Op == OpVariable:
		return e.Name
	case e.Op == OpLambda:
		return e.Name + " -> " + parts[0]
	case e.Name == packing:
		return strings.Join(parts, ", ")
	case e.Name == ArrayName:
		return "ARRAY[" + strings.Join(parts, ", ") + "]"
	case e.Op == OpConstant:
		return fault.Shorten(types.Literal(e.Type, e.Value))
	case e.Name == promotion:
		return parts[0]
	case e.Name == "in":
		return parts[0] + " IN (" + strings.Join(parts[1:], ", ") + ")"
	case e.Name == "is null":
		return parts[0] + " IS NULL"
	case e.Name == "cast" || e.Name == "try_cast":
		return strings.ToUpper(e.Name) + "(" + parts[0] + " AS " + e.Type.String() + ")"
	case e.Name == "[]":
		return parts[0] + "[" + parts[1] + "]"
	case strings.HasPrefix(e.Name, "."):
		return parts[0] + e.Name
	case e.IsOperator():
		return strings.Join(parts, " "+strings.ToUpper(e.Name)+" ")
	case e.Op == OpAggregate && len(parts) == 0:
		return e.Name + "(*)"
	case e.Distinct:
		return e.Name + "(DISTINCT " + parts[0] + ")"
	default:
		return e.Name + "(" + strings.Join(parts, ", ") + ")"
	}
}

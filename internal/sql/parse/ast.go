// Package parse turns SQL text into the engine's own syntax tree.
//
// Queries go through TiDB's MySQL grammar. The bridge (bridge.go) gives it a skeleton of the
// statement, in which names, literals and operators are placeholders, and the converter
// (convert.go) puts the real ones back. The other statements are read directly.
package parse

import (
	"strings"
	"time"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
)

// The limits on a statement.
const (
	MaxStatementSize = 64 << 20
	maxDepth         = 1000
)

// What the parts of a statement take of its memory budget, in bytes. bench/statements.py checks that these are enough.
const (
	bytesPerMark = 14 // of a parameter
	bytesPerList = 250
	bytesPerName = 64
	bytesPerAtom = 300
	// TiDB's tree and the skeleton last only until our tree is made.
	skeletonBytesPerAtom, skeletonBytesPerPiece = 500, 80
)

// Name is an identifier without its quotes.
type Name struct {
	Text string
	Span fault.Span
}

// Path is names joined by dots.
type Path []Name

// Span returns the place of the whole path.
func (p Path) Span() fault.Span { return fault.Span{Start: p[0].Span.Start, End: p[len(p)-1].Span.End} }

// Texts returns the names.
func (p Path) Texts() []string {
	texts := make([]string, len(p))
	for i, name := range p {
		texts[i] = name.Text
	}
	return texts
}

func (p Path) String() string { return strings.Join(p.Texts(), ".") }

// Literal is a constant or the value of a parameter.
type Literal struct {
	Type  *types.Type
	Value types.Value
	Span  fault.Span
	// Parameter keeps a value from being read as a position in GROUP BY or ORDER BY.
	Parameter bool

	members *Literals // of a Slice
}

// Kind is the form of an expression.
type Kind uint8

// The forms of an expression.
const (
	Column   Kind = iota // Path
	Constant             // Literal
	Call                 // the function or operator Name on Args or, for a long "array", on List
	Cast                 // Args[0] as Literal.Type; Name is "cast" or "try_cast"
	Case                 // Args are when, then, when, then, ..., else
	Switch               // like Case, after Args[0], which is compared with each when
	In                   // Args[0] among Args[1:], List or the rows of Query
	Field                // Path within Args[0]
	Star                 // the * of count(*), or of a select list after the optional Path
	Scalar               // the one value of Query
	Exists               // whether Query has a row
	Lambda               // Args[0], with the parameters Path
	Variable             // the parameter Path[0] of a Lambda around it, and the rest of Path within that
)

// Expr is an expression. An operator is a Call named as it is written, in lower case; besides
// those there are "negate", "[]", "array", "row" and "at time zone". NOT IN and its like are a Call of "not".
type Expr struct {
	Kind     Kind
	Span     fault.Span // the word or sign that stands for it
	Name     string
	Args     []*Expr
	Distinct bool
	Path     Path
	Literal  Literal
	List     *Literals
	Query    *Select
	Over     *Window // of a Call of a window function
	Filter   *Expr   // of a Call of an aggregate
	OrderBy  []Order // likewise
	// IgnoresNulls is IGNORE NULLS, in a Call of a window function.
	IgnoresNulls bool
	// Excluded are the columns after EXCLUDE, in a Star.
	Excluded []Name
	// Started is, in a Call, when the statement was read. So each reading of the clock gives the same time.
	Started *time.Time

	height int
}

// Walk calls visit for e and each expression in it, outside subqueries.
func (e *Expr) Walk(visit func(*Expr)) {
	if e == nil {
		return
	}
	visit(e)
	for _, arg := range e.Args {
		arg.Walk(visit)
	}
	e.Filter.Walk(visit)
	for _, order := range e.OrderBy {
		order.Expr.Walk(visit)
	}
	if e.Over == nil {
		return
	}
	for _, key := range e.Over.PartitionBy {
		key.Walk(visit)
	}
	for _, order := range e.Over.OrderBy {
		order.Expr.Walk(visit)
	}
}

// Window is what follows OVER, with all that it takes from a named window filled in.
// Calls over the same named window share its expressions.
type Window struct {
	PartitionBy []*Expr
	OrderBy     []Order
	Frame       Frame
}

// Frame is the rows of a partition that a window function sees, as offsets from the current row:
// negative before it, and math.MinInt64 or math.MaxInt64 for no bound. With Range, the only other
// offset is 0, which takes in the row's peers, unless that bound has a Distance. The default frame is {true, math.MinInt64, 0}.
// From may be past To, as in 1 PRECEDING AND 2 PRECEDING, and the frame is then empty.
type Frame struct {
	Range    bool
	From, To int64
	// Each Distance is nil unless its bound lies so far from the row's key. Its offset is then -1 or 1.
	FromDistance, ToDistance *Literal
}

package parse

import "github.com/minisql/minisql/internal/base/fault"

// Select is a query. A set operation or VALUES that stands as a query is SELECT * FROM it, and so
// is a query in brackets whose own clauses would clash with those around it.
type Select struct {
	Span          fault.Span
	With          []*CommonTable
	Distinct      bool
	Items         []Item
	From          Relation // nil without FROM
	Where, Having *Expr
	GroupBy       []*Expr
	// GroupingSets has positions in GroupBy. It is nil for the one set of them all.
	GroupingSets  [][]int
	Qualify       *Expr
	DistinctOn    []*Expr
	OrderBy       []Order
	Limit, Offset *Literal
	// Source is set in the outermost query.
	Source *Source
}

// Item is an entry of a select list.
type Item struct {
	Expr  *Expr
	Alias string
}

// Order is an entry of ORDER BY.
type Order struct {
	Expr                   *Expr
	Descending, NullsFirst bool
}

// CommonTable is a query that WITH names.
type CommonTable struct {
	Name    Name
	Columns []Name
	Query   *Select
	// Step is set if it is recursive. Query is then the rows that it starts with, and Step reads it to add others.
	Step *Select
	// KeepsRepeats says that UNION ALL joins the two.
	KeepsRepeats bool
}

// Relation is something that FROM reads: one of the types that have its method.
type Relation interface{ isRelation() }

func (*Table) isRelation()        {}
func (*Select) isRelation()       {}
func (*Aliased) isRelation()      {}
func (*Join) isRelation()         {}
func (*SetOperation) isRelation() {}
func (*Values) isRelation()       {}
func (*Lateral) isRelation()      {}
func (*Sampled) isRelation()      {}
func (*Unnest) isRelation()       {}

// Table is a table's name, or else a location in quotes.
type Table struct {
	Path     Path
	Location string
	Span     fault.Span
	Common   *CommonTable // if the name means a query of a WITH in scope
	AsOf     *AsOf        // nil for the present state
}

// Aliased is a relation under a name, with optional names for its columns.
type Aliased struct {
	Relation Relation
	Name     Name
	Columns  []Name
}

// Lateral is a query that may name the columns of the relations before it.
type Lateral struct{ Query *Select }

// Sampled is TABLESAMPLE.
type Sampled struct {
	Relation Relation
	Percent  Literal
}

// JoinKind says which side of a join keeps its unmatched rows.
type JoinKind uint8

// The kinds of join.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	RightJoin
	FullJoin
)

// Join is two relations side by side. CROSS JOIN and a comma are an InnerJoin without On or Using.
type Join struct {
	Kind        JoinKind
	Left, Right Relation
	On          *Expr
	Using       []Name
	Span        fault.Span // of its keywords or its comma
}

// SetKind is the operator of a SetOperation.
type SetKind uint8

// The set operators.
const (
	Union SetKind = iota
	Intersect
	Except
)

// String returns the keyword.
func (k SetKind) String() string {
	switch k {
	case Intersect:
		return "INTERSECT"
	case Except:
		return "EXCEPT"
	default:
		return "UNION"
	}
}

// SetOperation is two or more queries under one operator, which applies from left to right.
type SetOperation struct {
	Kind    SetKind
	All     bool
	Queries []*Select
	Span    fault.Span // of the first operator
}

// Values is VALUES.
type Values struct {
	Rows []Rows // all of one Width
	Span fault.Span
}

// Rows is one row of Exprs, or any number of rows whose values are Literals, one row after another.
type Rows struct {
	Exprs    []*Expr
	Literals *Literals
	Width    int
	Span     fault.Span // of the first value
}

// Unnest is UNNEST.
type Unnest struct {
	Args       []*Expr
	Ordinality bool
	Span       fault.Span
}

// Package function is the library of SQL functions.
package function

import "github.com/minisql/minisql/internal/sql/expr"

// These forward to expr until the library has moved.
var (
	Call        = expr.Operator
	Known       = expr.Known
	CheckName   = expr.CheckName
	Aggregate   = expr.Aggregate
	IsAggregate = expr.IsAggregate
	IsWindow    = expr.IsWindow
	TakesLambda = expr.TakesLambda
	ReadsClock  = expr.ReadsClock
	Clock       = expr.Clock
	Names       = expr.FunctionNames
	Describe    = expr.Describe
)

// AggregateOptions are the optional clauses of an aggregate's call.
type AggregateOptions = expr.AggregateOptions

// ArraysOverlap names that function.
const ArraysOverlap = expr.ArraysOverlap

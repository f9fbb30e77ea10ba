// Package function is the library of SQL functions.
//
// A function is one entry in the list at the top of its family's file. The entry has what SHOW FUNCTIONS
// prints, a binder that checks the arguments and picks a kernel, and any traits that planning may rely on.
package function

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/sql/expr"
)

// Function is an entry of the library.
type Function struct {
	expr.Definition
	Kind, Returns, Description string

	name    string
	aliases []string
	bind    expr.Binder
	clock   func(now time.Time, span fault.Span) *expr.Expr
}

const (
	scalarKind    = "scalar"
	aggregateKind = "aggregate"
	windowKind    = "window"
)

func define(kind, name, arguments, returns, description string, bind expr.Binder) Function {
	return Function{
		Definition: expr.Definition{Arguments: arguments},
		Kind:       kind, Returns: returns, Description: description, name: name, bind: bind,
	}
}

func scalar(name, arguments, returns, description string, bind expr.Binder) Function {
	return define(scalarKind, name, arguments, returns, description, bind)
}

func aggregate(name, arguments, returns, description string, bind expr.Binder) Function {
	return define(aggregateKind, name, arguments, returns, description, bind)
}

func window(name, arguments, returns, description string, bind expr.Binder) Function {
	return define(windowKind, name, arguments, returns, description, bind)
}

// higherOrder defines a function of a lambda. Planning makes each one of those that the evaluator itself computes.
func higherOrder(name, arguments, returns, description string) Function {
	return scalar(name, arguments, returns, description, expr.BindLambdaCall)
}

// clock defines a function that tells the time. Only a call with arguments is bound; the others go to Clock.
func clock(name, returns, description string, at func(now time.Time, span fault.Span) *expr.Expr) Function {
	f := scalar(name, "", returns, description, func(c *expr.Call) (*expr.Expr, error) { return nil, c.Mismatch() })
	f.clock = at
	return f
}

func (f Function) alias(names ...string) Function {
	f.aliases = names
	return f
}

func (f Function) with(traits expr.Traits) Function {
	f.Traits = traits
	return f
}

func (f Function) revised(revision uint8) Function {
	f.Revision = revision
	return f
}

func families() [][]Function {
	return [][]Function{
		aggregateFunctions(), windowFunctions(), conditionalFunctions(), mathFunctions(), textFunctions(),
		regexpFunctions(), binaryFunctions(), jsonFunctions(), urlFunctions(), timeFunctions(), arrayFunctions(),
		mapFunctions(), bitFunctions(), jsonOperators(),
	}
}

// sync.OnceValue would be an initialization cycle, since some functions are bound as calls of others.
var library struct {
	sync.Once
	byName map[string]*Function
}

// functions builds the table on first use, since most lookups call no function.
func functions() map[string]*Function {
	library.Do(func() {
		library.byName = map[string]*Function{}
		for _, family := range families() {
			for i, f := range family {
				library.byName[f.name] = &family[i]
				for _, alias := range f.aliases {
					library.byName[alias] = &family[i]
				}
			}
		}
	})
	return library.byName
}

// Names returns the names of all functions, in order.
func Names() []string {
	isOperator := func(name string) bool { return name[0] < 'a' }
	return slices.DeleteFunc(slices.Sorted(maps.Keys(functions())), isOperator)
}

// Describe returns the function with one of those names.
func Describe(name string) Function { return *functions()[name] }

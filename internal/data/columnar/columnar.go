// Package columnar lets minisql's own front ends read a result as vectors, which the engine's public API does not offer.
package columnar

import (
	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// Result is the rows of a statement.
type Result interface {
	Fields() []types.Field
	// Reserve returns an empty reservation under the statement's memory limit, for the caller to release.
	Reserve(what string) *memory.Reservation
	// Each gives use one batch after another, valid only during the call. It returns the error of use or of the statement.
	Each(use func(*vector.Batch) error) error
}

// Of takes an *engine.Rows whose Next has not been called. Package engine sets it.
var Of func(rows any) Result

// Package token is the kind of index that finds a value in any of a table's columns, whole or as words of a text.
//
// It is stored as a hash index is, and no entry says which column it is from. A text gives its words, and
// a few longer keys where words alone are too common (keys.go). Any other value gives its hindex.Key.
package token

import (
	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/index"
)

const name = "token"

// Kind is the index.Kind of USING token.
type Kind struct{ index.PlainRuns }

// Name returns the word after USING.
func (Kind) Name() string { return name }

// Restore is the inverse of Parameters.
func (k Kind) Restore(stored hindex.Parameters) (index.Kind, bool) {
	return k, stored == k.Parameters()
}

// Recipe is part of the index format.
func (Kind) Recipe(expression string) string { return name + " " + expression }

// CanIndex is true of all that has_token can be true of.
func (k Kind) CanIndex(t *types.Type) bool { return hindex.CanIndex(t) || t.Layout() == types.Nested }

// KeyTypes names those.
func (Kind) KeyTypes() string {
	return "booleans, numbers, dates, timestamps, text, varbinary and rows"
}

// HoldsWholeValues is false, since a text without a word has no entry.
func (Kind) HoldsWholeValues() bool { return false }

// SpansColumns is true.
func (Kind) SpansColumns() bool { return true }

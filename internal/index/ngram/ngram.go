// Package ngram is the kind of index that finds text inside text.
//
// Short pieces are in every row group, and all the long ones would outgrow the data. So it keeps a sample that
// a needle is sure to share: of the 8-byte pieces within each minLength bytes of the folded text, the one with
// the least hash. A text that holds the needle has all of the needle's windows, and so all of its sample.
package ngram

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/index"
)

// Kind is the index.Kind of USING ngram.
type Kind struct {
	minLength int // of the shortest text that it finds
}

// Default has the properties of an index without WITH. It keeps a third of a text's pieces.
var Default = Kind{minLength: 12}

// The bounds of minLength.
const leastMinLength, mostMinLength = pieceLength, 64

func (k Kind) isValid() bool { return k.minLength >= leastMinLength && k.minLength <= mostMinLength }

// Name returns the word after USING.
func (Kind) Name() string { return "ngram" }

// Structure is that of filters.
func (Kind) Structure() hindex.Structure { return hindex.BloomFilters }

// Parameters returns the stored form of the properties.
func (k Kind) Parameters() hindex.Parameters {
	return hindex.Parameters{FilterOptions: hindex.DefaultFilterOptions(), Number: k.minLength}
}

// Restore is the inverse of Parameters.
func (Kind) Restore(stored hindex.Parameters) (index.Kind, bool) {
	k := Kind{minLength: stored.Number}
	return k, k.isValid() && k.Parameters() == stored
}

// Recipe is part of the index format.
func (k Kind) Recipe(expression string) string {
	return fmt.Sprintf("0.001 true %s %d", cmp.Or(expression, `""`), k.minLength)
}

// Properties returns the settings in WITH.
func (k Kind) Properties() []index.Property {
	return []index.Property{{
		Name:     "ngram.minLength",
		Value:    strconv.Itoa(k.minLength),
		Expected: fmt.Sprintf("a whole number from %d to %d", leastMinLength, mostMinLength),
		Set:      withMinLength,
	}}
}

func withMinLength(value string) (index.Kind, bool) {
	minLength, err := strconv.Atoi(strings.TrimSpace(value))
	k := Kind{minLength}
	return k, err == nil && k.isValid()
}

// CanIndex is true of text.
func (Kind) CanIndex(t *types.Type) bool { return t.IsText() }

// KeyTypes names that.
func (Kind) KeyTypes() string { return "text" }

// HoldsWholeValues is false, since a short text has no entry.
func (Kind) HoldsWholeValues() bool { return false }

// SpansColumns is false.
func (Kind) SpansColumns() bool { return false }

// Package prune holds a filter in the reduced form that indexes and statistics can answer.
//
// A Predicate is true of every row that its filter keeps, and possibly of more.
// The nil Predicate is true of every row.
package prune

import (
	"slices"

	"github.com/minisql/minisql/internal/data/types"
)

// Op is the kind of a Predicate.
type Op uint8

// The kinds of Predicate. An Or without terms is true of no row.
const (
	And Op = iota
	Or
	In
	NotIn
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
	IsNull
	IsNotNull
)

// Predicate is a conjunction, a disjunction, or a test of one column against constants.
type Predicate struct {
	Op    Op
	Terms []*Predicate

	Column int           // position among the scan's columns
	Type   *types.Type   // the type in which the column is compared
	Values []types.Value // ascending; neither NULL nor NaN
}

// Bounds is what is known of a column in some rows. The zero value knows nothing.
type Bounds struct {
	NoNulls   bool
	OnlyNulls bool
	// LacksValues says that no value is in the list of any In test of the predicate at hand.
	LacksValues bool
	// Type is the type of Min and Max, or nil if they are unknown.
	// If they are known, they bound every value, and no value is NaN.
	Type     *types.Type
	Min, Max types.Value
	// Sieve, unless it is nil, rules out single values.
	Sieve Sieve
}

// Sieve knows of values that a column lacks, as a partition by a hash does.
type Sieve interface {
	// MayHold reports whether a value of the column can equal v when it is compared in the type t.
	MayHold(t *types.Type, v types.Value) bool
}

// maxSifted bounds the work for one set of rows. Nearly always, one of the first few values passes.
const maxSifted = 4096

// Exactly returns the bounds of a column that has one value throughout.
func Exactly(t *types.Type, v types.Value) Bounds {
	if v.Null {
		return Bounds{OnlyNulls: true}
	}
	return Bounds{NoNulls: true, Type: t, Min: v, Max: v}
}

// Join returns the And or the Or of what reduce makes of each item.
func Join[T any](op Op, items []T, reduce func(T) *Predicate) *Predicate {
	joined := &Predicate{Op: op}
	for _, item := range items {
		switch term := reduce(item); {
		case term == nil && op == Or:
			return nil
		case term == nil:
		case term.Op == op:
			joined.Terms = append(joined.Terms, term.Terms...)
		default:
			joined.Terms = append(joined.Terms, term)
		}
	}
	switch {
	case len(joined.Terms) == 1:
		return joined.Terms[0]
	case len(joined.Terms) == 0 && op == And:
		return nil
	default:
		return joined
	}
}

// Leaves calls visit for each test of a column.
func (p *Predicate) Leaves(visit func(*Predicate)) {
	if p == nil {
		return
	}
	if p.Op != And && p.Op != Or {
		visit(p)
	}
	for _, term := range p.Terms {
		term.Leaves(visit)
	}
}

// MayMatch reports whether rows whose columns have the given bounds can satisfy p.
func (p *Predicate) MayMatch(bounds func(column int) Bounds) bool {
	switch {
	case p == nil:
		return true
	case p.Op == And:
		return !slices.ContainsFunc(p.Terms, func(term *Predicate) bool { return !term.MayMatch(bounds) })
	case p.Op == Or:
		return slices.ContainsFunc(p.Terms, func(term *Predicate) bool { return term.MayMatch(bounds) })
	}
	b := bounds(p.Column)
	switch {
	case p.Op == IsNull:
		return !b.NoNulls
	case b.OnlyNulls, p.Op == In && b.LacksValues:
		return false
	case p.Op == In && b.Sieve != nil && !p.passes(b.Sieve):
		return false
	case p.Op == IsNotNull || b.Type == nil || p.Type.Kind == types.Char: // CHAR has an order of its own
		return true
	}
	low, lowFits := types.Promote(b.Min, b.Type, p.Type)
	high, highFits := types.Promote(b.Max, b.Type, p.Type)
	return !lowFits || !highFits || p.overlaps(low, high)
}

func (p *Predicate) passes(sieve Sieve) bool {
	for i, v := range p.Values {
		if i == maxSifted || sieve.MayHold(p.Type, v) {
			return true
		}
	}
	return false
}

func (p *Predicate) overlaps(low, high types.Value) bool {
	compare := func(a, b types.Value) int { return types.Compare(p.Type, a, b) }
	switch p.Op {
	case Less:
		return compare(low, p.Values[0]) < 0
	case LessOrEqual:
		return compare(low, p.Values[0]) <= 0
	case Greater:
		return compare(high, p.Values[0]) > 0
	case GreaterOrEqual:
		return compare(high, p.Values[0]) >= 0
	}
	at, found := slices.BinarySearchFunc(p.Values, low, compare)
	if p.Op == NotIn {
		return !found || compare(low, high) != 0
	}
	return at < len(p.Values) && compare(p.Values[at], high) <= 0
}

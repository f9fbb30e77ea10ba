// Package index is the seam for index kinds. A Kind says how values become the entries of an index, and which
// conditions those can answer. Below this package, keys binds an index's key to a table, build runs the statements
// about indexes, and lookup uses them for a query. Package hindex stores them all, under one registry.
package index

import (
	"context"
	"strings"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// Kind is a kind of index, with values for its properties. It is never changed, so it is safe for concurrent use.
//
// It chooses the structure that holds its entries: NewBuilder fills one of those that hindex has, and ProbeKeys probe the same.
type Kind interface {
	hindex.Kind
	// Restore is the inverse of Parameters. It fails for parameters that no properties give.
	Restore(stored hindex.Parameters) (_ Kind, isValid bool)
	// Properties returns those that WITH may set, apart from freshness, which every index has.
	Properties() []Property

	// CanIndex reports whether values of a type can be keys. So then can the elements of arrays and maps of that type.
	CanIndex(t *types.Type) bool
	// KeyTypes names those types for a message.
	KeyTypes() string
	// HoldsWholeValues says that the index finds any value by equality, and so serves joins. A key that is
	// a column is then indexed in the type in which each file stores it.
	HoldsWholeValues() bool
	// SpansColumns says that its key is any number of columns, and never an expression. Builder gets the values of each.
	SpansColumns() bool
	// NewBuilder returns a builder for a writer. ofElements says that a row may have any number of values.
	NewBuilder(w *hindex.Writer, ofElements bool) Builder

	// Predicate returns what an index on key can test of a condition, or nil. Its leaves are new, and each is an In.
	// It must be true of every row that meets the condition.
	Predicate(key Subject, c Condition) *prune.Predicate
	// AnswersLike reports whether another kind takes the same predicates for the same key.
	AnswersLike(other Kind) bool
	// ProbeKeys turns a leaf of such a predicate into keys, for values of the given type. It fails if that is not exact.
	ProbeKeys(leaf *prune.Predicate, stored *types.Type) (_ ProbeKeys, isExact bool)
	// WhyUnanswered says for EXPLAIN why Predicate is nil for all the conditions of a filter.
	WhyUnanswered(key Subject, conditions []Condition) string
}

// Builder makes the entries of one stripe after another, until it fails. It is for one goroutine.
type Builder interface {
	Build(ctx context.Context, groups int, read Reader) (hindex.Filters, error)
}

// Reader gives the values of a stripe to add, and calls endGroup after each row group. It may be called again.
type Reader = func(add func(*vector.Vector), endGroup func()) error

// ProbeKeys are keys of which a row group must have one. A lookup shuffles them, and probes for them in rounds.
type ProbeKeys interface {
	Len() int
	Swap(i, j int)
	// Probe adds to p the row groups that may have one of the keys at from to to-1, as hindex.Probe.AddValues does.
	Probe(ctx context.Context, p *hindex.Probe, from, to int, budget int64, workers int) (finished bool, err error)
}

// RunKeys are the ProbeKeys of a kind whose structure is hindex.SortedRuns.
type RunKeys interface {
	ProbeKeys
	// Conjunctions returns them for hindex.Index.Find.
	Conjunctions() []hindex.Conjunction
}

var kinds []Kind

// Register adds a kind, whose properties are the defaults. The first is that of an index without USING. It must not run beside any other call.
func Register(kind Kind) { kinds = append(kinds, kind) }

// Kinds returns the registered kinds. The caller must not change the slice.
func Kinds() []Kind { return kinds }

// Named returns the kind that a word after USING names, with its default properties. The word is empty without USING.
func Named(word string) (Kind, error) {
	if word == "" {
		return kinds[0], nil
	}
	var names []string
	for _, kind := range kinds {
		if strings.EqualFold(word, kind.Name()) {
			return kind, nil
		}
		names = append(names, kind.Name())
	}
	return nil, fault.New(fault.ErrUnsupported, "the index type %q is not supported; the types are %s", word, fault.Listed(names, "and"))
}

// ResolveKind is the hindex.KindResolver of the registered kinds.
func ResolveKind(name string, stored hindex.Parameters) hindex.Kind {
	for _, kind := range kinds {
		if kind.Name() != name {
			continue
		}
		if restored, isValid := kind.Restore(stored); isValid {
			return restored
		}
	}
	return nil
}

// KindOf returns the kind of an index that was defined with Named, or read with ResolveKind.
func KindOf(d *hindex.Definition) Kind { return d.Kind.(Kind) }

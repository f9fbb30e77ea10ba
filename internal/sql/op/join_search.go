package op

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/expr"
)

// Search is a way to find the built rows that may match a probing row, in a join that has no keys.
type Search struct {
	// Probe and Build are expressions on each side's columns. Without a pattern, they are keys.
	Probe, Build []*expr.Expr
	NullsMatch   []bool
	// With a Pattern, one side has a text and the other what AsPatternTest gives for the pattern.
	Pattern       expr.PatternKind
	ProbesPattern bool
}

// Sought is the built side of a Search. It has neither field if that side has the texts.
type Sought struct {
	Keys     []*vector.Vector
	Patterns *expr.PatternSet
}

// builtSearch is a Search with what it has made of the built rows.
type builtSearch struct {
	Search
	Sought
	table *joinTable     // of Keys
	texts *vector.Vector // if it ProbesPattern
}

// prepareSearches makes none if a built row fails one of their expressions. Then every pair is tried, and the
// residual decides whether the error is reached: a CAST may stand behind a test that guards it.
func (s *Sides) prepareSearches(ctx context.Context) error {
	var searches []builtSearch
	size := 0
	for _, search := range s.Searches {
		built, err := s.prepareSearch(ctx, search, &size)
		if errors.Is(err, fault.ErrValue) {
			s.heldSearches.Release()
			return nil
		}
		if err != nil {
			return err
		}
		searches = append(searches, built)
	}
	s.searches = searches
	return nil
}

// prepareSearch adds what it holds to size.
func (s *Sides) prepareSearch(ctx context.Context, search Search, size *int) (built builtSearch, err error) {
	reserve := func(more int) error { return cmp.Or(ctx.Err(), s.heldSearches.Resize(*size+more)) }
	values, err := evaluateAll(ctx, search.Build, s.built, reserve)
	if err != nil {
		return built, err
	}
	*size += values.Size()
	built.Search = search
	switch {
	case search.ProbesPattern:
		built.texts = values.Columns[0]
	case search.Pattern != expr.NoPattern:
		built.Patterns, err = expr.NewPatternSet(search.Pattern, values.Columns, reserve)
		if err == nil {
			*size += built.Patterns.Size()
		}
	default:
		*size += joinTableRowSize * values.Len
		if err := reserve(0); err != nil {
			return built, err
		}
		built.Keys = values.Columns
		built.table, err = joinKeys{built.Keys, search.NullsMatch}.newTable(ctx, values.Len, s.Threads)
	}
	return built, err
}

// evaluateAll returns the values of some expressions in all rows of a batch of any size, which it reports as they grow.
func evaluateAll(ctx context.Context, exprs []*expr.Expr, all *vector.Batch, reserve func(bytes int) error) (*vector.Batch, error) {
	limits := tuning.From(ctx)
	values := vector.NewBatch(expr.Types(exprs))
	var computed projection
	for values.Len < all.Len {
		end := all.EndWithin(values.Len, min(all.Len, values.Len+limits.BatchRows), limits.BatchBytes)
		err := computed.each(ctx, exprs, all.CloneRange(values.Len, end), func(*vector.Batch) error {
			values.AppendRange(&computed.Batch, 0, computed.Len)
			return reserve(values.Size())
		})
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (s *Sides) tellSought(ctx context.Context) {
	if s.TellSought == nil || s.searches == nil {
		return
	}
	var sought []Sought
	for _, search := range s.searches {
		sought = append(sought, search.Sought)
	}
	s.TellSought(ctx, sought)
}

// startSearches reports whether the searches can serve the prober's batch.
func (p *prober) startSearches(ctx context.Context) bool {
	for i, s := range p.searchers {
		values := &p.searched[i]
		if values.evaluate(p.searches[i].Probe, p.batch) != nil || s.start(ctx, &values.Batch) != nil {
			return false
		}
	}
	return len(p.searchers) > 0
}

func (p *prober) finishSearches() {
	for _, s := range p.searchers {
		s.finish()
	}
}

// candidatesOf returns, ascending, the built rows that may match a row: all of them, or at least most.
func (p *prober) candidatesOf(row, most int) (_ []int32, areAll bool) {
	p.found, areAll = p.found[:0], true
	for _, s := range p.searchers {
		before := len(p.found)
		p.found = s.appendCandidates(p.found, row, most)
		areAll = areAll && len(p.found)-before < most
	}
	if len(p.found) > 1 {
		slices.Sort(p.found)
		p.found = slices.Compact(p.found)
	}
	return p.found, areAll
}

// eachFoundMatch is eachMatch through the searches.
func (p *prober) eachFoundMatch(ctx context.Context, out matchSink) error {
	for row := range p.batch.Len {
		candidates, _ := p.candidatesOf(row, math.MaxInt)
		if err := p.propose(ctx, int32(row), candidates, out); err != nil {
			return err
		}
	}
	return p.confirmCandidates(ctx, int32(p.batch.Len), out)
}

// propose adds a row's candidates to those that wait, and confirms each batch of them that fills.
func (p *prober) propose(ctx context.Context, row int32, candidates []int32, out matchSink) error {
	for _, built := range candidates {
		p.candidates.add(row, built)
		if len(p.candidates.probe) < p.batchRows {
			continue
		}
		if err := p.confirmCandidates(ctx, row, out); err != nil {
			return err
		}
	}
	return nil
}

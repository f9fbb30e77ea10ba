package ngram

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/index"
	"github.com/minisql/minisql/internal/sql/words"
)

// Predicate answers a search for needles, and equality, in any letter case.
func (k Kind) Predicate(key index.Subject, c index.Condition) *prune.Predicate {
	if !isAbout(key, c) {
		return nil
	}
	if c.Needles != nil {
		return k.longEnough(c.Needles)
	}
	if !c.Type.IsText() {
		return nil
	}
	return k.longEnough(c.In())
}

func isAbout(key index.Subject, c index.Condition) bool {
	return c.Tokens == nil && key.WithoutCase().Equals(c.WithoutCase())
}

// longEnough leaves out the needles that have no window.
func (k Kind) longEnough(p *prune.Predicate) *prune.Predicate {
	if p.Op != prune.In {
		return prune.Join(p.Op, p.Terms, k.longEnough)
	}
	if slices.ContainsFunc(p.Values, func(v types.Value) bool { return len(k.windowedParts(v.Text)) == 0 }) {
		return nil
	}
	return &prune.Predicate{Op: prune.In, Type: p.Type, Values: p.Values}
}

// windowedParts returns the parts of a needle, folded, that a matching text is sure to hold and that are long enough.
func (k Kind) windowedParts(needle string) (parts [][]byte) {
	for part := range bytes.FieldsFuncSeq([]byte(needle), words.IsUnsure) {
		if folded := words.AppendFolded(nil, part); len(folded) >= k.minLength {
			parts = append(parts, folded)
		}
	}
	return parts
}

// AnswersLike is true of an ngram index with the same minLength.
func (k Kind) AnswersLike(other index.Kind) bool { return other == k }

// WhyUnanswered tells a needle that is too short from none.
func (k Kind) WhyUnanswered(key index.Subject, conditions []index.Condition) string {
	if slices.ContainsFunc(conditions, func(c index.Condition) bool { return isAbout(key, c) }) {
		return fmt.Sprintf("a text that it would have to find is shorter than ngram.minLength, %d bytes", k.minLength)
	}
	return "the filter looks for no constant text in it"
}

// piecesOf returns some of a needle's keys. More would cost reads and rule out nothing further.
func (k Kind) piecesOf(needle string) (pieces []hindex.Key) {
	const mostPieces = 16
	var s sampler
	for _, part := range k.windowedParts(needle) {
		pieces = s.appendSample(pieces, part, k.minLength)
	}
	slices.Sort(pieces)
	pieces = slices.Compact(pieces)
	// The least are those that the most windows choose, and so the most common.
	return pieces[max(0, len(pieces)-mostPieces):]
}

// ProbeKeys returns the pieces of each needle.
func (k Kind) ProbeKeys(leaf *prune.Predicate, _ *types.Type) (index.ProbeKeys, bool) {
	texts := make(needleKeys, len(leaf.Values))
	for i, value := range leaf.Values {
		texts[i] = k.piecesOf(value.Text)
	}
	return texts, true
}

type needleKeys [][]hindex.Key

func (n needleKeys) Len() int { return len(n) }

func (n needleKeys) Swap(i, j int) { n[i], n[j] = n[j], n[i] }

func (n needleKeys) Probe(ctx context.Context, p *hindex.Probe, from, to int, budget int64, workers int) (bool, error) {
	return p.AddTexts(ctx, n[from:to], budget, workers)
}

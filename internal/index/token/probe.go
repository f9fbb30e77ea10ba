package token

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/index"
	"github.com/minisql/minisql/internal/sql/words"
)

// Predicate answers has_token, and equality in any letter case. A leaf of text has values that a text must have.
func (Kind) Predicate(key index.Subject, c index.Condition) *prune.Predicate {
	switch {
	case c.Tokens != nil && key.Spans(c.Subject):
		return ofTokens(c.Tokens, c.Value.Type)
	case !c.IsEquality():
		return nil
	case key.Spans(c.Subject):
		return ofEquals(c)
	case key.Spans(c.WithoutCase()) && !slices.ContainsFunc(c.Values, hasUnsure):
		return ofEquals(c)
	default:
		return nil
	}
}

func hasUnsure(value types.Value) bool { return strings.ContainsFunc(value.Text, words.IsUnsure) }

func ofTokens(tokens *words.Set, t *types.Type) *prune.Predicate {
	var terms []*prune.Predicate
	if t.Layout() == types.Bytes {
		texts := make([]types.Value, len(tokens.Values()))
		for i, text := range tokens.Values() {
			texts[i].Text = text
		}
		terms = append(terms, ofTexts(texts))
	}
	if !t.IsText() && t.Layout() != types.Nested && len(tokens.ValuesAs(t)) > 0 {
		terms = append(terms, &prune.Predicate{Op: prune.In, Type: t, Values: tokens.ValuesAs(t)})
	}
	for _, part := range t.Fields {
		terms = append(terms, ofTokens(tokens, part.Type))
	}
	return prune.Join(prune.Or, terms, func(term *prune.Predicate) *prune.Predicate { return term })
}

// ofTexts is nil if one of them has no word.
func ofTexts(texts []types.Value) *prune.Predicate {
	var folded []byte
	for _, text := range texts {
		folded = words.AppendFolded(folded[:0], []byte(text.Text))
		if first := words.Next(folded, 0); first.Start == first.End {
			return nil
		}
	}
	return &prune.Predicate{Op: prune.In, Type: types.Of(types.Varchar), Values: texts}
}

// ofEquals gives the values the type of the column, in which they were indexed.
func ofEquals(c index.Condition) *prune.Predicate {
	own := c.Value.Type
	if own.IsText() && c.Type.IsText() {
		return ofTexts(c.Values)
	}
	if own.IsText() || !hindex.CanIndex(own) {
		return nil
	}
	leaf := &prune.Predicate{Op: prune.In, Type: own}
	for _, value := range c.Values {
		narrowed, match := types.Narrow(value, c.Type, own)
		switch match {
		case types.MatchUnknown:
			return nil
		case types.MatchOne:
			leaf.Values = append(leaf.Values, narrowed)
		}
	}
	return leaf
}

// AnswersLike is false, since another index may span other columns.
func (Kind) AnswersLike(index.Kind) bool { return false }

// WhyUnanswered tells a value without a word from none.
func (Kind) WhyUnanswered(key index.Subject, conditions []index.Condition) string {
	if slices.ContainsFunc(conditions, func(c index.Condition) bool {
		return c.Needles == nil && key.Spans(c.Subject) && c.Value.Type.Layout() != types.Ints
	}) {
		return "a value that it would have to find has no letter or digit"
	}
	return "the filter tests none of its columns with has_token, = or IN"
}

// ProbeKeys returns a conjunction for each value.
func (Kind) ProbeKeys(leaf *prune.Predicate, _ *types.Type) (index.ProbeKeys, bool) {
	sought := make(conjunctions, len(leaf.Values))
	for i, value := range leaf.Values {
		if leaf.Type.IsText() {
			sought[i] = keysOfText(value.Text)
		} else {
			sought[i] = hindex.Conjunction{hindex.KeyOf(leaf.Type, value)}
		}
	}
	return sought, true
}

// keysOfText returns those that are likely to be the rarest. More would cost reads and rule out little.
func keysOfText(value string) (keys hindex.Conjunction) {
	const mostKeys = 4
	parts := partsOfValue(value)
	slices.SortFunc(parts, func(a, b []byte) int { return cmp.Or(cmp.Compare(rarity(b), rarity(a)), bytes.Compare(a, b)) })
	var chosen [][]byte
	for _, part := range parts {
		isImplied := slices.ContainsFunc(chosen, func(other []byte) bool { return bytes.Contains(other, part) })
		if !isImplied && len(chosen) < mostKeys {
			chosen = append(chosen, part)
			keys = append(keys, keyOf(part))
		}
	}
	return keys
}

// rarity is a guess: what tells people and things apart is long, and has a digit or an @.
func rarity(part []byte) int {
	if hasDigit(part) || bytes.IndexByte(part, '@') >= 0 {
		return 2 * len(part)
	}
	return len(part)
}

type conjunctions []hindex.Conjunction

func (c conjunctions) Len() int { return len(c) }

func (c conjunctions) Swap(i, j int) { c[i], c[j] = c[j], c[i] }

func (c conjunctions) Conjunctions() []hindex.Conjunction { return c }

func (c conjunctions) Probe(ctx context.Context, p *hindex.Probe, from, to int, budget int64, workers int) (bool, error) {
	return p.AddConjunctions(ctx, c[from:to], budget, workers)
}

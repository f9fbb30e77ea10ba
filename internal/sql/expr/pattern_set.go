package expr

import (
	"bytes"
	"math"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/base/substring"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/regex"
)

// PatternKind says how a pattern is read.
type PatternKind uint8

// The kinds of pattern.
const (
	NoPattern PatternKind = iota
	LikePattern
	RegexpPattern
	PlainPattern // a part of the text, as it is
)

// AsPatternTest takes apart a condition that is true only if a text matches a pattern that may vary.
// The pattern of a LIKE may be followed by its escape character.
func (e *Expr) AsPatternTest() (kind PatternKind, text *Expr, pattern []*Expr) {
	switch {
	case e.IsCall("like"):
		return LikePattern, e.Args[0], e.Args[1:]
	case e.IsCall("regexp_like"):
		return RegexpPattern, e.Args[0], e.Args[1:]
	case e.IsCall("starts_with"):
		return PlainPattern, e.Args[0], e.Args[1:]
	case e.Op == OpTest && e.Args[0].IsCall("strpos") && !e.isTrueOfZero():
		return PlainPattern, e.Args[0].Args[0], e.Args[0].Args[1:]
	default:
		return NoPattern, nil, nil
	}
}

// PatternSet tells, in one pass over a text, which rows of a column of patterns may match it.
type PatternSet struct {
	// Unfiltered are the rows that may match any text. Among them are invalid patterns, so that trying one gives its error.
	Unfiltered []int32

	kind    PatternKind
	columns []*vector.Vector
	finder  substring.Finder
	// ignoresCase says that needles and texts are folded.
	ignoresCase bool
}

// NewPatternSet keeps the columns, which are those of AsPatternTest's pattern. As it grows it tells proceed its size, and stops at an error.
func NewPatternSet(kind PatternKind, columns []*vector.Vector, proceed func(bytes int) error) (*PatternSet, error) {
	s := &PatternSet{kind: kind, columns: columns}
	s.ignoresCase = kind == RegexpPattern && anyIgnoresCase(columns[0])
	counts := substring.NewWindowCounts(columns[0].Size())
	count := func(leaf *prune.Predicate) {
		for _, value := range leaf.Values {
			for _, piece := range s.piecesOf(value.Text) {
				counts.Add(piece)
			}
		}
	}
	if err := s.eachPattern(proceed, func(_ int32, needles *prune.Predicate) { needles.Leaves(count) }); err != nil {
		return nil, err
	}
	err := s.eachPattern(proceed, func(row int32, needles *prune.Predicate) {
		chosen, cost := s.cheapest(needles, func(needle []byte) float64 {
			_, cost := counts.Rarest(needle)
			return cost
		})
		if math.IsInf(cost, 1) {
			s.Unfiltered = append(s.Unfiltered, row)
			return
		}
		for _, needle := range chosen {
			offset, _ := counts.Rarest(needle)
			s.finder.Add(needle, offset, row)
		}
	})
	s.finder.Finish()
	return s, err
}

func anyIgnoresCase(patterns *vector.Vector) bool {
	for row := range patterns.Len {
		if patterns.IsNull(row) || !bytes.Contains(patterns.Bytes(row), []byte("(?")) {
			continue
		}
		if parsed, err := regex.Parse(string(patterns.Bytes(row))); err == nil && ignoresCase(parsed) {
			return true
		}
	}
	return false
}

// eachPattern visits the rows without a NULL, each with what a text must hold to match it.
func (s *PatternSet) eachPattern(proceed func(bytes int) error, visit func(row int32, needles *prune.Predicate)) error {
	const rowsAtOnce = 256
	for row := range s.columns[0].Len {
		if !slices.ContainsFunc(s.columns, func(v *vector.Vector) bool { return v.IsNull(row) }) {
			visit(int32(row), s.needlesOf(row))
		}
		if row%rowsAtOnce != 0 {
			continue
		}
		if err := proceed(s.Size()); err != nil {
			return err
		}
	}
	return proceed(s.Size())
}

// Len returns the number of rows.
func (s *PatternSet) Len() int { return s.columns[0].Len }

// Size returns the bytes that the set holds besides its columns.
func (s *PatternSet) Size() int { return s.finder.Size() + 4*len(s.Unfiltered) }

func (s *PatternSet) needlesOf(row int) *prune.Predicate {
	switch pattern := s.columns[0].Bytes(row); s.kind {
	case LikePattern:
		return likeNeedles(pattern, s.columns[len(s.columns)-1].Bytes(row), len(s.columns) == 2)
	case RegexpPattern:
		return regexpNeedles(string(pattern))
	default:
		return anyNeedle(string(pattern))
	}
}

// piecesOf returns the parts of a needle that a matching text holds byte for byte, once both are folded if they have to be.
func (s *PatternSet) piecesOf(needle string) (pieces [][]byte) {
	if s.kind != RegexpPattern {
		return [][]byte{[]byte(needle)}
	}
	for text := range strings.FieldsFuncSeq(needle, func(r rune) bool { return r == utf8.RuneError }) {
		piece := []byte(text)
		if s.ignoresCase {
			piece = regex.AppendFolded(nil, piece)
		}
		pieces = append(pieces, piece)
	}
	return pieces
}

// cheapest returns some needles, of which every matching text holds one. If there are no such, the cost is infinite.
func (s *PatternSet) cheapest(p *prune.Predicate, costOf func(needle []byte) float64) (needles [][]byte, cost float64) {
	if p == nil {
		return nil, math.Inf(1)
	}
	for _, value := range p.Values {
		best, least := []byte(nil), math.Inf(1)
		for _, piece := range s.piecesOf(value.Text) {
			if its := costOf(piece); its < least {
				best, least = piece, its
			}
		}
		if best == nil || !slices.ContainsFunc(needles, func(other []byte) bool { return bytes.Equal(other, best) }) {
			needles, cost = append(needles, best), cost+least
		}
	}
	for i, term := range p.Terms {
		its, itsCost := s.cheapest(term, costOf)
		switch {
		case p.Op == prune.Or:
			needles, cost = append(needles, its...), cost+itsCost
		case i == 0 || itsCost < cost:
			needles, cost = its, itsCost
		}
	}
	return needles, cost
}

// AppendCandidates appends the rows, other than the unfiltered ones, that may match a text. They come in no order,
// and perhaps more than once. It may use buffer.
func (s *PatternSet) AppendCandidates(rows []int32, text []byte, buffer *[]byte) []int32 {
	if s.ignoresCase {
		*buffer = regex.AppendFolded((*buffer)[:0], text)
		text = *buffer
	}
	return s.finder.AppendOwners(rows, text)
}

// Test returns a condition that is true of every text that one of the patterns matches. The set must have no unfiltered rows.
func (s *PatternSet) Test(text *Expr) *Expr {
	match := func(v *vector.Vector, hits []int32) (n int) {
		var candidates []int32
		var buffer []byte
		for row := range v.Len {
			candidates = s.AppendCandidates(candidates[:0], v.Bytes(row), &buffer)
			if len(candidates) > 0 {
				hits[n] = int32(row)
				n++
			}
		}
		return n
	}
	return &Expr{Op: OpTest, Name: "may_match", Type: boolean, Args: []*Expr{text}, Span: text.Span, match: match, needles: sync.OnceValue(s.longestNeedles)}
}

// longestNeedles returns what an index is asked. That can only look for long needles, however rare a short one is.
func (s *PatternSet) longestNeedles() *prune.Predicate {
	unfolded := PatternSet{kind: s.kind}
	all := &prune.Predicate{Op: prune.In, Type: varchar}
	_ = s.eachPattern(func(int) error { return nil }, func(_ int32, needles *prune.Predicate) {
		longest, _ := unfolded.cheapest(needles, func(needle []byte) float64 { return math.Exp2(-float64(len(needle))) })
		for _, needle := range longest {
			all.Values = append(all.Values, types.Value{Text: string(needle)})
		}
	})
	return all
}

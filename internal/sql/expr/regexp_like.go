package expr

import (
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/base/substring"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/chars"
	"github.com/minisql/minisql/internal/sql/regex"
)

// compiledRegexps spares a column of patterns the work of compiling one for each row.
var compiledRegexps = sync.OnceValue(func() *memory.Cache[string, *regex.Regexp] {
	return memory.NewCache[string, *regex.Regexp](8 << 20)
})

// CompileRegexp compiles a pattern, or finds it among those that were compiled lately.
func CompileRegexp(pattern string) (*regex.Regexp, error) {
	if compiled, found := compiledRegexps().Get(pattern); found {
		return compiled, nil
	}
	compiled, err := regex.Compile(pattern)
	if err != nil {
		return nil, fault.New(fault.ErrValue, "in the regular expression, %v", err)
	}
	compiledRegexps().Put(pattern, compiled, len(pattern)+compiled.Size())
	return compiled, nil
}

// BindRegexpLike binds regexp_like, which with a constant pattern is a test that an index can serve.
func BindRegexpLike(c *Call) (*Expr, error) {
	if !c.Takes(0, AText, AText) {
		return nil, c.Mismatch()
	}
	return c.returnsPatternTest(func(parts [][]byte) (textPattern, error) {
		compiled, err := CompileRegexp(string(parts[0]))
		return regexpPattern{compiled, parts[0]}, err
	})
}

type regexpPattern struct {
	compiled *regex.Regexp
	source   []byte
}

func (p regexpPattern) matches(text []byte) bool { return p.compiled.Matches(text) }

// matcher searches all the rows' bytes at once for literals that a match must have, and runs an automaton on the rows that have one.
func (p regexpPattern) matcher() matcher {
	parsed, _ := regex.Parse(string(p.source)) // it has been compiled
	filter := newPrefilter(parsed)
	type scratch struct {
		*regex.Automaton
		folded []byte
	}
	scratches := sync.Pool{New: func() any { return &scratch{Automaton: p.compiled.NewAutomaton()} }}
	return func(v *vector.Vector, hits []int32) (n int) {
		s := scratches.Get().(*scratch)
		defer scratches.Put(s)
		for _, row := range filter.candidates(v, hits, &s.folded) {
			if s.Matches(v.Bytes(int(row))) {
				hits[n] = row
				n++
			}
		}
		return n
	}
}

// prefilter has some texts, of which every match holds one. Without any, it passes all rows.
type prefilter struct {
	needles [][]byte
	// ignoresCase says that they are sought in the text with its ASCII letters in lower case.
	ignoresCase bool
	// caseVariants are the characters outside ASCII that (?i) takes for letters of a needle. A row with one passes.
	caseVariants []string
}

func newPrefilter(re *syntax.Regexp) prefilter {
	s := prefilter{ignoresCase: ignoresCase(re)}
	needles := s.bestOf(analyse(re).needles())
	if needles == nil {
		return s
	}
	for letter, variant := range map[string]string{"k": "\u212a", "s": "\u017f"} {
		if s.ignoresCase && strings.Contains(strings.Join(needles, ""), letter) {
			s.caseVariants = append(s.caseVariants, variant)
		}
	}
	needles = append(needles, s.caseVariants...)
	slices.Sort(needles)
	for _, needle := range slices.Compact(needles) {
		s.needles = append(s.needles, []byte(needle))
	}
	return s
}

func ignoresCase(re *syntax.Regexp) bool {
	return re.Op == syntax.OpLiteral && re.Flags&syntax.FoldCase != 0 || slices.ContainsFunc(re.Sub, ignoresCase)
}

// bestOf returns the needles that are likely to pass the fewest rows, or nil if none are worth the search.
func (s *prefilter) bestOf(p *prune.Predicate) (needles []string) {
	const mostNeedles, leastLength = 8, 2
	if p == nil {
		return nil
	}
	for _, value := range p.Values {
		if at := strings.IndexFunc(value.Text, regex.IsLigature); s.ignoresCase && at >= 0 {
			ligature, _ := utf8.DecodeRuneInString(value.Text[at:])
			s.caseVariants = append(s.caseVariants, string(ligature))
		} else {
			needles = append(needles, s.longestPiece(value.Text))
		}
	}
	for _, term := range p.Terms {
		its := s.bestOf(term)
		switch {
		case p.Op == prune.Or && its == nil:
			return nil
		case p.Op == prune.Or:
			needles = append(needles, its...)
		case shortest(its) > shortest(needles):
			needles = its
		}
	}
	if len(needles) > mostNeedles || shortest(needles) < leastLength {
		return nil
	}
	return needles
}

func byLength(a, b string) int { return len(a) - len(b) }

func shortest(texts []string) int {
	if len(texts) == 0 {
		return 0
	}
	return len(slices.MinFunc(texts, byLength))
}

// longestPiece returns the longest part of a literal for which only one sequence of bytes can stand.
func (s *prefilter) longestPiece(literal string) string {
	pieces := strings.FieldsFunc(literal, func(r rune) bool {
		return r == utf8.RuneError || s.ignoresCase && r >= utf8.RuneSelf && unicode.SimpleFold(r) != r
	})
	piece := []byte(slices.MaxFunc(append(pieces, ""), byLength))
	if s.ignoresCase {
		chars.Lower.ConvertASCII(piece, piece)
	}
	return string(piece)
}

// candidates returns, in rows, those of v that hold a needle.
func (s *prefilter) candidates(v *vector.Vector, rows []int32, folded *[]byte) []int32 {
	rows = rows[:v.Len]
	if s.needles == nil {
		for row := range rows {
			rows[row] = int32(row)
		}
		return rows
	}
	data := v.Data
	if s.ignoresCase {
		*folded = vector.Resize(*folded, len(data))
		chars.Lower.ConvertASCII(*folded, data)
		data = *folded
	}
	clear(rows)
	for _, needle := range s.needles {
		substring.EachRowWith(needle, data, v.Offsets, func(row int) { rows[row] = 1 })
	}
	marked := rows[:0]
	for row, mark := range rows {
		if mark != 0 {
			marked = append(marked, int32(row))
		}
	}
	return marked
}

package expr

import (
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"

	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/regex"
)

// Needles returns a text operand, and what it must hold for the test e to be true or, if negated, false.
// A leaf of the predicate is an In whose meaning is that the text holds one of the values, perhaps in another
// letter case. In the values of a regular expression, U+FFFD also stands for an invalid byte.
func (e *Expr) Needles(negated bool) (text *Expr, needles *prune.Predicate) {
	switch {
	case e.Op == OpTest && e.Args[0].IsCall("strpos") && e.isTrueOfZero() == negated:
		return e.Args[0].soughtConstant()
	case negated:
		return nil, nil
	case e.IsCall("starts_with"):
		return e.soughtConstant()
	case e.Op == OpTest && e.Name == "like":
		return e.Args[0], likeNeedles([]byte(e.Values[0].Text), []byte(e.Values[len(e.Values)-1].Text), len(e.Values) == 2)
	case e.needles != nil:
		return e.Args[0], e.needles()
	case e.Op == OpTest && e.Name == "regexp_like":
		return e.Args[0], regexpNeedles(e.Values[0].Text)
	default:
		return nil, nil
	}
}

// isTrueOfZero needs a test of an integer.
func (e *Expr) isTrueOfZero() bool {
	zero := vector.New(e.Args[0].Type)
	zero.AppendInt(0)
	return e.match(zero, make([]int32, 1)) > 0
}

func (e *Expr) soughtConstant() (*Expr, *prune.Predicate) {
	if e.Args[1].Op != OpConstant {
		return nil, nil
	}
	return e.Args[0], anyNeedle(e.Args[1].Value.Text)
}

func anyNeedle(texts ...string) *prune.Predicate {
	if slices.Contains(texts, "") {
		return nil
	}
	p := &prune.Predicate{Op: prune.In, Type: varchar}
	for _, text := range texts {
		p.Values = append(p.Values, types.Value{Text: text})
	}
	return p
}

func likeNeedles(pattern, escape []byte, hasEscape bool) *prune.Predicate {
	compiled, err := compileLike(pattern, escape, hasEscape)
	if err != nil {
		return nil
	}
	return prune.Join(prune.And, slices.Concat(compiled...), func(piece []byte) *prune.Predicate { return anyNeedle(string(piece)) })
}

func regexpNeedles(pattern string) *prune.Predicate {
	parsed, err := regex.Parse(pattern)
	if err != nil {
		return nil
	}
	return analyse(parsed).needles()
}

// These bound the texts that are listed for a part of a regular expression.
const (
	mostSpellings = 32
	longestJoined = 1024
)

// matches is what is known of the texts that a part of a regular expression matches.
type matches struct {
	spellings []string         // all of them, if they are few
	required  *prune.Predicate // otherwise
}

func (m matches) needles() *prune.Predicate {
	if m.spellings != nil {
		return anyNeedle(m.spellings...)
	}
	return m.required
}

func analyse(re *syntax.Regexp) matches {
	switch re.Op {
	case syntax.OpLiteral:
		if re.Flags&syntax.FoldCase != 0 {
			return analyseFolded(re.Rune)
		}
		return matches{spellings: []string{string(re.Rune)}}
	case syntax.OpCharClass:
		return matches{spellings: spellingsOfClass(re.Rune)}
	case syntax.OpEmptyMatch, syntax.OpBeginLine, syntax.OpEndLine, syntax.OpBeginText, syntax.OpEndText, syntax.OpWordBoundary, syntax.OpNoWordBoundary:
		return matches{spellings: []string{""}}
	case syntax.OpCapture:
		return analyse(re.Sub[0])
	case syntax.OpRepeat:
		return analyseRepeat(re)
	case syntax.OpConcat:
		return inSequence(analyseAll(re.Sub))
	case syntax.OpAlternate:
		return anyOf(analyseAll(re.Sub))
	default:
		return matches{}
	}
}

func analyseAll(parts []*syntax.Regexp) (all []matches) {
	for _, part := range parts {
		all = append(all, analyse(part))
	}
	return all
}

func analyseRepeat(re *syntax.Regexp) matches {
	once := analyse(re.Sub[0])
	switch {
	case re.Min == 0 && re.Max == 1:
		return anyOf([]matches{once, {spellings: []string{""}}})
	case re.Min == 0:
		return matches{}
	case len(once.spellings) != 1 || len(once.spellings[0])*re.Min > longestJoined:
		return matches{required: once.needles()}
	}
	least := matches{spellings: []string{strings.Repeat(once.spellings[0], re.Min)}}
	if re.Max == re.Min {
		return least
	}
	return matches{required: least.needles()}
}

// analyseFolded takes a literal under (?i), in which one character of the text may match several, as ß does ss.
func analyseFolded(literal []rune) matches {
	var parts []matches
	done := 0
	for start := 0; start < len(literal); start++ {
		end := endOfLigatures(literal, start)
		if end > start {
			parts = append(parts, matches{spellings: []string{string(literal[done:start])}}, withLigatures(literal[start:end]))
			done, start = end, end-1
		}
	}
	return inSequence(append(parts, matches{spellings: []string{string(literal[done:])}}))
}

// endOfLigatures returns where the ligatures end that overlap from start on, or start if none is there.
func endOfLigatures(literal []rune, start int) (end int) {
	end = start
	for at := start; at == start || at < end; at++ {
		for _, l := range regex.LigaturesAt(literal[at:]) {
			end = max(end, at+l.Length)
		}
	}
	return end
}

func withLigatures(letters []rune) matches {
	const mostLetters = 4
	switch {
	case len(letters) > mostLetters:
		return matches{}
	case len(letters) == 0:
		return matches{spellings: []string{""}}
	}
	var ways []matches
	for _, l := range append(regex.LigaturesAt(letters), regex.Ligature{Character: letters[0], Length: 1}) {
		first := matches{spellings: []string{string(l.Character)}}
		ways = append(ways, inSequence([]matches{first, withLigatures(letters[l.Length:])}))
	}
	return anyOf(ways)
}

// spellingsOfClass takes the pairs of a class's first and last characters. It returns nil unless those are few.
func spellingsOfClass(ranges []rune) (spellings []string) {
	const most = 4
	for pair := range slices.Chunk(ranges, 2) {
		for r := pair[0]; r <= pair[1] && r <= unicode.MaxRune; r++ {
			if len(spellings) == most {
				return nil
			}
			spellings = append(spellings, string(r))
		}
	}
	return spellings
}

func anyOf(branches []matches) matches {
	var all []string
	for _, branch := range branches {
		all = append(all, branch.spellings...)
		if branch.spellings == nil || len(all) > mostSpellings {
			return matches{required: prune.Join(prune.Or, branches, matches.needles)}
		}
	}
	return matches{spellings: all}
}

// inSequence joins the spellings of neighbours for as long as they stay few.
func inSequence(parts []matches) matches {
	var runs []matches
	for _, part := range parts {
		last := len(runs) - 1
		canJoin := last >= 0 && runs[last].spellings != nil && part.spellings != nil && len(runs[last].spellings[0]) < longestJoined
		if !canJoin || len(runs[last].spellings)*len(part.spellings) > mostSpellings {
			runs = append(runs, part)
			continue
		}
		var joined []string
		for _, start := range runs[last].spellings {
			for _, end := range part.spellings {
				joined = append(joined, start+end)
			}
		}
		runs[last].spellings = joined
	}
	if len(runs) == 1 {
		return runs[0]
	}
	return matches{required: prune.Join(prune.And, runs, matches.needles)}
}

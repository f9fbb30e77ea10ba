package ngram

import (
	"math/rand/v2"
	"regexp/syntax"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/index/keys"
	"github.com/minisql/minisql/internal/sql/expr"
	"github.com/minisql/minisql/internal/sql/function"
	"github.com/minisql/minisql/internal/sql/plan"
	"github.com/minisql/minisql/internal/sql/words"
)

func TestSampleIsTheLeastOfEachWindow(t *testing.T) {
	text := []byte(strings.Repeat("the quick brown fox jumps over it, ", 3))
	for minLength := 8; minLength <= 64; minLength++ {
		var want []hindex.Key
		for start := 0; start+minLength <= len(text); start++ {
			var window []hindex.Key
			for at := start; at+pieceLength <= start+minLength; at++ {
				window = new(sampler).appendSample(window, text[at:at+pieceLength], pieceLength)
			}
			want = append(want, slices.Min(window))
		}
		if got := new(sampler).appendSample(nil, text, minLength); !slices.Equal(got, slices.Compact(want)) {
			t.Fatalf("minLength %d: got %d keys", minLength, len(got))
		}
	}
}

var varchar = types.Of(types.Varchar)

func patternTest(name, pattern string, lowered bool) (*expr.Expr, error) {
	operand := expr.Column(0, "c", varchar, fault.Span{})
	if lowered {
		operand = function.Known("lower", operand)
	}
	args := []*expr.Expr{operand, expr.Constant(varchar, types.Value{Text: pattern}, fault.Span{})}
	if name == "like" {
		args = append(args, expr.Constant(varchar, types.Value{Text: "!"}, fault.Span{}))
	}
	return function.Call(name, fault.Span{}, args...)
}

func show(p *prune.Predicate) string {
	if p == nil {
		return "anything"
	}
	var parts []string
	for _, value := range p.Values {
		parts = append(parts, value.Text)
	}
	for _, term := range p.Terms {
		parts = append(parts, "("+show(term)+")")
	}
	if p.Op == prune.And {
		return strings.Join(parts, " ")
	}
	return strings.Join(parts, "|")
}

func TestNeedlesOfRegularExpressions(t *testing.T) {
	for pattern, want := range map[string]string{
		`^abc\b(de)f$`:     "abcdef",
		`abc1|abd2`:        "abc1|abd2",
		`(x)?ab\d+cd*e{3}`: "(xab|ab) (c) (eee)",
		`(ab.c|d)+`:        "((ab) (c))|(d)",
		`ab|.`:             "anything",
		`(ab)*`:            "anything",
		`a[-_]b`:           "a-b|a_b",
	} {
		test, err := patternTest("regexp_like", pattern, false)
		if err != nil {
			t.Fatal(err)
		}
		if _, needles := test.Needles(false); show(needles) != want {
			t.Errorf("%s: got %s, want %s", pattern, show(needles), want)
		}
	}
}

// instanceOf returns a text that a regular expression is likely to match.
func instanceOf(re *syntax.Regexp, random *rand.Rand) (text string) {
	switch re.Op {
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			for n := random.IntN(3); n > 0 && re.Flags&syntax.FoldCase != 0; n-- {
				r = unicode.SimpleFold(r)
			}
			text += strings.ReplaceAll(string(r), "\ufffd", "\xe2")
		}
	case syntax.OpCharClass:
		if len(re.Rune) > 0 {
			text = string(re.Rune[random.IntN(len(re.Rune))])
		}
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		text = []string{"x", "İ", "\x80"}[random.IntN(3)]
	case syntax.OpAlternate:
		text = instanceOf(re.Sub[random.IntN(len(re.Sub))], random)
	case syntax.OpStar, syntax.OpQuest, syntax.OpPlus, syntax.OpRepeat:
		for range re.Min + random.IntN(3) {
			text += instanceOf(re.Sub[0], random)
		}
	default:
		for _, part := range re.Sub {
			text += instanceOf(part, random)
		}
	}
	return text
}

func mayHold(n Kind, p *prune.Predicate, pieces []hindex.Key) bool {
	holds := func(term *prune.Predicate) bool { return mayHold(n, term, pieces) }
	switch {
	case p == nil:
		return true
	case p.Op == prune.Or:
		return slices.ContainsFunc(p.Terms, holds)
	case p.Op == prune.And:
		return !slices.ContainsFunc(p.Terms, func(term *prune.Predicate) bool { return !holds(term) })
	}
	return slices.ContainsFunc(p.Values, func(needle types.Value) bool {
		return !slices.ContainsFunc(n.piecesOf(needle.Text), func(piece hindex.Key) bool { return !slices.Contains(pieces, piece) })
	})
}

// FuzzNeedles holds the index to the matcher: a text that passes a test has the pieces that the test requires.
func FuzzNeedles(f *testing.F) {
	for i, pattern := range []string{
		"%abcdefghij%", "abcd!%efgh_ijklmnopq%", "\x82\xacabcdefgh", "straße-İstanbul-ſK", `(?i)secret-key-ς\d+`, `abcdefgh(ij|kl)?mnopqrst|uvwxyz0123`,
		`(abcd){2,3}[xy]\x{FFFD}efghijkl`, `(?i:abcdefgh)\bijkl[^a]+$`, `(a|b|c|d)(e|f|g)(h|i|j)klmnopqr`,
	} {
		f.Add(pattern, "\xe2", uint64(i))
	}
	f.Fuzz(func(t *testing.T, pattern, filler string, seed uint64) {
		if len(pattern) > 200 {
			return
		}
		random := rand.New(rand.NewPCG(seed, 0))
		texts := vector.New(varchar)
		for _, text := range []string{pattern, strings.ToUpper(pattern), strings.NewReplacer("%", filler, "_", "é", "!%", "%").Replace(pattern)} {
			texts.AppendBytes([]byte(text))
			texts.AppendBytes([]byte(filler + text + filler))
		}
		if parsed, err := syntax.Parse(pattern, syntax.Perl); err == nil {
			for range 4 {
				texts.AppendBytes([]byte(instanceOf(parsed, random)))
				texts.AppendBytes([]byte(filler + instanceOf(parsed, random)))
			}
		}
		n := Kind{8 + random.IntN(3)}
		for _, function := range []string{"like", "regexp_like", "starts_with"} {
			if test, err := patternTest(function, pattern, random.IntN(3) == 0); err == nil {
				checkNeedles(t, n, test, texts)
			}
		}
	})
}

func checkNeedles(t *testing.T, n Kind, test *expr.Expr, texts *vector.Vector) {
	column := plan.Column{Name: "c", Type: varchar}
	placed := keys.OfColumn(&hindex.Definition{Kind: n}, column).On(&plan.Scan{Columns: []plan.Column{column}})
	predicate := keys.Predicate(test, []*keys.Placed{placed})
	rows, err := new(expr.Evaluator).Select(test, &vector.Batch{Len: texts.Len, Columns: []*vector.Vector{texts}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows {
		text := texts.Bytes(int(row))
		pieces := new(sampler).appendSample(nil, words.AppendFolded(nil, text), n.minLength)
		if !mayHold(n, predicate, pieces) {
			t.Fatalf("%s is true of %q, which lacks %q", test, text, show(predicate))
		}
	}
}

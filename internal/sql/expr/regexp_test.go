package expr

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/regex"
)

func randomRegexp(random *rand.Rand) string {
	return randomJoin(random, 5,
		"a", "ab", "AB", "bk", "sa", "ss", "st", "ß", "é", "語", `\x{212a}`, `\x{fffd}`, "1", " ", `\n`, ".", `\w`, `\pL`, "[ab]", "[aß]", "[^a]",
		"(ab|k1)", "(?i:ba)", "*", "+", "?", "{2}", "{1,2}", "{2,}", "|", "^", "$", `\b`, `\B`, `\z`, "(?i)", "(?i)", "(?m)", "(?s)", `[^\x00-\x{10ffff}]`)
}

// holdsNeedles goes by simple letter case, as an ngram index does.
func holdsNeedles(text string, p *prune.Predicate) bool {
	simplest := func(text string) string { return strings.ToLower(strings.ToUpper(text)) }
	switch {
	case p == nil:
		return true
	case p.Op == prune.Or:
		return slices.ContainsFunc(p.Terms, func(term *prune.Predicate) bool { return holdsNeedles(text, term) })
	case p.Op == prune.And:
		return !slices.ContainsFunc(p.Terms, func(term *prune.Predicate) bool { return !holdsNeedles(text, term) })
	default:
		return slices.ContainsFunc(p.Values, func(v types.Value) bool { return strings.Contains(simplest(text), simplest(v.Text)) })
	}
}

// checkShortcuts holds the prefilter, the automaton and the needles to a plain search.
func checkShortcuts(t *testing.T, pattern string, v *vector.Vector) {
	t.Helper()
	compiled, err := regex.Compile(pattern)
	if err != nil {
		return
	}
	hits := make([]int32, v.Len)
	hits = hits[:regexpPattern{compiled, []byte(pattern)}.matcher()(v, hits)]
	needles := regexpNeedles(pattern)
	for row := range v.Len {
		want := compiled.Matches(v.Bytes(row))
		if slices.Contains(hits, int32(row)) != want {
			t.Fatalf("%s on %q should be %t", pattern, v.Bytes(row), want)
		}
		if want && !holdsNeedles(string(v.Bytes(row)), needles) {
			t.Fatalf("%s matches %q, which lacks its needles", pattern, v.Bytes(row))
		}
	}
}

func TestRegexpShortcutsLoseNoMatch(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 6000 {
		checkShortcuts(t, randomRegexp(random), randomTexts(random, 60))
	}
}

func TestNeedlesOfRepeatsAndLigatures(t *testing.T) {
	for _, c := range []struct {
		pattern           string
		matched, ruledOut []string
	}{
		{`ax{2,3}b`, []string{"axxb", "axxxb"}, []string{"axb"}},
		{`a(xy){2,}b`, []string{"axyxyb", "axyxyxyxyb"}, []string{"axyb"}},
		{`ax{2}b`, []string{"axxb"}, []string{"axb", "axxxb"}},
		{`ax{0,2}b`, []string{"ab", "axb", "axxb"}, []string{"ax"}},
		{`ax?b`, []string{"ab", "axb"}, []string{"axxb"}},
		{`a[xy]{2,3}b`, []string{"axyb", "ayxyb"}, []string{"ab"}},
		{`(?i)strasse`, []string{"Straße", "STRASSE", "ﬆraẞe"}, []string{"strase"}},
		{`(?i)office`, []string{"Office", "oﬃce", "oﬀice", "ofﬁce"}, []string{"ofice"}},
		{`(?i)affffffb`, []string{"afﬀﬀfb"}, []string{"affffff"}},
	} {
		compiled, err := regex.Compile(c.pattern)
		if err != nil {
			t.Fatal(err)
		}
		needles, texts := regexpNeedles(c.pattern), vector.New(varchar)
		for _, text := range c.matched {
			texts.AppendBytes([]byte(text))
			if !compiled.Matches([]byte(text)) || !holdsNeedles(text, needles) {
				t.Errorf("%s loses %q", c.pattern, text)
			}
		}
		checkShortcuts(t, c.pattern, texts)
		for _, text := range c.ruledOut {
			if holdsNeedles(text, needles) {
				t.Errorf("the needles of %s do not rule out %q", c.pattern, text)
			}
		}
	}
}

func TestOnlyKAndSHaveCaseVariantsOutsideASCII(t *testing.T) {
	for letter := range rune(utf8.RuneSelf) {
		for variant := unicode.SimpleFold(letter); variant != letter; variant = unicode.SimpleFold(variant) {
			if variant >= utf8.RuneSelf && variant != '\u212a' && variant != '\u017f' {
				t.Errorf("%q is joined with %q", letter, variant)
			}
		}
	}
}

func FuzzRegexpLike(f *testing.F) {
	f.Add(`(?i)\bask[0-9]+$`, "A\u017f\u212a12")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		v := vector.New(varchar)
		for _, row := range []string{text[:len(text)/2], text[len(text)/2:], text} {
			v.AppendBytes([]byte(row))
		}
		checkShortcuts(t, pattern, v)
	})
}

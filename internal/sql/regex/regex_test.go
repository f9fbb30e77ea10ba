package regex

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func mustCompile(t *testing.T, pattern string) *Regexp {
	t.Helper()
	re, err := Compile(pattern)
	if err != nil {
		t.Fatalf("%s: %v", pattern, err)
	}
	return re
}

// marked writes each match as «all|group 1|group 2», with ∅ for a group that took no part.
func marked(re *Regexp, text string) string {
	var out strings.Builder
	done := 0
	for match := range re.All([]byte(text)) {
		groups := slices.Repeat([]string{"∅"}, 1+re.Groups())
		for group := range groups {
			if part, tookPart := match.Group([]byte(text), group); tookPart {
				groups[group] = string(part)
			}
		}
		out.WriteString(text[done:match[0]] + "«" + strings.Join(groups, "|") + "»")
		done = match[1]
	}
	return out.String() + text[done:]
}

// The answers are those of the Joni in Trino 434.
func TestMatchesAsTrino(t *testing.T) {
	for _, c := range []struct{ pattern, text, want string }{
		{`\bcafé\b`, "un café noir", "un «café» noir"},
		{`\bcaf\b`, "un café", "un café"},
		{`\Bé`, "café é", "caf«é» é"},
		{`\b`, "日本 a_1½", "«»日本«» «»a_1½«»"},
		{`\w+`, "naïve_1", "«na»ï«ve_1»"},
		{`\W`, "aé", "a«é»"},
		{`\d+`, "1٢3", "«1»٢«3»"},
		{`\s`, "a\v\u00a0\u0085 ", "a«\v»\u00a0\u0085« »"},
		{`\S+`, "a\vb\u00a0c", "«a»\v«b\u00a0c»"},
		{"c$", "abc\n", "ab«c»\n"},
		{"c$", "abc\n\n", "abc\n\n"},
		{"c$", "abc\r\n", "abc\r\n"},
		{"$", "a\n", "a«»\n«»"},
		{`c\Z`, "abc\n", "ab«c»\n"},
		{`c\z`, "abc\n", "abc\n"},
		{`\Aa`, "aa", "«a»a"},
		{"^a", "a\na", "«a»\na"},
		{"(?m)^", "a\nb\n", "«»a\n«»b\n"},
		{"(?m)$", "a\r\nb\n", "a\r«»\nb«»\n«»"},
		{".+", "a\r\u2028\nb", "«a\r\u2028»\n«b»"},
		{"(?s).+", "a\nb", "«a\nb»"},
		{"[a-z&&[^b]]+", "abc", "«a»b«c»"},
		{"[a[0-9]]+", "a1[]", "«a1»[]"},
		{"[^a[^b]]", "abc", "a«b»c"},
		{`[\w&&\D&&[^_]]+`, "a1_b", "«a»1_«b»"},
		{"[]a]+", "]a", "«]a»"},
		{"[^]a]", "]ab", "]a«b»"},
		{"[a-]+", "a-b", "«a-»b"},
		{"[a-c-]+", "b-d", "«b-»d"},
		{"[--/]+", "-./", "«-./»"},
		{`[\w.-]+`, "a.b-c d", "«a.b-c» «d»"},
		{`[\b]`, "b\b", "b«\b»"},
		{"[a&b]+", "a&b", "«a&b»"},
		{"[&&a]", "a&", "a&"},
		{"[[:alpha:]]+", "é1", "«é»1"},
		{"[[:^digit:]]+", "a٢b", "«a»٢«b»"},
		{"[[:punct:]]", "$¿!", "$«¿»«!»"},
		{"[[:upper:][:space:]]+", "É\u00a0a", "«É\u00a0»a"},
		{`\p{Alpha}+`, "aé1", "«aé»1"},
		{`\p{lower}`, "Éé", "É«é»"},
		{`\pL\PL`, "é1", "«é1»"},
		{`\p{Han}+`, "a日本", "a«日本»"},
		{`[\P{L}]`, "a1", "a«1»"},
		{`\p{XDigit}+`, "fg", "«f»g"},
		{"(?i)é", "É", "«É»"},
		{"(?i)k", "\u212a", "«\u212a»"},
		{"(?i)σ", "Σς", "«Σ»«ς»"},
		{"(?i)straße", "STRASSE", "«STRASSE»"},
		{"(?i)strasse", "Straße", "«Straße»"},
		{"(?i)^[ß]$", "SS", "«SS»"},
		{"(?i)office", "oﬃce", "«oﬃce»"},
		{"(?i)i", "İıI", "İı«I»"},
		{`(?i)\p{Lu}`, "aB", "a«B»"},
		{`(?i)[\p{Lu}]`, "aB", "«a»«B»"},
		{`(?i)\w`, "\u212a", "\u212a"},
		{"(?i)[^a]", "Ab", "A«b»"},
		{"(?i)ss?", "ß", "ß"},
		{"a(?i)b|c", "C aC", "C «aC»"},
		{"(a(?i)b)c", "aBC aBc", "aBC «aBc|aB»"},
		{"(?i:a)b", "AB Ab", "AB «Ab»"},
		{"(?i)a(?-i)b", "AB Ab", "AB «Ab»"},
		{"(?x) a b + # c\n [ ]", "abb ", "«abb »"},
		{`(?x)a\ b`, "a b", "«a b»"},
		{"a(?#b)+", "aa", "«aa»"},
		{`\Qa.b\E+`, "a.bb axb", "«a.bb» axb"},
		{`\Q(a`, "(a", "«(a»"},
		{`\x41\u00e9\x{1F600}\101\0\cJ\e`, "Aé😀A\u0000\n\u001b", "«Aé😀A\u0000\n\u001b»"},
		{`\v`, "\n\v", "\n«\v»"},
		{`\<a\>`, "<a>", "«<a>»"},
		{"a{,2}", "aa{,2}", "a«a{,2}»"},
		{"a{x}]", "a{x}]", "«a{x}]»"},
		{"a{2}{2}", "aaaaa", "«aaaa»a"},
		{"a{2,3}?", "aaaaa", "«aa»«aa»a"},
		{"a{1001}", "aaa", "aaa"},
		{"a*", "baac", "«»b«aa»«»c«»"},
		{"", "aé", "«»a«»é«»"},
		{"a|", "ab", "«a»«»b«»"},
		{`\d*`, "12é3", "«12»«»é«3»«»"},
		{"(a*)*", "aab", "«aa|»«|»b«|»"},
		{"(a*)+", "aa", "«aa|»«|»"},
		{"(a*|b)*", "aab", "«aa|»«|»b«|»"},
		{"(|a)*", "aa", "«|»a«|»a«|»"},
		{"(a|)+b", "aab", "«aab|»"},
		{"(?:a+?)*", "aa", "«a»«a»«»"},
		{"(?:a*)*?b", "aab", "«aab»"},
		{"(a)|(b)", "ab", "«a|a|∅»«b|∅|b»"},
		{"(?:(a)|b)*", "ab", "«ab|a»«|∅»"},
		{"(?<x>a)(b)(?'y'c)", "abc", "«abc|a|b|c»"},
		{"(a|ab)(c|bcd)", "abcd", "«abcd|a|bcd»"},
		{"(a?){3}", "a", "«a|»«|»"},
	} {
		re := mustCompile(t, c.pattern)
		if got := marked(re, c.text); got != c.want {
			t.Errorf("%s: got %q, want %q", c.pattern, got, c.want)
		}
		if want := c.want != c.text; re.NewAutomaton().Matches([]byte(c.text)) != want {
			t.Errorf("%s on %q: the automaton should say %t", c.pattern, c.text, want)
		}
	}
}

func TestRefusalsNameTheConstruct(t *testing.T) {
	for pattern, want := range map[string]string{
		`é(?=a)`:                          "look-ahead is not supported: `(?=` at character 2",
		`(?<!a)`:                          "look-behind",
		`(?>a)`:                           "an atomic group",
		`a*+`:                             "a possessive repeat",
		`a{2}+`:                           "a possessive repeat",
		`(a)\1`:                           "a back-reference",
		`(?<n>a)\k<n>`:                    "a back-reference",
		`\G`:                              "`\\G`",
		`\h`:                              "`\\h`",
		`[\R]`:                            "`\\R`",
		`[\Qa\E]`:                         "`\\Q`",
		`(?U)a`:                           "`(?U`",
		`\xe9`:                            `written \x{e9}`,
		`\ud83d`:                          "invalid code",
		`[\pL]`:                           "without braces",
		`\p{IsLatin}`:                     "this character property",
		`[[:latin:]]`:                     "invalid POSIX class",
		`[a-z-_]`:                         "a dash right after a range",
		`[\w-.]`:                          "a dash beside a class",
		`[z-a]`:                           "invalid character class range",
		`(^|a){2}`:                        "a count on a part",
		`(?<n>a)(?<n>b)`:                  "a second group",
		`(?<1>a)`:                         "invalid name",
		`a{3,2}`:                          "invalid repeat count",
		`a{99999999999999999999}`:         "over 100000",
		`((a{999}){999}){999}`:            "more than 2097152 parts",
		`(?:(?:){99999}){99999}`:          "more than 2097152 parts",
		`*`:                               "missing argument",
		`(a`:                              "missing closing )",
		`a)`:                              "unexpected )",
		`[a`:                              "missing closing ]",
		`a\`:                              "trailing backslash",
		"a\xff":                           "invalid UTF-8",
		strings.Repeat("(", 2000):         "levels of nesting",
		strings.Repeat("[", 2000):         "levels of nesting",
		"a" + strings.Repeat("{2}", 2000): "levels of nesting",
	} {
		if _, err := Compile(pattern); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30s: got %v, want %s", pattern, err, want)
		}
	}
}

func randomJoin(random *rand.Rand, most int, pieces ...string) string {
	var text strings.Builder
	for range random.IntN(most + 1) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func checkMatchersAgree(t *testing.T, pattern string, re *Regexp, a *Automaton, text []byte) {
	t.Helper()
	other, from, count := newLockstep(re.program, text, re.slots), 0, 0
	for match := range re.All(text) {
		if got := other.find(from); !slices.Equal(got, match) {
			t.Fatalf("%s on %q: %v in lockstep, but %v", pattern, text, got, match)
		}
		from = max(match[1], match[0]+widthAt(text, match[0]))
		count++
	}
	withoutGroups := newLockstep(re.program, text, 2).find(0)
	if other.find(from) != nil || (withoutGroups != nil) != (count > 0) || a.Matches(text) != (count > 0) {
		t.Fatalf("%s on %q: the matchers differ after %d matches", pattern, text, count)
	}
}

func TestMatchersAgree(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := strings.Fields(`a b ab é . [^a] \x{fffd} \n (a|) (a|ab) (b*) (?:a??|(b)) ( ) | * + ? *? {2} {0,2} ^ $ \b \B \z (?m) (?i) ss`)
	for range 8000 {
		pattern := randomJoin(random, 7, pieces...)
		re, err := Compile(pattern)
		if err != nil {
			continue
		}
		a := re.NewAutomaton()
		for range 10 {
			checkMatchersAgree(t, pattern, re, a, []byte(randomJoin(random, 7, "a", "a", "b", "é", "ß", " ", "\n", "\xc3")))
		}
	}
}

// Both matchers are given patterns that mean the same to Go, with texts on each side of the backtracker's bound.
func TestLongTextsMatchAsInGo(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, pattern := range []string{`(a+)(b|ab)+c`, `((a|aa)+)+b{3}`, `(a.*?c)b`} {
		for _, pieces := range []int{100, mostVisits / 2} {
			text := []byte(strings.Repeat("a", pieces) + randomJoin(random, 2000, "a", "b", "c"))
			var got [][]int
			for match := range mustCompile(t, pattern).All(text) {
				got = append(got, slices.Clone(match))
			}
			if want := regexp.MustCompile(pattern).FindAllSubmatchIndex(text, -1); len(want) == 0 || !slices.EqualFunc(got, want, slices.Equal) {
				t.Errorf("%s: %d matches, and Go has %d", pattern, len(got), len(want))
			}
		}
	}
}

func TestAutomatonWithMoreStatesThanFit(t *testing.T) {
	const pattern = "a[ab]{14}$"
	re, random := mustCompile(t, pattern), rand.New(rand.NewPCG(5, 6))
	a := re.NewAutomaton()
	for range 300 {
		checkMatchersAgree(t, pattern, re, a, []byte(randomJoin(random, 200, "a", "b")))
	}
	if a.size <= mostAutomatonBytes {
		t.Error("the automaton had room for every state")
	}
}

func FuzzMatchers(f *testing.F) {
	f.Add(`(?i)\b([a-z&&[^b]]*|ß)+\Q.\E$`, "Ass.\n")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		if re, err := Compile(pattern); err == nil && len(re.instructions) < 1000 {
			checkMatchersAgree(t, pattern, re, re.NewAutomaton(), []byte(text))
		}
	})
}

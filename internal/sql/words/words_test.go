package words

import (
	"hash/crc32"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/words/wordstest"
)

func textsOf(texts ...string) *vector.Vector {
	v := vector.New(types.Of(types.Varchar))
	for _, text := range texts {
		v.AppendBytes([]byte(text))
	}
	return v
}

func TestTextHasAValueAsWholeWords(t *testing.T) {
	for value, c := range map[string]struct{ in, notIn []string }{
		"4100123":   {[]string{"ORD-4100123.pdf", "4100123", "id_4100123", "订单4100123号"}, []string{"41001234", "x4100123", "é4100123", ""}},
		"192.0.2.1": {[]string{"ip=192.0.2.1:80", "192.0.2.15 192.0.2.1."}, []string{"192.0.2.15", "1192.0.2.1"}},
		" ann@example.com ": {
			[]string{"<ANN@Example.com>.", "mailto:ann@example.com", "to=ann%40example.com", `a\nann\u0040example.com`, `\\tann%40example.com`, "ann%2540example.com", "...ann@example.com-"},
			[]string{"jo.ann@example.com", "joann@example.com", "jo+ann@example.com", "ann@example.com.au", "ann@example.com-a.org", "ann%25252540example.com"},
		},
		"Zoë":   {[]string{"ZOË's", "zo%C3%AB", `Zo\u00eb`, "\xffzoë\xff"}, []string{"Zoe", "Zoëy", "Zoë\u0301"}},
		"小明":    {[]string{"王小明在家"}, []string{"小 明"}},
		"a%40b": {[]string{"A%40B"}, []string{"a@b"}},
		"+49 1": {[]string{"tel+49 1"}, []string{"+49 15"}},
		"\xa9":  {[]string{"a\xa9"}, []string{"é"}},
	} {
		set := NewSet(value)
		for _, text := range slices.Concat(c.in, c.notIn) {
			if got := len(set.Matches(textsOf(text))) > 0; got != slices.Contains(c.in, text) {
				t.Errorf("%q in %q: got %t", value, text, got)
			}
		}
	}
}

func TestLettersAreThoseOfTheFormat(t *testing.T) {
	var classes []byte
	for r := range unicode.MaxRune {
		classes = append(classes, byte(classOf(FoldRune(r))))
	}
	if sum := crc32.ChecksumIEEE(classes); sum != 0x1429ff0d {
		t.Errorf("the classes have changed: %#x", sum)
	}
}

var (
	percentEscape = regexp.MustCompile(`%[[:xdigit:]]{2}`)
	jsonEscape    = regexp.MustCompile(`\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}|\\u[[:xdigit:]]{4}|\\["\\/bfnrt]`)
)

func hexValue(digits string) uint16 {
	n, _ := strconv.ParseUint(digits, 16, 16)
	return uint16(n)
}

func unescapeJSON(escape string) string {
	if escape[1] != 'u' {
		return strings.NewReplacer("b", "\b", "f", "\f", "n", "\n", "r", "\r", "t", "\t").Replace(escape[1:])
	}
	var units []uint16
	for _, digits := range strings.Split(escape, `\u`)[1:] {
		units = append(units, hexValue(digits))
	}
	return string(utf16.Decode(units))
}

func slowForms(text string, layers int) []string {
	if layers == 0 {
		return []string{text}
	}
	withoutPercent := percentEscape.ReplaceAllStringFunc(text, func(escape string) string { return string([]byte{byte(hexValue(escape[1:]))}) })
	withoutJSON := jsonEscape.ReplaceAllStringFunc(text, unescapeJSON)
	forms := slices.Concat([]string{text}, slowForms(withoutPercent, layers-1), slowForms(withoutJSON, layers-1))
	slices.Sort(forms)
	return slices.Compact(forms)
}

// slowCharacters gives each invalid byte a negative number.
func slowCharacters(text string) (characters []rune) {
	for at, r := range text {
		if _, size := utf8.DecodeRuneInString(text[at:]); r == utf8.RuneError && size == 1 {
			r = -rune(text[at])
		}
		characters = append(characters, unicode.ToLower(unicode.ToUpper(r)))
	}
	return characters
}

func slowIsLetter(r rune) bool {
	return unicode.In(r, unicode.L, unicode.N, unicode.M) && !unicode.In(r, unicode.Han, unicode.Thai, unicode.Variation_Selector)
}

func slowHolds(text, value []rune) bool {
	at := func(i int) rune {
		if i < 0 || i >= len(text) {
			return ' '
		}
		return text[i]
	}
	goesOn := func(edge, step int, joiners string) bool {
		isJoined := slices.Contains(value, '@') && strings.ContainsRune(joiners, at(edge+step)) && slowIsLetter(at(edge+2*step))
		return slowIsLetter(at(edge)) && (slowIsLetter(at(edge+step)) || isJoined)
	}
	for start := 0; start+len(value) <= len(text); start++ {
		if slices.Equal(text[start:start+len(value)], value) && !goesOn(start, -1, "._-+") && !goesOn(start+len(value)-1, 1, ".-") {
			return true
		}
	}
	return false
}

func TestSetAgreesWithTheObviousSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(25, 1))
	found := 0
	for range 300 {
		var texts, values []string
		var forms [][]string
		for range 30 {
			texts = append(texts, wordstest.Text(random))
			forms = append(forms, slowForms(texts[len(texts)-1], 3))
		}
		for range 1 + random.IntN(4*mostPasses) {
			some := forms[random.IntN(len(forms))]
			values = append(values, wordstest.Part(random, some[random.IntN(len(some))]))
		}
		set := NewSet(values...)
		var want []Match
		for row := range texts {
			for position, value := range set.Values() {
				if slices.ContainsFunc(forms[row], func(form string) bool { return slowHolds(slowCharacters(form), slowCharacters(value)) }) {
					want = append(want, Match{int32(row), int32(position)})
				}
			}
		}
		if got := set.Matches(textsOf(texts...)); !slices.Equal(got, want) {
			t.Fatalf("%q in %q\n got %v\nwant %v", set.Values(), texts, got, want)
		}
		found += len(want)
	}
	if found < 1000 {
		t.Errorf("only %d matches were tried", found)
	}
}

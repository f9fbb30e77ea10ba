package expr

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/data/vector"
)

func randomJoin(random *rand.Rand, most int, pieces ...string) string {
	var text strings.Builder
	for range random.IntN(most + 1) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func randomTexts(random *rand.Rand, rows int) *vector.Vector {
	pieces := []string{"a", "b", "ab", "AB", "k", "K", "s", "S", "1", " ", "\n", "@[`{", "zZ"}
	if random.IntN(2) == 0 {
		pieces = append(pieces, "é", "É", "\u212a", "\u017f", "İ", "Ⱥ", "語", "\xff", "\xc3", "\ufffd", "ß", "ẞ", "ﬆ", "t")
	}
	v := vector.New(varchar)
	for range rows {
		v.AppendBytes([]byte(randomJoin(random, 8, pieces...)))
	}
	return v
}

func TestOnlyKAndSHaveTwinsOutsideASCII(t *testing.T) {
	for letter := range rune(utf8.RuneSelf) {
		for twin := unicode.SimpleFold(letter); twin != letter; twin = unicode.SimpleFold(twin) {
			if twin >= utf8.RuneSelf && twin != '\u212a' && twin != '\u017f' {
				t.Errorf("%q is joined with %q", letter, twin)
			}
		}
	}
}

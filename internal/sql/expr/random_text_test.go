package expr

import (
	"math/rand/v2"
	"strings"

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

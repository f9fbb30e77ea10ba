package expr

import (
	"bytes"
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

func TestCaseChangesAsEachCharacterAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for turn := range 2000 {
		l := []letterCase{lowerCase, upperCase}[turn%2]
		v, out := randomTexts(random, random.IntN(12)), vector.New(varchar)
		v.AppendNull()
		if err := l.kernel(out, []*vector.Vector{v}); err != nil || out.Len != v.Len || !out.IsNull(v.Len-1) {
			t.Fatalf("%d rows of %d, with the NULLs %v: %v", out.Len, v.Len, out.Nulls, err)
		}
		for row := range v.Len {
			want := ""
			for _, char := range strings.Split(string(v.Bytes(row)), "") {
				if utf8.ValidString(char) {
					char = strings.Map(l.change, char)
				}
				want += char
			}
			if string(out.Bytes(row)) != want {
				t.Fatalf("%q became %q, not %q", v.Bytes(row), out.Bytes(row), want)
			}
		}
	}
}

func TestChangeASCIITakesEveryByteAtEveryPlace(t *testing.T) {
	const length = 75 // two blocks, a word and three bytes
	for _, l := range []letterCase{lowerCase, upperCase} {
		for value := range 256 {
			for place := range length {
				text := bytes.Repeat([]byte("aZ@"), length/3)
				text[place] = byte(value)
				want := make([]byte, length)
				for i, b := range text {
					want[i] = b
					if b < utf8.RuneSelf {
						want[i] = byte(l.change(rune(b)))
					}
				}
				got := make([]byte, length)
				if n := l.changeASCII(got, text, 0); n != length || !bytes.Equal(got, want) {
					t.Fatalf("%q became %q", text, got[:n])
				}
				least, most := length, length
				if value >= utf8.RuneSelf {
					least, most = place-7, place
				}
				clear(got)
				if n := l.changeASCII(got, text, highBits); n < least || n > most || !bytes.Equal(got[:n], want[:n]) {
					t.Fatalf("up to its first wide character, %q became %q", text, got[:n])
				}
			}
		}
	}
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

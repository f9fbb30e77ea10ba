package chars

import (
	"bytes"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

func randomTexts(random *rand.Rand, rows int) *vector.Vector {
	characters := strings.Split("abzABZ1 @[`{", "")
	if random.IntN(2) == 0 {
		characters = append(characters, "é", "É", "\u212a", "\u017f", "İ", "Ⱥ", "語", "\xff", "\xc3", "\ufffd", "ß", "ẞ", "ﬆ")
	}
	v := vector.New(types.Of(types.Varchar))
	for range rows {
		for range random.IntN(14) {
			v.Data = append(v.Data, characters[random.IntN(len(characters))]...)
		}
		v.EndRow()
	}
	return v
}

func TestCaseChangesAsEachCharacterAlone(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for turn := range 2000 {
		c := []Case{Lower, Upper}[turn%2]
		v, out := randomTexts(random, random.IntN(12)), vector.New(types.Of(types.Varchar))
		v.AppendNull()
		c.Convert(out, v)
		if out.Len != v.Len || !out.IsNull(v.Len-1) {
			t.Fatalf("%d rows of %d, with the NULLs %v", out.Len, v.Len, out.Nulls)
		}
		for row := range v.Len {
			want := ""
			for _, char := range strings.Split(string(v.Bytes(row)), "") {
				if utf8.ValidString(char) {
					char = strings.Map(c.change, char)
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
	for _, c := range []Case{Lower, Upper} {
		for value := range 256 {
			for place := range length {
				text := bytes.Repeat([]byte("aZ@"), length/3)
				text[place] = byte(value)
				want := make([]byte, length)
				for i, b := range text {
					want[i] = b
					if b < utf8.RuneSelf {
						want[i] = byte(c.change(rune(b)))
					}
				}
				got := make([]byte, length)
				if n := c.changeASCII(got, text, 0); n != length || !bytes.Equal(got, want) {
					t.Fatalf("%q became %q", text, got[:n])
				}
				least, most := length, length
				if value >= utf8.RuneSelf {
					least, most = place-7, place
				}
				clear(got)
				if n := c.changeASCII(got, text, highBits); n < least || n > most || !bytes.Equal(got[:n], want[:n]) {
					t.Fatalf("up to its first wide character, %q became %q", text, got[:n])
				}
			}
		}
	}
}

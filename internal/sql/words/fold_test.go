package words

import (
	"hash/crc32"
	"testing"
	"unicode"
)

func TestFoldIsThatOfTheFormat(t *testing.T) {
	var all []byte
	for r := range unicode.MaxRune {
		all = AppendFolded(all, []byte(string(r)))
	}
	if sum := crc32.ChecksumIEEE(all); sum != 0xfe689534 {
		t.Errorf("the fold has changed: %#x", sum)
	}
	if got := string(AppendFolded(nil, []byte("ſKİıÉΣς\xffZ"))); got != "skiiéςς\xffz" {
		t.Errorf("got %q", got)
	}
}

// TestSureCharactersAreJoined holds with any version of Unicode: a character that a later one pairs must become unsure.
func TestSureCharactersAreJoined(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under the race detector, which sees the same paths in other tests")
	}
	for r := range unicode.MaxRune {
		for _, other := range []rune{unicode.ToLower(r), unicode.ToUpper(r), unicode.SimpleFold(r)} {
			if !IsUnsure(other) && FoldRune(other) != FoldRune(r) {
				t.Fatalf("%U can become %U, which folds to something else", r, other)
			}
		}
	}
}

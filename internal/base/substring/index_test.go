package substring

import (
	"bytes"
	"math/rand/v2"
	"testing"
)

func TestIndexAgreesWithBytesIndex(t *testing.T) {
	random := rand.New(rand.NewPCG(6, 6))
	letters := func(n, alphabet int) []byte {
		text := make([]byte, n)
		for i := range text {
			text[i] = byte(random.IntN(alphabet))
		}
		return text
	}
	for range 20_000 {
		alphabet := 1 + random.IntN(6)
		text, needle := letters(random.IntN(400), alphabet), letters(1+random.IntN(9), alphabet+random.IntN(2))
		if got, want := Index(text, needle), bytes.Index(text, needle); got != want {
			t.Fatalf("%v in %v: got %d, want %d", needle, text, got, want)
		}
	}
}

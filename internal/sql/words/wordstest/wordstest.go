// Package wordstest makes the random texts on which has_token and its index are tested.
package wordstest

import (
	"math/rand/v2"
	"strings"
)

var pieces = []string{
	"ann", "Ann", "jo", "example", "com", "1", "15", "192", "4100123", "k", "i", "u0041", "41", "n",
	".", ".", "-", "_", "+", ":", "@", "@", " ", "/", `"`,
	"é", "É", "e\u0301", "Σ", "ς", "\u212a", "İ", "ж", "王", "小", "ก", "한", "€", "😀", "𐐀", "\ufe0f",
	"%40", "%2E", "%25", "%", "%C3%A9", "%5C", "%c3", `\`, `\\`, `\n`, `\/`, `\u0040`, `\u00C9`, `\u0025`, `\ud801\udc00`, `\ud801`,
	"\xff", "\xc3", "\xa9", "\xe7\x8e",
}

// plainPieces is how many of the first pieces are ASCII without an escape.
const plainPieces = 25

// Text returns up to a dozen pieces: words, signs, other scripts, escapes and invalid bytes.
func Text(random *rand.Rand) string {
	from := pieces
	if random.IntN(2) == 0 {
		from = pieces[:plainPieces]
	}
	var text strings.Builder
	for range random.IntN(13) {
		text.WriteString(from[random.IntN(len(from))])
	}
	return text.String()
}

// Part returns some bytes of a text, cut anywhere.
func Part(random *rand.Rand, text string) string {
	from, to := random.IntN(len(text)+1), random.IntN(len(text)+1)
	if random.IntN(3) == 0 {
		to = len(text)
	}
	return text[min(from, to):max(from, to)]
}

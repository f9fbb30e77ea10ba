package token

import (
	"bytes"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/sql/words"
)

// These are part of the index format.
const (
	// A word with a digit that is so long is rare enough on its own.
	rareWordBytes = 7
	// A run is long enough with either.
	runBytes, runWords = 9, 4
	runJoiners         = ".-:_"
)

func keyOf(part []byte) hindex.Key { return hindex.Key(xxhash.Sum64(part)) }

// eachPart calls visit with the parts of a folded text that become keys:
//
//   - each word;
//   - the shortest run that ends in each word, as in 192.0.2.1, whose words are all common;
//   - an address up to the first word of its domain;
//   - each two neighbours in a script without spaces.
//
// A run or an address with a rare word is left out. Whether a part is taken depends only on the part, and on what
// has_token allows before a value. So a text that has a value also has all the parts of that value.
func eachPart(folded []byte, visit func(part []byte)) {
	var run wordRun
	var last words.Word
	// localStart is that of the words up to the last which the signs of an address join, or -1 if they make no key.
	localStart := -1
	for word := words.Next(folded, 0); word.Start < word.End; last, word = word, words.Next(folded, word.End) {
		text := folded[word.Start:word.End]
		visit(text)
		if word.IsSolo {
			if last.IsSolo && last.End == word.Start {
				visit(folded[last.Start:word.End])
			}
			continue
		}
		var joiner byte
		if last.End > 0 && !last.IsSolo && last.End == word.Start-1 {
			joiner = folded[last.End]
		}
		isRare := isRare(text)
		if joiner == '@' && localStart >= 0 && !isRare {
			visit(folded[localStart:word.End])
		}
		switch {
		case isRare:
			localStart = -1
		case !isOneOf(words.LocalJoiners, joiner):
			localStart = word.Start
		}
		if isRare || !isOneOf(runJoiners, joiner) {
			run.count = 0
		}
		if isRare {
			continue
		}
		if start, isLongEnough := run.add(word); isLongEnough {
			visit(folded[start:word.End])
		}
	}
}

func isOneOf(signs string, sign byte) bool {
	return sign > ' ' && strings.IndexByte(signs, sign) >= 0
}

func isRare(word []byte) bool {
	return len(word) >= rareWordBytes && hasDigit(word)
}

func hasDigit(text []byte) bool {
	for _, c := range text {
		if c-'0' <= 9 {
			return true
		}
	}
	return false
}

// wordRun has the starts of the last words of a run.
type wordRun struct {
	starts [runWords]int
	count  int
}

// add returns the start of the shortest run of several words that ends with a new one, and is long enough.
func (r *wordRun) add(word words.Word) (start int, isLongEnough bool) {
	r.starts[r.count%runWords] = word.Start
	r.count++
	for n := 2; n <= min(r.count, runWords); n++ {
		start = r.starts[(r.count-n)%runWords]
		if n == runWords || word.End-start >= runBytes {
			return start, true
		}
	}
	return 0, false
}

// partsOfValue returns those parts of a value that every text with that value has.
func partsOfValue(value string) (parts [][]byte) {
	folded := words.AppendFolded(nil, []byte(value))
	// After a sign at the very start, a text's address may begin earlier than the value's.
	mayBeCut := len(folded) > 0 && isOneOf(words.LocalJoiners, folded[0])
	eachPart(folded, func(part []byte) {
		if !mayBeCut || bytes.IndexByte(part, '@') < 0 {
			parts = append(parts, part)
		}
	})
	return parts
}

package words

import (
	"bytes"
	"strings"
	"unicode/utf8"
)

// The signs across which an address goes on to another word, before its start and after its end.
const (
	LocalJoiners  = "._-+"
	domainJoiners = ".-"
)

// needle is a value as it is looked for in text: folded, and not empty.
type needle struct {
	text                             []byte
	startsWithLetter, endsWithLetter bool
	isAddress                        bool
}

func newNeedle(value string) needle {
	text := AppendFolded(nil, []byte(value))
	return needle{text, startsWithLetter(text), endsWithLetter(text), bytes.IndexByte(text, '@') >= 0}
}

// isIn reports whether a folded text holds the needle, other than as a part of something longer.
func (n *needle) isIn(folded []byte) bool {
	for from := 0; ; from++ {
		at := bytes.Index(folded[from:], n.text)
		if at < 0 {
			return false
		}
		from += at
		end := from + len(n.text)
		if !splitsCharacter(folded, from) && !splitsCharacter(folded, end) && !n.continues(folded[:from]) && !n.goesOnIn(folded[end:]) {
			return true
		}
	}
}

func (n *needle) continues(before []byte) bool {
	if last := len(before) - 1; n.isAddress && last >= 0 && strings.IndexByte(LocalJoiners, before[last]) >= 0 {
		before = before[:last]
	}
	return n.startsWithLetter && endsWithLetter(before)
}

func (n *needle) goesOnIn(after []byte) bool {
	if n.isAddress && len(after) > 0 && strings.IndexByte(domainJoiners, after[0]) >= 0 {
		after = after[1:]
	}
	return n.endsWithLetter && startsWithLetter(after)
}

// splitsCharacter is true only at the ends of a needle that is not UTF-8.
func splitsCharacter(text []byte, at int) bool {
	for start := at - 1; start >= max(0, at-utf8.UTFMax+1); start-- {
		if utf8.RuneStart(text[start]) {
			_, size := utf8.DecodeRune(text[start:])
			return start+size > at
		}
	}
	return false
}

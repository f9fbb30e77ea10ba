package regex

import (
	"regexp/syntax"
	"unicode/utf8"
)

// assertions is a set of the things that can be true of a place between two characters.
type assertions uint8

const (
	textStart assertions = 1 << iota
	textEnd
	lastLineEnd // the end of the text, or before a newline that ends it
	lineStart
	lineEnd
	wordBoundary
	noWordBoundary
)

// lastNewline stands for a newline that ends its text.
const lastNewline = -2

// assertionOf returns what a part of a pattern asserts, or 0.
func assertionOf(re *syntax.Regexp) assertions {
	switch re.Op {
	case syntax.OpBeginText:
		return textStart
	case syntax.OpEndText:
		if re.Flags&syntax.WasDollar != 0 {
			return lastLineEnd
		}
		return textEnd
	case syntax.OpBeginLine:
		return lineStart
	case syntax.OpEndLine:
		return lineEnd
	case syntax.OpWordBoundary:
		return wordBoundary
	case syntax.OpNoWordBoundary:
		return noWordBoundary
	default:
		return 0
	}
}

func assertionsBetween(before, after rune) (holds assertions) {
	switch {
	case before == noRune:
		holds = textStart | lineStart
	case before == '\n' && after != noRune:
		holds = lineStart
	}
	switch after {
	case noRune:
		holds |= textEnd | lastLineEnd | lineEnd
	case lastNewline:
		holds |= lastLineEnd | lineEnd
	case '\n':
		holds |= lineEnd
	}
	if isWord(before) != isWord(after) {
		return holds | wordBoundary
	}
	return holds | noWordBoundary
}

func assertionsAt(text []byte, at int) assertions {
	before := rune(noRune)
	if at > 0 {
		before, _ = utf8.DecodeLastRune(text[:at])
	}
	after, _ := runeAt(text, at)
	if after == '\n' && at == len(text)-1 {
		after = lastNewline
	}
	return assertionsBetween(before, after)
}

// isWord is what \b goes by. Unlike \w, it takes the letters, marks and digits of all scripts.
func isWord(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_'
	}
	return wordCharacters().has(r)
}

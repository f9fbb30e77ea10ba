package regex

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"
)

// expansionTable has the characters that Unicode's CaseFolding.txt folds to several, each followed by those.
const expansionTable = "\u00dfss \u0130i\u0307 \u0149\u02bcn \u01f0j\u030c \u0390\u03b9\u0308\u0301 \u03b0\u03c5\u0308\u0301 \u0587\u0565\u0582 " +
	"\u1e96h\u0331 \u1e97t\u0308 \u1e98w\u030a \u1e99y\u030a \u1e9aa\u02be \u1e9ess \u1f50\u03c5\u0313 " +
	"\u1f52\u03c5\u0313\u0300 \u1f54\u03c5\u0313\u0301 \u1f56\u03c5\u0313\u0342 \u1f80\u1f00\u03b9 \u1f81\u1f01\u03b9 " +
	"\u1f82\u1f02\u03b9 \u1f83\u1f03\u03b9 \u1f84\u1f04\u03b9 \u1f85\u1f05\u03b9 \u1f86\u1f06\u03b9 \u1f87\u1f07\u03b9 " +
	"\u1f88\u1f00\u03b9 \u1f89\u1f01\u03b9 \u1f8a\u1f02\u03b9 \u1f8b\u1f03\u03b9 \u1f8c\u1f04\u03b9 \u1f8d\u1f05\u03b9 " +
	"\u1f8e\u1f06\u03b9 \u1f8f\u1f07\u03b9 \u1f90\u1f20\u03b9 \u1f91\u1f21\u03b9 \u1f92\u1f22\u03b9 \u1f93\u1f23\u03b9 " +
	"\u1f94\u1f24\u03b9 \u1f95\u1f25\u03b9 \u1f96\u1f26\u03b9 \u1f97\u1f27\u03b9 \u1f98\u1f20\u03b9 \u1f99\u1f21\u03b9 " +
	"\u1f9a\u1f22\u03b9 \u1f9b\u1f23\u03b9 \u1f9c\u1f24\u03b9 \u1f9d\u1f25\u03b9 \u1f9e\u1f26\u03b9 \u1f9f\u1f27\u03b9 " +
	"\u1fa0\u1f60\u03b9 \u1fa1\u1f61\u03b9 \u1fa2\u1f62\u03b9 \u1fa3\u1f63\u03b9 \u1fa4\u1f64\u03b9 \u1fa5\u1f65\u03b9 " +
	"\u1fa6\u1f66\u03b9 \u1fa7\u1f67\u03b9 \u1fa8\u1f60\u03b9 \u1fa9\u1f61\u03b9 \u1faa\u1f62\u03b9 \u1fab\u1f63\u03b9 " +
	"\u1fac\u1f64\u03b9 \u1fad\u1f65\u03b9 \u1fae\u1f66\u03b9 \u1faf\u1f67\u03b9 \u1fb2\u1f70\u03b9 \u1fb3\u03b1\u03b9 " +
	"\u1fb4\u03ac\u03b9 \u1fb6\u03b1\u0342 \u1fb7\u03b1\u0342\u03b9 \u1fbc\u03b1\u03b9 \u1fc2\u1f74\u03b9 \u1fc3\u03b7\u03b9 " +
	"\u1fc4\u03ae\u03b9 \u1fc6\u03b7\u0342 \u1fc7\u03b7\u0342\u03b9 \u1fcc\u03b7\u03b9 \u1fd2\u03b9\u0308\u0300 " +
	"\u1fd3\u03b9\u0308\u0301 \u1fd6\u03b9\u0342 \u1fd7\u03b9\u0308\u0342 \u1fe2\u03c5\u0308\u0300 \u1fe3\u03c5\u0308\u0301 " +
	"\u1fe4\u03c1\u0313 \u1fe6\u03c5\u0342 \u1fe7\u03c5\u0308\u0342 \u1ff2\u1f7c\u03b9 \u1ff3\u03c9\u03b9 \u1ff4\u03ce\u03b9 " +
	"\u1ff6\u03c9\u0342 \u1ff7\u03c9\u0342\u03b9 \u1ffc\u03c9\u03b9 \ufb00ff \ufb01fi \ufb02fl \ufb03ffi \ufb04ffl \ufb05st " +
	"\ufb06st \ufb13\u0574\u0576 \ufb14\u0574\u0565 \ufb15\u0574\u056b \ufb16\u057e\u0576 \ufb17\u0574\u056d"

// expansion is a character that matches several under (?i), as ß matches ss.
type expansion struct {
	character rune
	folded    string
}

// expansions ascend by character.
var expansions = sync.OnceValue(func() (all []expansion) {
	for entry := range strings.FieldsSeq(expansionTable) {
		character, width := utf8.DecodeRuneInString(entry)
		all = append(all, expansion{character, strings.Map(foldRune, entry[width:])})
	}
	return all
})

// foldRune gives all the letter cases of a character one form, which for a letter of ASCII is its lower case.
func foldRune(r rune) rune {
	least := slices.Min(casesOf(r))
	if least < utf8.RuneSelf {
		return unicode.ToLower(least)
	}
	return least
}

func casesOf(r rune) []rune {
	cases := append(make([]rune, 0, 4), r)
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		cases = append(cases, other)
	}
	return cases
}

// AppendFolded appends the form of a text that is the same in all its letter cases. It keeps invalid bytes.
func AppendFolded(dst, text []byte) []byte {
	for len(text) > 0 {
		r, width := utf8.DecodeRune(text)
		switch {
		case 'A' <= r && r <= 'Z':
			dst = append(dst, text[0]+'a'-'A')
		case width == 1:
			dst = append(dst, text[0])
		default:
			dst = appendFoldedRune(dst, r)
		}
		text = text[width:]
	}
	return dst
}

func appendFoldedRune(dst []byte, r rune) []byte {
	if folded := expansionOf(r); folded != "" {
		return append(dst, folded...)
	}
	return utf8.AppendRune(dst, foldRune(r))
}

func expansionOf(r rune) (folded string) {
	all := expansions()
	at, found := slices.BinarySearchFunc(all, r, func(e expansion, r rune) int { return cmp.Compare(e.character, r) })
	if !found {
		return ""
	}
	return all[at].folded
}

// IsLigature reports whether a character matches several under (?i).
func IsLigature(r rune) bool { return expansionOf(r) != "" }

// Ligature is a character that matches the first Length characters of a folded literal.
type Ligature struct {
	Character rune
	Length    int
}

var ligaturesByStart = sync.OnceValue(func() map[[2]rune][]expansion {
	byStart := map[[2]rune][]expansion{}
	for _, e := range expansions() {
		start := [2]rune([]rune(e.folded))
		byStart[start] = append(byStart[start], e)
	}
	return byStart
})

// LigaturesAt returns the characters that match several at the start of a folded literal.
func LigaturesAt(folded []rune) (found []Ligature) {
	if len(folded) < 2 {
		return nil
	}
	for _, e := range ligaturesByStart()[[2]rune(folded)] {
		length := utf8.RuneCountInString(e.folded)
		if length <= len(folded) && string(folded[:length]) == e.folded {
			found = append(found, Ligature{e.character, length})
		}
	}
	return found
}

// inAllCases adds the other letter cases of each character.
func (s charset) inAllCases() charset {
	var added charset
	add := func(r rune) {
		for _, other := range casesOf(r) {
			added = append(added, other, other)
		}
	}
	for own := range slices.Chunk(s, 2) {
		for _, cased := range unicode.CaseRanges {
			for r := max(own[0], rune(cased.Lo)); r <= min(own[1], rune(cased.Hi)); r++ {
				add(r)
			}
		}
	}
	// Some of these have a twin but no mapping to it, as ß has ẞ.
	for _, e := range expansions() {
		if s.has(e.character) {
			add(e.character)
		}
	}
	return union(s, added)
}

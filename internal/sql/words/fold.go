package words

import (
	"cmp"
	"slices"
	"unicode"
	"unicode/utf8"
)

// foldRange says that every step-th character from first to last folds to the one that is delta further on.
type foldRange struct{ first, last, step, delta rune }

// FoldRune gives all the letter cases of a character one form.
func FoldRune(r rune) rune {
	if r < utf8.RuneSelf {
		return rune(foldASCII(byte(r)))
	}
	at, _ := slices.BinarySearchFunc(foldRanges[:], r, func(f foldRange, r rune) int { return cmp.Compare(f.last, r) })
	if at == len(foldRanges) || r < foldRanges[at].first || (r-foldRanges[at].first)%foldRanges[at].step != 0 {
		return r
	}
	return r + foldRanges[at].delta
}

func foldASCII(c byte) byte {
	if c-'A' <= 'Z'-'A' {
		return c + 'a' - 'A'
	}
	return c
}

// AppendFolded appends a text with each character folded. It leaves invalid bytes as they are.
func AppendFolded(dst, text []byte) []byte {
	for i := 0; i < len(text); {
		if text[i] < utf8.RuneSelf {
			dst = append(dst, foldASCII(text[i]))
			i++
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		if r == utf8.RuneError {
			dst = append(dst, text[i:i+size]...)
		} else {
			dst = utf8.AppendRune(dst, FoldRune(r))
		}
		i += size
	}
	return dst
}

// IsUnsure reports whether a character of a needle may match a text that folds to something else. An invalid
// byte may match a part of a character, U+FFFD an invalid byte, and a letter one that a later Unicode pairs it with.
func IsUnsure(r rune) bool {
	folded := FoldRune(r)
	for other := unicode.SimpleFold(r); other != r; other = unicode.SimpleFold(other) {
		if FoldRune(other) != folded {
			return true
		}
	}
	return r == utf8.RuneError || FoldRune(unicode.ToLower(r)) != folded || FoldRune(unicode.ToUpper(r)) != folded
}

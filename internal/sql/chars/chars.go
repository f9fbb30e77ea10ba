// Package chars counts the characters of UTF-8 text and changes their case, for operators and functions alike.
package chars

import "unicode/utf8"

// Offset returns where the character after the first n of text starts.
func Offset(text []byte, n int64) (at int) {
	for ; n > 0 && at < len(text); n-- {
		_, size := utf8.DecodeRune(text[at:])
		at += size
	}
	return at
}

// Package jsontext writes JSON strings without an allocation for each.
package jsontext

import (
	"encoding/binary"
	"fmt"
	"unicode"
	"unicode/utf8"
)

// AppendString appends text in quotes. Invalid UTF-8 becomes U+FFFD. All control characters are
// escaped, also those that JSON allows, so that the result is safe to print on a terminal.
func AppendString(dst, text []byte) []byte {
	dst = append(dst, '"')
	copied := 0
	for i := plainWords(text); i < len(text); {
		if isPlain(text[i]) {
			i++
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		dst = append(dst, text[copied:i]...)
		switch {
		case r == '"' || r == '\\':
			dst = append(dst, '\\', byte(r))
		case r == '\n':
			dst = append(dst, `\n`...)
		case r == '\t':
			dst = append(dst, `\t`...)
		case unicode.IsControl(r) || r == '\u2028' || r == '\u2029':
			dst = fmt.Appendf(dst, `\u%04x`, r)
		default:
			dst = utf8.AppendRune(dst, r)
		}
		i += size
		copied = i
	}
	return append(append(dst, text[copied:]...), '"')
}

// IsPlain reports whether text is all ASCII that needs no escape.
func IsPlain(text []byte) bool {
	for _, c := range text[plainWords(text):] {
		if !isPlain(c) {
			return false
		}
	}
	return true
}

func isPlain(c byte) bool { return c >= ' ' && c < unicode.MaxASCII && c != '"' && c != '\\' }

// plainWords returns the length of a plain start of text, which it tests eight bytes at a time.
func plainWords(text []byte) (length int) {
	const ones = 0x01010101_01010101
	for ; length+8 <= len(text); length += 8 {
		word := binary.LittleEndian.Uint64(text[length:])
		// One of these sets the top bit of the first byte that is not plain.
		outside := word | (word + ones) | (word - ' '*ones)
		escaped := (word ^ '"'*ones - ones) | (word ^ '\\'*ones - ones)
		if (outside|escaped)&(0x80*ones) != 0 {
			break
		}
	}
	return length
}

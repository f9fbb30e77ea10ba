// Package jsontext writes JSON strings without an allocation for each.
package jsontext

import (
	"fmt"
	"unicode"
	"unicode/utf8"
)

// AppendString appends text in quotes. Invalid UTF-8 becomes U+FFFD. All control characters are
// escaped, also those that JSON allows, so that the result is safe to print on a terminal.
func AppendString(dst, text []byte) []byte {
	dst = append(dst, '"')
	copied := 0
	for i := 0; i < len(text); {
		if c := text[i]; c >= ' ' && c < unicode.MaxASCII && c != '"' && c != '\\' {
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

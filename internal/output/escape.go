package output

import (
	"fmt"
	"unicode"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"
)

// appendVisible appends text with an escape for all that a terminal would obey rather than show:
// control characters, changes of writing direction, and bytes that are not UTF-8.
func appendVisible(dst, text []byte) []byte {
	copied := 0
	for i := 0; i < len(text); {
		if c := text[i]; c >= ' ' && c < unicode.MaxASCII {
			i++
			continue
		}
		r, size := utf8.DecodeRune(text[i:])
		dst = append(dst, text[copied:i]...)
		switch {
		case r == '\n':
			dst = append(dst, `\n`...)
		case r == '\r':
			dst = append(dst, `\r`...)
		case r == '\t':
			dst = append(dst, `\t`...)
		case size == 1:
			dst = fmt.Appendf(dst, `\x%02x`, text[i])
		case unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			dst = fmt.Appendf(dst, `\u%04x`, r)
		default:
			dst = append(dst, text[i:i+size]...)
		}
		i += size
		copied = i
	}
	return append(dst, text[copied:]...)
}

// Visible returns text in a form that is safe to print on a terminal, on one line.
func Visible(text string) string { return string(appendVisible(nil, []byte(text))) }

// appendCell appends a value as the formats for people show it.
func appendCell(dst, cell []byte) []byte {
	if cell == nil {
		return append(dst, "NULL"...)
	}
	return appendVisible(dst, cell)
}

// displayWidth returns the number of terminal cells that escaped text takes.
func displayWidth(text []byte) int {
	for _, c := range text {
		if c >= utf8.RuneSelf {
			return runewidth.StringWidth(string(text))
		}
	}
	return len(text)
}

func appendRepeated(dst []byte, c byte, count int) []byte {
	for range count {
		dst = append(dst, c)
	}
	return dst
}

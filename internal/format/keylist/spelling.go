package keylist

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

// This file says how an export spells a value, such that a list gives it back and no spreadsheet runs it.

// An export needs these only in a row with no other cell, which would be skipped as empty.
const (
	Null = `\N`
	// EmptyText takes the place of "", which alone on a line is how Python writes an empty row.
	EmptyText = "'"
)

// QuotedBytes are those that put a cell in quotes. Spreadsheets split cells at any of the separators, by their locale.
const QuotedBytes = ",;\t\"\n\r"

var isQuotedByte = func() (is [256]bool) {
	for _, c := range []byte(QuotedBytes) {
		is[c] = true
	}
	return is
}()

// NeedsQuotes reports whether a cell would be read as another without double quotes around it.
func NeedsQuotes(cell []byte) bool {
	for _, c := range cell {
		if isQuotedByte[c] {
			return true
		}
	}
	return NeedsQuotesForItsEnds(cell)
}

// NeedsQuotesForItsEnds is NeedsQuotes for a cell without QuotedBytes.
func NeedsQuotesForItsEnds(cell []byte) bool {
	first, _ := utf8.DecodeRune(cell)
	last, _ := utf8.DecodeLastRune(cell)
	return len(cell) == 0 || isBlank(first) || isBlank(last) || string(cell) == Null
}

// isBlank also knows the characters without width that come with text from a web page or a phone, and with files joined by cat.
func isBlank(r rune) bool {
	if r < utf8.RuneSelf {
		return r <= ' ' && unicode.IsSpace(r)
	}
	return unicode.IsSpace(r) || isDirectionMark(r) || r == '\u200b' || r == '\u2060' || r == '\ufeff'
}

func isDirectionMark(r rune) bool { return r >= utf8.RuneSelf && unicode.Is(unicode.Bidi_Control, r) }

// NeedsApostrophe reports whether a value is written after an apostrophe: it is a formula, or else would lose its own.
func NeedsApostrophe(value []byte) bool { return isFormula(value) || marksText(value) }

// marksText reports whether a cell starts with the apostrophe that keeps a spreadsheet from reading a formula or a number.
func marksText(cell []byte) bool {
	rest := bytes.TrimLeft(cell, "'")
	if len(rest) == len(cell) {
		return false
	}
	return isFormula(rest) || len(bytes.TrimLeft(rest, "+-0123456789.")) == 0
}

// isTextFormula reports whether a cell is written like ="007", by which other programs keep a spreadsheet from dropping zeros.
func isTextFormula(cell string) bool {
	return strings.HasPrefix(cell, `="`) && strings.HasSuffix(cell, `"`) && strings.Count(cell, `"`) == 2
}

// isFormula reports whether a spreadsheet might evaluate text. Some skip leading blanks, and some
// take the full-width signs. A sign with only digits after it is a number.
func isFormula(text []byte) bool {
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		text = text[size:]
		switch r {
		case '=', '@', '\t', '\r', '＝', '＠', '＋', '－':
			return true
		case '+', '-':
			return len(bytes.TrimLeft(text, "0123456789.")) > 0
		}
		if r > ' ' && !unicode.IsSpace(r) {
			break
		}
	}
	return false
}

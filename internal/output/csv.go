package output

import (
	"bytes"
	"database/sql"
	"unicode"
	"unicode/utf8"
)

// csv writes RFC 4180 cells. NULL is an empty cell and empty text is "", a difference that encoding/csv cannot write.
type csv struct {
	columns   []column
	header    bool
	terminal  bool   // control characters are escaped
	onFormula func() // called for each cell that is defused; nil leaves formulas as they are
	scratch   []byte
}

// Spreadsheets in many locales also split cells at a semicolon or a tab.
var csvNeedsQuotes = [256]bool{',': true, '"': true, '\n': true, '\r': true, ';': true, '\t': true}

func (c *csv) begin(dst []byte) []byte {
	if !c.header {
		return dst
	}
	for _, column := range c.columns {
		dst = append(c.appendText(dst, []byte(column.name)), ',')
	}
	return endLine(dst)
}

func (c *csv) row(dst []byte, cells []sql.RawBytes) []byte {
	for i, cell := range cells {
		if cell != nil && c.columns[i].isFree() {
			dst = c.appendText(dst, cell)
		} else {
			dst = append(dst, cell...)
		}
		dst = append(dst, ',')
	}
	return endLine(dst)
}

func (c *csv) end(dst []byte, _ bool) []byte { return dst }

func (c *csv) appendText(dst, text []byte) []byte {
	prefix := ""
	if c.onFormula != nil && isFormula(text) {
		c.onFormula()
		prefix = "'"
	}
	if c.terminal {
		c.scratch = appendVisible(c.scratch[:0], text)
		text = c.scratch
	}
	if !needsQuotes(text) {
		return append(append(dst, prefix...), text...)
	}
	dst = append(append(dst, '"'), prefix...)
	for {
		quote := bytes.IndexByte(text, '"')
		if quote < 0 {
			return append(append(dst, text...), '"')
		}
		dst, text = append(append(dst, text[:quote+1]...), '"'), text[quote+1:]
	}
}

func needsQuotes(text []byte) bool {
	for _, c := range text {
		if csvNeedsQuotes[c] {
			return true
		}
	}
	return len(text) == 0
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

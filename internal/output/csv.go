package output

import (
	"bytes"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/format/keylist"
)

// csv writes RFC 4180 cells, as a key list reads them back. NULL is an empty cell and empty text is "",
// a difference that encoding/csv cannot write.
type csv struct {
	separator string
	terminal  bool // control characters are escaped
	defuses   bool // a formula gets a leading '
	defused   bool // one has
	scratch   []byte
}

func (c *csv) frame(columns []column) frame { return delimited(columns, c.separator, "") }

func (c *csv) treatment(column column, texts *cells) treatment {
	if column.isFree() && (c.terminal || hasAnyOf(texts.all(), keylist.QuotedBytes)) {
		return escaped
	}
	if !column.isFree() && column.class != bytesClass {
		return asIs
	}
	for row := range texts.len() {
		text := texts.at(row)
		if texts.isNull(row) || hasPlainEnds(text) {
			continue
		}
		if keylist.NeedsQuotesForItsEnds(text) || c.defuses && keylist.NeedsApostrophe(text) {
			return escaped
		}
	}
	return asIs
}

// hasPlainEnds rules out most values at once: they start with a digit or an ASCII letter, and end in visible ASCII.
func hasPlainEnds(text []byte) bool {
	if len(text) == 0 {
		return false
	}
	first, last := text[0], text[len(text)-1]
	return (first-'0' <= 9 || first|' '-'a' <= 'z'-'a') && last > ' ' && last < utf8.RuneSelf
}

func (c *csv) appendEscaped(dst []byte, _ class, text []byte) []byte {
	if c.defuses && keylist.NeedsApostrophe(text) {
		c.defused = true
		c.scratch = append(append(c.scratch[:0], '\''), text...)
		text = c.scratch
	}
	if c.terminal {
		text = appendVisible(nil, text)
	}
	if !keylist.NeedsQuotes(text) {
		return append(dst, text...)
	}
	dst = append(dst, '"')
	for {
		quote := bytes.IndexByte(text, '"')
		if quote < 0 {
			return append(append(dst, text...), '"')
		}
		dst, text = append(append(dst, text[:quote+1]...), '"'), text[quote+1:]
	}
}

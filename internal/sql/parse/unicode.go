package parse

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/base/lazy"
)

// Text or a name after U& may spell a character as an escape and its code point: U&'caf\00E9', or U&'caf#00E9' UESCAPE '#'.

const unicodePrefix = "U&"

var escapeClause = lazy.Regexp(`^\s*(?i:UESCAPE)\s*'([^']*)'`)

func isUnicodeQuoted(text string) bool {
	return len(text) > 2 && text[1] == '&' && text[0]|0x20 == 'u' && (text[2] == '\'' || text[2] == '"')
}

// scanUnicode reads the token at the start of text, with its UESCAPE.
func scanUnicode(text string) (kind tokenKind, length int, content, problem string) {
	kind, length, problem = scanQuoted(text[len(unicodePrefix):])
	length += len(unicodePrefix)
	if problem != "" {
		return kind, length, "", problem
	}
	spelled := unquoted(text[len(unicodePrefix):length])
	escape := `\`
	if clause := escapeClause().FindStringSubmatch(text[length:]); clause != nil {
		length += len(clause[0])
		escape = clause[1]
	}
	if len(escape) != 1 || escape[0] <= ' ' || escape[0] > '~' || strings.Contains(`0123456789abcdefABCDEF+"`, escape) {
		return kind, length, "", "UESCAPE takes one visible ASCII character, other than a hexadecimal digit, a plus sign or a quote"
	}
	content, isValid := unescaped(spelled, escape)
	if !isValid {
		problem = fmt.Sprintf("after %s comes a character's code point in four hexadecimal digits, or + and six, or another %[1]s", escape)
	}
	return kind, length, content, problem
}

func unquoted(text string) string {
	quote := text[:1]
	return strings.ReplaceAll(text[1:len(text)-1], quote+quote, quote)
}

func unescaped(spelled, escape string) (_ string, isValid bool) {
	var text strings.Builder
	for {
		plain, rest, found := strings.Cut(spelled, escape)
		text.WriteString(plain)
		if !found {
			return text.String(), true
		}
		if spelled, found = strings.CutPrefix(rest, escape); found {
			text.WriteString(escape)
			continue
		}
		digits := 4
		if rest, found = strings.CutPrefix(rest, "+"); found {
			digits = 6
		}
		if len(rest) < digits {
			return "", false
		}
		code, err := strconv.ParseUint(rest[:digits], 16, 31)
		if err != nil || !utf8.ValidRune(rune(code)) {
			return "", false
		}
		text.WriteRune(rune(code))
		spelled = rest[digits:]
	}
}

// Printable respells a statement on one line, without the characters that an output format would escape.
// Only the double quotes around a name remain.
func Printable(statement string) (string, error) {
	tokens, err := lex(statement, nil)
	if err != nil {
		return "", err
	}
	c := cursor{text: statement}
	var printable strings.Builder
	for i := range tokens.count - 1 {
		t := tokens.at(i)
		if i > 0 && tokens.at(i-1).end < t.start {
			printable.WriteByte(' ')
		}
		printable.WriteString(c.printable(t))
	}
	return printable.String(), nil
}

func (c *cursor) printable(t token) string {
	source, content := c.source(t), c.content(t)
	if !strings.ContainsFunc(content, isEscapedInOutput) && !isUnicodeQuoted(source) {
		return source
	}
	quote := "'"
	if t.kind == tokenQuotedName {
		quote = `"`
	}
	var spelled strings.Builder
	for _, r := range content {
		if isEscapedInOutput(r) || r == '\'' || r == '#' {
			fmt.Fprintf(&spelled, "#%04X", r)
		} else {
			spelled.WriteRune(r)
		}
	}
	return unicodePrefix + quote + spelled.String() + quote + " UESCAPE '#'"
}

func isEscapedInOutput(r rune) bool {
	return r == '\\' || r == '"' || unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp)
}

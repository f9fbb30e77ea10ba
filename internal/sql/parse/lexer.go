package parse

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/base/fault"
)

type tokenKind uint8

const (
	tokenEnd tokenKind = iota
	tokenWord
	tokenQuotedName
	tokenString
	tokenNumber
	tokenSign
	tokenBlank   // white space or a comment
	tokenInvalid // a character that starts no token
)

type token struct {
	kind       tokenKind
	start, end int32
}

func (t token) span() fault.Span { return fault.Span{Start: int(t.start), End: int(t.end)} }

// foreignSigns are in no statement of ours. They are tokens so that an error can name what they stand for.
const (
	ourSigns     = "()[],.;:?+-*/%=<>"
	foreignSigns = "~!&|^$@{}"
)

const byteOrderMark = '\ufeff'

func isSpace(r rune) bool { return unicode.IsSpace(r) || r == byteOrderMark }

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isWordPart(r rune) bool {
	if r < utf8.RuneSelf {
		return r == '_' || isDigit(byte(r)) || r|0x20 >= 'a' && r|0x20 <= 'z'
	}
	return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r)
}

// lengthWhile returns the length of the start of text whose characters all pass.
func lengthWhile(text string, pass func(rune) bool) int {
	for i, r := range text {
		if !pass(r) {
			return i
		}
	}
	return len(text)
}

// Token is a word, a quoted name, a literal or a sign, as it is written.
type Token struct {
	Text   string
	Start  int
	IsName bool // it is a word or a quoted name
}

// Tokens cuts text as the parser does, but never fails, so that the text may be unfinished.
func Tokens(text string) (tokens []Token) {
	for at := 0; at < len(text); {
		kind, length, _ := scan(text[at:])
		if kind != tokenBlank {
			tokens = append(tokens, Token{text[at : at+length], at, isName(token{kind: kind})})
		}
		at += length
	}
	return tokens
}

// CountParameters returns the number of ? marks outside quotes and comments.
func CountParameters(text string) (count int) {
	for at := 0; at < len(text); {
		_, length, _ := scan(text[at:])
		if text[at] == '?' {
			count++
		}
		at += length
	}
	return count
}

// ErrTooLong refuses a statement past MaxStatementSize.
var ErrTooLong = fault.New(fault.ErrLimit, "the statement is over the limit of %d MiB", MaxStatementSize>>20)

const (
	notUTF8     = "the text is not valid UTF-8; save the script as UTF-8"
	openQuote   = "the quote is never closed"
	openComment = "the comment is never closed"
)

// scan measures the token at the start of text, even if it has a problem. It alone knows where quotes and comments end.
func scan(text string) (kind tokenKind, length int, problem string) {
	switch text[0] { // the commonest tokens of a long list
	case ',', '(', ')':
		return tokenSign, 1, ""
	case ' ', '\n':
		return tokenBlank, 1, ""
	}
	first, size := utf8.DecodeRuneInString(text)
	switch {
	case isSpace(first):
		return tokenBlank, lengthWhile(text, isSpace), ""
	case first == '\'' || first == '"':
		return scanQuoted(text)
	case isDigit(text[0]) || first == '.' && len(text) > 1 && isDigit(text[1]):
		return scanNumber(text)
	case isWordPart(first):
		return tokenWord, lengthWhile(text, isWordPart), ""
	case strings.HasPrefix(text, "--"):
		return tokenBlank, lengthWhile(text, func(r rune) bool { return r != '\n' && r != '\r' }), ""
	case strings.HasPrefix(text, "/*"):
		if end := strings.Index(text[2:], "*/"); end >= 0 {
			return tokenBlank, end + 4, ""
		}
		return tokenBlank, len(text), openComment
	case first == '`':
		return tokenInvalid, 1, "backquotes are not supported; put a name in double quotes"
	case strings.ContainsRune("‘’“”", first):
		return tokenInvalid, size, "this is a typographic quote; use ' for text and \" for a name"
	case first == utf8.RuneError && size == 1:
		return tokenInvalid, size, notUTF8
	}
	if strings.HasPrefix(text, "->>") {
		return tokenSign, 3, ""
	}
	switch text[:min(2, len(text))] {
	case "<=", ">=", "<>", "!=", "||", "->", "::":
		return tokenSign, 2, ""
	}
	if !strings.ContainsRune(ourSigns+foreignSigns, first) {
		return tokenInvalid, size, "unexpected character"
	}
	return tokenSign, 1, ""
}

func scanQuoted(text string) (tokenKind, int, string) {
	kind, quote := tokenString, text[0]
	if quote == '"' {
		kind = tokenQuotedName
	}
	for end := 1; ; end++ {
		next := strings.IndexByte(text[end:], quote)
		if next < 0 {
			return kind, len(text), openQuote
		}
		end += next + 1
		if end < len(text) && text[end] == quote {
			continue
		}
		switch {
		case !utf8.ValidString(text[:end]):
			return kind, end, notUTF8
		case kind == tokenQuotedName && end == 2:
			return kind, end, "a name cannot be empty"
		}
		return kind, end, ""
	}
}

func scanNumber(text string) (tokenKind, int, string) {
	digits := func(at int) int {
		for at < len(text) && isDigit(text[at]) {
			at++
		}
		return at
	}
	end := digits(0)
	if end < len(text) && text[end] == '.' {
		end = digits(end + 1)
	}
	if end+1 < len(text) && text[end]|0x20 == 'e' {
		exponent := end + 1
		if text[exponent] == '+' || text[exponent] == '-' {
			exponent++
		}
		if digits(exponent) > exponent {
			end = digits(exponent)
		}
	}
	if rest := lengthWhile(text[end:], isWordPart); rest > 0 {
		return tokenNumber, end + rest, "this is not a number; put a name that starts with a digit in double quotes"
	}
	return tokenNumber, end, ""
}

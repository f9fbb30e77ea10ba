package parse

import (
	"sort"
	"strings"
	"time"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/memory"
)

// cursor steps through a statement's tokens. After the first failure, which stays in err, it is at the end.
type cursor struct {
	text   string
	tokens *tokenList
	at     int

	started time.Time

	err      error
	errStart int // in text

	parameters  *Parameters
	lacksValues bool // the parameters are stand-ins

	budget *memory.Budget
}

func (c *cursor) ahead(n int) token { return c.tokens.at(min(c.at+n, c.tokens.count-1)) }

// previous returns the last token read.
func (c *cursor) previous() token { return c.tokens.at(max(c.at-1, 0)) }

func (c *cursor) peek() token { return c.ahead(0) }

func (c *cursor) atEnd() bool { return c.peek().kind == tokenEnd }

func (c *cursor) next() token {
	t := c.peek()
	c.at = min(c.at+1, c.tokens.count-1)
	return t
}

func (c *cursor) source(t token) string { return c.text[t.start:t.end] }

func (c *cursor) upper(t token) string { return strings.ToUpper(c.source(t)) }

// mark is a position among the tokens, with the memory that had been taken there.
type mark struct{ at, used int }

func (c *cursor) mark() mark { return mark{c.at, c.budget.Used()} }

// backTo returns to a mark, unless there has been a failure.
func (c *cursor) backTo(m mark) {
	if c.err == nil {
		c.at = m.at
		c.budget.ReturnTo(m.used)
	}
}

// take counts some bytes of syntax, and fails if they pass the memory limit.
func (c *cursor) take(size int) {
	if err := c.budget.Take(size); err != nil {
		c.failWith(fault.Span{}, err)
	}
}

// since returns the place from the start of t to the last token read.
func (c *cursor) since(t token) fault.Span {
	return fault.Span{Start: int(t.start), End: int(max(t.end, c.previous().end))}
}

// content returns a token's text without its quotes.
func (c *cursor) content(t token) string {
	text := c.source(t)
	if t.kind != tokenString && t.kind != tokenQuotedName {
		return text
	}
	if isUnicodeQuoted(text) {
		_, _, content, _ := scanUnicode(text)
		return content
	}
	return unquoted(text)
}

// is reports whether t is one of the given keywords or signs.
func (c *cursor) is(t token, words ...string) bool {
	if t.kind != tokenWord && t.kind != tokenSign {
		return false
	}
	text := c.source(t)
	for _, word := range words {
		if len(word) == len(text) && (word == text || t.kind == tokenWord && strings.EqualFold(word, text)) {
			return true
		}
	}
	return false
}

// accept reads the given sequence of keywords or signs, if it comes next.
func (c *cursor) accept(words ...string) bool {
	for i, word := range words {
		if !c.is(c.ahead(i), word) {
			return false
		}
	}
	c.at += len(words)
	return true
}

// acceptOneOf reads the next token if it is one of the given keywords or signs.
func (c *cursor) acceptOneOf(words ...string) bool {
	found := c.is(c.peek(), words...)
	if found {
		c.next()
	}
	return found
}

func (c *cursor) expect(words ...string) {
	for _, word := range words {
		if !c.accept(word) {
			c.expected(word)
		}
	}
}

func (c *cursor) fail(span fault.Span, kind error, format string, args ...any) {
	c.failWith(span, fault.New(kind, format, args...))
}

func (c *cursor) failWith(span fault.Span, err error) {
	if c.err == nil {
		c.err, c.errStart = fault.Place(err, span), span.Start
	}
	c.at = c.tokens.count - 1
}

func (c *cursor) unsupported(span fault.Span, what string) {
	c.fail(span, fault.ErrUnsupported, "%s is not supported", what)
}

// unsupportedBut is unsupported with the way to do without.
func (c *cursor) unsupportedBut(span fault.Span, what, instead string) {
	c.fail(span, fault.ErrUnsupported, "%s is not supported; %s", what, instead)
}

// positionOf returns the position of the first token that starts at an offset in the text, or after it.
func (c *cursor) positionOf(offset int) int {
	return sort.Search(c.tokens.count-1, func(i int) bool { return int(c.tokens.at(i).start) >= offset })
}

// expected fails at the next token.
func (c *cursor) expected(what string, near ...string) {
	t := c.peek()
	if t.kind == tokenEnd {
		c.fail(t.span(), fault.ErrSyntax, "expected %s, but the statement ends", what)
		return
	}
	word := c.source(t)
	c.fail(t.span(), fault.ErrSyntax, `expected %s, found "%s"%s`, what, fault.Shorten(word), fault.Suggest(word, near))
}

func isName(t token) bool { return t.kind == tokenWord || t.kind == tokenQuotedName }

func (c *cursor) name(what string) Name {
	if !isName(c.peek()) {
		c.expected(what)
	}
	t := c.next()
	c.take(bytesPerName)
	return Name{c.content(t), t.span()}
}

func (c *cursor) path(what string) Path {
	path := Path{c.name(what)}
	for c.is(c.peek(), ".") && isName(c.ahead(1)) {
		c.next()
		path = append(path, c.name(what))
	}
	return path
}

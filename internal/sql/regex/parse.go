package regex

import (
	"fmt"
	"regexp/syntax"
	"strings"
	"unicode/utf8"
)

const mostDepth = 1000

// flags are the options that (?imsx) sets.
type flags struct{ ignoresCase, multiline, dotTakesAll, extended bool }

type parser struct {
	flags
	pattern string
	at      int
	depth   int
	names   []string // of the groups so far; empty for those without one
}

func newParser(pattern string) *parser { return &parser{pattern: pattern} }

func (p *parser) atEnd() bool { return p.at == len(p.pattern) }

func (p *parser) rest() string { return p.pattern[p.at:] }

func (p *parser) sees(prefix string) bool { return strings.HasPrefix(p.rest(), prefix) }

func (p *parser) takes(prefix string) bool {
	if !p.sees(prefix) {
		return false
	}
	p.at += len(prefix)
	return true
}

// next returns noRune at the end.
func (p *parser) next() rune {
	if p.atEnd() {
		return noRune
	}
	r, width := utf8.DecodeRuneInString(p.rest())
	p.at += width
	return r
}

// invalid returns an error about the part of the pattern from start up to the place that was reached.
func (p *parser) invalid(start int, problem string) error {
	place := 1 + utf8.RuneCountInString(p.pattern[:start])
	return fmt.Errorf("%s: `%.40s` at character %d", problem, p.pattern[start:p.at], place)
}

func (p *parser) unsupported(start int, construct string) error {
	return p.invalid(start, construct+" is not supported")
}

func (p *parser) parse() (*syntax.Regexp, error) {
	for !p.atEnd() {
		if start := p.at; p.next() == utf8.RuneError && p.at == start+1 {
			return nil, p.invalid(p.at, "invalid UTF-8")
		}
	}
	p.at = 0
	tree, err := p.alternatives()
	if err == nil && p.takes(")") {
		return nil, p.invalid(p.at-1, "unexpected )")
	}
	return tree, err
}

func (p *parser) descend() error {
	p.depth++
	if p.depth > mostDepth {
		return p.invalid(p.at-1, fmt.Sprint("more than ", mostDepth, " levels of nesting"))
	}
	return nil
}

// alternatives reads up to a closing parenthesis or the end.
func (p *parser) alternatives() (*syntax.Regexp, error) {
	if err := p.descend(); err != nil {
		return nil, err
	}
	defer func() { p.depth-- }()
	var branches []*syntax.Regexp
	for {
		branch, err := p.sequence()
		if err != nil {
			return nil, err
		}
		branches = append(branches, branch)
		if !p.takes("|") {
			return joined(syntax.OpAlternate, branches), nil
		}
	}
}

func joined(op syntax.Op, parts []*syntax.Regexp) *syntax.Regexp {
	switch len(parts) {
	case 0:
		return &syntax.Regexp{Op: syntax.OpEmptyMatch}
	case 1:
		return parts[0]
	default:
		return &syntax.Regexp{Op: op, Sub: parts}
	}
}

func (p *parser) sequence() (*syntax.Regexp, error) {
	var parts []*syntax.Regexp
	for {
		p.skipComments()
		if p.atEnd() || p.sees("|") || p.sees(")") {
			return joined(syntax.OpConcat, parts), nil
		}
		text, err := p.literalText()
		if err != nil {
			return nil, err
		}
		if len(text) > 1 && p.seesRepeat() {
			parts = append(parts, p.literal(text[:len(text)-1]))
			text = text[len(text)-1:]
		}
		part := p.literal(text)
		if text == nil {
			part, err = p.atom()
		}
		if err == nil {
			part, err = p.repeated(part)
		}
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
	}
}

// skipComments passes (?#…) and, under (?x), white space and what follows a # in its line.
func (p *parser) skipComments() {
	for !p.atEnd() {
		switch {
		case p.sees("(?#"):
			if !p.skipCommentGroup() {
				return
			}
		case p.extended && p.sees("#"):
			_, later, _ := strings.Cut(p.rest(), "\n")
			p.at = len(p.pattern) - len(later)
		case p.extended && strings.IndexByte(" \t\n\r\f", p.pattern[p.at]) >= 0:
			p.at++
		default:
			return
		}
	}
}

func (p *parser) skipCommentGroup() (isClosed bool) {
	for at := p.at; at < len(p.pattern); at++ {
		switch p.pattern[at] {
		case '\\':
			at++
		case ')':
			p.at = at + 1
			return true
		}
	}
	return false
}

// literalText reads a run of characters that stand for themselves, a quotation, or one character's code.
// Each is folded alone under (?i). It returns nil before anything else.
func (p *parser) literalText() (text []rune, err error) {
	if p.takes(`\Q`) {
		quoted, later, _ := strings.Cut(p.rest(), `\E`)
		p.at = len(p.pattern) - len(later)
		return append([]rune{}, []rune(quoted)...), nil
	}
	for p.seesPlainCharacter() {
		p.takes(`\`)
		text = append(text, p.next())
		p.skipComments()
	}
	if text != nil || !p.seesCode() {
		return text, nil
	}
	r, err := p.code()
	return []rune{r}, err
}

func (p *parser) seesPlainCharacter() bool {
	switch rest := p.rest(); {
	case rest == "" || rest == `\`:
		return false
	case rest[0] == '\\':
		return !isAlphanumeric(rest[1])
	default:
		return strings.IndexByte(".^$|()[", rest[0]) < 0 && !p.seesRepeat()
	}
}

func isAlphanumeric(c byte) bool { return c < utf8.RuneSelf && c != '_' && isWord(rune(c)) }

func (p *parser) literal(text []rune) *syntax.Regexp {
	switch {
	case len(text) == 0:
		return &syntax.Regexp{Op: syntax.OpEmptyMatch}
	case p.ignoresCase:
		return foldedLiteral(string(text))
	default:
		return &syntax.Regexp{Op: syntax.OpLiteral, Rune: text}
	}
}

func foldedLiteral(text string) *syntax.Regexp {
	folded := AppendFolded(nil, []byte(text))
	return &syntax.Regexp{Op: syntax.OpLiteral, Flags: syntax.FoldCase, Rune: []rune(string(folded))}
}

func oneOf(set charset) *syntax.Regexp { return &syntax.Regexp{Op: syntax.OpCharClass, Rune: set} }

func (p *parser) atom() (*syntax.Regexp, error) {
	start := p.at
	switch r := p.next(); {
	case r == '(':
		return p.group(start)
	case r == '[':
		return p.class(start)
	case r == '\\':
		return p.escape(start)
	case r == '.' && p.dotTakesAll:
		return oneOf(anyCharacter), nil
	case r == '.':
		return oneOf(charset{'\n', '\n'}.complement()), nil
	case r == '^' && p.multiline:
		return &syntax.Regexp{Op: syntax.OpBeginLine}, nil
	case r == '^':
		return &syntax.Regexp{Op: syntax.OpBeginText}, nil
	case r == '$' && p.multiline:
		return &syntax.Regexp{Op: syntax.OpEndLine}, nil
	case r == '$':
		return &syntax.Regexp{Op: syntax.OpEndText, Flags: syntax.WasDollar}, nil
	default:
		return nil, p.invalid(start, "missing argument to repetition operator")
	}
}

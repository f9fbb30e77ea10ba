package regex

import (
	"fmt"
	"regexp/syntax"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	decimalDigits = "0123456789"
	octalDigits   = "01234567"
	hexDigits     = "0123456789abcdefABCDEF"

	// Each of controlLetters stands, after a backslash, for the character at its place in controlCharacters.
	controlLetters    = "tnrfvae"
	controlCharacters = "\t\n\r\f\v\a\x1b"
)

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// digits reads at most so many characters of an alphabet.
func (p *parser) digits(alphabet string, most int) string {
	start := p.at
	for !p.atEnd() && p.at-start < most && strings.IndexByte(alphabet, p.pattern[p.at]) >= 0 {
		p.at++
	}
	return p.pattern[start:p.at]
}

// escape reads what follows a backslash outside a class, and is no character.
func (p *parser) escape(start int) (*syntax.Regexp, error) {
	switch letter := p.next(); letter {
	case 'A':
		return &syntax.Regexp{Op: syntax.OpBeginText}, nil
	case 'z':
		return &syntax.Regexp{Op: syntax.OpEndText}, nil
	case 'Z':
		return &syntax.Regexp{Op: syntax.OpEndText, Flags: syntax.WasDollar}, nil
	case 'b':
		return &syntax.Regexp{Op: syntax.OpWordBoundary}, nil
	case 'B':
		return &syntax.Regexp{Op: syntax.OpNoWordBoundary}, nil
	case 'k', '1', '2', '3', '4', '5', '6', '7', '8', '9':
		return nil, p.unsupported(start, "a back-reference")
	default:
		set, err := p.escapedSet(start, letter)
		return oneOf(set), err
	}
}

// escapedSet reads the rest of \d, \p{L} and their like. Joni takes an escape that it does not know, such as
// Java's \h or \R, for the bare letter. Nobody means that, so it is refused.
func (p *parser) escapedSet(start int, letter rune) (charset, error) {
	switch set := shorthand(letter); {
	case set != nil:
		return set, nil
	case letter == noRune:
		return nil, p.invalid(start, "trailing backslash")
	case letter != 'p' && letter != 'P':
		return nil, p.unsupported(start, "this escape")
	}
	name := string(p.next())
	if name == "{" {
		var isClosed bool
		name, _, isClosed = strings.Cut(p.rest(), "}")
		p.at += len(name)
		if !isClosed {
			return nil, p.invalid(start, "missing closing }")
		}
		p.next()
	}
	set := property(name)
	if set == nil {
		return nil, p.unsupported(start, "this character property")
	}
	return set.complementIf(letter == 'P'), nil
}

// seesCode reports whether an escape follows that stands for one character, such as \t, \x41 or \101.
func (p *parser) seesCode() bool {
	rest, isEscape := strings.CutPrefix(p.rest(), `\`)
	if !isEscape || rest == "" {
		return false
	}
	if strings.IndexByte(controlLetters+"cxu0", rest[0]) >= 0 {
		return true
	}
	// A number that could be a group's is a back-reference.
	number, err := strconv.Atoi(rest[:len(rest)-len(strings.TrimLeft(rest, decimalDigits))])
	return err == nil && number > max(9, len(p.names)) && rest[0] < '8'
}

// code reads such an escape.
func (p *parser) code() (rune, error) {
	start := p.at
	p.takes(`\`)
	if octal := p.digits(octalDigits, 3); octal != "" {
		return p.byteCode(start, octal, 8)
	}
	switch letter := p.next(); {
	case strings.ContainsRune(controlLetters, letter):
		return rune(controlCharacters[strings.IndexRune(controlLetters, letter)]), nil
	case letter == 'c' && !p.atEnd() && isAlphanumeric(p.pattern[p.at]):
		return p.next() & 0x1f, nil
	case letter == 'u':
		return p.characterCode(start, p.digits(hexDigits, 4), 16)
	case letter == 'x' && !p.takes("{"):
		return p.byteCode(start, p.digits(hexDigits, 2), 16)
	case letter == 'x':
		digits := p.digits(hexDigits, 8)
		if !p.takes("}") {
			return 0, p.invalid(start, "missing closing }")
		}
		return p.characterCode(start, digits, 16)
	default:
		return 0, p.unsupported(start, "this escape")
	}
}

// byteCode takes only ASCII: to Joni, \xe9 is a byte of UTF-8 and not the letter é.
func (p *parser) byteCode(start int, digits string, base int) (rune, error) {
	r, err := p.characterCode(start, digits, base)
	if r >= utf8.RuneSelf {
		return 0, p.unsupported(start, fmt.Sprintf(`a byte outside ASCII (the character is written \x{%x})`, r))
	}
	return r, err
}

func (p *parser) characterCode(start int, digits string, base int) (rune, error) {
	number, err := strconv.ParseInt(digits, base, 32)
	if err != nil || !utf8.ValidRune(rune(number)) {
		return 0, p.invalid(start, "invalid code of a character")
	}
	return rune(number), nil
}

package regex

import (
	"regexp/syntax"
	"slices"
	"strings"
)

// group reads what follows an opening parenthesis.
func (p *parser) group(start int) (*syntax.Regexp, error) {
	switch {
	case !p.takes("?"):
		return p.capture(start, "")
	case p.takes(":"):
		return p.enclosed(start)
	case p.takes("=") || p.takes("!"):
		return nil, p.unsupported(start, "look-ahead")
	case p.takes("<=") || p.takes("<!"):
		return nil, p.unsupported(start, "look-behind")
	case p.takes(">"):
		return nil, p.unsupported(start, "an atomic group")
	case p.takes("<") || p.takes("P<"):
		return p.namedCapture(start, ">")
	case p.takes("'"):
		return p.namedCapture(start, "'")
	case p.takes("#"):
		return nil, p.invalid(start, "missing closing )")
	default:
		return p.flagged(start)
	}
}

func (p *parser) enclosed(start int) (*syntax.Regexp, error) {
	inner, err := p.alternatives()
	if err == nil && !p.takes(")") {
		return nil, p.invalid(start, "missing closing )")
	}
	return inner, err
}

func (p *parser) capture(start int, name string) (*syntax.Regexp, error) {
	p.names = append(p.names, name)
	number := len(p.names)
	inner, err := p.enclosed(start)
	return &syntax.Regexp{Op: syntax.OpCapture, Cap: number, Sub: []*syntax.Regexp{inner}}, err
}

func (p *parser) namedCapture(start int, closer string) (*syntax.Regexp, error) {
	name, later, isClosed := strings.Cut(p.rest(), closer)
	p.at = len(p.pattern) - len(later)
	switch {
	case !isClosed || name == "" || isDigit(name[0]) || strings.TrimFunc(name, isWord) != "":
		return nil, p.invalid(start, "invalid name of a group")
	case slices.Contains(p.names, name):
		return nil, p.invalid(start, "a second group with that name")
	default:
		return p.capture(start, name)
	}
}

// flagged reads (?i:…), or (?i) and the rest of the group around it. So a(?i)b|c means a(?i:b|c).
func (p *parser) flagged(start int) (*syntax.Regexp, error) {
	defer func(outer flags) { p.flags = outer }(p.flags)
	turnsOn := true
	for isFirst := true; ; isFirst = false {
		var inner *syntax.Regexp
		var err error
		switch r := p.next(); {
		case r == '-':
			turnsOn = false
		case r == 'i':
			p.ignoresCase = turnsOn
		case r == 'm':
			p.multiline = turnsOn
		case r == 's':
			p.dotTakesAll = turnsOn
		case r == 'x':
			p.extended = turnsOn
		case r == ':':
			inner, err = p.enclosed(start)
		case r == ')' && !isFirst:
			inner, err = p.alternatives()
		default:
			err = p.unsupported(start, "this flag or kind of group")
		}
		if inner != nil || err != nil {
			// The node around it keeps a repeat inside from being merged with one outside.
			return &syntax.Regexp{Op: syntax.OpConcat, Sub: []*syntax.Regexp{inner}}, err
		}
	}
}

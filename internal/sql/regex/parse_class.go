package regex

import (
	"regexp/syntax"
	"slices"
	"strings"
)

// class reads what follows an opening bracket.
func (p *parser) class(start int) (*syntax.Regexp, error) {
	set, negated, err := p.bracketed(start)
	if err != nil || !p.ignoresCase {
		return oneOf(set.complementIf(negated)), err
	}
	set = set.inAllCases()
	if negated {
		return oneOf(set.complement()), nil
	}
	// A loop over a class that has them all, such as [\s\S]*, takes the letters of a ligature one by one.
	lacks := func(r rune) bool { return !set.has(r) }
	loopsOverAll := p.seesLoop() && !slices.ContainsFunc(expansions(), func(e expansion) bool { return lacks(e.character) })
	branches := []*syntax.Regexp{oneOf(set)}
	for _, e := range expansions() {
		if set.has(e.character) && (!loopsOverAll || strings.ContainsFunc(e.folded, lacks)) {
			branches = append(branches, foldedLiteral(e.folded))
		}
	}
	return joined(syntax.OpAlternate, branches), nil
}

func (p *parser) seesLoop() bool { return p.sees("*") || p.sees("+") }

// bracketed returns a class's set before its ^ is applied: the characters that all its operands of && have.
func (p *parser) bracketed(start int) (set charset, negated bool, err error) {
	if err := p.descend(); err != nil {
		return nil, false, err
	}
	defer func() { p.depth-- }()
	negated = p.takes("^")
	set = anyCharacter
	for isFirst := true; isFirst || p.takes("&&"); isFirst = false {
		operand, err := p.members(isFirst)
		if err != nil {
			return nil, false, err
		}
		set = set.without(operand.complement())
	}
	if !p.takes("]") {
		return nil, false, p.invalid(start, `missing closing ]; inside a class, a bare [ opens another, and \[ is the character`)
	}
	return set, negated, nil
}

func (p *parser) seesEndOfMembers() bool { return p.atEnd() || p.sees("]") || p.sees("&&") }

// members reads up to && or the closing bracket. A bracket that comes first in its class is a member.
func (p *parser) members(isFirst bool) (charset, error) {
	var all []charset
	for isFirst = isFirst && p.sees("]"); isFirst || !p.seesEndOfMembers(); isFirst = false {
		start := p.at
		set, isCharacter, err := p.member()
		if err == nil && p.takesDashOfRange() {
			set, err = p.rangeFrom(start, set, isCharacter)
		}
		if err != nil {
			return nil, err
		}
		all = append(all, set)
	}
	return union(all...), nil
}

// takesDashOfRange leaves a dash that ends the members, and so is one of them.
func (p *parser) takesDashOfRange() bool {
	if !p.takes("-") {
		return false
	}
	if p.seesEndOfMembers() {
		p.at--
		return false
	}
	return true
}

func (p *parser) rangeFrom(start int, first charset, startsAtCharacter bool) (charset, error) {
	last, endsAtCharacter, err := p.member()
	switch {
	case err != nil:
		return nil, err
	case !startsAtCharacter || !endsAtCharacter:
		return nil, p.unsupported(start, `a dash beside a class (write \-, or put it last)`)
	case first[0] > last[0]:
		return nil, p.invalid(start, "invalid character class range")
	case p.takesDashOfRange():
		// Java takes this dash for a member, and Joni drops it.
		return nil, p.unsupported(start, `a dash right after a range (write \-, or put it last)`)
	default:
		return charset{first[0], last[0]}, nil
	}
}

func (p *parser) member() (set charset, isCharacter bool, err error) {
	start := p.at
	var r rune
	switch {
	case p.takes("["):
		set, err = p.nestedClass(start)
		return set, false, err
	case p.takes(`\b`):
		r = '\b'
	case p.seesCode():
		r, err = p.code()
	case !p.takes(`\`) || !p.atEnd() && !isAlphanumeric(p.pattern[p.at]):
		r = p.next()
	default:
		letter := p.next()
		if (letter == 'p' || letter == 'P') && !p.sees("{") {
			return nil, false, p.unsupported(start, "a property without braces in a class")
		}
		set, err = p.escapedSet(start, letter)
		return set, false, err
	}
	return charset{r, r}, true, err
}

func (p *parser) nestedClass(start int) (charset, error) {
	inner, _, isClosed := strings.Cut(p.rest(), "]")
	if !isClosed || len(inner) < 2 || inner[0] != ':' || inner[len(inner)-1] != ':' {
		set, negated, err := p.bracketed(start)
		return set.complementIf(negated), err
	}
	p.at += len(inner) + 1
	name, negated := strings.CutPrefix(inner[1:len(inner)-1], "^")
	set := posixClass(name)
	if set == nil {
		return nil, p.invalid(start, "invalid POSIX class")
	}
	return set.complementIf(negated), nil
}

package regex

import (
	"fmt"
	"regexp/syntax"
	"slices"
	"strconv"
)

const (
	unbounded   = -1
	mostRepeats = 100_000
)

// repeat is how often a part of a pattern matches.
type repeat struct {
	least, most int
	isLazy      bool
}

func repeatOf(re *syntax.Regexp) repeat {
	return repeat{re.Min, re.Max, re.Flags&syntax.NonGreedy != 0}
}

func (r repeat) of(part *syntax.Regexp) *syntax.Regexp {
	re := &syntax.Regexp{Op: syntax.OpRepeat, Min: r.least, Max: r.most, Sub: []*syntax.Regexp{part}}
	if r.isLazy {
		re.Flags = syntax.NonGreedy
	}
	return re
}

func (p *parser) seesRepeat() bool {
	ahead := *p
	ahead.skipComments()
	_, isRepeat := ahead.bounds()
	return isRepeat
}

// bounds reads *, +, ?, {2}, {2,} or {2,3}. A brace that starts none of them is a character.
func (p *parser) bounds() (r repeat, isRepeat bool) {
	start := p.at
	switch p.next() {
	case '?':
		return optional, true
	case '*':
		return star, true
	case '+':
		return plus, true
	case '{':
		r.least = p.count()
		r.most = r.least
		if p.takes(",") {
			r.most = p.count()
		}
		if r.least != unbounded && p.takes("}") {
			return r, true
		}
	}
	p.at = start
	return r, false
}

func (p *parser) count() int {
	digits := p.digits(decimalDigits, len(p.pattern))
	if digits == "" {
		return unbounded
	}
	count, _ := strconv.Atoi(digits) // the greatest int, if they are too many
	return count
}

// repeated applies the repeats that follow a part.
func (p *parser) repeated(part *syntax.Regexp) (*syntax.Regexp, error) {
	defer func(depth int) { p.depth = depth }(p.depth)
	for {
		p.skipComments()
		start := p.at
		r, isRepeat := p.bounds()
		if !isRepeat {
			return part, nil
		}
		r.isLazy = p.takes("?")
		switch {
		case !r.isLazy && p.takes("+"):
			return nil, p.unsupported(start, "a possessive repeat")
		case max(r.least, r.most) > mostRepeats:
			return nil, p.invalid(start, fmt.Sprint("a repeat count over ", mostRepeats))
		case r.most != unbounded && r.most < r.least:
			return nil, p.invalid(start, "invalid repeat count")
		case max(r.least, r.most) > 1 && emptinessOf(part) == emptyOutOfTurn:
			// Whether Joni goes on after an empty turn depends on the size of its own program.
			return nil, p.unsupported(start, "a count on a part that prefers to be empty, or can be a bare anchor,")
		}
		if err := p.descend(); err != nil {
			return nil, err
		}
		part = r.around(part)
	}
}

var (
	optional     = repeat{0, 1, false}
	star         = repeat{0, unbounded, false}
	plus         = repeat{1, unbounded, false}
	lazyOptional = repeat{0, 1, true}
	lazyStar     = repeat{0, unbounded, true}
	lazyPlus     = repeat{1, unbounded, true}
)

func (r repeat) isSimple() bool {
	r.isLazy = false
	return r == optional || r == star || r == plus
}

// around repeats a part. Joni merges a simple repeat of a simple repeat, which can change the match that is preferred.
func (r repeat) around(part *syntax.Regexp) *syntax.Regexp {
	if r.least == 1 && r.most == 1 {
		return part
	}
	inner := repeatOf(part)
	if part.Op != syntax.OpRepeat || !r.isSimple() || !inner.isSimple() {
		return r.of(part)
	}
	body := part.Sub[0]
	isOneOf := func(r repeat, some ...repeat) bool { return slices.Contains(some, r) }
	switch {
	case inner == optional && r == lazyPlus, inner == plus && r == lazyOptional, inner == lazyPlus && r == optional:
		return r.of(part)
	case inner == lazyPlus && r == star:
		return optional.of(part)
	case isOneOf(inner, star, plus) && isOneOf(r, lazyOptional, lazyStar):
		return lazyOptional.of(plus.of(body))
	}
	merged := repeat{least: inner.least * r.least, most: unbounded, isLazy: inner.isLazy || inner == optional && r.isLazy}
	if inner.most == 1 && r.most == 1 {
		merged.most = 1
	}
	return merged.of(body)
}

// emptiness says how a part of a pattern can match no character.
type emptiness uint8

const (
	neverEmpty     emptiness = iota
	emptyAtLast              // anywhere, but only once all else has failed
	emptyOutOfTurn           // only in some places, or in preference to a longer match
)

func emptinessOf(re *syntax.Regexp) emptiness {
	var parts []emptiness
	for _, part := range re.Sub {
		parts = append(parts, emptinessOf(part))
	}
	switch re.Op {
	case syntax.OpLiteral, syntax.OpCharClass:
		return neverEmpty
	case syntax.OpEmptyMatch:
		return emptyAtLast
	case syntax.OpCapture, syntax.OpConcat:
		if slices.Contains(parts, neverEmpty) {
			return neverEmpty
		}
		return slices.Max(parts)
	case syntax.OpAlternate:
		if slices.Max(parts[:len(parts)-1]) != neverEmpty {
			return emptyOutOfTurn
		}
		return parts[len(parts)-1]
	case syntax.OpRepeat:
		if re.Min > 0 && parts[0] == neverEmpty {
			return neverEmpty
		}
		if repeatOf(re).isLazy {
			return emptyOutOfTurn
		}
		return max(parts[0], emptyAtLast)
	default:
		return emptyOutOfTurn
	}
}

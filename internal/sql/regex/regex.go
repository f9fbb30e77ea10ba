// Package regex matches regular expressions as Trino does, in time that is linear in the text.
//
// Trino uses Joni with its Java syntax. Go's regexp gives another meaning to \b, $, \s, (?i), nested classes and
// loops that match nothing, and cannot go on from the middle of a text. What needs unbounded backtracking, such
// as look-around, is refused by name. A byte that is not UTF-8 is one character, which U+FFFD matches.
//
// Joni loses a few matches, such as that of .+\b in "e" and that of x?$ in "é". We find them on purpose.
package regex

import (
	"iter"
	"regexp/syntax"
	"slices"
	"unicode/utf8"
)

// Regexp is a compiled pattern. Several goroutines may use it at once.
type Regexp struct {
	*program
	names []string // of the groups, from 1
}

// Compile returns the pattern ready to match, or an error that names the construct at fault and its place.
func Compile(pattern string) (*Regexp, error) {
	p := newParser(pattern)
	tree, err := p.parse()
	if err != nil {
		return nil, err
	}
	compiled, err := newProgram(tree, len(p.names))
	if err != nil {
		return nil, err
	}
	return &Regexp{compiled, p.names}, nil
}

// Parse returns the tree of a pattern. Every repeat in it is an OpRepeat, and every set of characters an OpCharClass.
// A literal with FoldCase is folded, and matches the texts that AppendFolded makes equal to it.
func Parse(pattern string) (*syntax.Regexp, error) { return newParser(pattern).parse() }

// Groups returns the number of capturing groups.
func (re *Regexp) Groups() int { return len(re.names) }

// GroupNamed returns the number of a group, or -1.
func (re *Regexp) GroupNamed(name string) int {
	at := slices.Index(re.names, name)
	if at < 0 || name == "" {
		return -1
	}
	return at + 1
}

// Matches reports whether the pattern matches anywhere in text.
func (re *Regexp) Matches(text []byte) bool {
	const slotsOfWholeMatch = 2
	s := re.newSearch(text, slotsOfWholeMatch)
	defer s.release()
	return s.find(0) != nil
}

// Match has the start and the end of the whole match and then of each group, or -1 for one that took no part.
type Match []int

// Group returns the text of a group. Group 0 is the whole match.
func (m Match) Group(text []byte, group int) (_ []byte, tookPart bool) {
	if m[2*group+1] < 0 {
		return nil, false
	}
	return text[m[2*group]:m[2*group+1]], true
}

// All gives the matches in order, each valid until the next. An empty match may follow one that is not empty.
func (re *Regexp) All(text []byte) iter.Seq[Match] { return re.AllFrom(text, 0) }

// AllFrom is All for the matches that start at an offset or later.
func (re *Regexp) AllFrom(text []byte, start int) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		s := re.newSearch(text, re.slots)
		defer s.release()
		for from := start; from <= len(text); {
			match := s.find(from)
			if match == nil || !yield(match) {
				return
			}
			from = match[1]
			if match[0] == from {
				from += widthAt(text, from)
			}
		}
	}
}

// search finds the matches in one text, from its start to its end.
type search interface {
	// find returns the first match that starts at from or later, or nil.
	find(from int) Match
	release()
}

// newSearch returns a search whose matches have at least so many slots.
func (p *program) newSearch(text []byte, slots int) search {
	if p.splits*(len(text)+1) <= mostVisits {
		return newBacktracker(p, text)
	}
	return newLockstep(p, text, slots)
}

// noRune is what lies outside a text.
const noRune = -1

// runeAt returns noRune, with a width of 1, at the end of the text.
func runeAt(text []byte, at int) (r rune, width int) {
	if at == len(text) {
		return noRune, 1
	}
	return utf8.DecodeRune(text[at:])
}

func widthAt(text []byte, at int) int {
	_, width := runeAt(text, at)
	return width
}

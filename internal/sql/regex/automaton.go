package regex

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"
)

// Automaton says whether a pattern matches, with one table look-up for each character. Each of its
// states is a set of threads, made when a text first reaches it. It is for one goroutine.
type Automaton struct {
	re *Regexp

	states  []automatonState
	numbers map[string]stateNumber
	onASCII []stateNumber // a row of 128 for each state
	onOther map[[2]int32]stateNumber
	size    int

	visited []bool // by instruction
}

// stateNumber is where a state's row starts in onASCII, or one of the negative constants.
type stateNumber = int32

const (
	unknownState stateNumber = -1 - iota
	matchedState
	failedState
)

type automatonState struct {
	threads []int32 // the instructions that follow the last character
	// before stands for that character, as far as assertions such as \b can tell.
	before       rune
	matchesAtEnd bool
}

// mostAutomatonBytes bounds the states of a pattern that has very many.
const mostAutomatonBytes = 1 << 20

// NewAutomaton returns an automaton without states. It pays once it has seen many texts.
func (re *Regexp) NewAutomaton() *Automaton {
	a := &Automaton{
		re:      re,
		numbers: map[string]stateNumber{},
		onOther: map[[2]int32]stateNumber{},
		visited: make([]bool, len(re.instructions)),
	}
	a.numberOf(automatonState{before: noRune})
	return a
}

// Matches is that of the Regexp.
func (a *Automaton) Matches(text []byte) bool {
	isMatch, isKnown := a.run(text)
	return isMatch || !isKnown && a.re.Matches(text)
}

// run gives up if the text needs a state for which there is no room.
func (a *Automaton) run(text []byte) (isMatch, isKnown bool) {
	endsLine := len(text) > 0 && text[len(text)-1] == '\n'
	if endsLine {
		text = text[:len(text)-1]
	}
	var state stateNumber
	for at := 0; ; {
		for table := a.onASCII; at < len(text) && text[at] < utf8.RuneSelf; at++ {
			next := table[int(state)+int(text[at])]
			if next < 0 {
				break
			}
			state = next
		}
		r, size := rune(lastNewline), 0
		switch {
		case at < len(text):
			r, size = utf8.DecodeRune(text[at:])
		case endsLine:
			endsLine = false
		default:
			return a.states[state/utf8.RuneSelf].matchesAtEnd, true
		}
		at += size
		state = a.after(state, r)
		if state < 0 {
			return state == matchedState, state != unknownState
		}
	}
}

func (a *Automaton) after(state stateNumber, r rune) stateNumber {
	const otherBytes = 24
	if 0 <= r && r < utf8.RuneSelf {
		if a.onASCII[state+r] == unknownState {
			next := a.step(state, r)
			a.onASCII[state+r] = next
		}
		return a.onASCII[state+r]
	}
	next, isKnown := a.onOther[[2]int32{state, r}]
	if isKnown {
		return next
	}
	next = a.step(state, r)
	if next != unknownState {
		a.onOther[[2]int32{state, r}] = next
		a.size += otherBytes
	}
	return next
}

func (a *Automaton) step(state stateNumber, r rune) stateNumber {
	if a.size > mostAutomatonBytes {
		return unknownState
	}
	threads, isMatch := a.advance(a.states[state/utf8.RuneSelf], r)
	switch {
	case isMatch:
		return matchedState
	case len(threads) == 0 && a.re.isAnchored:
		return failedState
	case isWord(r):
		r = 'a'
	case r == '\n' || r == lastNewline:
		r = '\n'
	default:
		r = ' '
	}
	slices.Sort(threads)
	return a.numberOf(automatonState{threads: slices.Compact(threads), before: r})
}

// advance runs a state's threads, and a new one, over r. It reports whether one has matched before that.
func (a *Automaton) advance(from automatonState, r rune) (threads []int32, isMatch bool) {
	holds := assertionsBetween(from.before, r)
	if r == lastNewline {
		r = '\n'
	}
	clear(a.visited)
	pending := append([]int32{a.re.start}, from.threads...)
	for len(pending) > 0 {
		at := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if a.visited[at] {
			continue
		}
		a.visited[at] = true
		switch in := &a.re.instructions[at]; in.op {
		case opMatch:
			return nil, true
		case opSplit:
			pending = append(pending, in.next, in.other)
		case opSave:
			pending = append(pending, in.next)
		case opAssert:
			if holds&in.needs != 0 {
				pending = append(pending, in.next)
			}
		case opRead:
			if in.set.has(r) {
				threads = append(threads, in.next)
			}
		}
	}
	return threads, false
}

func (a *Automaton) numberOf(s automatonState) stateNumber {
	key := []byte{byte(s.before)}
	for _, thread := range s.threads {
		key = binary.AppendUvarint(key, uint64(thread))
	}
	number, isKnown := a.numbers[string(key)]
	if isKnown {
		return number
	}
	number = stateNumber(len(a.onASCII))
	_, s.matchesAtEnd = a.advance(s, noRune)
	a.numbers[string(key)] = number
	a.states = append(a.states, s)
	a.onASCII = append(a.onASCII, slices.Repeat([]stateNumber{unknownState}, utf8.RuneSelf)...)
	a.size += 4*utf8.RuneSelf + 4*cap(s.threads) + len(key)
	return number
}

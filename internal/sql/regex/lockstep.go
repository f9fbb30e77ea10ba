package regex

import "slices"

// lockstep takes all ways through a program at once, a character at a time. It is slower than a
// backtracker, but its memory does not grow with the text.
type lockstep struct {
	*program
	text []byte
	// current and following are the threads at a place and after its character, the preferred first.
	current, following threads
	// reached has, for each instruction, the last round in which a thread came to it.
	reached []int
	round   int
	unset   Match
	match   Match
}

type threads struct {
	instructions []int32
	matches      []int // the slots of each, one after another
}

func (t *threads) clear() { *t = threads{t.instructions[:0], t.matches[:0]} }

func newLockstep(p *program, text []byte, slots int) *lockstep {
	return &lockstep{program: p, text: text, reached: make([]int, len(p.instructions)), unset: slices.Repeat(Match{-1}, slots)}
}

func (l *lockstep) release() {}

func (l *lockstep) find(at int) Match {
	l.match = l.match[:0]
	l.current.clear()
	for len(l.match) == 0 || len(l.current.instructions) > 0 {
		if len(l.current.instructions) == 0 {
			l.round++
			at = l.nextStart(l.text, at)
			if at < 0 {
				return nil
			}
		}
		if len(l.match) == 0 {
			l.unset[0] = at
			l.spawn(&l.current, l.start, at, l.unset)
		}
		at = l.step(at)
	}
	return l.match
}

// step moves the threads over the character at a place, and returns the place after it.
func (l *lockstep) step(at int) int {
	r, width := runeAt(l.text, at)
	l.round++
	l.following.clear()
	slots := len(l.unset)
	for i, thread := range l.current.instructions {
		in, match := &l.instructions[thread], l.current.matches[i*slots:][:slots]
		if in.op == opMatch {
			l.match = append(l.match[:0], match...)
			l.match[1] = at
			break
		}
		if in.set.has(r) {
			l.spawn(&l.following, in.next, at+width, match)
		}
	}
	l.current, l.following = l.following, l.current
	return at + width
}

// spawn adds a thread for each instruction that can be the next to read or match. It leaves match as it was.
func (l *lockstep) spawn(to *threads, next int32, at int, match Match) {
	for l.reached[next] != l.round {
		l.reached[next] = l.round
		switch in := &l.instructions[next]; in.op {
		case opSplit:
			l.spawn(to, in.next, at, match)
			next = in.other
		case opSave:
			if int(in.number) >= len(match) {
				next = in.next
				continue
			}
			before := match[in.number]
			match[in.number] = at
			l.spawn(to, in.next, at, match)
			match[in.number] = before
		case opAssert:
			if assertionsAt(l.text, at)&in.needs != 0 {
				next = in.next
			}
		default:
			to.instructions = append(to.instructions, next)
			to.matches = append(to.matches, match...)
		}
	}
}

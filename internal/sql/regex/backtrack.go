package regex

import (
	"slices"
	"sync"
	"unicode/utf8"
)

// mostVisits bounds the bits of a backtracker, and with them its stack.
const mostVisits = 1 << 19

// backtracker tries the ways through a program in the order of preference. It notes each split that it has
// visited at each place and never tries one again, which keeps the time linear.
type backtracker struct {
	*program
	text    []byte
	visited []uint64
	stack   []retry
	match   Match
}

// retry is an instruction to go on with at a place or, if negative, the complement of a slot to set back to it.
type retry struct {
	instruction int32
	at          int
}

var backtrackers = sync.Pool{New: func() any { return new(backtracker) }}

func newBacktracker(p *program, text []byte) *backtracker {
	b := backtrackers.Get().(*backtracker)
	b.program, b.text = p, text
	words := p.splits*(len(text)+1)/64 + 1
	b.visited = slices.Grow(b.visited[:0], words)[:words]
	clear(b.visited)
	b.match = slices.Grow(b.match[:0], p.slots)[:p.slots]
	return b
}

func (b *backtracker) release() {
	b.program, b.text = nil, nil
	backtrackers.Put(b)
}

func (b *backtracker) find(from int) Match {
	for slot := range b.match {
		b.match[slot] = -1
	}
	// The visits at the end of the last match did not all fail.
	for bit := from * b.splits; from > 0 && bit < (from+1)*b.splits; bit++ {
		b.visited[bit/64] &^= 1 << (bit % 64)
	}
	for at := b.nextStart(b.text, from); at >= 0; at = b.nextStart(b.text, at+widthAt(b.text, at)) {
		if end := b.endOfMatchAt(at); end >= 0 {
			b.match[0], b.match[1] = at, end
			return b.match
		}
	}
	return nil
}

// endOfMatchAt returns -1 if no match starts at a place.
func (b *backtracker) endOfMatchAt(start int) int {
	b.stack = b.stack[:0]
	end := b.follow(b.start, start)
	for end < 0 && len(b.stack) > 0 {
		last := b.stack[len(b.stack)-1]
		b.stack = b.stack[:len(b.stack)-1]
		if last.instruction < 0 {
			b.match[^last.instruction] = last.at
		} else {
			end = b.follow(last.instruction, last.at)
		}
	}
	return end
}

// follow takes the preferred way until it matches or fails, and leaves the others on the stack.
func (b *backtracker) follow(next int32, at int) (end int) {
	text, instructions := b.text, b.instructions
	for {
		in := &instructions[next]
		next = in.next
		switch in.op {
		case opRead:
			if at < len(text) && text[at] < utf8.RuneSelf {
				if !in.set.hasASCII(text[at]) {
					return -1
				}
				at++
				continue
			}
			r, width := runeAt(text, at)
			if !in.set.all.has(r) {
				return -1
			}
			at += width
		case opSplit:
			bit := uint(at*b.splits + int(in.number))
			if b.visited[bit/64]&(1<<(bit%64)) != 0 {
				return -1
			}
			b.visited[bit/64] |= 1 << (bit % 64)
			b.stack = append(b.stack, retry{in.other, at})
		case opSave:
			b.stack = append(b.stack, retry{^in.number, b.match[in.number]})
			b.match[in.number] = at
		case opAssert:
			if assertionsAt(text, at)&in.needs == 0 {
				return -1
			}
		default:
			return at
		}
	}
}

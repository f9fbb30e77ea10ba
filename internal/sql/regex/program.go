package regex

import (
	"bytes"
	"slices"
	"unicode/utf8"
	"unsafe"
)

// program is a pattern as a graph of instructions. It has no cycle that reads no character.
type program struct {
	instructions []instruction
	start        int32
	splits       int // how many of the instructions are
	slots        int // the length of a Match

	// What is known of the place at which a match starts.
	isAnchored bool
	prefix     []byte
	firstBytes [256]bool
	mayBeEmpty bool
}

type opcode uint8

const (
	opRead   opcode = iota // one character of set
	opSplit                // go on at next or, failing that, at other
	opSave                 // note the place in a slot of the match
	opAssert               // go on if what is needed holds
	opMatch
)

type instruction struct {
	op          opcode
	needs       assertions
	next, other int32
	number      int32 // of a split or a slot
	set         *fastSet
}

// fastSet is a charset that finds a character of ASCII by one bit.
type fastSet struct {
	ascii [2]uint64
	all   charset
}

func newFastSet(all charset) *fastSet {
	s := &fastSet{all: all}
	for ends := range slices.Chunk(all, 2) {
		for r := ends[0]; r <= min(ends[1], utf8.RuneSelf-1); r++ {
			s.ascii[r/64] |= 1 << (r % 64)
		}
	}
	return s
}

func (s *fastSet) hasASCII(c byte) bool { return s.ascii[c>>6&1]>>(c&63)&1 != 0 }

func (s *fastSet) has(r rune) bool {
	if uint32(r) < utf8.RuneSelf {
		return s.hasASCII(byte(r))
	}
	return s.all.has(r)
}

// Size returns about how many bytes the compiled pattern holds.
func (p *program) Size() int {
	size := int(unsafe.Sizeof(*p)) + cap(p.instructions)*int(unsafe.Sizeof(instruction{}))
	seen := map[*fastSet]bool{nil: true}
	for _, in := range p.instructions {
		if !seen[in.set] {
			seen[in.set] = true
			size += int(unsafe.Sizeof(fastSet{})) + 4*cap(in.set.all)
		}
	}
	return size
}

// studyStart works out where a match can start.
func (p *program) studyStart() {
	p.isAnchored = true
	p.eachFirst(textStart, func(*instruction) { p.isAnchored = false })
	p.eachFirst(0, func(in *instruction) {
		if in.op == opMatch {
			p.mayBeEmpty = true
			return
		}
		isWide := len(in.set.all) > 0 && in.set.all[len(in.set.all)-1] >= utf8.RuneSelf
		for c := range p.firstBytes {
			if c < utf8.RuneSelf && in.set.hasASCII(byte(c)) || c >= utf8.RuneSelf && isWide {
				p.firstBytes[c] = true
			}
		}
	})
	for in := p.instructions[p.start]; in.op != opSplit && in.op != opMatch; in = p.instructions[in.next] {
		if in.op != opRead {
			continue
		}
		set := in.set.all
		if len(set) != 2 || set[0] != set[1] || set[0] == utf8.RuneError {
			break
		}
		p.prefix = utf8.AppendRune(p.prefix, set[0])
	}
}

// eachFirst visits the instructions that can be the first to read or match, on paths that make none of some assertions.
func (p *program) eachFirst(barred assertions, visit func(*instruction)) {
	seen := make([]bool, len(p.instructions))
	for pending := []int32{p.start}; len(pending) > 0; {
		at := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		in := &p.instructions[at]
		switch {
		case seen[at] || in.needs&barred != 0:
		case in.op == opRead || in.op == opMatch:
			visit(in)
		case in.op == opSplit:
			pending = append(pending, in.next, in.other)
		default:
			pending = append(pending, in.next)
		}
		seen[at] = true
	}
}

// nextStart returns the first place from at on where a match might start, or -1.
func (p *program) nextStart(text []byte, at int) int {
	switch {
	case at > len(text) || p.isAnchored && at > 0:
		return -1
	case p.mayBeEmpty || p.isAnchored:
		return at
	case p.prefix != nil:
		found := bytes.Index(text[at:], p.prefix)
		if found < 0 {
			return -1
		}
		return at + found
	}
	for ; at < len(text); at++ {
		if p.firstBytes[text[at]] {
			return at
		}
	}
	return -1
}

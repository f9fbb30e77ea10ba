package unzstd

import "errors"

// The three parts of a sequence, in the order of their tables.
const (
	literalLength = iota
	offset
	matchLength
	parts
)

var alphabets = [parts]*alphabet{
	literalLength: newAlphabet(9, 0, 16, 1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16),
	// The base of an offset can be too large for a state. It follows from the extra bits.
	offset: newAlphabet(8, 1, 1, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16,
		17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31),
	matchLength: newAlphabet(9, 3, 32, 1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16),
}

var predefined = [parts]distribution{
	literalLength: {6, 36, [64]int16{
		4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 2, 1, 1, 1, 1, 1, rare, rare, rare, rare,
	}},
	offset: {5, 29, [64]int16{1, 1, 1, 1, 1, 1, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, rare, rare, rare, rare, rare}},
	matchLength: {6, 53, [64]int16{
		1, 4, 3, 2, 2, 2, 2, 2, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1,
		1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, rare, rare, rare, rare, rare, rare, rare,
	}},
}

// sequence copies some literals, and then a match: a length of output from a distance before.
type sequence struct{ literals, length, distance int }

// sequences are those of one block.
type sequences struct {
	in      bitReader
	left    int
	states  [parts]int
	recent  [3]int // offsets
	literal int    // the next to copy
	tables  [parts]table
}

var errSequences = errors.New("its sequences are damaged")

func (s *sequences) reset() {
	s.recent = [3]int{1, 4, 8}
	for part := range s.tables {
		s.tables[part].isSet = false
	}
}

func (s *sequences) open(section []byte) (err error) {
	if section, err = s.readCount(section); err != nil {
		return err
	}
	switch {
	case s.left == 0 && len(section) == 0:
		return nil
	case s.left == 0 || len(section) == 0 || section[0]&3 != 0:
		return errSequences
	}
	kinds, section := section[0], section[1:]
	for part := range parts {
		if section, err = s.readTable(part, kinds>>(6-2*part)&3, section); err != nil {
			return err
		}
	}
	if err := s.in.open(section); err != nil {
		return err
	}
	for part := range parts {
		s.states[part] = s.in.read(s.tables[part].accuracy)
	}
	s.literal = 0
	return nil
}

func (s *sequences) readCount(section []byte) (rest []byte, _ error) {
	switch {
	case len(section) >= 1 && section[0] < 128:
		s.left = int(section[0])
		return section[1:], nil
	case len(section) >= 2 && section[0] < 255:
		s.left = int(section[0]-128)<<8 + int(section[1])
		return section[2:], nil
	case len(section) >= 3:
		s.left = 0x7f00 + int(littleEndian(section[1:3]))
		return section[3:], nil
	default:
		return nil, errCut
	}
}

func (s *sequences) readTable(part int, kind byte, src []byte) (rest []byte, err error) {
	t, a := &s.tables[part], alphabets[part]
	switch {
	case kind == kindPlain:
		t.build(&predefined[part], a)
	case kind == kindRepeated && len(src) > 0 && int(src[0]) < len(a.symbols):
		t.states[0], t.accuracy, t.isSet = a.symbols[src[0]], 0, true
		src = src[1:]
	case kind == kindCompressed:
		var counts distribution
		if src, err = counts.read(src, a); err != nil {
			return nil, err
		}
		t.build(&counts, a)
	case kind == kindRepeated || !t.isSet:
		return nil, errTable
	}
	return src, nil
}

// guessLiterals returns about how many of a block's literals the wanted output takes.
func (s *sequences) guessLiterals(literals int, out *output) int {
	const margin = 2 << 10
	room := min(len(out.data)-out.size, maxBlock) + 1
	return literals * (min(out.wanted-out.size, room) + margin) / room
}

func (s *sequences) execute(out *output, l *literals) error {
	for s.left > 0 {
		next := executeCommon(s, out, l)
		if next.length == 0 {
			next = s.decodeOne()
		}
		if err := s.executeOne(next, out, l); err != nil || out.isEnough() {
			return err
		}
	}
	if s.in.position != 0 {
		return errSequences
	}
	wanted := max(0, out.wanted-out.size)
	return s.copyLiterals(out, l, min(l.size-s.literal, wanted))
}

// decodeOne and executeOne take any sequence. They are the twin of the assembly, which leaves them the rare ones.
func (s *sequences) decodeOne() (next sequence) {
	var current [parts]state
	for part, number := range s.states {
		current[part] = s.tables[part].states[number]
	}
	value := 1<<current[offset].extraBits() + s.in.read(current[offset].extraBits())
	next.length = current[matchLength].valueBase() + s.in.read(current[matchLength].extraBits())
	next.literals = current[literalLength].valueBase() + s.in.read(current[literalLength].extraBits())
	next.distance = s.distanceOf(value, next.literals == 0)
	s.left--
	if s.left > 0 {
		for _, part := range [...]int{literalLength, matchLength, offset} {
			s.states[part] = current[part].nextBase() + s.in.read(current[part].nextBits())
		}
	}
	return next
}

func (s *sequences) executeOne(next sequence, out *output, l *literals) error {
	if err := s.copyLiterals(out, l, next.literals); err != nil {
		return err
	}
	if s.in.position < 0 || next.distance == 0 || next.distance > out.size {
		return errSequences
	}
	earlier := out.data[out.size-next.distance : out.size]
	room, err := out.extend(next.length)
	fillFrom(room, earlier)
	return err
}

// distanceOf updates the recent offsets, which the three smallest values name.
func (s *sequences) distanceOf(value int, followsMatch bool) int {
	recent := &s.recent
	choice := value - 1
	if followsMatch {
		choice++
	}
	switch {
	case value > 3:
		*recent = [3]int{value - 3, recent[0], recent[1]}
	case choice == 1:
		*recent = [3]int{recent[1], recent[0], recent[2]}
	case choice == 2:
		*recent = [3]int{recent[2], recent[0], recent[1]}
	case choice == 3:
		*recent = [3]int{recent[0] - 1, recent[0], recent[1]}
	}
	return recent[0]
}

func (s *sequences) copyLiterals(out *output, l *literals, n int) error {
	end := s.literal + n
	if end > l.size {
		return errSequences
	}
	if end > l.decoded {
		if err := l.decode(l.buffer[:l.size], end); err != nil {
			return err
		}
	}
	room, err := out.extend(n)
	s.literal += copy(room, l.buffer[s.literal:end])
	return err
}

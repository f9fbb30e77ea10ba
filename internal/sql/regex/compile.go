package regex

import (
	"fmt"
	"regexp/syntax"
	"slices"
)

const mostSteps = 1 << 21

// compiler works from the end of a pattern to its start, so that each part knows the instruction that follows it.
type compiler struct {
	*program
	steps   int
	classes map[*syntax.Regexp]*fastSet
	letters map[letter]*fastSet
}

type letter struct {
	character   rune
	ignoresCase bool
}

func newProgram(tree *syntax.Regexp, groups int) (*program, error) {
	c := compiler{program: &program{slots: 2 * (groups + 1)}, classes: map[*syntax.Regexp]*fastSet{}, letters: map[letter]*fastSet{}}
	c.start = c.compile(tree, c.add(instruction{op: opMatch}))
	if c.isTooLarge() {
		return nil, fmt.Errorf("with its repeats written out, it has more than %d parts", mostSteps)
	}
	c.studyStart()
	return c.program, nil
}

func (c *compiler) isTooLarge() bool { return max(c.steps, len(c.instructions)) > mostSteps }

func (c *compiler) add(in instruction) int32 {
	if in.op == opSplit {
		in.number = int32(c.splits)
		c.splits++
	}
	c.instructions = append(c.instructions, in)
	return int32(len(c.instructions) - 1)
}

func (c *compiler) split(preferred, other int32) int32 {
	return c.add(instruction{op: opSplit, next: preferred, other: other})
}

func (c *compiler) read(l letter, next int32) int32 {
	if c.letters[l] == nil {
		set := charset{l.character, l.character}
		if l.ignoresCase {
			for _, other := range casesOf(l.character) {
				set = append(set, other, other)
			}
		}
		c.letters[l] = newFastSet(union(set))
	}
	return c.add(instruction{op: opRead, set: c.letters[l], next: next})
}

// compile returns the first instruction of a part.
func (c *compiler) compile(re *syntax.Regexp, next int32) int32 {
	c.steps++
	if c.isTooLarge() {
		return next
	}
	switch re.Op {
	case syntax.OpEmptyMatch:
		return next
	case syntax.OpLiteral:
		return c.literal(re.Rune, re.Flags&syntax.FoldCase != 0, next)
	case syntax.OpCharClass:
		if c.classes[re] == nil {
			c.classes[re] = newFastSet(re.Rune)
		}
		return c.add(instruction{op: opRead, set: c.classes[re], next: next})
	case syntax.OpCapture:
		end := c.add(instruction{op: opSave, number: int32(2*re.Cap + 1), next: next})
		return c.add(instruction{op: opSave, number: int32(2 * re.Cap), next: c.compile(re.Sub[0], end)})
	case syntax.OpConcat:
		for _, part := range slices.Backward(re.Sub) {
			next = c.compile(part, next)
		}
		return next
	case syntax.OpAlternate:
		first := c.compile(re.Sub[len(re.Sub)-1], next)
		for _, branch := range slices.Backward(re.Sub[:len(re.Sub)-1]) {
			first = c.split(c.compile(branch, next), first)
		}
		return first
	case syntax.OpRepeat:
		return c.repeat(re.Sub[0], repeatOf(re), next)
	default:
		return c.add(instruction{op: opAssert, needs: assertionOf(re), next: next})
	}
}

func (c *compiler) literal(text []rune, ignoresCase bool, next int32) int32 {
	starts := make([]int32, len(text)+1) // of what is left from each character on
	starts[len(text)] = next
	for i := len(text) - 1; i >= 0 && !c.isTooLarge(); i-- {
		starts[i] = c.read(letter{text[i], ignoresCase}, starts[i+1])
		if !ignoresCase {
			continue
		}
		for _, l := range LigaturesAt(text[i:]) {
			starts[i] = c.split(starts[i], c.read(letter{character: l.Character}, starts[i+l.Length]))
		}
	}
	return starts[0]
}

func (c *compiler) repeat(body *syntax.Regexp, r repeat, next int32) int32 {
	choice := func(again int32) (preferred, other int32) {
		if r.isLazy {
			return next, again
		}
		return again, next
	}
	first := next
	if r.most == unbounded {
		first = c.split(next, next)
		turn := c.leavingIfEmpty(c.compile(body, first), first, next)
		c.instructions[first].next, c.instructions[first].other = choice(turn)
	}
	for count := r.least; count < r.most && !c.isTooLarge(); count++ {
		first = c.split(choice(c.compile(body, first)))
	}
	for count := 0; count < r.least && !c.isTooLarge(); count++ {
		first = c.compile(body, first)
	}
	return first
}

// leavingIfEmpty copies the start of a loop's body, up to where it reads. A turn that reads nothing ends the
// loop, so in the copy the way back to the loop leads to its exit.
func (c *compiler) leavingIfEmpty(body, loop, exit int32) int32 {
	copies := map[int32]int32{loop: exit}
	var copyOf func(at int32) int32
	copyOf = func(at int32) int32 {
		if copied, isKnown := copies[at]; isKnown {
			return copied
		}
		c.steps++
		in := c.instructions[at]
		if in.op == opRead || c.isTooLarge() {
			return at
		}
		in.next = copyOf(in.next)
		if in.op == opSplit {
			in.other = copyOf(in.other)
		}
		copies[at] = at
		if in != c.instructions[at] {
			copies[at] = c.add(in)
		}
		return copies[at]
	}
	return copyOf(body)
}

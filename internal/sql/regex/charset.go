package regex

import (
	"cmp"
	"slices"
	"unicode"
)

// charset is the first and the last character of each of some ranges, which ascend and do not touch.
type charset []rune

func (s charset) has(r rune) bool {
	at, isEnd := slices.BinarySearch(s, r)
	return isEnd || at%2 == 1
}

// union also takes ranges that overlap or are out of order.
func union(sets ...charset) (all charset) {
	ranges := slices.Collect(slices.Chunk(slices.Concat(sets...), 2))
	slices.SortFunc(ranges, func(a, b charset) int { return cmp.Compare(a[0], b[0]) })
	for _, r := range ranges {
		if last := len(all) - 1; last > 0 && r[0] <= all[last]+1 {
			all[last] = max(all[last], r[1])
		} else {
			all = append(all, r...)
		}
	}
	return all
}

func (s charset) complement() (others charset) {
	var next rune
	for r := range slices.Chunk(s, 2) {
		if next < r[0] {
			others = append(others, next, r[0]-1)
		}
		next = r[1] + 1
	}
	if next <= unicode.MaxRune {
		others = append(others, next, unicode.MaxRune)
	}
	return others
}

func (s charset) complementIf(negated bool) charset {
	if negated {
		return s.complement()
	}
	return s
}

func (s charset) without(other charset) charset { return union(s.complement(), other).complement() }

func charsetOf(tables ...*unicode.RangeTable) charset {
	var ranges charset
	add := func(first, last, stride rune) {
		if stride == 1 {
			ranges = append(ranges, first, last)
			return
		}
		for r := first; r <= last; r += stride {
			ranges = append(ranges, r, r)
		}
	}
	for _, table := range tables {
		for _, r := range table.R16 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
		for _, r := range table.R32 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
	}
	return union(ranges)
}

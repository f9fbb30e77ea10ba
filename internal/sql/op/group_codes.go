package op

import (
	"slices"

	"github.com/minisql/minisql/internal/data/vector"
)

// groupCodes finds the groups of keys that all have dictionaries. It hashes each combination of entries once, not each row.
type groupCodes struct {
	dictionaries []*vector.Vector
	// byCode has, for each combination, 1 + its group, or 0 if it has not appeared.
	byCode []int32

	firstRows, firstGroups []int32
	firsts                 vector.Batch
}

// fits reports whether the keys have few enough combinations. One dictionary always has: it is larger than byCode.
func (c *groupCodes) fits(keys []*vector.Vector) bool {
	const mostCombinations = 1 << 16
	combinations := 1
	for _, v := range keys {
		if v.Dict == nil {
			return false
		}
		combinations *= v.Dict.Len + 1 // and NULL
		if len(keys) > 1 && combinations > mostCombinations {
			return false
		}
	}
	if !slices.EqualFunc(c.dictionaries, keys, func(known, v *vector.Vector) bool { return known == v.Dict }) {
		c.dictionaries = c.dictionaries[:0]
		for _, v := range keys {
			c.dictionaries = append(c.dictionaries, v.Dict)
		}
		c.byCode = vector.Resize(c.byCode, combinations)
		clear(c.byCode)
	}
	return true
}

// number is that of numbers, for keys that fit.
func (c *groupCodes) number(numbers *groupNumbers, b *vector.Batch, groups []int32) {
	const pending = -1
	codes, byCode := groups, c.byCode
	if len(b.Columns) == 1 && len(b.Columns[0].Nulls) == 0 && c.numberKnown(b.Columns[0].Ints, groups) {
		return
	}
	combineCodes(b.Columns, codes)
	c.firstRows = c.firstRows[:0]
	for row, code := range codes {
		if byCode[code] == 0 {
			byCode[code] = pending
			c.firstRows = append(c.firstRows, int32(row))
		}
	}
	if len(c.firstRows) > 0 {
		c.firsts.Take(b, c.firstRows)
		c.firstGroups = vector.Resize(c.firstGroups, c.firsts.Len)
		numbers.number(&c.firsts, c.firstGroups)
		for i, row := range c.firstRows {
			byCode[codes[row]] = 1 + c.firstGroups[i]
		}
	}
	for row, code := range codes {
		groups[row] = byCode[code] - 1
	}
}

// numberKnown serves the batches of one key that have no new entry, which most have not. It reports whether this is one.
func (c *groupCodes) numberKnown(codes []int64, groups []int32) bool {
	byCode, groups := c.byCode, groups[:len(codes)]
	for row, code := range codes {
		group := byCode[code] - 1
		if group < 0 {
			return false
		}
		groups[row] = group
	}
	return true
}

func combineCodes(keys []*vector.Vector, codes []int32) {
	clear(codes)
	for _, v := range keys {
		entries, nulls := int32(v.Dict.Len), v.Nulls
		for row, code := range v.Ints[:len(codes)] {
			if len(nulls) > 0 && nulls[row] {
				code = int64(entries)
			}
			codes[row] = codes[row]*(entries+1) + int32(code)
		}
	}
}

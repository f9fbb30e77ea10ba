package hindex

import (
	"cmp"
	"math"
	"slices"

	"github.com/minisql/minisql/internal/base/hashset"
)

// filling sets the bits of one stripe's filters, row group by row group.
type filling struct {
	filters Filters
	chunk   *keyChunk
	ended   int // row groups
}

// newFilling takes the distinct keys of the stripe, its row groups, and the most keys that one of them has.
func (b *Builder) newFilling(distinct, groups, largest int) *filling {
	mostBits := cmp.Or(8*b.MostBytes, math.MaxInt)
	ofStripe, ofGroup := shapeWithin(distinct, b.options.FPP, mostBits), shapeFor(largest, rowGroupFPP, false)
	f := &filling{filters: Filters{keys: int64(distinct), stripe: newBitmap(ofStripe, 1)}, chunk: b.chunk}
	if b.options.RowGroups && groups > 1 && ofStripe.bits()+groups*ofGroup.bits() <= mostBits {
		f.filters.groups = newBitmap(ofGroup, groups)
	}
	return f
}

func (f *filling) add(keys []Key) {
	if len(keys) > 0 {
		f.filters.sample, f.filters.hasSample = keys[len(keys)/2], true
	}
	for some := range slices.Chunk(keys, chunkKeys) {
		f.chunk.hashValues(some)
		f.chunk.addTo(f.filters.stripe, 0)
		if f.filters.groups.width > 0 {
			f.chunk.addTo(f.filters.groups, f.ended)
		}
	}
}

func (f *filling) endGroup() { f.ended++ }

// largeStripe takes the keys of a stripe twice: first to size its filters, and then to fill them.
type largeStripe struct {
	distinct        distinctCount
	groups, largest int
	current         int // keys of the current row group
	filling         *filling
}

func newLargeStripe(sampleSize int) *largeStripe {
	l := &largeStripe{distinct: distinctCount{most: max(sampleSize, 1<<10)}}
	l.distinct.seen.Reset(0)
	return l
}

func (l *largeStripe) add(keys []Key) {
	if l.filling != nil {
		l.filling.add(keys)
		return
	}
	l.current += len(keys)
	for _, key := range keys {
		l.distinct.add(key)
	}
}

func (l *largeStripe) endGroup() {
	if l.filling != nil {
		l.filling.endGroup()
		return
	}
	l.groups++
	l.largest = max(l.largest, l.current)
	l.current = 0
}

// distinctCount estimates a number of distinct keys from those whose hashes start with some zero bits.
// It requires one more bit whenever it holds too many, so its relative error is under 1.5 / sqrt(most).
type distinctCount struct {
	most   int
	zeros  int
	sample []Key
	seen   hashset.Words
}

func (c *distinctCount) isSampled(key Key) bool { return key.page(1<<c.zeros) == 0 }

func (c *distinctCount) add(key Key) {
	if !c.isSampled(key) || !c.seen.Add(uint64(key)) {
		return
	}
	c.sample = append(c.sample, key)
	const mostZeros = 31 // a page is chosen by 32 bits
	if len(c.sample) <= c.most || c.zeros == mostZeros {
		return
	}
	c.zeros++
	c.sample = slices.DeleteFunc(c.sample, func(key Key) bool { return !c.isSampled(key) })
	c.seen.Reset(c.most)
	for _, key := range c.sample {
		c.seen.Add(uint64(key))
	}
}

func (c *distinctCount) estimate() int { return len(c.sample) << c.zeros }

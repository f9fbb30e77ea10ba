package hindex

import (
	"math"

	"github.com/minisql/minisql/internal/base/hashset"
	"github.com/minisql/minisql/internal/data/vector"
)

// rowGroupFPP can be loose, because it is probed only for the stripes that passed.
const rowGroupFPP = 0.02

// Filters are the filters or the postings of one stripe, in memory.
type Filters struct {
	keys   int64
	stripe bitmap
	column int    // which of stripe's filters it is
	groups bitmap // a filter for each row group; of width 0 if there are none

	byGroup []Filters // in place of the rest, if they hold pieces

	// postings and spilled stand in place of the rest in an index of runs.
	postings []uint64
	spilled  []*run
	// matchesAll is set by Uniform.
	matchesAll bool

	sample    Key // one of the keys
	hasSample bool
}

// Size returns the bytes that the filters take.
func (f Filters) Size() int {
	size := f.stripe.bits()/8 + f.groups.size() + wordSize*len(f.postings)
	for _, group := range f.byGroup {
		size += group.Size()
	}
	return size
}

// Uniform returns the filters of a stripe that may hold any key, or else of one that holds none.
func Uniform(mayMatch bool) Filters {
	filter := newBitmap(shapeOfSize(leastStripeBits, 1), 1)
	for i := 0; mayMatch && i < filter.size(); i++ {
		filter.data[i] = math.MaxUint8
	}
	return Filters{stripe: filter, matchesAll: mayMatch}
}

// Builder makes the filters of whole values for one stripe after another. It is for one goroutine.
type Builder struct {
	options   FilterOptions
	keys      []Key // the distinct keys of each row group in turn
	groupEnds []int
	bucketed  []Key
	seen      hashset.Words
	chunk     *keyChunk

	mostKeys int // how many keys may be held
	// MostBytes, if set, bounds a stripe's filters, however loose that makes them.
	MostBytes int
	large     *largeStripe // set once the stripe has more
}

// NewBuilder returns a builder that is ready for the first row group of a stripe.
func NewBuilder(options FilterOptions) *Builder {
	b := &Builder{options: options, mostKeys: math.MaxInt, chunk: new(keyChunk)}
	b.seen.Reset(vector.BatchRows)
	return b
}

// Build returns the filters of the stripe that read gives to Add and EndGroup. If the stripe
// has more than mostKeys, read is called twice, so that the memory needed is that of the filters.
func (b *Builder) Build(mostKeys int, read func() error) (Filters, error) {
	b.mostKeys = mostKeys
	defer func() { b.mostKeys, b.large = math.MaxInt, nil }()
	if err := read(); err != nil {
		return Filters{}, err
	}
	if b.large == nil {
		return b.EndStripe(), nil
	}
	b.large.filling = b.newFilling(b.large.distinct.estimate(), b.large.groups, b.large.largest)
	if err := read(); err != nil {
		return Filters{}, err
	}
	return b.large.filling.filters, nil
}

// Add takes in values of the current row group.
func (b *Builder) Add(v *vector.Vector) {
	if b.MostBytes == 0 && v.Len <= b.mostKeys-len(b.keys) {
		b.addWithinLimits(v)
		return
	}
	for i := range v.Len {
		if v.IsNull(i) {
			continue
		}
		// The set for a row group of millions of elements would take more than its keys. A key that then comes again only widens a filter.
		if b.MostBytes > 0 && b.seen.Len() >= b.mostKeys/4 {
			b.seen.Reset(b.seen.Len() / 2)
		}
		if key := keyAt(v, i); b.seen.Add(uint64(key)) {
			b.keys = append(b.keys, key)
		}
		if len(b.keys) > b.mostKeys {
			b.handOver()
		}
	}
}

func (b *Builder) addWithinLimits(v *vector.Vector) {
	start := len(b.keys)
	b.keys = appendKeys(b.keys, v)
	b.keys = b.keys[:start+len(hashset.KeepNew(&b.seen, b.keys[start:]))]
}

// handOver gives the keys that are held to large.
func (b *Builder) handOver() {
	if b.large == nil {
		b.large = newLargeStripe(b.mostKeys / 8)
	}
	start := 0
	for _, end := range b.groupEnds {
		b.large.add(b.keys[start:end])
		b.large.endGroup()
		start = end
	}
	b.large.add(b.keys[start:])
	// A row group may go on. A key that comes again then counts twice, which only widens its filter.
	b.seen.Reset(b.seen.Len())
	b.keys, b.groupEnds = b.keys[:0], b.groupEnds[:0]
}

// EndGroup ends a row group.
func (b *Builder) EndGroup() {
	b.groupEnds = append(b.groupEnds, len(b.keys))
	if b.large != nil {
		b.handOver()
	} else {
		b.seen.Reset(b.seen.Len())
	}
}

func (b *Builder) group(i int) []Key {
	if i == 0 {
		return b.keys[:b.groupEnds[0]]
	}
	return b.keys[b.groupEnds[i-1]:b.groupEnds[i]]
}

// EndStripe returns the filters of the row groups so far, and starts on the next stripe.
func (b *Builder) EndStripe() Filters {
	largest := 0
	for i := range b.groupEnds {
		largest = max(largest, len(b.group(i)))
	}
	filling := b.newFilling(b.countDistinct(), len(b.groupEnds), largest)
	for i := range b.groupEnds {
		filling.add(b.group(i))
		filling.endGroup()
	}
	b.keys, b.groupEnds = b.keys[:0], b.groupEnds[:0]
	b.seen.Reset(min(largest, b.mostKeys/4))
	return filling.filters
}

// bucket is quicker than page, and no part of the format.
func (k Key) bucket() uint8 { return uint8(k * 0xc4ceb9fe1a85ec53 >> 56) }

// countDistinct counts the stripe's keys bucket by bucket, so that the set stays in the fastest cache.
func (b *Builder) countDistinct() (distinct int) {
	if len(b.groupEnds) <= 1 {
		return len(b.keys)
	}
	const buckets = 256
	var ends [buckets + 1]int
	for _, key := range b.keys {
		ends[int(key.bucket())+1]++
	}
	for i := range buckets {
		ends[i+1] += ends[i]
	}
	b.bucketed = vector.Resize(b.bucketed, len(b.keys))
	for _, key := range b.keys {
		end := &ends[key.bucket()]
		b.bucketed[*end] = key
		*end++
	}
	start := 0
	for _, end := range ends[:buckets] {
		b.seen.Reset(2 * (end - start))
		distinct += len(hashset.KeepNew(&b.seen, b.bucketed[start:end]))
		start = end
	}
	return distinct
}

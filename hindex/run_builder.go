package hindex

import (
	"context"

	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// In memory, a posting is a word: its hash, and below that the number of one row group of its stripe.
const (
	stripeGroupBits = 64 - hashBits
	// bucketBits are the highest of a hash. A stripe's postings are in their order, so that a run is sorted a bucket at a time.
	bucketBits = 8
	wordSize   = 8
)

// PostingBuilder makes the postings of one stripe after another. It is for one goroutine.
type PostingBuilder struct {
	writer *Writer

	words []uint64
	// recent has, for each value of some bits, the last word with them. That drops most repeats early, and sorting drops the rest.
	recent [1 << 12]uint64
}

// NewPostingBuilder returns a builder for the writer's index. Several may run at once.
func (w *Writer) NewPostingBuilder() *PostingBuilder { return &PostingBuilder{writer: w} }

// Build returns the postings of a stripe with some row groups, whose values read gives to add. It stores those that are too many to hold.
func (b *PostingBuilder) Build(ctx context.Context, groups int, read func(add func(*vector.Vector), endGroup func()) error) (built Filters, err error) {
	if groups >= 1<<stripeGroupBits {
		return Uniform(true), nil
	}
	// No stripe has the row group of all ones, so this is no posting.
	for i := range b.recent {
		b.recent[i] = 1<<stripeGroupBits - 1
	}
	b.words = b.words[:0]
	group, mostKeys := uint64(0), tuning.From(ctx).StripeKeys
	add := func(v *vector.Vector) {
		b.add(v, group)
		if len(b.words) <= mostKeys {
			return
		}
		full := heldPostings{words: b.byBucket()}
		if err == nil {
			var stored *run
			stored, err = b.writer.writePages(ctx, groups, []postingSource{full})
			built.spilled = append(built.spilled, stored)
		}
	}
	if failure := read(add, func() { group++ }); failure != nil {
		return Filters{}, failure
	}
	built.postings = b.byBucket()
	return built, err
}

func (b *PostingBuilder) add(v *vector.Vector, group uint64) {
	n := len(b.words)
	words := vector.Resize(b.words, n+v.Len)
	keep := func(key Key) {
		hash := key.runHash()
		word := hash<<stripeGroupBits | group
		slot := &b.recent[hash%uint64(len(b.recent))]
		words[n] = word
		n += int(types.Bool(*slot != word))
		*slot = word
	}
	if v.Type.Layout() == types.Ints && len(v.Nulls) == 0 {
		for _, value := range v.Ints[:v.Len] {
			keep(Key(value))
		}
	} else {
		for i := range v.Len {
			if !v.IsNull(i) {
				keep(keyAt(v, i))
			}
		}
	}
	b.words = words[:n]
}

// byBucket takes the words out of the builder. Within a bucket, they stay in the order of their row groups.
func (b *PostingBuilder) byBucket() []uint64 {
	var next [1 << bucketBits]int
	for _, word := range b.words {
		next[word>>(64-bucketBits)]++
	}
	start := 0
	for i, count := range next {
		next[i] = start
		start += count
	}
	sorted := make([]uint64, len(b.words))
	for _, word := range b.words {
		at := &next[word>>(64-bucketBits)]
		sorted[*at] = word
		*at++
	}
	b.words = b.words[:0]
	return sorted
}

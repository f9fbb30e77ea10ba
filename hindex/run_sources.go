package hindex

import (
	"context"
	"encoding/binary"
	"math"
	"sort"

	"github.com/minisql/minisql/internal/storage"
)

// While it is sorted, a posting is an entry: the low 32 bits of its hash, and below those its row group in the new run.
// The other bits of the hash are those of its bucket.
const entryGroupBits = 32

// postingSource is some of the postings of a run that is being written.
type postingSource interface {
	// measure returns the number of postings, and about the bytes that they take in a run.
	measure() (postings int64, bytes int)
	// bufferSize returns the bytes that open needs.
	bufferSize(low, high uint64) int
	// open returns a cursor for the hashes from low to high, which begin and end buckets. The buffer has wordSlack.
	open(ctx context.Context, store storage.Store, low, high uint64, buffer []byte) (postingCursor, error)
}

type postingCursor interface {
	// appendUpTo adds the entries of the postings up to a hash, which ends a bucket.
	appendUpTo(entries []uint64, high uint64) ([]uint64, error)
}

// heldPostings are the words of a stripe, in the order of their buckets.
type heldPostings struct {
	words      []uint64
	firstGroup uint32
}

func (h heldPostings) measure() (postings int64, bytes int) {
	const usualBits = 28
	return int64(len(h.words)), len(h.words) * usualBits / 8
}

func (heldPostings) bufferSize(_, _ uint64) int { return 0 }

func (h heldPostings) open(_ context.Context, _ storage.Store, low, _ uint64, _ []byte) (postingCursor, error) {
	h.words = h.words[sort.Search(len(h.words), func(i int) bool { return h.words[i]>>stripeGroupBits >= low }):]
	return &h, nil
}

func (h *heldPostings) appendUpTo(entries []uint64, high uint64) ([]uint64, error) {
	words, first := h.words, uint64(h.firstGroup)
	for len(words) > 0 && words[0]>>stripeGroupBits <= high {
		entries = append(entries, words[0]>>stripeGroupBits<<entryGroupBits|(first+words[0]&(1<<stripeGroupBits-1)))
		words = words[1:]
	}
	h.words = words
	return entries, nil
}

// storedPostings are those of another run.
type storedPostings struct {
	*run
	// renumbered has the new number of each row group, or droppedGroup. If it is nil, they count on from firstGroup.
	renumbered []uint32
	firstGroup uint32
}

const droppedGroup = math.MaxUint32

func (s storedPostings) measure() (postings int64, bytes int) { return s.postings, s.pagesSize() }

func (s storedPostings) bufferSize(low, high uint64) (size int) {
	for _, part := range s.partsWith(low, high) {
		from, to := part.window(low, high)
		size += (to - from) * blockSize
	}
	return size
}

// open reads all the pages of the range at once. The ranges of a merge are so small that all its sources' pages fit into memory.
func (s storedPostings) open(ctx context.Context, store storage.Store, low, high uint64, buffer []byte) (postingCursor, error) {
	c := &storedCursor{storedPostings: s, low: low}
	for _, part := range s.partsWith(low, high) {
		from, to := part.window(low, high)
		read := readPages{part.segment, from, buffer[:(to-from)*blockSize]}
		buffer = buffer[len(read.blocks):]
		if err := part.readStored(ctx, store, read.blocks, from*blockSize); err != nil {
			return nil, err
		}
		c.unread = append(c.unread, read)
	}
	return c, nil
}

// readPages are some blocks of a part, from the one with a number on. They have wordSlack.
type readPages struct {
	part   *segment
	number int
	blocks []byte
}

type storedCursor struct {
	storedPostings
	low     uint64
	unread  []readPages
	decoded []posting
	next    int // among decoded
}

func (c *storedCursor) appendUpTo(entries []uint64, high uint64) ([]uint64, error) {
	for {
		for ; c.next < len(c.decoded); c.next++ {
			p := &c.decoded[c.next]
			switch {
			case p.hash > high:
				return entries, nil
			case p.hash < c.low:
			case p.count == 1 && c.renumbered == nil:
				entries = append(entries, p.hash<<entryGroupBits|uint64(c.firstGroup+p.first))
			default:
				entries = c.appendSpan(entries, p)
			}
		}
		if len(c.unread) == 0 {
			return entries, nil
		}
		if err := c.decodeNext(); err != nil {
			return nil, err
		}
	}
}

func (c *storedCursor) appendSpan(entries []uint64, p *posting) []uint64 {
	for old := p.first; old < p.end(); old++ {
		group := c.firstGroup + old
		if c.renumbered != nil {
			group = c.renumbered[old]
		}
		if group != droppedGroup {
			entries = append(entries, p.hash<<entryGroupBits|uint64(group))
		}
	}
	return entries
}

func (c *storedCursor) decodeNext() error {
	pages := &c.unread[0]
	page := pages.blocks[:blockSize+wordSlack]
	if checksum(pages.part.salt+uint32(pages.number), page[:blockPayload]) != binary.LittleEndian.Uint32(page[blockPayload:]) {
		return pages.part.wrongChecksum()
	}
	var isSound bool
	c.next = 0
	c.decoded, isSound = appendPostings(c.decoded[:0], page, c.Groups, math.MaxUint64)
	if !isSound {
		return pages.part.unparsable()
	}
	pages.number++
	pages.blocks = pages.blocks[blockSize:]
	if len(pages.blocks) == 0 {
		c.unread = c.unread[1:]
	}
	return nil
}

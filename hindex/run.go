package hindex

import (
	"cmp"
	"math"
	"slices"
)

// A run holds the postings of some data files, sorted by hash. Its row groups are numbered through all those files.
// It is one segment, its head, which has the files' records, and parts, which have the pages of a range of hashes each.
// The head is written last, so a run that has one is whole.

const (
	runMagic = "MSQL-RUN"
	// mostRunGroups keeps the number of a row group within 32 bits, and one value apart for one that is dropped.
	mostRunGroups = math.MaxUint32 - 1
	mostPartPages = 1 << 24
)

// run is the contents of a head. They do not grow with its files, but for a line for each chunk of them and for each part.
type run struct {
	Totals
	postings, hashes int64
	// hasFailed says that some row groups have the failedHash for want of their keys.
	hasFailed bool
	chunks    []chunk
	parts     []runPart // in the order of their hashes

	// records are in the order of their row groups. They are nil until the whole head has been read.
	records []*File
	cache   chunkCache
}

// Totals count what an index covers.
type Totals struct{ Files, Stripes, Groups int }

func (t *Totals) add(other Totals) {
	t.Files += other.Files
	t.Stripes += other.Stripes
	t.Groups += other.Groups
}

// Subtract takes a file out of the totals.
func (t *Totals) Subtract(f *File) { t.add(Totals{-1, -len(f.Stripes), -f.groupCount()}) }

// runPart is a segment of pages with the hashes from first to last.
type runPart struct {
	*segment
	first, last uint64
	// before and after bound how far the pages of a hash lie from its likelyPage.
	before, after int
}

func (p *runPart) pages() int { return p.size / blockSize }

// likelyPage needs no directory, since hashes are uniform.
func (p *runPart) likelyPage(hash uint64) int {
	return int((hash - p.first) * uint64(p.pages()) / (p.last - p.first + 1))
}

// window returns the pages from to to-1, which have all the part's postings from one hash to another.
func (p *runPart) window(low, high uint64) (from, to int) {
	from = p.likelyPage(max(low, p.first)) - p.before
	to = p.likelyPage(min(high, p.last)) + p.after + 1
	return max(from, 0), min(to, p.pages())
}

// partsWith returns the parts that may have a hash from low to high.
func (r *run) partsWith(low, high uint64) []runPart {
	from, _ := slices.BinarySearchFunc(r.parts, low, func(p runPart, low uint64) int { return cmp.Compare(p.last, low) })
	to := from
	for to < len(r.parts) && r.parts[to].first <= high {
		to++
	}
	return r.parts[from:to]
}

// pagesSize returns the stored bytes of the parts.
func (r *run) pagesSize() (size int) {
	for _, part := range r.parts {
		size += part.size
	}
	return size
}

func (r *run) encode(recipe string) string {
	var out encoder
	out.text(recipe)
	out.numbers(int64(r.Stripes), r.postings, r.hashes)
	out.flag(r.hasFailed)
	out.count(len(r.chunks))
	for _, c := range r.chunks {
		out.numbers(int64(c.files), int64(c.groups), int64(c.size))
	}
	out.count(len(r.parts))
	for _, part := range r.parts {
		out.text(part.name)
		out.numbers(int64(part.pages()), int64(part.first), int64(part.last), int64(part.before), int64(part.after))
	}
	return string(out.data)
}

// decodeRun fills in the contents of a head.
func (s *segment) decodeRun() error {
	in, r := &decoder{rest: s.encoded}, s.run
	s.recipe = in.text()
	r.Stripes, r.postings, r.hashes, r.hasFailed = in.below(math.MaxInt64), in.number(), in.number(), in.flag()
	r.chunks = make([]chunk, in.count())
	offset := headerSize
	for i := range r.chunks {
		c := chunk{firstGroup: r.Groups, offset: offset, files: in.below(math.MaxInt32), groups: in.below(mostRunGroups + 1), size: in.below(math.MaxInt32)}
		r.chunks[i] = c
		r.add(Totals{Files: c.files, Groups: c.groups})
		offset += c.size
		in.require(c.files <= c.size && offset <= payloadSize(s.size) && r.Groups <= mostRunGroups)
	}
	r.parts = make([]runPart, in.count())
	last := uint64(0)
	for i := range r.parts {
		part := runPart{segment: s.sibling(in.text(), in.below(mostPartPages)*blockSize)}
		part.first, part.last = uint64(in.below(1<<hashBits)), uint64(in.below(1<<hashBits))
		part.before, part.after = in.below(mostPartPages+1), in.below(mostPartPages)
		in.require(isPagesName(part.name) && part.size > 0 && last <= part.first && part.first <= part.last)
		r.parts[i], last = part, part.last
	}
	return in.finish(s.path)
}

package hindex

import (
	"cmp"
	"context"
	"math"
	"math/bits"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/minisql/minisql/internal/orc"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/vector"
)

// Probe collects the row groups that may hold any of some keys. It is for one goroutine.
type Probe struct {
	index    *Index
	segments []*segment
	wanted   func(*File) bool

	mutex sync.Mutex
	hits  map[stripeRef][]bool
	// RowsKept is the number of rows in the row groups that passed so far.
	RowsKept int64
	// Reads counts the rows of matrices that were read, which is what a probe costs.
	Reads int64
}

// Probe starts a probe of the given files, which are among the index's and in path order.
func (ix *Index) Probe(files []*File) *Probe {
	p := &Probe{index: ix, hits: map[stripeRef][]bool{}, wanted: func(f *File) bool {
		_, found := slices.BinarySearchFunc(files, f, byPath)
		return found
	}}
	seen := map[*segment]bool{}
	for i, f := range files {
		if (i == 0 || f.segment != files[i-1].segment) && !seen[f.segment] {
			seen[f.segment], p.segments = true, append(p.segments, f.segment)
		}
	}
	return p
}

// Groups returns a flag for each row group of a stripe, or nil if none may hold a key.
func (p *Probe) Groups(f *File, stripe int) []bool { return p.hits[stripeRef{f, stripe}] }

// Add probes for more keys, of the type that the files store.
func (p *Probe) Add(ctx context.Context, keys []Key) error {
	hashes := shapeFor(1, rowGroupFPP, false).hashes
	for _, s := range p.segments {
		for _, class := range s.classes {
			hashes = max(hashes, class.hashes)
		}
	}
	hashed := make([]hashedKey, len(keys))
	for i, key := range keys {
		hashed[i] = key.hashed(hashes)
	}
	probe := func(s *segment) error {
		return s.read(ctx, p.index.store.files, p.index.Mmap, func(r *blockReader) error {
			return (&segmentProbe{Probe: p, reader: r}).run(ctx, hashed)
		})
	}
	if len(p.segments) == 1 {
		return probe(p.segments[0])
	}
	var group errgroup.Group
	group.SetLimit(storage.RemoteParallelism)
	for _, s := range p.segments {
		group.Go(func() error { return probe(s) })
	}
	return group.Wait()
}

type segmentProbe struct {
	*Probe
	reader *blockReader
	passed []uint64 // bitsPerLoad filters to a word
	reads  int64
}

// question asks one matrix about one key.
type question struct {
	matrix *matrix
	key    *hashedKey
	stripe stripeRef // whose row groups the matrix holds
}

// firstBit returns where in the payload the row for one of the key's hashes starts.
func (q question) firstBit(hash int) int {
	m := q.matrix
	return 8*m.pageAt(q.key.page(m.pages)) + int(q.key.locations[hash]%uint64(m.rows))*m.width
}

func (q question) rowBytes(hash int) (offset, n, shift int) {
	first := q.firstBit(hash)
	return first / 8, (first%8 + q.matrix.width + 7) / 8, first % 8
}

func (s *segmentProbe) run(ctx context.Context, keys []hashedKey) error {
	classes := s.reader.classes
	var aboutStripes, aboutGroups []question
	for k := range keys {
		for c := range classes {
			aboutStripes = append(aboutStripes, question{matrix: &classes[c].matrix, key: &keys[k]})
		}
	}
	err := s.ask(ctx, aboutStripes, func(i, column int) {
		stripe := classes[i%len(classes)].members[column]
		if !s.wanted(stripe.file) {
			return
		}
		if groups := stripe.file.filters[stripe.stripe].groups; groups != nil {
			aboutGroups = append(aboutGroups, question{groups, aboutStripes[i].key, stripe})
		} else {
			s.keep(stripe, 0, orc.Groups(stripe.file.Stripes[stripe.stripe].Rows, stripe.file.Stride))
		}
	})
	if err == nil {
		err = s.ask(ctx, aboutGroups, func(i, group int) { s.keep(aboutGroups[i].stripe, group, group+1) })
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.Reads += s.reads
	return err
}

func (p *Probe) keep(stripe stripeRef, from, to int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	rows, stride := stripe.file.Stripes[stripe.stripe].Rows, stripe.file.Stride
	groups := p.hits[stripe]
	if groups == nil {
		groups = make([]bool, orc.Groups(rows, stride))
		p.hits[stripe] = groups
	}
	for group := from; group < to; group++ {
		if !groups[group] {
			groups[group] = true
			p.RowsKept += min(rows-int64(group)*stride, cmp.Or(stride, rows))
		}
	}
}

// ask calls passed with the number of each question and each filter that may hold its key.
func (s *segmentProbe) ask(ctx context.Context, questions []question, passed func(question, column int)) error {
	if err := s.prefetch(questions); err != nil {
		return err
	}
	for i, q := range questions {
		if err := cmp.Or(ctx.Err(), s.intersect(q)); err != nil {
			return err
		}
		for w, word := range s.passed {
			for ; word != 0; word &= word - 1 {
				passed(i, w*bitsPerLoad+bits.TrailingZeros64(word))
			}
		}
	}
	return nil
}

func (s *segmentProbe) prefetch(questions []question) error {
	prefetcher, ok := s.reader.file.(storage.Prefetcher)
	if !ok {
		return nil
	}
	var ranges []storage.Range
	for _, q := range questions {
		for hash := range q.matrix.hashes {
			offset, n, _ := q.rowBytes(hash)
			ranges = append(ranges, s.reader.blocksOf(offset, n))
		}
	}
	return prefetcher.Prefetch(ranges)
}

// intersect sets passed to the AND of the key's rows.
func (s *segmentProbe) intersect(q question) error {
	width := q.matrix.width
	s.passed = vector.Resize(s.passed, (width+bitsPerLoad-1)/bitsPerLoad)
	for w := range s.passed {
		s.passed[w] = math.MaxUint64
	}
	for hash, left := 0, uint64(1); hash < q.matrix.hashes && left != 0; hash++ {
		offset, n, shift := q.rowBytes(hash)
		row, err := s.reader.read(offset, n)
		if err != nil {
			return err
		}
		s.reads, left = s.reads+1+int64(n/blockSize), 0
		for w := range s.passed {
			s.passed[w] &= loadBits(row, shift+w*bitsPerLoad, min(bitsPerLoad, width-w*bitsPerLoad))
			left |= s.passed[w]
		}
	}
	return nil
}

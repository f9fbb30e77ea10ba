package hindex

import (
	"cmp"
	"context"
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

// remoteBatch is how many tests of row groups share their requests to an object store.
const remoteBatch = 1 << 14

// segmentProbe is the part of a probe that falls to one segment.
//
// Each key is tested in each class of stripe filters, and then in the row-group filters of the stripes that
// passed. A stripe is settled once all its row groups are kept, or it turns out not to be wanted. Later
// keys pass it by, so keys that are everywhere cost hardly more than one of them.
type segmentProbe struct {
	probe   *Probe
	classes []class
	// settled has a bit for each member of each class, bitsPerLoad to a word; unsettled counts the others.
	settled   [][]uint64
	unsettled []int

	hits     map[stripeRef][]bool
	rowsKept int64

	reader *blockReader
	passed []uint64  // the outcome of the last test
	queued []keyTest // of row groups
}

func newSegmentProbe(p *Probe, of *segment) *segmentProbe {
	s := &segmentProbe{probe: p, classes: of.classes, hits: map[stripeRef][]bool{}}
	s.settled, s.unsettled = make([][]uint64, len(s.classes)), make([]int, len(s.classes))
	for c, class := range s.classes {
		s.settled[c] = make([]uint64, class.words())
		s.unsettled[c] = class.width
	}
	return s
}

func (m matrix) words() int { return (m.width + bitsPerLoad - 1) / bitsPerLoad }

// keyTest is the test of one matrix for one key.
type keyTest struct {
	matrix *matrix
	key    *hashedKey
	stripe filterRef // whose row groups the matrix holds
}

// rowBytes returns where in the payload the row for one of the key's hashes lies.
func (test keyTest) rowBytes(hash int) (offset, n, shift int) {
	m := test.matrix
	first := 8*m.pageAt(test.key.page(m.pages)) + int(test.key.locations[hash]%uint64(m.rows))*m.width
	return first / 8, (first%8 + m.width + 7) / 8, first % 8
}

func (s *segmentProbe) probeKeys(ctx context.Context, keys []hashedKey) error {
	batch := 1
	if _, isRemote := s.reader.file.(storage.Prefetcher); isRemote {
		batch = remoteBatch
	}
	if err := s.prefetch(s.stripeTests(keys)); err != nil {
		return err
	}
	for c, test := range s.stripeTests(keys) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := s.probeStripes(c, test); err != nil {
			return err
		}
		if len(s.queued) < batch {
			continue
		}
		if err := s.probeGroups(); err != nil {
			return err
		}
	}
	return s.probeGroups()
}

// stripeTests yields the test for each key of each class that is not settled, with the number of the class.
func (s *segmentProbe) stripeTests(keys []hashedKey) iter.Seq2[int, keyTest] {
	return func(yield func(int, keyTest) bool) {
		for k := range keys {
			for c := range s.classes {
				if s.unsettled[c] > 0 && !yield(c, keyTest{matrix: &s.classes[c].matrix, key: &keys[k]}) {
					return
				}
			}
		}
	}
}

func (s *segmentProbe) probeStripes(class int, test keyTest) error {
	if err := s.intersect(test, s.settled[class]); err != nil {
		return err
	}
	passing := int64(0)
	for column := range s.eachPassed {
		passing++
		stripe := s.classes[class].members[column]
		groups := stripe.filter().groups
		switch {
		case s.hits[stripe.stripe()] == nil && !s.probe.wants(stripe.file):
			s.settle(stripe)
		case groups != nil:
			s.queued = append(s.queued, keyTest{groups, test.key, stripe})
		default:
			s.keepFilter(stripe)
			s.settle(stripe)
		}
	}
	return s.probe.charge(passing * costOfPassing)
}

func (s *segmentProbe) probeGroups() error {
	if err := s.prefetch(slices.All(s.queued)); err != nil {
		return err
	}
	for _, test := range s.queued {
		if s.isSettled(test.stripe) {
			continue
		}
		if err := s.intersect(test, nil); err != nil {
			return err
		}
		var kept []bool
		for group := range s.eachPassed {
			if kept == nil {
				kept = s.groupsOf(test.stripe.stripe())
			}
			s.keep(test.stripe.stripe(), kept, group)
		}
		if kept != nil && !slices.Contains(kept, false) {
			s.settle(test.stripe)
		}
	}
	s.queued = s.queued[:0]
	return nil
}

// groupsOf returns the flags of a stripe that is about to be kept.
func (s *segmentProbe) groupsOf(stripe stripeRef) []bool {
	groups := s.hits[stripe]
	if groups == nil {
		groups = make([]bool, format.Groups(stripe.file.Stripes[stripe.stripe].Rows, stripe.file.Stride))
		s.hits[stripe] = groups
	}
	return groups
}

func (s *segmentProbe) keep(stripe stripeRef, kept []bool, group int) {
	if kept[group] {
		return
	}
	kept[group] = true
	rows, stride := stripe.file.Stripes[stripe.stripe].Rows, stripe.file.Stride
	s.rowsKept += min(rows-int64(group)*stride, cmp.Or(stride, rows))
}

// keepFilter keeps the row groups that a member of a class stands for.
func (s *segmentProbe) keepFilter(member filterRef) {
	stripe := member.stripe()
	kept := s.groupsOf(stripe)
	if group := int(member.filter().group); group != allGroups {
		s.keep(stripe, kept, group)
		return
	}
	for group := range kept {
		s.keep(stripe, kept, group)
	}
}

func (s *segmentProbe) settle(member filterRef) {
	place := member.filter()
	s.settled[place.class][place.column/bitsPerLoad] |= 1 << (place.column % bitsPerLoad)
	s.unsettled[place.class]--
}

func (s *segmentProbe) isSettled(member filterRef) bool {
	place := member.filter()
	return s.settled[place.class][place.column/bitsPerLoad]&(1<<(place.column%bitsPerLoad)) != 0
}

func (s *segmentProbe) prefetch(tests iter.Seq2[int, keyTest]) error {
	prefetcher, ok := s.reader.file.(storage.Prefetcher)
	if !ok {
		return nil
	}
	var ranges []storage.Range
	for _, test := range tests {
		for hash := range test.matrix.hashes {
			offset, n, _ := test.rowBytes(hash)
			ranges = append(ranges, s.reader.blocksOf(offset, n))
		}
	}
	return prefetcher.Prefetch(ranges)
}

// intersect sets passed to the AND of the key's rows, less the filters in except.
func (s *segmentProbe) intersect(test keyTest, except []uint64) error {
	s.passAll(test.matrix, except)
	return s.narrow(test)
}

func (s *segmentProbe) passAll(m *matrix, except []uint64) {
	s.passed = vector.Resize(s.passed, m.words())
	for w := range s.passed {
		s.passed[w] = math.MaxUint64
	}
	for w, word := range except {
		s.passed[w] &^= word
	}
}

// narrow takes the filters that lack the key out of passed.
func (s *segmentProbe) narrow(test keyTest) error {
	width, work := test.matrix.width, 0
	for hash, left := 0, slices.Max(s.passed); hash < test.matrix.hashes && left != 0; hash++ {
		offset, n, shift := test.rowBytes(hash)
		row, err := s.reader.read(offset, n)
		if err != nil {
			return err
		}
		work += costOfRead + n/2
		if s.reader.data == nil {
			work += costOfPread
		}
		left = 0
		for w := range s.passed {
			s.passed[w] &= loadBits(row, shift+w*bitsPerLoad, min(bitsPerLoad, width-w*bitsPerLoad))
			left |= s.passed[w]
		}
	}
	return s.probe.charge(int64(work))
}

func (s *segmentProbe) eachPassed(yield func(column int) bool) {
	for w, word := range s.passed {
		for ; word != 0; word &= word - 1 {
			if !yield(w*bitsPerLoad + bits.TrailingZeros64(word)) {
				return
			}
		}
	}
}

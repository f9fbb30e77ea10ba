package op

import (
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"

	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// Comparing two rows misses the cache. So rows are sorted by a number that stands for a piece of their keys, and only
// those that tie get the number of the next piece.

// sortEntry is a row with such a number.
type sortEntry struct {
	rank uint64
	row  int32
}

const sortEntrySize = 16

// textPiece is the bytes of a text in one rank. Its last byte says how many are left, up to one more.
const textPiece = 7

// rankSort is one sort of a sorter's rows.
type rankSort struct {
	*sorter
	ctx         context.Context
	comparisons int
	isCancelled bool
}

func (s *sorter) sort(ctx context.Context) error {
	if err := s.uniteRows(ctx); err != nil {
		return err
	}
	entries := make([]sortEntry, s.rows.Len)
	for row := range entries {
		entries[row].row = int32(row)
	}
	(&rankSort{sorter: s, ctx: ctx}).byKey(entries, 0)
	s.order = vector.Resize(s.order, int(min(int64(len(entries)), s.wanted)))
	for i := range s.order {
		s.order[i] = entries[i].row
	}
	return ctx.Err()
}

// stops makes all rows compare as equal once the statement is cancelled, which ends a sort quickly.
func (s *rankSort) stops() bool {
	s.comparisons++
	if s.comparisons%(1<<16) == 0 {
		s.isCancelled = s.ctx.Err() != nil
	}
	return s.isCancelled
}

// byRanks is a radix sort in place, by the highest eight bits in which the ranks differ.
func (s *rankSort) byRanks(entries []sortEntry) {
	const fewEntries = 32
	if len(entries) <= fewEntries {
		insertByRank(entries)
		return
	}
	s.isCancelled = s.ctx.Err() != nil
	var differing uint64
	for _, entry := range entries {
		differing |= entry.rank ^ entries[0].rank
	}
	if differing == 0 || s.isCancelled {
		return
	}
	start := int32(0)
	for _, end := range distribute(entries, max(bits.Len64(differing)-8, 0)) {
		if end-start > 1 {
			s.byRanks(entries[start:end])
		}
		start = end
	}
}

func insertByRank(entries []sortEntry) {
	for at, entry := range entries {
		for ; at > 0 && entries[at-1].rank > entry.rank; at-- {
			entries[at] = entries[at-1]
		}
		entries[at] = entry
	}
}

// distribute orders entries by eight bits of their ranks, and returns where each value of those ends.
func distribute(entries []sortEntry, shift int) (ends [256]int32) {
	for _, entry := range entries {
		ends[byte(entry.rank>>shift)]++
	}
	var next [256]int32
	for digit := 1; digit < len(ends); digit++ {
		next[digit] = ends[digit-1]
		ends[digit] += ends[digit-1]
	}
	for digit := range ends {
		// Each swap puts one entry in its place.
		for at := next[digit]; at < ends[digit]; at = next[digit] {
			home := byte(entries[at].rank >> shift)
			entries[at], entries[next[home]] = entries[next[home]], entries[at]
			next[home]++
		}
	}
	return ends
}

func (s *rankSort) byComparing(entries []sortEntry) {
	slices.SortFunc(entries, func(a, b sortEntry) int {
		if s.stops() {
			return 0
		}
		return cmp.Or(s.compare(s.rows, int(a.row), s.rows, int(b.row)), cmp.Compare(a.row, b.row))
	})
}

// byKey sorts rows that are equal in the keys before one.
func (s *rankSort) byKey(entries []sortEntry, key int) {
	switch {
	case len(entries) < 2 || s.isCancelled:
	case key == len(s.keys):
		for i := range entries {
			entries[i].rank = uint64(entries[i].row)
		}
		s.byRanks(entries)
	default:
		nulls, values := apartFromNulls(entries, s.rows.Columns[s.keys[key].Column], s.keys[key].NullsFirst)
		s.byKey(nulls, key+1)
		s.byPiece(values, key, 0)
	}
}

// apartFromNulls moves the NULLs to their end.
func apartFromNulls(entries []sortEntry, v *vector.Vector, nullsFirst bool) (nulls, values []sortEntry) {
	if len(v.Nulls) == 0 {
		return nil, entries
	}
	first := 0
	for i, entry := range entries {
		if v.Nulls[entry.row] == nullsFirst {
			entries[first], entries[i] = entry, entries[first]
			first++
		}
	}
	if nullsFirst {
		return entries[:first], entries[first:]
	}
	return entries[first:], entries[:first]
}

// byPiece sorts rows that are not NULL in a key and, if that is text, agree up to an offset in it.
func (s *rankSort) byPiece(entries []sortEntry, key, offset int) {
	const fewRows, longestPrefix = 4, 128
	if len(entries) <= fewRows || offset > longestPrefix {
		s.byComparing(entries)
		return
	}
	order, v := s.keys[key], s.rows.Columns[s.keys[key].Column]
	isText := v.Type.Kind == types.Varchar || v.Type.Kind == types.Binary
	var inversion uint64
	if order.Descending {
		inversion = math.MaxUint64
	}
	for i, entry := range entries {
		switch row := int(entry.row); {
		case isText:
			entries[i].rank = rankOfText(v.Bytes(row)[offset:]) ^ inversion
		case order.NullsFirst && v.Type.IsFloat() && math.IsNaN(v.Floats[row]):
			entries[i].rank = inversion
		default:
			entries[i].rank = v.Rank(row) ^ inversion
		}
	}
	s.byRanks(entries)
	for end := 0; len(entries) > 0 && !s.isCancelled; entries = entries[end:] {
		rank := entries[0].rank
		for end = 1; end < len(entries) && entries[end].rank == rank; {
			end++
		}
		switch {
		case end == 1:
		case isText && byte(rank^inversion) > textPiece:
			s.byPiece(entries[:end], key, offset+textPiece)
		case isText || v.Type.IsFloat() || v.Type.Layout() == types.Ints:
			s.byKey(entries[:end], key+1)
		default: // the rank of other types is only a part of the value
			s.byComparing(entries[:end])
		}
	}
}

func rankOfText(rest []byte) uint64 {
	var piece [textPiece + 1]byte
	copy(piece[:], rest)
	piece[textPiece] = byte(min(len(rest), textPiece+1))
	return binary.BigEndian.Uint64(piece[:])
}

package parquet

import (
	"slices"

	"github.com/minisql/minisql/internal/base/substring"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

// maxDictionarySearches is about how many passes over a dictionary cost as much as decoding its rows.
const maxDictionarySearches = 4

// HasFilters implements format.Stripe. A dictionary is a filter too, for the pages that use it.
func (s *stripe) HasFilters(c *format.Column) bool {
	n := s.schema.nodes[c.ID]
	return n.isReadableLeaf() && (s.hasBloom(n.firstLeaf) || s.canSearchDictionary(n.firstLeaf))
}

// canSearchDictionary is false where each page's header would cost a request.
func (s *stripe) canSearchDictionary(leaf int) bool {
	_, isRemote := s.source.(storage.Prefetcher)
	return s.chunks[leaf].hasDictionary && !isRemote
}

// GroupsLacking implements format.Stripe.
func (s *stripe) GroupsLacking(c *format.Column, values []types.Value, groups []int) ([]int, error) {
	number := s.schema.nodes[c.ID].firstLeaf
	l := s.schema.leaves[number]
	forms, known := l.storedForms(values, s.tail.calendar.changes(l))
	if !known {
		return nil, nil
	}
	if s.hasBloom(number) {
		lacks, err := s.bloomLacks(number, forms)
		if !lacks {
			return nil, err
		}
		return slices.Clone(groups), nil
	}
	if len(forms) > maxDictionarySearches {
		return nil, nil
	}
	rows, err := s.rowsLacking(number, forms)
	return slices.DeleteFunc(slices.Clone(groups), func(group int) bool {
		_, end := format.GroupRows(s.info.Rows, stride, group)
		return end > rows
	}), err
}

// rowsLacking returns how many of a leaf's first rows its dictionary shows to have none of some values.
func (s *stripe) rowsLacking(leaf int, forms [][]byte) (int64, error) {
	r := s.leafReader(leaf, nil)
	// The column's reader will not have to decompress the dictionary again.
	s.searched = append(s.searched, r)
	rows, err := r.codedRows()
	if err != nil || rows < min(stride, s.info.Rows) {
		return 0, err
	}
	if err := r.dictionary.load(&r.pageSource, r.leaf); err != nil {
		return 0, err
	}
	for _, form := range forms {
		if r.leaf.width == 0 {
			form = append(littleEndian.AppendUint32(nil, uint32(len(form))), form...)
		}
		// A match across two entries only makes us read the rows.
		if substring.Index(r.dictionary.data, form) >= 0 {
			return 0, nil
		}
	}
	return rows, nil
}

// codedRows returns how many rows come before the writer gave up the dictionary of a leaf outside lists.
func (r *leafReader) codedRows() (rows int64, err error) {
	for offset := r.chunk.Offset; offset < r.chunk.End(); {
		h, err := r.header(offset)
		if err != nil || h.isData() && !h.isCoded() {
			return rows, err
		}
		if h.isData() {
			rows += h.entries
		}
		offset = h.stored.End()
	}
	if rows != r.stripe.info.Rows {
		return 0, nil // Reading will name the damage.
	}
	return rows, nil
}

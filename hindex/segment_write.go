package hindex

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"

	"github.com/minisql/minisql/internal/base/work"
)

// loadedFile is a file whose filters are in memory, fresh from a Builder or read back from a segment.
type loadedFile struct {
	File
	loaded []Filters // one for each of its filters
}

// newLoadedFile takes the filters of each of f's stripes.
func newLoadedFile(f File, stripes []Filters) loadedFile {
	loaded := loadedFile{File: f}
	loaded.filters = nil
	for stripe, filters := range stripes {
		if filters.byGroup == nil {
			loaded.filters = append(loaded.filters, stripeFilter{stripe: int32(stripe), group: allGroups})
			loaded.loaded = append(loaded.loaded, filters)
		}
		for group := range filters.byGroup {
			loaded.filters = append(loaded.filters, stripeFilter{stripe: int32(stripe), group: int32(group)})
		}
		loaded.loaded = append(loaded.loaded, filters.byGroup...)
	}
	return loaded
}

// size is about what the file adds to a segment.
func (f *loadedFile) size() int {
	const entryInContents = 128
	size := entryInContents
	for _, filters := range f.loaded {
		size += filters.Size()
	}
	return size
}

// loadFiles reads back the filters of some of a segment's files.
func (s *Store) loadFiles(ctx context.Context, from *segment, files []*File) ([]loadedFile, error) {
	payload, err := from.payload(ctx, s.files)
	if err != nil {
		return nil, err
	}
	// The contents follow the matrices, and serve as their wordSlack.
	result := make([]loadedFile, len(files))
	for i, f := range files {
		result[i] = loadedFile{*f, make([]Filters, len(f.filters))}
		for stripe, filter := range f.filters {
			loaded := Filters{keys: filter.keys, stripe: bitmap{from.classes[filter.class].matrix, payload}, column: filter.column}
			if filter.groups != nil {
				loaded.groups = bitmap{*filter.groups, payload}
			}
			result[i].loaded[stripe] = loaded
		}
	}
	return result, nil
}

// layOut gives every filter its place, and returns the contents and the size of the header and the matrices.
func layOut(files []loadedFile) (c contents, size int) {
	widths := map[shape]int{}
	for _, f := range files {
		for _, filters := range f.loaded {
			widths[filters.stripe.shape]++
		}
	}
	for s, width := range widths {
		c.classes = append(c.classes, class{matrix: matrix{shape: s, width: width}})
	}
	slices.SortFunc(c.classes, func(a, b class) int { return cmp.Or(a.pages-b.pages, a.rows-b.rows, a.hashes-b.hashes) })
	size = interleave(c.classes, headerSize)

	classOf, filled := map[shape]int{}, make([]int, len(c.classes))
	for i, class := range c.classes {
		classOf[class.shape] = i
	}
	for _, f := range files {
		f.filters = slices.Clone(f.filters)
		for i, filters := range f.loaded {
			place, class := &f.filters[i], classOf[filters.stripe.shape]
			place.keys, place.class, place.column = filters.keys, class, filled[class]
			filled[class]++
			if filters.groups.width > 0 {
				groups := packed(filters.groups.shape, filters.groups.width, size)
				place.groups, size = &groups, size+groups.size()
			}
		}
		c.files = append(c.files, f.File)
	}
	return c, size
}

// interleave stores classes with equally many pages page by page, so that one read serves them all.
func interleave(classes []class, offset int) (end int) {
	for len(classes) > 0 {
		n, stride := 0, 0
		for ; n < len(classes) && classes[n].pages == classes[0].pages; n++ {
			classes[n].offset = offset + stride
			stride += classes[n].pageSize()
		}
		for i := range n {
			classes[i].stride = stride
		}
		offset, classes = offset+classes[0].pages*stride, classes[n:]
	}
	return offset
}

// fill copies the filters of files to their places in payload.
func fill(ctx context.Context, payload []byte, c contents, files []loadedFile, workers int) error {
	stretches := make([][]stretch, len(c.classes))
	for i, f := range files {
		for stripe, filters := range f.loaded {
			place := c.files[i].filters[stripe]
			if earlier := stretches[place.class]; len(earlier) > 0 {
				last := &earlier[len(earlier)-1]
				if &last.source.data[0] == &filters.stripe.data[0] && last.from+last.n == filters.column {
					last.n++
					continue
				}
			}
			stretches[place.class] = append(stretches[place.class], stretch{filters.stripe, filters.column, place.column, 1})
		}
	}
	for i, class := range c.classes {
		strips := stripsOf(stretches[i])
		err := work.Each(ctx, class.pages, workers, func(page int) error {
			clear(payload[class.pageAt(page):][:class.pageSize()]) // for the reason that sysmem.Zeros gives
			for _, strip := range strips {
				strip.paste(bitmap{class.matrix, payload}, page)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return work.Each(ctx, len(files), workers, func(i int) error {
		for stripe, filters := range files[i].loaded {
			if place := c.files[i].filters[stripe].groups; place != nil {
				copy(payload[place.offset:], filters.groups.data[filters.groups.offset:][:filters.groups.size()])
			}
		}
		return nil
	})
}

// writeSegment stores files as a new segment.
func (w *filterWriter) writeSegment(ctx context.Context, files []loadedFile) (*segment, error) {
	c, size := layOut(files)
	c.recipe = w.entry.recipe()
	encoded := c.encode()
	total := size + len(encoded) + lengthSize
	written := w.store.newSegment(w.entry, newFileName(w.entry.generation, segmentSuffix), storedSize(total))
	written.encoded = encoded

	payload := make([]byte, total, written.size)
	copy(payload, newEncoder(segmentMagic).data)
	if err := fill(ctx, payload, c, files, w.Workers); err != nil {
		return nil, err
	}
	copy(payload[size:], encoded)
	binary.LittleEndian.PutUint32(payload[total-lengthSize:], uint32(len(encoded)))
	if err := written.decode(); err != nil {
		return nil, err
	}
	return written, w.writeFile(ctx, written.path, sealBlocks(payload, written.salt))
}

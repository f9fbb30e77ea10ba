package hindex

import (
	"math"

	"github.com/minisql/minisql/internal/orc"
	"github.com/minisql/minisql/internal/storage"
)

// NoColumn is the Column of a file that lacks the indexed column.
const NoColumn = -1

// File is what an index knows of a data file.
type File struct {
	Path string // relative to the table
	storage.Identity
	Schema string // as orc.Schema encodes it
	// Column is the ID of the ORC column that was indexed. A change in other files can make
	// the index's column name mean another one here.
	Column  int
	Stride  int64
	Stripes []orc.StripeInfo

	segment *segment
	filters []stripeFilter // one for each of Stripes
}

// stripeFilter is where the filters of a stripe are in its segment.
type stripeFilter struct {
	keys          int64
	class, column int
	groups        *matrix
}

// class is the stripe filters of one shape in a segment.
type class struct {
	matrix
	members []stripeRef
}

type stripeRef struct {
	file   *File
	stripe int
}

// contents is a segment's table of contents. It stands at the segment's end, so that a finished
// segment can be taken up by a later build, and again in the manifest, so that a lookup need not read it there.
type contents struct {
	recipe  string
	classes []class
	files   []File
}

func (m matrix) encode(out *encoder) {
	for _, n := range []int{m.pages, m.rows, m.hashes, m.width, m.offset, m.stride} {
		out.count(n)
	}
}

// decodeMatrix checks that the matrix lies within the given number of bytes.
func decodeMatrix(in *decoder, size int) (m matrix) {
	const mostHashes = 1 << 11
	m.shape = shape{pages: in.below(1 << 24), rows: in.below(1 << 24), hashes: in.below(mostHashes)}
	m.width, m.offset, m.stride = in.below(math.MaxInt32), in.below(size), in.below(min(size, 1<<38))
	in.require(m.pages > 0 && m.rows > 0 && m.rows%64 == 0 && m.hashes > 0 && m.width > 0 && m.pageAt(m.pages-1)+m.pageSize() <= size)
	return m
}

func (c *contents) encode() string {
	var out encoder
	out.text(c.recipe)
	out.count(len(c.classes))
	for _, class := range c.classes {
		class.encode(&out)
	}
	var schemas []string
	schemaNumbers, stripes := map[string]int{}, 0
	for i := range c.files {
		f := &c.files[i]
		if _, seen := schemaNumbers[f.Schema]; !seen {
			schemaNumbers[f.Schema], schemas = len(schemas), append(schemas, f.Schema)
		}
		stripes += len(f.Stripes)
	}
	out.texts(schemas)
	out.count(stripes)
	out.count(len(c.files))
	for i := range c.files {
		f := &c.files[i]
		out.text(f.Path)
		out.numbers(f.Size, f.ModTime, f.ChangeTime, int64(f.Inode))
		out.text(f.ETag)
		out.numbers(int64(schemaNumbers[f.Schema]), int64(f.Column+1), f.Stride, int64(len(f.Stripes)))
		for s, stripe := range f.Stripes {
			filter := f.filters[s]
			out.numbers(stripe.Offset, stripe.Length, stripe.Rows, filter.keys, int64(filter.class), int64(filter.column))
			if out.flag(filter.groups != nil); filter.groups != nil {
				filter.groups.encode(&out)
			}
		}
	}
	return string(out.data)
}

// decode fills in the segment's contents. It allocates a few large slices, so that 100,000 files open quickly.
func (s *segment) decode() error {
	in, size := &decoder{rest: s.encoded}, payloadSize(s.size)
	s.recipe = in.text()
	s.classes = make([]class, in.count())
	for i := range s.classes {
		m := decodeMatrix(in, size)
		if in.require(m.width <= len(s.encoded)); !in.broken {
			s.classes[i] = class{m, make([]stripeRef, m.width)}
		}
	}
	schemas := in.texts()
	stripes := make([]orc.StripeInfo, in.count())
	filters := make([]stripeFilter, len(stripes))
	s.files = make([]File, in.count())
	for i := 0; i < len(s.files) && !in.broken; i++ {
		f := &s.files[i]
		f.Path, f.segment = in.text(), s
		f.Identity = storage.Identity{Size: in.number(), ModTime: in.number(), ChangeTime: in.number(), Inode: uint64(in.number()), ETag: in.text()}
		if schema := in.below(len(schemas)); !in.broken {
			f.Schema = schemas[schema]
		}
		f.Column, f.Stride = in.below(math.MaxInt32)-1, int64(in.below(math.MaxInt64))
		n := in.below(len(stripes) + 1)
		f.Stripes, f.filters, stripes, filters = stripes[:n:n], filters[:n:n], stripes[n:], filters[n:]
		for stripe := range n {
			s.decodeStripe(in, f, stripe, size)
		}
	}
	return in.finish(s.path)
}

func (s *segment) decodeStripe(in *decoder, f *File, stripe, size int) {
	info, filter := &f.Stripes[stripe], &f.filters[stripe]
	info.Offset, info.Length, info.Rows = in.number(), in.number(), int64(in.below(math.MaxInt32+1))
	if filter.keys, filter.class = in.number(), in.below(len(s.classes)); in.broken {
		return
	}
	members := s.classes[filter.class].members
	if filter.column = in.below(len(members)); in.broken {
		return
	}
	in.require(members[filter.column].file == nil)
	members[filter.column] = stripeRef{f, stripe}
	if in.flag() {
		groups := decodeMatrix(in, size)
		in.require(groups.width == orc.Groups(info.Rows, f.Stride))
		filter.groups = &groups
	}
}

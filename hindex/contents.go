package hindex

import (
	"math"
	"slices"

	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
)

// NoColumn is the Column of a file that lacks the indexed column.
const NoColumn = -1

// File is what an index knows of a data file.
type File struct {
	Path string // relative to the table
	storage.Identity
	Schema string // as format.Schema encodes it
	// Column is the ID of the stored column that was indexed. A change in other files can make
	// the index's column name mean another one here.
	Column  int
	Stride  int64
	Stripes []format.StripeInfo
	// Binding is what else the keys rest on, if they are more than the stored values of Column.
	Binding string
	// Note is what the table's kind needs to read the file without its own list. Only runs keep it.
	Note string

	segment    *segment
	firstGroup int            // in its run
	filters    []stripeFilter // one for each of Stripes or, if they hold pieces, for each row group

	firstStripe, stripesAfter int     // of a part
	parts                     []*File // of a whole that is stored in parts
}

// allGroups is the group of a filter that stands for its whole stripe.
const allGroups = -1

// stripeFilter is where the filters of a stripe, or the one of a row group, are in their segment.
type stripeFilter struct {
	stripe, group int32
	keys          int64
	class, column int
	groups        *matrix
}

// class is the stripe filters of one shape in a segment.
type class struct {
	matrix
	members []filterRef
}

type filterRef struct {
	file   *File
	number int // among its filters
}

func (r filterRef) filter() *stripeFilter { return &r.file.filters[r.number] }

func (r filterRef) stripe() stripeRef { return stripeRef{r.file, int(r.filter().stripe)} }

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
	var texts textTable
	stripes, filters := 0, 0
	for i := range c.files {
		f := &c.files[i]
		texts.numberOf(f.Schema)
		texts.numberOf(f.Binding)
		stripes += len(f.Stripes)
		filters += len(f.filters)
	}
	out.texts(texts.all)
	out.count(stripes)
	out.count(filters)
	out.count(len(c.files))
	for i := range c.files {
		c.files[i].encode(&out, &texts)
	}
	return string(out.data)
}

// textTable stores each schema and binding once.
type textTable struct {
	all     []string
	numbers map[string]int64
}

func (t *textTable) numberOf(text string) int64 {
	if t.numbers == nil {
		t.numbers = map[string]int64{}
	}
	if _, seen := t.numbers[text]; !seen {
		t.numbers[text] = int64(len(t.all))
		t.all = append(t.all, text)
	}
	return t.numbers[text]
}

// encodeIdentity writes what begins a record in either structure.
func (f *File) encodeIdentity(out *encoder, texts *textTable) {
	out.text(f.Path)
	out.numbers(f.Size, f.ModTime, f.ChangeTime, int64(f.Inode))
	out.text(f.ETag)
	out.numbers(texts.numberOf(f.Schema), int64(f.Column+1), f.Stride, texts.numberOf(f.Binding))
}

func (f *File) decodeIdentity(in *decoder, texts []string, version int) {
	text := func() string {
		number := in.below(len(texts))
		if !in.broken {
			return texts[number]
		}
		return ""
	}
	f.Path = in.text()
	f.Identity = storage.Identity{Size: in.number(), ModTime: in.number(), ChangeTime: in.number(), Inode: uint64(in.number()), ETag: in.text()}
	f.Schema, f.Column, f.Stride = text(), in.below(math.MaxInt32)-1, int64(in.below(math.MaxInt64))
	if version > 1 {
		f.Binding = text()
	}
}

func (f *File) encode(out *encoder, texts *textTable) {
	f.encodeIdentity(out, texts)
	out.numbers(int64(f.firstStripe), int64(f.stripesAfter), int64(len(f.Stripes)))
	for _, filter := range f.filters {
		if filter.group <= 0 {
			stripe := f.Stripes[filter.stripe]
			out.numbers(stripe.Offset, stripe.Length, stripe.Rows)
			out.flag(filter.group != allGroups)
		}
		out.numbers(filter.keys, int64(filter.class), int64(filter.column))
		out.flag(filter.groups != nil)
		if filter.groups != nil {
			filter.groups.encode(out)
		}
	}
}

// decode fills in the segment's contents. It allocates a few large slices, so that 100,000 files open quickly.
func (s *segment) decode() error {
	if s.run != nil {
		return s.decodeRun()
	}
	in, size := &decoder{rest: s.encoded}, payloadSize(s.size)
	s.recipe = in.text()
	s.classes = make([]class, in.count())
	for i := range s.classes {
		m := decodeMatrix(in, size)
		in.require(m.width <= len(s.encoded))
		if !in.broken {
			s.classes[i] = class{m, make([]filterRef, m.width)}
		}
	}
	texts := in.texts()
	stripes := make([]format.StripeInfo, in.count())
	filterCount := len(stripes)
	if s.version > 1 {
		filterCount = in.count()
	}
	filters := make([]stripeFilter, filterCount)
	s.files = make([]File, in.count())
	for i := 0; i < len(s.files) && !in.broken; i++ {
		f := &s.files[i]
		f.segment = s
		f.decodeIdentity(in, texts, s.version)
		if s.version > 1 {
			f.firstStripe, f.stripesAfter = in.below(math.MaxInt32), in.below(math.MaxInt32)
		}
		n := in.below(len(stripes) + 1)
		f.Stripes, stripes = stripes[:n:n], stripes[n:]
		f.filters = filters[:0:len(filters)]
		for stripe := range n {
			s.decodeStripe(in, f, stripe, size)
		}
		f.filters, filters = slices.Clip(f.filters), filters[len(f.filters):]
	}
	return in.finish(s.path)
}

func (s *segment) decodeStripe(in *decoder, f *File, stripe, size int) {
	info := &f.Stripes[stripe]
	info.Offset, info.Length, info.Rows = in.number(), in.number(), int64(in.below(math.MaxInt32+1))
	groups := format.Groups(info.Rows, f.Stride)
	if s.version == 1 || !in.flag() {
		s.decodeFilter(in, f, stripeFilter{stripe: int32(stripe), group: allGroups}, groups, size)
		return
	}
	for group := 0; group < groups && !in.broken; group++ {
		s.decodeFilter(in, f, stripeFilter{stripe: int32(stripe), group: int32(group)}, groups, size)
	}
}

func (s *segment) decodeFilter(in *decoder, f *File, filter stripeFilter, groups, size int) {
	filter.keys, filter.class = in.number(), in.below(len(s.classes))
	in.require(len(f.filters) < cap(f.filters))
	if in.broken {
		return
	}
	members := s.classes[filter.class].members
	filter.column = in.below(len(members))
	if in.broken {
		return
	}
	in.require(members[filter.column].file == nil)
	members[filter.column] = filterRef{f, len(f.filters)}
	if in.flag() {
		filter.groups = new(decodeMatrix(in, size))
		in.require(filter.groups.width == groups)
	}
	f.filters = append(f.filters, filter)
}

package parquet

import (
	"encoding/binary"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	spec "github.com/parquet-go/parquet-go/format"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
)

// schema is a file's type tree, with the levels at which each node stands.
type schema struct {
	nodes  []*node // by the ID of their column
	leaves []*leaf
}

// node is a column and its levels. Of the entries of any leaf below it, it looks at those whose
// repetition level is at most its own. Their definition levels say what is there.
type node struct {
	*format.Column
	levels
	children []*node
	// The leaves at and below the node are firstLeaf to endLeaf-1.
	firstLeaf, endLeaf int
}

// isReadableLeaf reports whether n has one value of a primitive type for each row, and we can read it.
func (n *node) isReadableLeaf() bool {
	return len(n.children) == 0 && n.Unreadable == nil && !n.Encrypted && n.repetition == 0 && n.firstLeaf < n.endLeaf
}

// levels are the definition level from which on a value is not NULL, and the number of lists around it.
type levels struct{ definition, repetition int32 }

func (l levels) inList() levels { return levels{l.definition + 1, l.repetition + 1} }

// encodeSchema joins the magic, the numbers of the encrypted leaves and the footer's list of elements.
func encodeSchema(elements []byte, groups []rowGroup) string {
	var encrypted []int
	for _, group := range groups {
		for number := range group.chunks {
			if group.chunks[number].encrypted {
				encrypted = append(encrypted, number)
			}
		}
	}
	slices.Sort(encrypted)
	encrypted = slices.Compact(encrypted)
	encoded := binary.LittleEndian.AppendUint32([]byte(magic), uint32(len(encrypted)))
	for _, number := range encrypted {
		encoded = binary.LittleEndian.AppendUint32(encoded, uint32(number))
	}
	return string(append(encoded, elements...))
}

// ParseSchema makes a schema from its Encoded form.
func ParseSchema(encoded string) (*format.Schema, error) {
	s, err := parseSchema(encoded)
	if err != nil {
		return nil, err
	}
	return &format.Schema{Root: s.nodes[0].Column, Encoded: encoded}, nil
}

func parseSchema(encoded string) (*schema, error) {
	data := []byte(encoded[magicSize:])
	if len(data) < 4 || int64(binary.LittleEndian.Uint32(data)) > int64(len(data)/4-1) {
		return nil, corrupt("its schema is cut short")
	}
	b := schemaBuilder{encrypted: map[int]bool{}}
	for range binary.LittleEndian.Uint32(data) {
		data = data[4:]
		b.encrypted[int(binary.LittleEndian.Uint32(data))] = true
	}
	root, err := parseElements(data[4:])
	if err != nil {
		return nil, err
	}
	b.structOf(root, levels{})
	return &b.schema, b.err
}

// parseElements makes a tree of the elements, which are stored in pre-order.
func parseElements(data []byte) (*element, error) {
	var all []*element
	m := newMessage(data, thrift.LIST)
	for range m.elements() {
		if len(all) > maxColumns {
			return nil, fault.New(fault.ErrLimit, "the schema is over the limit of %d columns", maxColumns)
		}
		all = append(all, parseElement(m))
	}
	if err := m.done("schema"); err != nil {
		return nil, err
	}
	root, err := takeTree(&all, 0)
	if err == nil && len(all) > 0 {
		err = errNoTree
	}
	return root, err
}

var errNoTree = corrupt("the types do not form a tree")

func takeTree(rest *[]*element, depth int) (*element, error) {
	if len(*rest) == 0 {
		return nil, errNoTree
	}
	// A list takes two elements.
	if depth > 2*maxTypeDepth {
		return nil, fault.New(fault.ErrLimit, "types are nested past the limit of %d levels", maxTypeDepth)
	}
	e := (*rest)[0]
	*rest = (*rest)[1:]
	for range e.childCount {
		child, err := takeTree(rest, depth+1)
		if err != nil {
			return nil, err
		}
		e.children = append(e.children, child)
	}
	return e, nil
}

type schemaBuilder struct {
	schema
	encrypted map[int]bool
	err       error
}

// field makes the node of an element, whose parent is there at the given levels.
func (b *schemaBuilder) field(e *element, at levels) *node {
	switch e.repetition {
	case spec.Optional:
		at.definition++
	case spec.Repeated:
		list := b.newNode(&types.Type{Kind: types.List}, at)
		list.adopt("", b.value(e, at.inList()))
		return list
	case spec.Required:
	default:
		b.err = corrupt("the column %q is neither required, optional nor repeated", fault.Shorten(e.name))
	}
	return b.value(e, at)
}

// value makes the node of one value of an element, whatever the element's own repetition.
func (b *schemaBuilder) value(e *element, at levels) *node {
	if e.physical != isGroup {
		return b.leafOf(e, at)
	}
	hasEntries := len(e.children) == 1 && e.children[0].repetition == spec.Repeated
	switch {
	case hasEntries && e.logical == logicalMap && len(e.children[0].children) == 2:
		n := b.newNode(&types.Type{Kind: types.Map}, at)
		for _, part := range e.children[0].children {
			n.adopt("", b.field(part, at.inList()))
		}
		return n
	case hasEntries && (e.logical == logicalList || e.logical == logicalMap): // A map may have only keys.
		n := b.newNode(&types.Type{Kind: types.List}, at)
		if item := e.listElement(); item == e.children[0] {
			n.adopt("", b.value(item, at.inList()))
		} else {
			n.adopt("", b.field(item, at.inList()))
		}
		return n
	}
	n := b.structOf(e, at)
	switch {
	case len(e.children) == 0:
		n.Unreadable = unsupported("a Parquet group with no fields")
	case e.logical == logicalVariant || e.logical == logicalNewer:
		n.Type, n.Children = types.Of(types.Unknown), nil
		n.Unreadable = unsupported("the Parquet type %s", logicalNames[e.logical])
	}
	return n
}

func (b *schemaBuilder) structOf(e *element, at levels) *node {
	n := b.newNode(&types.Type{Kind: types.Struct}, at)
	for _, child := range e.children {
		field := b.field(child, at)
		field.FieldID, field.HasFieldID = child.fieldID, child.hasFieldID
		n.adopt(child.name, field)
	}
	return n
}

func (b *schemaBuilder) leafOf(e *element, at levels) *node {
	l, unreadable := newLeaf(e, at)
	n := b.newNode(l.typ, at)
	n.Unreadable, n.Unsigned = unreadable, l.unsigned
	if l.typ.Kind == types.Date || l.physical == spec.Int96 {
		n.Reading = byWritersMarks
	}
	n.Encrypted = b.encrypted[len(b.leaves)]
	b.leaves = append(b.leaves, l)
	n.endLeaf = len(b.leaves)
	return n
}

func (b *schemaBuilder) newNode(t *types.Type, at levels) *node {
	n := &node{Column: &format.Column{ID: len(b.nodes), Type: t}, levels: at, firstLeaf: len(b.leaves), endLeaf: len(b.leaves)}
	b.nodes = append(b.nodes, n)
	return n
}

func (n *node) adopt(name string, child *node) {
	child.Parent = n.Column
	n.children = append(n.children, child)
	n.Children = append(n.Children, child.Column)
	n.Type.Fields = append(n.Type.Fields, types.Field{Name: name, Type: child.Type})
	n.endLeaf = child.endLeaf
	n.Encrypted = n.Encrypted || child.Encrypted
	if n.Unreadable == nil {
		n.Unreadable = child.Unreadable
	}
}

package parse

import (
	"encoding/binary"
	"iter"
	"math"
	"reflect"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/memory"
	"github.com/minisql/minisql/internal/data/types"
)

// Literals is a list of literals at about ten bytes each, since people paste millions. The zero value is empty.
//
// An entry is a byte for its form, and then varints: its type's number, the start and the length of its span,
// and what its form needs.
type Literals struct {
	statement string
	packed    []byte

	count                  int
	textBytes, longestText int

	types  []*types.Type
	texts  []string
	values []types.Value
	slices []*Literals
}

// The forms of an entry.
const (
	nullEntry   byte = iota
	intEntry         // the integer
	floatEntry       // its bits
	wideEntry        // its high and its low half
	quotedEntry      // nothing: the text is that of its span, without the quotes
	textEntry        // a position in texts
	valueEntry       // a position in values
	sliceEntry       // a position in slices
)

// Len returns the number of literals, with each member of a slice.
func (l *Literals) Len() int {
	if l == nil {
		return 0
	}
	return l.count
}

// TextBytes returns the length of all the texts together.
func (l *Literals) TextBytes() int { return l.textBytes }

// LongestText returns the length of the longest text.
func (l *Literals) LongestText() int { return l.longestText }

// size returns the bytes that the list takes beside the texts that it shares.
func (l *Literals) size() int {
	const perType, perText, perValue, perSlice = 100, 16, 64, 8
	return cap(l.packed) + perType*len(l.types) + perText*cap(l.texts) + perValue*cap(l.values) + perSlice*cap(l.slices)
}

// Add appends a literal, or the members of a Slice, and counts the memory in a budget.
func (l *Literals) Add(budget *memory.Budget, literal Literal) error {
	before := l.size()
	l.count++
	l.textBytes += len(literal.Value.Text)
	l.longestText = max(l.longestText, len(literal.Value.Text))
	switch v := literal.Value; {
	case literal.members != nil:
		l.count += literal.members.count - 1
		l.textBytes += literal.members.textBytes
		l.put(sliceEntry, literal, int64(len(l.slices)))
		l.slices = append(l.slices, literal.members)
	case v.Null:
		l.put(nullEntry, literal)
	case math.Float64bits(v.Float) != 0:
		l.put(floatEntry, literal, int64(math.Float64bits(v.Float)))
	case v == types.Value{Int: v.Int}:
		l.put(intEntry, literal, v.Int)
	case v == types.Value{Wide: v.Wide}:
		l.put(wideEntry, literal, v.Wide.Hi, int64(v.Wide.Lo))
	case v == types.Value{Text: l.quoted(literal.Span)}:
		l.put(quotedEntry, literal)
	case v == types.Value{Text: v.Text}:
		l.put(textEntry, literal, int64(len(l.texts)))
		l.texts = append(l.texts, v.Text)
	default:
		l.put(valueEntry, literal, int64(len(l.values)))
		l.values = append(l.values, v)
	}
	return budget.Take(l.size() - before)
}

func (l *Literals) quoted(span fault.Span) string {
	if span.End-span.Start < len("''") {
		return ""
	}
	return l.statement[span.Start+1 : span.End-1]
}

func (l *Literals) put(form byte, literal Literal, numbers ...int64) {
	l.packed = append(l.packed, form)
	for _, number := range [...]int{l.numberOf(literal.Type), literal.Span.Start, literal.Span.End - literal.Span.Start} {
		l.packed = binary.AppendUvarint(l.packed, uint64(number))
	}
	for _, number := range numbers {
		l.packed = binary.AppendVarint(l.packed, number)
	}
}

// numberOf shares a type with a recent literal. Each decimal comes with a type of its own.
func (l *Literals) numberOf(t *types.Type) int {
	const recent = 64
	for i := len(l.types) - 1; i >= max(0, len(l.types)-recent); i-- {
		known := l.types[i]
		if known == t || t != nil && known != nil && known.Kind == t.Kind && known.Precision == t.Precision && reflect.DeepEqual(known, t) {
			return i
		}
	}
	l.types = append(l.types, t)
	return len(l.types) - 1
}

// All gives the literals in order. The members of a slice have the span of its ?.
func (l *Literals) All() iter.Seq[Literal] {
	return func(yield func(Literal) bool) {
		for entries := (unpacker{l, 0}); l != nil && entries.at < len(l.packed); {
			literal := entries.next()
			if literal.members == nil {
				if !yield(literal) {
					return
				}
				continue
			}
			for members := (unpacker{literal.members, 0}); members.at < len(members.packed); {
				member := members.next()
				member.Span = literal.Span
				if !yield(member) {
					return
				}
			}
		}
	}
}

// unpacker reads the entries of a list from an offset on.
type unpacker struct {
	*Literals
	at int
}

func (u *unpacker) next() Literal {
	form := u.packed[u.at]
	u.at++
	literal := Literal{Type: u.types[u.unsigned()]}
	literal.Span.Start = u.unsigned()
	literal.Span.End = literal.Span.Start + u.unsigned()
	switch form {
	case nullEntry:
		literal.Value.Null = true
	case intEntry:
		literal.Value.Int = u.signed()
	case floatEntry:
		literal.Value.Float = math.Float64frombits(uint64(u.signed()))
	case wideEntry:
		literal.Value.Wide.Hi = u.signed()
		literal.Value.Wide.Lo = uint64(u.signed())
	case quotedEntry:
		literal.Value.Text = u.quoted(literal.Span)
	case textEntry:
		literal.Value.Text = u.texts[u.signed()]
	case valueEntry:
		literal.Value = u.values[u.signed()]
	case sliceEntry:
		literal.members = u.slices[u.signed()]
	}
	return literal
}

func (u *unpacker) unsigned() int {
	number, length := binary.Uvarint(u.packed[u.at:])
	u.at += length
	return int(number)
}

func (u *unpacker) signed() int64 {
	number, length := binary.Varint(u.packed[u.at:])
	u.at += length
	return number
}

package format

import (
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/data/vector"
)

// Column is a node of a file's type tree.
type Column struct {
	ID       int // position in a pre-order walk; the root is 0
	Type     *types.Type
	Parent   *Column
	Children []*Column
	// Encrypted is set if the column, or a column in it, is stored encrypted.
	// A reader without the key would see masked values in its place.
	Encrypted bool
	// Micros is set for a timestamp or an interval that Spark has stored as a bigint of microseconds.
	Micros bool
	// Unsigned is set for an integer that is stored without a sign. Type is wide enough for all its values.
	Unsigned bool
	// Reading names a rule by which the values are read, where there has been more than one for such a column.
	// An index's keys hold only under the rule that they were made by.
	Reading string
	// Unreadable, if set, says which type of the column, or of one in it, we do not read.
	Unreadable error
	// FieldID is the number by which Iceberg knows the column, if HasFieldID.
	FieldID    int
	HasFieldID bool
	// Origin is set in a column that a table presents in another shape than the file has. It is the file's column.
	// Among the Children of such a one, a field that the file lacks is nil.
	Origin *Column
	// IsUUID says that the bytes of Origin are presented as the text of a UUID.
	IsUUID bool
	// Default, in a column that the file lacks and a table makes up, has its value as the only row.
	Default *vector.Vector
	// Text is set in a column of a Sequential format, which alone reads it.
	Text any
}

// Refusal returns why a column, which may be nil, cannot be read under the given name, or nil.
func (c *Column) Refusal(name string) error {
	switch {
	case c == nil:
		return nil
	case c.Encrypted:
		return fault.New(fault.ErrUnsupported, "the column %q is encrypted, which is not supported", name)
	case c.Unreadable != nil:
		return fault.New(fault.ErrUnsupported, "the column %q cannot be read: %v", name, c.Unreadable)
	default:
		return nil
	}
}

// Schema is a file's type tree.
type Schema struct {
	Root *Column
	// Encoded is the part of the tail from which the schema can be made again.
	Encoded string
	// Dialect is the one under which a text file was described, and Line gives each of its rows' line.
	Dialect Dialect
	Line    *Column
	// HasOwnNames says that the columns are known by their names, even if those look generated.
	HasOwnNames bool
	// MayBeUncounted says that a file with this schema can be skimmed.
	MayBeUncounted bool
	// ColumnFor is set if the file has no columns of its own. It returns what reads the one that a table has at a position.
	ColumnFor func(position int, declared types.Field) *Column
}

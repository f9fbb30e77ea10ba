package hindex

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/minisql/minisql/internal/storage"
)

// Definition is what CREATE INDEX said.
type Definition struct {
	Name  string
	Table string // as it is shown
	// Location is the table's path, relative to the warehouse if it lies within it.
	Location string
	// Column is a column, and the fields that lead into it. With an Expression, it is the first that this names.
	Column []string
	Kind   Kind
	// Scope says which partitions are covered: the last rule that matches a partition decides.
	Scope []Rule

	// Expression is the key as SQL, unless that is just Column. It may be a list of columns.
	Expression string
	// IgnoresInodes is freshness = 'mtime'.
	IgnoresInodes bool
	// TrustsFolders is freshness = 'folders'.
	TrustsFolders bool
	// Field stands for the columns in the key under any names, in a table whose columns have IDs.
	Field string
	// FirstLocation is the Location that the index was made with, if the table's folder has moved since.
	FirstLocation string
	// NeedsCatalog says that it was made for a table of a catalog's server, which the folder alone does not show.
	NeedsCatalog bool
}

// MoveTo gives the table another Location. The stored filters stay valid.
func (d *Definition) MoveTo(location string) {
	d.FirstLocation = cmp.Or(d.FirstLocation, d.Location)
	d.Location = location
}

// AllColumns is the Expression, and the only name in Column, of an index on (*).
const AllColumns = "*"

// Key returns the column or the expression, for people to read.
func (d *Definition) Key() string { return cmp.Or(d.Expression, strings.Join(d.Column, ".")) }

// Rule adds or drops the partitions for which a SQL condition is true. The empty condition is true of all.
type Rule struct {
	Drop      bool
	Condition string
}

// The values of the property freshness.
const (
	StrictFreshness  = "strict"
	mtimeFreshness   = "mtime"
	foldersFreshness = "folders"
)

// Freshness returns the value of that property.
func (d *Definition) Freshness() string {
	switch {
	case d.IgnoresInodes:
		return mtimeFreshness
	case d.TrustsFolders:
		return foldersFreshness
	default:
		return StrictFreshness
	}
}

// SetFreshness takes a value in lower case.
func (d *Definition) SetFreshness(value string) (isKnown bool) {
	d.IgnoresInodes = value == mtimeFreshness
	d.TrustsFolders = value == foldersFreshness
	return d.Freshness() == value
}

// IsUnchanged reports whether a file of the given identity is the one that a record of this index describes.
func (d *Definition) IsUnchanged(record *File, now storage.Identity) bool {
	if d.IgnoresInodes && record.ETag == "" && now.ETag == "" {
		return record.Size == now.Size && record.ModTime == now.ModTime
	}
	return record.Same(now)
}

// recipe is the part of a definition that decides what filters hold. Segments with the same one are interchangeable.
func (d *Definition) recipe() string {
	column, expression := d.Column, d.Expression
	if d.Field != "" {
		// Names may change. What was computed of the fields is in each file's binding.
		column, expression = []string{d.Field}, ""
	}
	if d.Expression != "" {
		expression = strconv.Quote(expression)
	}
	return fmt.Sprintf("%q %q %s", cmp.Or(d.FirstLocation, d.Location), column, d.Kind.Recipe(expression))
}

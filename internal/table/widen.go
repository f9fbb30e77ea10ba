package table

import (
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
)

type samplesKey struct{}

// Samples returns the first file with each schema.
func (t *Table) Samples() []*File { return Derived(t, samplesKey{}, t.findSamples) }

func (t *Table) findSamples() (samples []*File) {
	seen := map[*format.Schema]bool{}
	for i, f := range t.Files {
		if (i == 0 || f.Schema != t.Files[i-1].Schema) && !seen[f.Schema] {
			seen[f.Schema] = true
			samples = append(samples, f)
		}
	}
	return samples
}

// Widest returns the type that holds a column as each of files stores it, or nil if none stores it.
// If there is no such type, it returns the unknown one and the reason.
func (t *Table) Widest(name string, files []*File, stored func(*File) *format.Column) (*types.Type, error) {
	var widest *types.Type
	var origin *File
	for _, f := range files {
		column := stored(f)
		if column == nil {
			continue
		}
		wider := column.Type
		if widest != nil {
			wider = types.Widen(widest, column.Type)
		}
		if wider == nil {
			return types.Of(types.Unknown), ErrClash(name, widest, t.PathOf(origin), column.Type, t.PathOf(f))
		}
		if widest == nil || !wider.Equal(widest) {
			widest, origin = wider, f
		}
	}
	return widest, nil
}

// ErrClash returns the error for a column that has types in two places which no one type holds.
func ErrClash(name string, first *types.Type, firstPath string, second *types.Type, secondPath string) error {
	return fault.New(fault.ErrInvalid, "the column %q is %s in %s, but %s in %s", name, first, firstPath, second, secondPath)
}

// withFields returns narrow with the wanted fields that only wide has, at any depth.
func withFields(narrow, wide *types.Type, wanted func(field string) bool) *types.Type {
	if narrow.Layout() != types.Nested || narrow.Kind != wide.Kind {
		return narrow
	}
	fields := slices.Clone(narrow.Fields)
	for at, field := range wide.Fields {
		if narrow.Kind == types.Struct {
			at = types.FindField(narrow.Fields, field.Name)
		}
		if at >= 0 {
			fields[at].Type = withFields(fields[at].Type, field.Type, wanted)
		} else if wanted(field.Name) {
			fields = append(fields, field)
		}
	}
	return &types.Type{Kind: narrow.Kind, Fields: fields}
}

// Narrow gives the columns that the files of kept store the types that they have there. s is the
// schema of a table that kept was pruned from; of the struct fields that only s has, the wanted ones stay.
func (s *Schema) Narrow(kept *Table, wanted func(field string) bool) {
	samples := kept.Samples()
	for i, column := range s.Columns {
		if narrow, clash := kept.Widest(column.Name, samples, s.StoredAt(i)); narrow != nil {
			s.Columns[i].Type, s.Clashes[i] = withFields(narrow, column.Type, wanted), clash
		}
	}
}

package table

import (
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/format"
)

// Dialect returns the one that the table's declaration gives its files.
func (r *Ref) Dialect() format.Dialect {
	if r.Declared == nil {
		return format.Dialect{}
	}
	return r.Declared.Dialect
}

// textFormatOf returns the format that a file has unless its content is columnar, or nil.
func (r *Ref) textFormatOf(path string) format.Sequential {
	if r.Registered != nil {
		return nil
	}
	return format.SequentialFor(path, r.Dialect())
}

func (t *Table) textFormatOf(f *File) format.Sequential {
	if !t.IsPlain() {
		return nil
	}
	return t.Ref.textFormatOf(t.PathOf(f))
}

// TextFormat returns the format of a table whose described files are text, or nil.
func (t *Table) TextFormat() format.Sequential {
	if len(t.Files) == 0 || t.Files[0].Schema == nil {
		return format.SequentialNamed(t.Dialect().Format)
	}
	return format.SequentialOf(t.Files[0].Schema)
}

// CanHave reports whether a file that was described for another table of the same folder has that schema in this one too.
func (t *Table) CanHave(schema *format.Schema) bool {
	return schema.Line == nil || t.IsPlain() && t.Registered == nil && schema.Dialect == t.Dialect()
}

// refuseMixed keeps a stray note or export among the files of a table from adding rows to it.
func (t *Table) refuseMixed() error {
	if !slices.ContainsFunc(t.Files, func(f *File) bool { return f.Schema.Line != nil }) {
		return nil
	}
	first := t.Files[0]
	nameOf := func(f *File) string { return format.OfSchema(f.Schema.Encoded).Name() }
	at := slices.IndexFunc(t.Files, func(f *File) bool { return nameOf(f) != nameOf(first) })
	if at < 0 {
		return nil
	}
	return fault.InFile(fault.New(fault.ErrCorrupt, "this file has the format %s, but %s has %s; move one out of the table, or pick files with a glob",
		nameOf(t.Files[at]), t.PathOf(first), nameOf(first)), t.PathOf(t.Files[at]))
}

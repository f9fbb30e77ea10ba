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

func (t *Table) dialectOf(f *File) format.Dialect {
	if f.Partition != nil && f.Partition.Dialect != nil {
		return *f.Partition.Dialect
	}
	return t.Dialect()
}

// hasRecordedFormats is true if a catalog's server says what format each partition has. Names then mean nothing.
func (r *Ref) hasRecordedFormats() bool {
	return r.Registered != nil || r.Declared != nil && r.Declared.Statement == ""
}

// textFormatOf returns the format that a file has unless its content is columnar, or nil.
func (r *Ref) textFormatOf(path string) format.Sequential { return r.textFormatIn(r.Dialect(), path) }

func (r *Ref) textFormatIn(dialect format.Dialect, path string) format.Sequential {
	if dialect.Format == "" && r.hasRecordedFormats() {
		return nil
	}
	return format.SequentialFor(path, dialect)
}

func (t *Table) textFormatOf(f *File) format.Sequential {
	if !t.IsPlain() {
		return nil
	}
	return t.textFormatIn(t.dialectOf(f), t.PathOf(f))
}

func isDescribedText(f *File) bool { return f.Schema != nil && f.Schema.Line != nil }

// TextFormat returns the format of the first described file that is text, or else the one that is declared, or nil.
func (t *Table) TextFormat() format.Sequential {
	if at := slices.IndexFunc(t.Files, isDescribedText); at >= 0 {
		return format.SequentialOf(t.Files[at].Schema)
	}
	if len(t.Files) == 0 || t.Files[0].Schema == nil || t.hasRecordedFormats() {
		return format.SequentialNamed(t.Dialect().Format)
	}
	return nil
}

// CanHave reports whether a file that was described for another table of the same folder has that schema in this one too.
func (t *Table) CanHave(f *File, schema *format.Schema) bool {
	if schema.Line == nil {
		return true
	}
	dialect := t.dialectOf(f)
	return t.IsPlain() && schema.Dialect == dialect && (dialect.Format != "" || !t.hasRecordedFormats())
}

// refuseMixed keeps a stray note or export among the files of a table from adding rows to it.
func (t *Table) refuseMixed() error {
	if t.hasRecordedFormats() || !slices.ContainsFunc(t.Files, isDescribedText) {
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

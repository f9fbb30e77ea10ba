package build

import (
	"slices"
	"strings"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/index/lookup"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/table"
)

func (x *Indexer) decideDrop(s *parse.DropIndex, registry *hindex.Registry) (func() error, error) {
	if registry.Find(s.Text) == nil {
		hasTraces, err := x.lake.Indexes.HasTraces(x.ctx, registry, s.Text)
		if err != nil {
			return nil, err
		}
		if !hasTraces {
			_, err := existing(registry, s.IndexName)
			return nil, err
		}
	}
	return func() error { return x.lake.Indexes.Drop(x.ctx, registry, s.Text) }, nil
}

// carryOver plans a generation that has the old one's files, less those for which keep is false.
func (x *Indexer) carryOver(w *hindex.Writer, definition hindex.Definition, keep func(*hindex.File) bool) *build {
	stored := w.Stored()
	for i, f := range stored {
		isFirstOfPath := i == 0 || f.Path != stored[i-1].Path
		if isFirstOfPath && keep(f) {
			w.Keep(f)
		}
	}
	return &build{Indexer: x, writer: w, definition: definition, table: new(table.Table)}
}

func (x *Indexer) planRename(s *parse.RenameIndex, registry *hindex.Registry) (*build, error) {
	entry, err := existing(registry, s.IndexName)
	if entry == nil {
		return nil, err
	}
	other := registry.Find(s.To.Text)
	if other != nil && other != entry || isOfLaterRelease(registry, s.To.Text) {
		return nil, fault.At(s.To.Span, fault.ErrExists, "the index %q already exists", s.To.Text)
	}
	definition := entry.Definition
	definition.Name = s.To.Text
	w, err := x.lake.Indexes.Begin(x.ctx, registry, entry, definition)
	if err != nil {
		return nil, err
	}
	w.KeepFolders()
	w.KeepBookmark()
	return x.carryOver(w, definition, func(*hindex.File) bool { return true }), nil
}

func (x *Indexer) planPartialDrop(s *parse.DropIndex, registry *hindex.Registry) (*build, error) {
	entry, err := existing(registry, s.IndexName)
	if entry == nil {
		return nil, err
	}
	definition := entry.Definition
	definition.Scope = withRule(entry.Scope, true, s.Where)
	t, err := x.listIndexed(entry, table.Options{Filter: lookup.ScopeFilter(definition.Scope, s.Where)})
	if err != nil {
		return nil, err
	}
	w, err := x.beginSound(registry, entry, definition)
	if err != nil {
		return nil, err
	}
	w.RecordFolders(t.Listings)
	return x.carryOver(w, definition, func(f *hindex.File) bool {
		_, left := slices.BinarySearchFunc(t.Files, f.Path, func(a *table.File, path string) int { return strings.Compare(a.Path, path) })
		return left
	}), nil
}

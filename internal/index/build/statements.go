package build

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"syscall"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/stats"
	"github.com/minisql/minisql/internal/index"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// mostRestarts bounds how often a statement is planned anew because its index changed under it.
const mostRestarts = 50

// changeIndex runs CREATE, UPDATE, DROP or ALTER INDEX, in its turn among rival writers.
func (x *Indexer) changeIndex(statement parse.Statement) error {
	if create, isCreate := statement.(*parse.CreateIndex); isCreate {
		// A mistyped kind should not wait for the lock.
		if _, err := kindOf(create); err != nil {
			return err
		}
	}
	counters := stats.From(x.ctx)
	x.earlier.files, x.earlier.stripes = counters.Files.Load(), counters.Stripes.Load()
	// The lock makes the index folder, which a statement that is wrong or has nothing to do should not.
	isFirst, err := x.isFirstInFolder(statement)
	if err != nil {
		return err
	}
	var action func() error
	if isFirst {
		action, err = x.decide(statement, new(hindex.Registry))
		if err != nil || action == nil {
			return err
		}
	}
	unlock, err := x.lake.Indexes.Lock(x.ctx)
	if err != nil {
		return x.explainWriteError(err)
	}
	defer unlock()
	for range mostRestarts {
		err = x.decideAndAct(statement, action)
		// With nothing to do, the same statement may have been killed between its commit and its clean-up.
		if err == nil || errors.Is(err, fault.ErrExists) {
			x.tidyUp(subjectOf(statement))
		}
		if !errors.Is(err, storage.ErrConflict) {
			return x.explainWriteError(err)
		}
		action = nil
	}
	return fault.New(fault.ErrStorage, "gave up on the index %s after %d tries: %w", subjectOf(statement), mostRestarts, err)
}

// isFirstInFolder reports whether nothing is stored that a plan made without the lock could rest on.
func (x *Indexer) isFirstInFolder(statement parse.Statement) (bool, error) {
	registry, err := x.lake.Indexes.Registry(x.ctx)
	if err != nil || registry.Exists() {
		return false, err
	}
	hasTraces, err := x.lake.Indexes.HasTraces(x.ctx, registry, subjectOf(statement))
	return !hasTraces, err
}

// decideAndAct takes the action that was planned for an empty folder, if there is one and that still holds.
func (x *Indexer) decideAndAct(statement parse.Statement, action func() error) error {
	registry, err := x.lake.Indexes.Registry(x.ctx)
	if err != nil {
		return err
	}
	if action == nil || registry.Exists() {
		action, err = x.decide(statement, registry)
	}
	if err != nil || action == nil {
		return err
	}
	return action()
}

// subjectOf returns the name that a statement's index has afterwards.
func subjectOf(statement parse.Statement) string {
	switch s := statement.(type) {
	case *parse.CreateIndex:
		return s.Name.Text
	case *parse.UpdateIndex:
		return s.Text
	case *parse.RenameIndex:
		return s.To.Text
	default:
		return statement.(*parse.DropIndex).Text
	}
}

// tidyUp follows a statement that has taken effect, so it neither fails nor stops for Ctrl-C.
func (x *Indexer) tidyUp(index string) {
	ctx := context.WithoutCancel(x.ctx)
	own := x.lake.Indexes.SweepIndex(ctx, index)
	others := x.lake.Indexes.Sweep(ctx)
	if err := cmp.Or(own, others); err != nil {
		x.provider.Warnf("some index files that are no longer needed could not be removed: %v", err)
	}
}

func (x *Indexer) explainWriteError(err error) error {
	e, hasPath := errors.AsType[*fault.Error](err)
	isRefused := errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS)
	if !hasPath || !isRefused || errors.Is(err, context.Canceled) {
		return err
	}
	_, isInside := storage.Within(x.lake.IndexDir, e.Path)
	if !isInside {
		return err
	}
	return fault.New(fault.ErrStorage, "cannot write the index: %w; name a writable place with --index-dir", err)
}

// decide checks a statement against the registry, and returns what to do, which may be nothing.
func (x *Indexer) decide(statement parse.Statement, registry *hindex.Registry) (action func() error, err error) {
	var b *build
	switch s := statement.(type) {
	case *parse.DropIndex:
		if s.Where == nil {
			return x.decideDrop(s, registry)
		}
		b, err = x.planPartialDrop(s, registry)
	case *parse.RenameIndex:
		b, err = x.planRename(s, registry)
	default:
		b, err = x.planBuild(statement, registry)
		if update, isUpdate := s.(*parse.UpdateIndex); isUpdate && err != nil {
			x.protectStale(registry.Find(update.Text))
		}
	}
	if b == nil || err != nil {
		return nil, err
	}
	return b.commit, nil
}

// protectStale keeps an index whose update has failed from staying more readable than its table.
func (x *Indexer) protectStale(entry *hindex.Entry) {
	if entry == nil || x.ctx.Err() != nil {
		return
	}
	err := x.lake.Indexes.ProtectStored(x.ctx, entry, x.lake.TableOf(entry.Definition).Path, x.lake.Threads)
	if err != nil {
		x.provider.Warnf("the index %s may have more readers than its table: %v", entry.Name, err)
	}
}

// existing returns the index with the given name. It returns nil, and no error, for IF EXISTS.
func existing(registry *hindex.Registry, name parse.IndexName) (*hindex.Entry, error) {
	entry := registry.Find(name.Text)
	switch {
	case entry == nil && registry.IsLost(name.Text):
		return nil, fault.At(name.Span, fault.ErrCorrupt, "every copy of the definition of the index %q is damaged; drop it and create it again", name.Text)
	case entry == nil && isOfLaterRelease(registry, name.Text):
		return nil, fault.At(name.Span, fault.ErrUnsupported, "the index %q needs a later release of minisql", name.Text)
	case entry != nil || name.IfExists:
		return entry, nil
	}
	var known []string
	for _, other := range registry.Entries {
		known = append(known, other.Name)
	}
	return nil, fault.At(name.Span, fault.ErrNotFound, "unknown index %q%s", name.Text, fault.Suggest(name.Text, known))
}

func isOfLaterRelease(registry *hindex.Registry, name string) bool {
	return slices.ContainsFunc(registry.Unknown(), func(other string) bool { return strings.EqualFold(other, name) })
}

// beginSound starts a generation without the damaged parts of the old one.
func (x *Indexer) beginSound(registry *hindex.Registry, base *hindex.Entry, definition hindex.Definition) (*hindex.Writer, error) {
	w, err := x.lake.Indexes.Begin(x.ctx, registry, base, definition)
	if err != nil {
		return nil, err
	}
	return w, w.DiscardDamaged(x.ctx)
}

// CheckApart refuses a table whose listing would take in the index folder.
func (x *Indexer) CheckApart(tablePath string) error {
	relative, isInside := storage.Within(tablePath, x.lake.IndexDir)
	if isInside && !table.IsSkipped(relative) {
		return fault.New(fault.ErrInvalid, "the index folder %s would be read as data of this table; choose another with --index-dir", x.lake.IndexDir)
	}
	return nil
}

// listIndexed lists a table for the upkeep of its index. Without a catalog, a file of a write that was not committed does no harm there.
func (x *Indexer) listIndexed(entry *hindex.Entry, options table.Options) (*table.Table, error) {
	options.TrustFolders, options.KeepListings = true, entry.TrustsFolders
	ref, err := x.tableOf(entry)
	var t *table.Table
	if err == nil {
		t, err = x.lake.Tables.Open(x.ctx, ref, options)
	}
	if errors.Is(err, fault.ErrNotFound) {
		return nil, fault.New(fault.ErrNotFound, "the table %s no longer exists; DROP INDEX %s removes its index", entry.Table, index.QuoteName(entry.Name))
	}
	return t, err
}

// tableOf lets a statement that names a table choose between a catalog's table and its folder.
func (x *Indexer) tableOf(entry *hindex.Entry) (table.Ref, error) {
	switch {
	case x.named == nil:
		return x.provider.TableOf(entry)
	case x.named.Registered != nil || entry.NeedsCatalog:
		return *x.named, nil
	default:
		return x.provider.Declared().AsIndexed(x.lake.TableOf(entry.Definition)), nil
	}
}

// followTable gives an index the name and the folder that its table has now.
func (x *Indexer) followTable(definition *hindex.Definition, t *table.Table) {
	definition.Table = t.Name
	definition.NeedsCatalog = t.Registered != nil
	isInPlace := x.lake.TableOf(*definition).Path == t.Path
	if location := x.lake.LocationOf(t); !isInPlace || definition.NeedsCatalog && definition.Location != location {
		definition.MoveTo(location)
	}
}

// WhileLocked makes a change to the registry that needs no second plan, and tidies up after it.
func (x *Indexer) WhileLocked(change func() error) error {
	unlock, err := x.lake.Indexes.Lock(x.ctx)
	if err != nil {
		return x.explainWriteError(err)
	}
	defer unlock()
	err = change()
	x.tidyUp("")
	return x.explainWriteError(err)
}

package build

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/minisql/minisql/hindex"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/stats"
	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/index/keys"
	"github.com/minisql/minisql/internal/table"
)

// build makes one generation of an index.
type build struct {
	*Indexer
	writer     *hindex.Writer
	definition hindex.Definition
	table      *table.Table
	schema     *table.Schema
	key        *keys.Key // nil if no file has its columns
	pending    []pendingFile

	// samples are for the bookmark, which there is none of if hasLeftOut says that a file could not be added.
	samples    []sample
	hasLeftOut bool

	failedStripes atomic.Int64 // in which the key's expression fails
}

// pendingFile is a file that needs filters.
type pendingFile struct {
	*table.File
	inputs keys.Inputs
}

func (b *build) commit() error {
	counters := stats.From(b.ctx)
	counters.Files.Store(b.earlier.files + int64(len(b.table.Files)))
	counters.Stripes.Store(b.earlier.stripes)
	for _, f := range b.table.Files {
		counters.Stripes.Add(int64(len(f.Stripes)))
	}
	err := b.addPending()
	if err == nil {
		err = b.setBookmark()
	}
	if err == nil {
		err = b.writer.Commit(b.ctx)
	}
	if err == nil {
		b.noteWeaknesses()
		return nil
	}
	after := context.WithoutCancel(b.ctx)
	if b.ctx.Err() != nil {
		// What is finished stays for the next try. If it cannot be stored, that try does more.
		_ = b.writer.Flush(after)
		return b.ctx.Err()
	}
	return b.writer.Abort(after, err)
}

func (b *build) noteWeaknesses() {
	name := b.definition.Name
	switch failed := b.failedStripes.Load(); {
	case failed == 0:
	case b.key.SpansColumns():
		b.provider.Warnf("the index %s never rules out %s with a value that cannot be read", name, fault.Counted(failed, "stripe"))
	default:
		b.provider.Warnf("the key of the index %s fails for a value in %s, which it never rules out; try(…) gives NULL instead", name, fault.Counted(failed, "stripe"))
	}
	if b.writer.KeysAreCommon() {
		b.provider.Warnf("the keys of the index %s are in nearly every stripe, so it will hardly prune", name)
	}
}

// stripeTask is one stripe of a pending file. A file without stripes has one task, to record it.
type stripeTask struct {
	file   *pendingFile
	stripe int
}

func (t stripeTask) rows() int64 {
	if len(t.file.Stripes) == 0 {
		return 0
	}
	return t.file.Stripes[t.stripe].Rows
}

// builtStripe is the outcome of a task. It has no filters if the file changed.
type builtStripe struct {
	stripeTask
	filters hindex.Filters
	changed bool
}

// addPending builds the filters of the pending files, stripe by stripe on all cores.
func (b *build) addPending() error {
	if err := b.protect(); err != nil {
		return err
	}
	if err := b.waitUntilSettled(); err != nil {
		return err
	}
	b.writer.Workers = b.lake.WorkersFor(b.table.Path)
	var tasks []stripeTask
	for i := range b.pending {
		f := &b.pending[i]
		for stripe := range max(len(f.Stripes), 1) {
			tasks = append(tasks, stripeTask{f, stripe})
		}
	}
	builders := sync.Pool{New: func() any { return b.key.NewBuilder(b.writer) }}
	runTask := func(ctx context.Context, i int, emit work.Emit[builtStripe]) error {
		filters, err := b.filtersOf(ctx, tasks[i], &builders)
		if err != nil && !errors.Is(err, fault.ErrChanged) {
			return err
		}
		return emit(builtStripe{tasks[i], filters, err != nil}, filters.Size())
	}
	files := &fileAssembler{build: b, totalRows: rowsOf(b.pending)}
	if files.totalRows > 0 {
		b.progress(b.definition.Name, 0, files.totalRows)
	}
	if err := work.InOrder(b.ctx, len(tasks), b.lake.WorkersFor(b.table.Path), runTask, files.add); err != nil {
		return err
	}
	return b.addRestarts()
}

// protect leaves the index of a build that reads no table, such as a rename, with the readers that it has.
func (b *build) protect() error {
	if b.table.Path == "" {
		return nil
	}
	paths := make([]string, len(b.table.Files))
	for i, f := range b.table.Files {
		paths[i] = b.table.PathOf(f)
	}
	return b.writer.Protect(b.ctx, b.table.Path, paths, b.lake.Threads)
}

// waitUntilSettled returns once any write to the pending files would change their identities.
func (b *build) waitUntilSettled() error {
	var unsettled time.Duration
	for _, f := range b.pending {
		unsettled = max(unsettled, f.Unsettled())
	}
	return work.Sleep(b.ctx, unsettled)
}

// fileAssembler takes stripes in order. It gives a file to the writer after its last, or in parts if its filters are large.
type fileAssembler struct {
	*build
	doneRows, totalRows int64

	filters []hindex.Filters // of the current file, since its last part
	size    int
	changed bool
}

func (a *fileAssembler) add(built builtStripe) error {
	f := built.file
	a.changed = built.changed || a.changed && built.stripe > 0
	if len(f.Stripes) > 0 {
		a.filters = append(a.filters, built.filters)
		a.size += built.filters.Size()
		a.doneRows += built.rows()
		a.progress(a.definition.Name, a.doneRows, a.totalRows)
	}
	isLast := built.stripe >= len(f.Stripes)-1
	if !isLast && a.size < tuning.From(a.ctx).MaxSegmentBytes/4 {
		return nil
	}
	filters := a.filters
	a.filters, a.size = nil, 0
	if a.changed && isLast {
		a.hasLeftOut = true
		a.writer.Forget(f.Path)
		a.provider.Warnf("%s changed during the build, so it is scanned until the next UPDATE INDEX", a.table.PathOf(f.File))
	}
	if a.changed {
		return nil
	}
	return a.writer.Add(a.ctx, a.recordOf(f.File, f.inputs), min(built.stripe+1, len(f.Stripes))-len(filters), filters)
}

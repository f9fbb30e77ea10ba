package delta

import (
	"context"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/table"
)

// deferred implements table.Deferred, and table.Changes for the bookmark that it was opened with.
type deferred struct {
	ctx     context.Context
	log     *log
	ref     table.Ref
	filter  table.Filter
	encoded string // the bookmark
	recent  *recent
}

// openDeferred returns nil unless an index has a bookmark that the log goes on from.
func openDeferred(ctx context.Context, l *log, request *table.Request) *table.Table {
	encoded := request.StoredBookmark(request.Path)
	if encoded == "" {
		return nil
	}
	r := l.since(ctx, encoded, latestVersion)
	if r == nil {
		return nil
	}
	t := r.withoutFiles(request.Ref, l)
	filter := request.Filter
	if len(t.Keys) > 0 && request.KeepsAll != nil && request.KeepsAll(t.Keys) {
		filter = nil // so that the rows are known
	}
	t.Deferred = &deferred{ctx: ctx, log: l, ref: request.Ref, filter: filter, encoded: encoded, recent: r}
	return t
}

func (d *deferred) List() (*table.Table, error) {
	version := d.recent.segment.version
	s, err := d.log.stateAt(d.ctx, nil)
	if err == nil && s.segment.version > version {
		s, err = d.log.stateAt(d.ctx, &table.AsOf{Version: &version})
	}
	if err == nil && (s.segment.version != version || s.metadata.ID != d.recent.metadata.ID || s.metadata.Schema != d.recent.metadata.Schema) {
		err = fault.New(fault.ErrChanged, "the Delta table was replaced while it was being read")
	}
	if err != nil {
		return nil, fault.InFile(err, d.log.dir)
	}
	return s.asTable(d.ref, d.log, d.filter)
}

func (d *deferred) Since(encoded string) table.Changes {
	if encoded == d.encoded {
		return d
	}
	other := *d
	other.encoded, other.recent = encoded, d.log.since(d.ctx, encoded, d.recent.segment.version)
	if other.recent == nil || !isSameFile(other.recent.segment.tip, d.recent.segment.tip) {
		return nil
	}
	return &other
}

func (d *deferred) Rows() (rows int64, isKnown bool) {
	if !d.recent.isCounted {
		return 0, false
	}
	return d.recent.totals.Rows, d.filter == nil || len(d.recent.schema.keys) == 0
}

func (d *deferred) OnlyAdds() bool { return d.recent.onlyAdds }

func (d *deferred) Table(earlier []table.NotedFile) (*table.Table, error) {
	s := *d.recent.state
	files := slices.Clone(s.files)
	for _, noted := range earlier {
		f, err := fileOfNote(noted)
		if err != nil {
			return nil, err
		}
		if live := d.recent.follow(f); live != nil {
			files = append(files, live)
		}
	}
	slices.SortFunc(files, byPath)
	if err := s.setFiles(files); err != nil {
		return nil, err
	}
	return s.asTable(d.ref, d.log, d.filter)
}

// Sample needs nothing of the note, since a file's columns follow from its schema alone.
func (*deferred) Sample(earlier table.NotedFile) (*table.File, error) {
	return &table.File{Path: earlier.Path}, nil
}

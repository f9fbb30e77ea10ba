package iceberg

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// Manifests never change, so two snapshots differ only in the manifests that they do not share.

// deferred implements table.Deferred, and table.Changes for one bookmark.
type deferred struct {
	ctx context.Context
	// chosen has no files.
	chosen  loadedTable
	ref     table.Ref
	filter  table.Filter
	encoded string // the bookmark

	// added and deletes are the entries of the new data files, and of all delete files.
	added, deletes []*entry
	// removed has the recorded paths of the files that are gone, or have another entry now.
	removed map[string]bool
}

// openDeferred returns nil unless an index has a bookmark of a snapshot that the table still has.
func (r *reader) openDeferred(ctx context.Context, version tableVersion, request *table.Request) *table.Table {
	d := &deferred{ctx: ctx, chosen: loadedTable{Path: version.home, reader: r, metadata: version.metadata}, ref: request.Ref, filter: request.Filter}
	if s, err := d.chosen.choose(version.file, nil); s == nil || err != nil {
		return nil
	}
	d.encoded = request.StoredBookmark(d.chosen.Path)
	if d.encoded == "" || !d.compare() {
		return nil
	}
	t := new(d.chosen).asTable(request.Ref)
	t.Partitions, t.Deferred = nil, d
	return t
}

// compare reports whether it has found what has changed. If not, whatever is wrong shows when all manifests are read.
func (d *deferred) compare() bool {
	t, m := &d.chosen, d.chosen.metadata
	var b bookmark
	if json.Unmarshal([]byte(d.encoded), &b) != nil || b.Table != m.UUID || b.Location != m.Location || b.Schema != m.SchemaID {
		return false
	}
	earlier := m.snapshotWith(b.Snapshot)
	if earlier == nil || earlier.ManifestList != b.ManifestList {
		return false
	}
	now, err := t.manifestsOf(d.ctx, t.snapshot)
	if err != nil {
		return false
	}
	then := now
	if earlier != t.snapshot {
		then, err = t.manifestsOf(d.ctx, earlier)
	}
	come, gone := dataManifestsOnlyIn(now, then), dataManifestsOnlyIn(then, now)
	if err != nil || len(gone) > max(len(now), storage.RemoteParallelism) {
		return false
	}
	withDeletes := slices.DeleteFunc(slices.Clone(now), func(m manifest) bool { return !m.hasDeletes })
	entries, err := t.entriesIn(d.ctx, t.snapshot, append(come, withDeletes...))
	if err != nil {
		return false
	}
	former, err := t.entriesIn(d.ctx, earlier, gone)
	if err != nil || t.hasMixedManifest {
		return false
	}
	t.rows = b.Rows
	d.sortOut(entries, former)
	return true
}

func dataManifestsOnlyIn(some, others []manifest) []manifest {
	isShared := make(map[manifest]bool, len(others))
	for _, m := range others {
		isShared[m] = true
	}
	return slices.DeleteFunc(slices.Clone(some), func(m manifest) bool { return m.hasDeletes || isShared[m] })
}

// sortOut takes the entries of the manifests that have come, and of those that have gone. A file in both has only moved.
func (d *deferred) sortOut(entries, former []*entry) {
	byPath := make(map[string]*entry, len(former))
	d.added, d.deletes, d.removed = nil, nil, make(map[string]bool, len(former))
	for _, e := range former {
		byPath[e.recordedPath], d.removed[e.recordedPath] = e, true
		d.chosen.rows -= e.Rows
	}
	for _, e := range entries {
		if e.content != contentData {
			d.deletes = append(d.deletes, e)
			continue
		}
		d.chosen.rows += e.Rows
		if e.isSameAs(byPath[e.recordedPath]) {
			delete(d.removed, e.recordedPath)
		} else {
			d.added = append(d.added, e)
		}
	}
}

// isSameAs compares what a note has.
func (e *entry) isSameAs(other *entry) bool {
	return other != nil && e.refusal == nil && e.Size == other.Size && e.Rows == other.Rows &&
		e.sequence == other.sequence && e.addedBy == other.addedBy && e.partition.key == other.partition.key
}

func (d *deferred) List() (*table.Table, error) {
	t := d.chosen
	t.rows = 0
	if err := t.readFiles(d.ctx, t.snapshot); err != nil {
		return nil, fault.InFile(err, t.file)
	}
	return t.asTable(d.ref).Pruned(d.filter)
}

func (d *deferred) Since(encoded string) table.Changes {
	if encoded == d.encoded {
		return d
	}
	other := *d
	other.encoded = encoded
	if !other.compare() {
		return nil
	}
	return &other
}

func (d *deferred) Rows() (rows int64, isKnown bool) { return d.chosen.rows, true }

func (d *deferred) OnlyAdds() bool { return len(d.removed) == 0 }

func (d *deferred) Table(earlier []table.NotedFile) (*table.Table, error) {
	t := d.chosen
	entries := slices.Concat(d.added, d.deletes)
	for _, noted := range earlier {
		e, err := t.entryOfNote(noted)
		if err != nil {
			return nil, err
		}
		if !d.removed[e.recordedPath] {
			entries = append(entries, e)
		}
	}
	if err := t.take(entries); err != nil {
		return nil, fault.InFile(err, t.file)
	}
	return t.asTable(d.ref).Pruned(d.filter)
}

func (d *deferred) Sample(earlier table.NotedFile) (*table.File, error) {
	e, err := d.chosen.entryOfNote(earlier)
	if err != nil {
		return nil, err
	}
	data := &dataFile{Path: earlier.Path, entry: e, matcher: &matcher{table: &d.chosen, spec: e.partition.fields}}
	return &table.File{Path: earlier.Path, Entry: data}, nil
}

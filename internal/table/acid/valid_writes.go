package acid

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// A statement has the metastore's valid writes from before its listing, and uses the folders that were committed then.
//
// Hive's readers hold a lock that keeps the cleaner waiting. We hold none. So a compaction or an INSERT OVERWRITE that
// was pending for us may have been committed since, and the cleaner may have removed any part of what it replaces.
// The listing cannot show that, but the metastore can: if the folder is still not committed after the listing,
// nothing was removed for its sake.

// status is that of a write, a transaction or the folder that one has made.
type status int

const (
	committed status = iota
	// void is what was aborted, and a delta without a valid write.
	void
	open
	// unknown is what began after the valid writes were taken.
	unknown
)

func statusOf(ids table.ValidIDs, id int64) status {
	switch {
	case ids.Has(id):
		return committed
	case ids.AreSettled(id, id):
		return void
	case id <= ids.HighWatermark:
		return open
	default:
		return unknown
	}
}

func (f *writeFolder) statusIn(valid *table.ValidWrites) status {
	writes := valid.Writes
	switch {
	case f.kind != baseKind && writes.Count(f.first, f.last) == 0:
		return void
	case f.visibility > 0 && !valid.Transactions.Has(f.visibility):
		return statusOf(valid.Transactions, f.visibility)
	case f.kind != baseKind || f.last < 0:
		// A delta has each event's write, and a base of originals has no write at all.
		return committed
	case f.isCompacted() && writes.AreSettled(0, f.last):
		// It has dropped the aborted writes, even the one whose number it bears.
		return committed
	case f.isCompacted():
		return unknown
	case f.last > writes.HighWatermark && !writes.Has(writes.HighWatermark):
		// A metastore that remembers no committed write ends its list at the first other one.
		return open
	default:
		return statusOf(writes, f.last)
	}
}

func (f *writeFolder) isCompacted() bool { return f.visibility > 0 || f.isMarkedCompacted }

// partlyValid returns the writes by which the events of a committed folder must be filtered, or nil if all of them count.
func (f *writeFolder) partlyValid(writes *table.ValidIDs) *table.ValidIDs {
	if f.kind == baseKind || writes.Count(f.first, f.last) == f.last-f.first+1 {
		return nil
	}
	return writes
}

// hasOnlyValidWrites is true of a committed compaction, which drops what was aborted and stops before what is open.
// Bare rows, which do not say who wrote them, can be read only then.
func (f *writeFolder) hasOnlyValidWrites() bool {
	return f.filter == nil || f.isCompacted() && f.filter.AreSettled(f.first, f.last)
}

// splitByStatus returns the folders that are committed, and those that may be by now, and would then replace others.
func (l lister) splitByStatus(ctx context.Context, dir string, folders []*writeFolder) (usable, pending []*writeFolder, err error) {
	for _, f := range folders {
		if err := l.readMarker(ctx, dir, f); err != nil {
			return nil, nil, err
		}
		switch f.statusIn(l.ValidWrites) {
		case committed:
			f.filter = f.partlyValid(&l.ValidWrites.Writes)
			usable = append(usable, f)
		case open, unknown:
			pending = append(pending, f)
		case void:
		}
	}
	return usable, pending, nil
}

// readMarker tells a base of Hive 3's compactor from one of INSERT OVERWRITE or TRUNCATE, where that matters.
func (l lister) readMarker(ctx context.Context, dir string, f *writeFolder) (err error) {
	writes := l.ValidWrites.Writes
	if f.kind != baseKind || f.visibility > 0 || f.last < 0 || writes.Has(f.last) && writes.AreSettled(0, f.last) {
		return nil
	}
	dir = storage.Join(dir, f.entry.Name)
	f.entry.Children, err = l.childrenOf(ctx, dir, f.entry)
	marker := storage.EntryNamed(f.entry.Children, metadataFile, false)
	if err != nil || marker == nil || marker.Size == 0 {
		return err
	}
	path := storage.Join(dir, metadataFile)
	data, _, err := l.Reader.Store.ReadFile(ctx, path)
	if storage.IsMissing(err) {
		return errCompactedMeanwhile(dir)
	}
	if err != nil {
		return err
	}
	var content struct{ ThisFileVersion, DataFormat string }
	err = json.Unmarshal(data, &content)
	if err != nil || content.ThisFileVersion != "0" || !slices.Contains([]string{"compacted", "truncated", "dropped"}, content.DataFormat) {
		return fault.InFile(fault.New(fault.ErrCorrupt, "this marker of a Hive ACID base is damaged, or of an unknown version"), path)
	}
	f.isMarkedCompacted = content.DataFormat == "compacted"
	return nil
}

// confirmPending has the end of the walk fail if the cleaner may have removed what a pending folder replaces.
func (l lister) confirmPending(dir string, c *choice) {
	for _, f := range c.pending {
		l.CheckWritesLater(func(now *table.ValidWrites) error {
			path := storage.Join(dir, f.entry.Name)
			switch status := f.statusIn(now); {
			case status == committed:
				return fault.InFile(fault.New(fault.ErrChanged, "this folder of a Hive ACID table was committed while the table was listed"), path)
			// A metastore that is not the one that the writer used, or lags behind it, proves nothing.
			case status == unknown && c.lacksWritesOf(f, l.ValidWrites.Writes), status == open && f.isCompacted() && !c.hasSourceOf(f):
				return fault.InFile(fault.New(fault.ErrChanged,
					"the metastore does not have this folder of a Hive ACID table as committed, but what it replaces may have been removed"), path)
			default:
				return nil
			}
		})
	}
}

// start returns the first write whose rows a folder stands for.
func (f *writeFolder) start() int64 {
	if f.kind == baseKind {
		return 0
	}
	return f.first
}

// lacksWritesOf reports whether a valid write that a pending folder stands for is in none of the current ones.
func (c *choice) lacksWritesOf(pending *writeFolder, writes table.ValidIDs) bool {
	next := max(pending.start(), 1)
	for _, f := range c.current {
		if writes.Count(next, min(f.start()-1, pending.last)) > 0 {
			return true
		}
		next = max(next, f.last+1)
	}
	return writes.Count(next, pending.last) > 0
}

// hasSourceOf reports whether anything is left from which a compaction may have made its folder.
func (c *choice) hasSourceOf(pending *writeFolder) bool {
	return c.hasOriginals && pending.kind == baseKind || slices.ContainsFunc(c.all, func(f *writeFolder) bool {
		isRival := f.isCompacted() && slices.Contains(c.pending, f)
		return !isRival && f.start() <= pending.last && max(f.last, 0) >= pending.start()
	})
}

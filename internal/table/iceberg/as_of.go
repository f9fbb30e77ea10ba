package iceberg

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/table"
)

const mainBranch = "main"

// snapshotRef is a branch or a tag.
type snapshotRef struct {
	SnapshotID     int64  `json:"snapshot-id"`
	Type           string `json:"type"`
	MaxAge         *int64 `json:"max-ref-age-ms"`
	MinSnapshots   *int64 `json:"min-snapshots-to-keep"`
	MaxSnapshotAge *int64 `json:"max-snapshot-age-ms"`
}

const branchType = "branch"

// snapshotLogEntry says when a snapshot became the current one.
type snapshotLogEntry struct {
	SnapshotID int64 `json:"snapshot-id"`
	Millis     int64 `json:"timestamp-ms"`
}

func (e snapshotLogEntry) time() time.Time { return time.UnixMilli(e.Millis) }

// find returns the snapshot that asOf names, which is nil for the main branch of a table that was never written.
func (m *metadata) find(asOf *table.AsOf) (s *snapshot, isBranch bool, err error) {
	if asOf == nil || asOf.Name != nil && *asOf.Name == mainBranch {
		s, err = m.currentSnapshot()
		return s, true, err
	}
	if asOf.Time != nil {
		s, err = m.snapshotAt(*asOf.Time)
		return s, false, err
	}
	if asOf.Name != nil {
		if ref, isKnown := m.Refs[*asOf.Name]; isKnown {
			s = m.snapshotWith(ref.SnapshotID)
			if s == nil {
				return nil, false, corrupt("the metadata lacks snapshot %d, of the %s '%s'", ref.SnapshotID, ref.Type, *asOf.Name)
			}
			return s, strings.EqualFold(ref.Type, branchType), nil
		}
	}
	id, isNumber := asOf.Number()
	if !isNumber {
		return nil, false, m.errUnknownRef(*asOf.Name)
	}
	s = m.snapshotWith(id)
	if s == nil {
		return nil, false, fault.New(fault.ErrNotFound, `the Iceberg table has no snapshot %d; "table%s" lists those that it has`, id, snapshotsSuffix)
	}
	return s, false, nil
}

// refs includes the main branch, which older metadata does not record.
func (m *metadata) refs() map[string]snapshotRef {
	refs := map[string]snapshotRef{}
	if m.hasCurrent() {
		refs[mainBranch] = snapshotRef{SnapshotID: *m.SnapshotID, Type: branchType}
	}
	maps.Copy(refs, m.Refs)
	return refs
}

func (m *metadata) errUnknownRef(name string) error {
	const mostShown = 20
	refs := m.refs()
	refs[mainBranch] = snapshotRef{}
	names := slices.Sorted(maps.Keys(refs))
	known := "'" + strings.Join(names[:min(len(names), mostShown)], "', '") + "'"
	if len(names) > mostShown {
		known += ` and more, which "table` + refsSuffix + `" lists`
	}
	return fault.New(fault.ErrNotFound, "the Iceberg table has no branch or tag '%s'; it has %s", fault.Shorten(name), known)
}

// snapshotAt returns the snapshot that was current at a time. The snapshots' own times cannot tell:
// they show no rollback, and some snapshots were never current.
func (m *metadata) snapshotAt(wanted time.Time) (*snapshot, error) {
	log, shown := m.SnapshotLog, table.ShowTime(wanted)
	at := len(log) - 1
	for at >= 0 && log[at].time().After(wanted) {
		at--
	}
	switch {
	case len(log) == 0 && len(m.Snapshots) > 0:
		return nil, fault.New(fault.ErrNotFound, "the Iceberg table has no snapshot-log, so its snapshot at %s is not known; use FOR VERSION AS OF", shown)
	case len(log) == 0:
		return nil, fault.New(fault.ErrNotFound, "the Iceberg table has no snapshot from %s or before", shown)
	case at < 0:
		return nil, fault.New(fault.ErrNotFound, "the Iceberg table has no snapshot from %s or before; its history starts at %s", shown, table.ShowTime(log[0].time()))
	}
	s := m.snapshotWith(log[at].SnapshotID)
	switch {
	case s == nil:
		return nil, fault.New(fault.ErrNotFound, "the Iceberg table's snapshot at %s, which is %d, has expired", shown, log[at].SnapshotID)
	case wanted.UnixMilli() > log[at].Millis && m.mayLackEntryAfter(at):
		return nil, fault.New(fault.ErrNotFound,
			"the Iceberg table's snapshot-log has a gap after snapshot %d, so its snapshot at %s is not known; use FOR VERSION AS OF", s.ID, shown)
	}
	return s, nil
}

// mayLackEntryAfter reports whether a snapshot that the log does not show may have followed the entry at a position.
// That is so if a writer has expired a snapshot and removed only its own entry, and not those before it.
func (m *metadata) mayLackEntryAfter(at int) bool {
	entry := m.SnapshotLog[at]
	if at == len(m.SnapshotLog)-1 {
		return !m.hasCurrent() || *m.SnapshotID != entry.SnapshotID
	}
	next := m.snapshotWith(m.SnapshotLog[at+1].SnapshotID)
	return next != nil && next.Millis > entry.Millis && next.ParentID != nil && m.snapshotWith(*next.ParentID) == nil
}

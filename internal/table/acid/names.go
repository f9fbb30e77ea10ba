package acid

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/lazy"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// A Hive ACID table never rewrites a file. Each write has a number, and adds folders to a partition:
//
//	delta_FIRST_LAST[_STATEMENT]         the rows that the writes FIRST to LAST inserted
//	delete_delta_FIRST_LAST[_STATEMENT]  the IDs of the rows that they deleted
//	base_LAST                            all rows as of a write, from a compaction or INSERT OVERWRITE
//
// A compaction may add _vTRANSACTION to the name, and a cleaner later removes what it has replaced.
// Files beside these folders are originals: they are from before the table became transactional.
// A partition's writes have gaps in their numbers, so a delete delta that was removed by hand cannot be noticed.

type folderKind int

const (
	originalsKind folderKind = iota
	baseKind
	deltaKind
	deleteDeltaKind
)

const noStatement = -1

// writeFolder is a base, a delta or a delete delta, or else stands for a partition's originals.
type writeFolder struct {
	entry       storage.Entry
	kind        folderKind
	first, last int64
	statement   int64
	visibility  int64 // the transaction of the compaction that made it, or 0
	// isMarkedCompacted is known only where it decides whether a base is committed.
	isMarkedCompacted bool
	// filter has the writes that count, if others lie in the folder's range too.
	filter *table.ValidIDs

	files []*table.File // in path order
	// isVersioned says that Hive 3 or later has marked the folder as its own.
	isVersioned bool
	hasMetadata bool
	// replacesOthers says that the cleaner has not yet removed all that it covers.
	replacesOthers bool
}

var (
	baseName  = lazy.Regexp(`^base_(\d{7,18}|-9223372036854775808)(?:_v(\d{1,18}))?$`)
	deltaName = lazy.Regexp(`^(delete_)?delta_(\d{7,18})_(\d{7,18})(?:_(\d{1,9}))?(?:_v(\d{1,18}))?$`)
	// A bucket's file has the number of the attempt that wrote it, or none. Other files are named after a task.
	bucketFileName = lazy.Regexp(`^(?:bucket_(\d{1,9})(?:_\d+)?|(\d{1,9})_\d+(?:_copy_\d+)?|(0\d{1,8})_\d+.*)$`)
)

// isTransactional knows Hive's base_N, delta_N_N and delete_delta_N_N, with any suffix.
func isTransactional(name string) bool {
	kind, rest, _ := strings.Cut(strings.TrimPrefix(name, "delete_"), "_")
	number, more, _ := strings.Cut(strings.TrimPrefix(rest, "-"), "_")
	return number != "" && types.AllDigits(number) && (kind == "base" || kind == "delta" && more != "")
}

func isTransactionalFolder(e storage.Entry) bool { return e.Dir && isTransactional(e.Name) }

// isNeverATable is true of Hive's seven digits, but not of a name with a date, such as base_20240101.
func isNeverATable(name string) bool {
	const leastDate = 10_000_000
	if !isTransactional(name) {
		return false
	}
	folder := parseFolder(storage.Entry{Name: name})
	return folder != nil && folder.first < leastDate
}

// parseFolder returns nil for a name that Hive does not write.
func parseFolder(entry storage.Entry) *writeFolder {
	if parts := baseName().FindStringSubmatch(entry.Name); parts != nil {
		write := numberOr(parts[1], 0)
		return &writeFolder{entry: entry, kind: baseKind, first: write, last: write, visibility: numberOr(parts[2], 0)}
	}
	parts := deltaName().FindStringSubmatch(entry.Name)
	if parts == nil {
		return nil
	}
	folder := &writeFolder{
		entry: entry, kind: deltaKind, first: numberOr(parts[2], 0), last: numberOr(parts[3], 0),
		statement: numberOr(parts[4], noStatement), visibility: numberOr(parts[5], 0),
	}
	if parts[1] != "" {
		folder.kind = deleteDeltaKind
	}
	if folder.first > folder.last {
		return nil
	}
	return folder
}

func numberOr(digits string, absent int64) int64 {
	number, err := strconv.ParseInt(digits, 10, 64)
	if err != nil {
		return absent
	}
	return number
}

const unknownBucket = math.MinInt64

// bucketOf returns the bucket that a file's name gives.
func bucketOf(path string) int64 {
	parts := bucketFileName().FindStringSubmatch(storage.LastName(path))
	if parts == nil {
		return unknownBucket
	}
	return numberOr(cmp.Or(parts[1:]...), unknownBucket)
}

// isBucketFile is true of the name that Hive gives to a file of events.
func isBucketFile(path string) bool { return strings.HasPrefix(storage.LastName(path), "bucket_") }

// parseFolders returns the bases and deltas in a partition's listing, and whether anything lies beside them.
func parseFolders(dir string, entries []storage.Entry) (folders []*writeFolder, hasOriginals bool, _ error) {
	for _, entry := range entries {
		if !isTransactionalFolder(entry) {
			hasOriginals = hasOriginals || !table.IsHidden(entry.Name)
			continue
		}
		folder := parseFolder(entry)
		if folder == nil {
			return nil, false, refusal(storage.Join(dir, entry.Name), "this is named like a folder of a Hive ACID table, but not as Hive names them")
		}
		folders = append(folders, folder)
	}
	return folders, hasOriginals, nil
}

// currentFolders returns those of some committed folders that make a partition: the newest base or else
// the originals, and then the deltas of both kinds in the order of their writes.
func currentFolders(dir string, folders []*writeFolder, hasOriginals bool) ([]*writeFolder, error) {
	base := &writeFolder{kind: originalsKind}
	var deltas []*writeFolder
	for _, folder := range folders {
		switch {
		case folder.kind != baseKind:
			deltas = append(deltas, folder)
		case base.kind == originalsKind || folder.last > base.last || folder.last == base.last && folder.visibility > base.visibility:
			base = folder
		}
	}
	base.replacesOthers = hasOriginals || len(folders) > len(deltas)+1
	slices.SortStableFunc(deltas, widestFirst)
	current := []*writeFolder{base}
	// A delta covers only those of its own kind, since the two that a compaction makes do not appear at once.
	latest := map[folderKind]*writeFolder{deltaKind: base, deleteDeltaKind: base}
	for _, delta := range deltas {
		before := latest[delta.kind]
		if delta.last <= before.last && !delta.isNextStatementOf(before) {
			before.replacesOthers = true
			continue
		}
		if delta.kind == deltaKind && before.kind != originalsKind && delta.first <= before.last && delta.last > before.last {
			return nil, refusal(storage.Join(dir, delta.entry.Name), "this Hive ACID delta shares only some of its writes with "+before.entry.Name)
		}
		current = append(current, delta)
		latest[delta.kind] = delta
	}
	return current, nil
}

// widestFirst puts a delta before those that it covers. Of two tries at a compaction, the later one counts.
func widestFirst(a, b *writeFolder) int {
	return cmp.Or(cmp.Compare(a.first, b.first), cmp.Compare(b.last, a.last), cmp.Compare(a.statement, b.statement), cmp.Compare(b.visibility, a.visibility))
}

// isNextStatementOf reports whether two deltas are of one transaction, which no compaction has merged.
func (f *writeFolder) isNextStatementOf(other *writeFolder) bool {
	isSameWrite := f.kind == other.kind && f.first == other.first && f.last == other.last
	return isSameWrite && other.statement != noStatement && f.statement > other.statement
}

// looksUnfinished is true of a listed folder that a compaction has made, but has put nothing in.
// A base may be empty for good, and is then marked.
func (f *writeFolder) looksUnfinished() bool {
	isMarkedBase := f.kind == baseKind && (f.isVersioned || f.hasMetadata)
	return f.visibility > 0 && f.replacesOthers && len(f.files) == 0 && !isMarkedBase
}

func refusal(path, reason string) error {
	return fault.InFile(fault.New(fault.ErrUnsupported, "%s", reason), path)
}

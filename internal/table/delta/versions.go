package delta

import (
	"cmp"
	"context"
	"errors"
	"sort"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/table"
)

// versions are those of a table that can still be read and have their commits, the oldest first.
type versions struct {
	log     *log
	listed  *listing
	commits []logFile
	// written has the time of each commit's file, raised where needed so that they ascend.
	written []time.Time
}

func (l *log) versions(ctx context.Context) (*versions, error) {
	hint, err := l.readHint(ctx)
	if err != nil {
		return nil, err
	}
	listed, _, err := l.findLatest(ctx, hint, 0)
	if errors.Is(err, fault.ErrCorrupt) {
		listed, _, err = l.findLatest(ctx, hint, 0) // a listing beside a writer may miss a commit and see the next
	}
	if err != nil {
		return nil, err
	}
	v := &versions{log: l, listed: listed}
	last := time.Time{}
	for _, commit := range listed.commits {
		follows := len(v.commits) > 0 && v.commits[len(v.commits)-1].version == commit.version-1
		if !follows && commit.version > 0 && !listed.hasCheckpoint(commit.version) && !listed.hasCheckpoint(commit.version-1) {
			continue
		}
		last = later(time.Unix(0, commit.ModTime).Truncate(time.Millisecond), last.Add(time.Millisecond))
		v.commits, v.written = append(v.commits, commit), append(v.written, last)
	}
	return v, nil
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func (l *log) findEarlier(ctx context.Context, asOf *table.AsOf) (*listing, segment, error) {
	v, err := l.versions(ctx)
	if err != nil {
		return nil, segment{}, err
	}
	version, err := v.numberOf(ctx, asOf)
	if err != nil {
		return nil, segment{}, err
	}
	if version < 0 || version > v.listed.latest {
		return nil, segment{}, fault.New(fault.ErrNotFound, "the Delta table has no version %d; its latest is %d", version, v.listed.latest)
	}
	found, err := v.listed.segmentOf(version)
	if err != nil && (len(v.commits) == 0 || version < v.commits[0].version) {
		err = fault.New(fault.ErrNotFound, "the Delta table no longer has version %d: its log has been cleaned up", version)
	}
	return v.listed, found, err
}

func (v *versions) numberOf(ctx context.Context, asOf *table.AsOf) (int64, error) {
	if asOf.Time != nil {
		return v.at(ctx, *asOf.Time)
	}
	version, isNumber := asOf.Number()
	if !isNumber {
		return 0, unsupported("a Delta table has no branches or tags, such as '%s'; FOR VERSION AS OF takes the number of a version", fault.Shorten(*asOf.Name))
	}
	return version, nil
}

// at returns the last version that was committed by a time.
func (v *versions) at(ctx context.Context, wanted time.Time) (int64, error) {
	after, err := v.firstAfter(ctx, wanted)
	if err != nil {
		return 0, err
	}
	shown := table.ShowTime(wanted)
	if after == 0 {
		return 0, fault.New(fault.ErrNotFound, "the Delta table has no version from %s or before", shown)
	}
	version, next := v.commits[after-1].version, v.listed.latest+1
	if after < len(v.commits) {
		next = v.commits[after].version
	}
	if next != version+1 {
		return 0, corrupt("its log lacks the commit %s, so its version at %s is not known", commitName(version+1), shown)
	}
	return version, nil
}

// firstAfter returns the position that follows the last commit by a time. The commits from before a table had
// in-commit timestamps are searched apart, since a copy can make their files younger than all of those.
func (v *versions) firstAfter(ctx context.Context, wanted time.Time) (_ int, err error) {
	search := func(from, to int, test func(commitInfo) bool) int {
		return from + sort.Search(to-from, func(i int) bool {
			info, failure := v.infoOf(ctx, from+i)
			err = cmp.Or(err, failure)
			return err != nil || test(info)
		})
	}
	isAfter := func(info commitInfo) bool { return info.committed.After(wanted) }
	firstExact := search(0, len(v.commits), func(info commitInfo) bool { return info.isExact })
	after := search(firstExact, len(v.commits), isAfter)
	if after == firstExact {
		after = search(0, firstExact, isAfter)
	}
	return after, err
}

// commitInfo is what a commit says of itself. Writers may put anything there, so each part is taken only if it has the usual form.
type commitInfo struct {
	parts     map[string]jsontext.Value
	committed time.Time
	isExact   bool // committed is an in-commit timestamp
}

func partOf[T any](info commitInfo, name string) (value T) {
	if json.Unmarshal(info.parts[name], &value, lenient) != nil {
		return *new(T)
	}
	return value
}

// copyDelay is how much later than its writer's clock a commit's file must be, to be taken for a copy.
const copyDelay = 10 * time.Minute

func (v *versions) infoOf(ctx context.Context, i int) (info commitInfo, err error) {
	type line struct {
		Info jsontext.Value `json:"commitInfo"`
	}
	err = eachLine(ctx, v.log, v.commits[i], func(read *line) (bool, error) {
		isFound := json.Unmarshal(read.Info, &info.parts, lenient) == nil && info.parts != nil
		return !isFound, nil
	})
	info.committed = v.written[i]
	if noted := partOf[*int64](info, "timestamp"); noted != nil && info.committed.Sub(time.UnixMilli(*noted)) > copyDelay {
		info.committed = time.UnixMilli(*noted)
	}
	if exact := partOf[*int64](info, "inCommitTimestamp"); exact != nil {
		info.committed, info.isExact = time.UnixMilli(*exact), true
	}
	return info, err
}

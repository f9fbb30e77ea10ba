package delta

import (
	"context"
	"slices"

	"github.com/go-json-experiment/json"

	"github.com/minisql/minisql/internal/base/tuning"
)

// recent is the commits after a bookmark. Statements share it, so it is never changed.
type recent struct {
	// state has only the files that have come since.
	*state
	bookmark *bookmark
	// first is the bookmark's file, and read has the actions of each of the segment's commits.
	first logFile
	read  []*changes
	// byPath has, in order, the changes to the paths that are not among the files.
	byPath map[string][]change
	// isCounted says that the totals have the rows of the whole table, and onlyAdds is for table.Changes.
	isCounted, onlyAdds bool
}

// recentKey is the key of a *recent in the cache.
type recentKey struct{ home, bookmark string }

// latestVersion asks for whatever the log has.
const latestVersion = -1

// since returns nil if the log does not lead from a bookmark to a version. Whatever is wrong with it then shows when all of it is read.
func (l *log) since(ctx context.Context, encoded string, version int64) *recent {
	key := recentKey{l.home, encoded}
	cached, _ := l.cache.Get(key)
	known, _ := cached.(*recent)
	b := new(bookmark)
	if known != nil {
		b = known.bookmark
	} else if json.Unmarshal([]byte(encoded), b, lenient) != nil || b.Protocol == nil || b.Metadata == nil {
		return nil
	}
	listed, err := l.list(ctx, b.Version)
	if err != nil {
		return nil
	}
	if version == latestVersion {
		version = listed.latest
	}
	first, isFound := b.findIn(ctx, l, listed, known)
	read := segment{version: version, tip: first, commits: between(listed.commits, b.Version+1, version)}
	if !isFound || int64(len(read.commits)) != version-b.Version || len(read.commits) > tuning.From(ctx).RecentCommits {
		return nil
	}
	if len(read.commits) > 0 {
		read.tip, read.checksum = read.last(), between(listed.checksums, version, version)
	}
	if known != nil && isSameFile(first, known.first) && known.segment.isSame(read) {
		return known
	}
	r, err := l.readRecent(ctx, &recent{bookmark: b, first: first}, read, known)
	if err != nil {
		return nil
	}
	if read.isSettled() && first.Unsettled() == 0 {
		l.cache.Put(key, r, len(encoded)+r.footprint())
	}
	return r
}

// readRecent fills in r. It takes from known, which may be nil, the commits that both have.
func (l *log) readRecent(ctx context.Context, r *recent, read segment, known *recent) (*recent, error) {
	replayed := newReplay(l)
	replayed.metadata, replayed.protocol = r.bookmark.Metadata, r.bookmark.Protocol
	if known != nil && len(known.read) <= len(read.commits) && slices.EqualFunc(known.segment.commits, read.commits[:len(known.read)], isSameFile) {
		replayed.names, replayed.metadata, replayed.protocol = known.names, known.metadata, known.protocol
		r.read = slices.Clone(known.read)
	}
	unread := read.commits[len(r.read):]
	err := replayed.readInOrder(ctx, len(unread), func(i int) (*changes, error) { return replayed.readJSON(ctx, unread[i]) },
		func(c *changes) { r.read = append(r.read, c) })
	if err != nil {
		return nil, err
	}
	r.sortOut(replayed)
	r.state, err = replayed.stateOf(read)
	if err != nil {
		return nil, err
	}
	r.totals = totalsAfter(r.bookmark.Totals, r.read)
	r.totals.Rows = r.bookmark.Totals.Rows
	for _, f := range r.files {
		r.totals.Rows += f.likelyRows()
	}
	return r, l.checkTotals(ctx, read, r.totals)
}

// sortOut gives the replay the files that are new. One that only got a deletion vector is not: its keys are the same.
func (r *recent) sortOut(replayed *replay) {
	r.byPath = map[string][]change{}
	// isEarlier is true of a path that the first commit to name it removes and adds again, so that it was live before.
	isEarlier := map[string]bool{}
	for _, commit := range r.read {
		removed := map[string]*dataFile{}
		for _, c := range commit.files {
			if c.isRemoval && r.byPath[c.path] == nil {
				removed[c.path] = c.dataFile
			}
		}
		for _, c := range commit.files {
			// A removal need not record the file's size.
			if was := removed[c.path]; was != nil && !c.isRemoval && (was.Size == 0 || was.Size == c.Size) {
				isEarlier[c.path] = true
			}
		}
		for _, c := range commit.files {
			r.byPath[c.path] = append(r.byPath[c.path], c)
		}
		replayed.applyCommit(commit)
	}
	r.isCounted, r.onlyAdds = true, true
	for path, history := range r.byPath {
		live := replayed.changed[path]
		isSameData := isEarlier[path] && !slices.ContainsFunc(history, func(c change) bool { return !c.isRemoval && c.vector == nil })
		if isSameData {
			delete(replayed.changed, path)
		} else if live != nil {
			r.byPath[path] = nil
		}
		// A writer may add a file again, to change its statistics.
		isSurelyNew := len(history) == 1 && live != nil && live.hasUUID && live.vector == nil && history[0].changesData
		r.onlyAdds = r.onlyAdds && isSurelyNew
		r.isCounted = r.isCounted && (isSurelyNew || isSameData && live != nil)
	}
}

// totalsAfter takes each removal to say all of the file that it removes, as it does where writers keep checksums.
func totalsAfter(counted totals, commits []*changes) totals {
	for _, commit := range commits {
		for _, c := range commit.files {
			sign := int64(1)
			if c.isRemoval {
				sign = -1
			}
			counted.add(c.dataFile, sign)
		}
	}
	return counted
}

// follow returns what has become of a file of the bookmark's version, or nil if it is gone or among the new files.
func (r *recent) follow(f *dataFile) *dataFile {
	history, isChanged := r.byPath[f.path]
	if isChanged && history == nil {
		return nil
	}
	for _, c := range history {
		if !c.isRemoval {
			f = c.dataFile
		} else if f != nil && f.vector.isSame(c.vector) {
			f = nil
		}
	}
	return f
}

func (r *recent) footprint() int {
	const perChange = 320
	bytes := r.state.footprint()
	for _, commit := range r.read {
		bytes += perChange * len(commit.files)
	}
	return bytes
}

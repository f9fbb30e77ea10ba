package delta

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/storage"
)

const sidecarFolder = "_sidecars"

// replay applies commits to a checkpoint, or to the state of an earlier version.
type replay struct {
	log   *log
	names *statNames
	// base is in the order of paths. changed overrules it, and has nil for a file that is gone.
	base     []*dataFile
	changed  map[string]*dataFile
	metadata *metadataAction
	protocol *protocol
}

func newReplay(l *log) *replay {
	return &replay{log: l, names: new(statNames), changed: map[string]*dataFile{}}
}

func (r *replay) startFrom(s *state) {
	r.names, r.base, r.metadata, r.protocol = s.names, s.files, s.metadata, s.protocol
}

// readInOrder reads some files of the log side by side, and applies them in their order.
func (r *replay) readInOrder(ctx context.Context, count int, read func(int) (*changes, error), apply func(*changes)) error {
	const atOnce = 4 * storage.RemoteParallelism
	for first := 0; first < count; first += atOnce {
		all := make([]*changes, min(atOnce, count-first))
		err := work.Each(ctx, len(all), storage.Workers(r.log.dir, r.log.threads), func(i int) (err error) {
			all[i], err = read(first + i)
			return err
		})
		if err != nil {
			return err
		}
		for _, c := range all {
			r.metadata, r.protocol = cmp.Or(c.metadata, r.metadata), cmp.Or(c.protocol, r.protocol)
			apply(c)
		}
	}
	return nil
}

func (r *replay) readCheckpoint(ctx context.Context, c checkpoint) error {
	if c.parts == nil {
		return nil
	}
	var sidecars []sidecarAction
	keep := func(read *changes) {
		sidecars = append(sidecars, read.sidecars...)
		counted, _ := strconv.Atoi(read.tags["numOfAddFiles"])
		c.files = max(c.files, counted)
		for _, file := range read.files {
			if !file.isRemoval {
				r.base = append(r.base, file.dataFile)
			}
		}
	}
	err := r.readInOrder(ctx, len(c.parts), func(i int) (*changes, error) { return r.readPart(ctx, c.parts[i]) }, keep)
	if err == nil {
		err = r.readInOrder(ctx, len(sidecars), func(i int) (*changes, error) { return r.readSidecar(ctx, sidecars[i]) }, keep)
	}
	if err != nil {
		return err
	}
	slices.SortFunc(r.base, byPath)
	return fault.InFile(r.checkCheckpoint(c), r.log.pathOf(c.parts[0]))
}

func isJSON(f logFile) bool { return strings.HasSuffix(f.Name, ".json") }

func (r *replay) readPart(ctx context.Context, f logFile) (*changes, error) {
	if isJSON(f) {
		return r.readJSON(ctx, f)
	}
	read, err := r.readParquet(ctx, r.log.pathOf(f), f.Size)
	if storage.IsMissing(err) {
		return nil, storage.Changed(r.log.pathOf(f)) // the log has been cleaned since it was listed
	}
	return read, err
}

func (r *replay) readSidecar(ctx context.Context, sidecar sidecarAction) (*changes, error) {
	path, err := locate(storage.Join(r.log.dir, sidecarFolder), sidecar.Path)
	if err != nil {
		return nil, err
	}
	return r.readParquet(ctx, path, sidecar.Size)
}

func (r *replay) checkCheckpoint(c checkpoint) error {
	for i := 1; i < len(r.base); i++ {
		if r.base[i].path == r.base[i-1].path {
			return corrupt("this checkpoint lists the file %s twice", r.base[i].path)
		}
	}
	switch {
	case r.metadata == nil || r.protocol == nil:
		return corrupt("this checkpoint lacks the table's protocol or its metadata")
	case isJSON(c.parts[0]) && len(r.base) < c.files: // unlike Parquet, it still parses if it is cut between two lines
		return corrupt("this checkpoint leads to %s, but %d are recorded", fault.Counted(len(r.base), "file"), c.files)
	default:
		return nil
	}
}

func (r *replay) readCommits(ctx context.Context, commits []logFile) error {
	return r.readInOrder(ctx, len(commits), func(i int) (*changes, error) { return r.readJSON(ctx, commits[i]) }, r.applyCommit)
}

// applyCommit takes the actions in any order: a commit that changes a deletion vector removes the file with its old one.
func (r *replay) applyCommit(c *changes) {
	for _, file := range c.files {
		if !file.isRemoval {
			r.changed[file.path] = file.dataFile
		} else if live := r.liveAt(file.path); live != nil && live.vector.isSame(file.vector) {
			r.changed[file.path] = nil
		}
	}
}

func (r *replay) liveAt(path string) *dataFile {
	if f, isChanged := r.changed[path]; isChanged {
		return f
	}
	at, found := slices.BinarySearchFunc(r.base, &dataFile{path: path}, byPath)
	if !found {
		return nil
	}
	return r.base[at]
}

// liveFiles returns the files in the order of their paths.
func (r *replay) liveFiles() []*dataFile {
	if len(r.changed) == 0 {
		return r.base
	}
	files := make([]*dataFile, 0, len(r.base)+len(r.changed))
	for _, f := range r.base {
		if _, isChanged := r.changed[f.path]; !isChanged {
			files = append(files, f)
		}
	}
	for _, f := range r.changed {
		if f != nil {
			files = append(files, f)
		}
	}
	slices.SortFunc(files, byPath)
	return files
}

package engine

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/minisql/minisql/internal/base/tuning"
	"github.com/minisql/minisql/internal/storage"
)

// tracingStore also notes the files that are opened or mapped, and counts the bytes that go to and from the index folder.
type tracingStore struct {
	notingStore
	indexRead, indexWritten atomic.Int64
}

type tracedFile struct {
	storage.File
	read *atomic.Int64
}

func (f tracedFile) ReadAt(into []byte, offset int64) error {
	f.read.Add(int64(len(into)))
	return f.File.ReadAt(into, offset)
}

func (s *tracingStore) Open(ctx context.Context, path string, want storage.Identity) (storage.File, error) {
	s.note(path)
	file, err := s.notingStore.Open(ctx, path, want)
	if err == nil && strings.Contains(path, ".index/") {
		file = tracedFile{file, &s.indexRead}
	}
	return file, err
}

func (s *tracingStore) ReadFile(ctx context.Context, path string) ([]byte, string, error) {
	data, version, err := s.notingStore.ReadFile(ctx, path)
	if strings.Contains(path, ".index/") {
		s.indexRead.Add(int64(len(data)))
	}
	return data, version, err
}

func (s *tracingStore) WriteFile(ctx context.Context, path string, data []byte) error {
	s.indexWritten.Add(int64(len(data)))
	return s.notingStore.WriteFile(ctx, path, data)
}

// metadataRead returns the names of the commits, checkpoints and manifests that were read.
func (s *tracingStore) metadataRead() (names []string) {
	for _, path := range s.paths {
		if name := filepath.Base(path); strings.Contains(path, "_delta_log/") || strings.Contains(path, "metadata/m") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// numberedTable is a table with a log in which file n has the ids from 10n to 10n+5.
type numberedTable struct {
	*lake
	writer logWriter
	files  []loggedFile
}

var logFormats = []string{"Delta", "Iceberg"}

// configFor has the schema in which a format's logWriter puts its table.
func configFor(format string) Config {
	return Config{Schema: map[string]string{"Iceberg": "s"}[format]}
}

func eachLogFormat(t *testing.T, check func(t *testing.T, format string)) {
	for _, format := range logFormats {
		t.Run(format, func(t *testing.T) { check(t, format) })
	}
}

// newNumberedTable makes t in two commits. A Delta table then gets a checkpoint.
func newNumberedTable(l *lake, format string, files int) *numberedTable {
	n, d := &numberedTable{lake: l}, dice{Rand: rand.New(rand.NewPCG(1, 2))}
	n.writer = &icebergWriter{lake: l, dice: d}
	if format == "Delta" {
		n.writer = &deltaWriter{lake: l, dice: d, isPartitioned: true, hasUUIDs: true}
	}
	n.writer.create(loggedColumns{"long", "k", 3})
	n.append(files / 2)
	n.append(files - files/2)
	if w, isDelta := n.writer.(*deltaWriter); isDelta {
		w.table.Checkpoint()
		w.commit()
	}
	return n
}

// append returns the name of the commit, or of its manifest.
func (n *numberedTable) append(files int) string {
	for range files {
		f := loggedFile{name: n.writer.newName(), partition: 1 + len(n.files)%2, keyField: 3}
		for _, id := range span(10*len(n.files), 6) {
			f.rows = append(f.rows, [2]any{id, -id})
		}
		n.files = append(n.files, f)
	}
	n.writer.change(n.files[len(n.files)-files:], nil)
	if w, isIceberg := n.writer.(*icebergWriter); isIceberg {
		return filepath.Base(w.manifests[len(w.manifests)-1].record["manifest_path"].(string))
	}
	return fmt.Sprintf("%020d.json", n.writer.(*deltaWriter).table.Next-1)
}

// inSmallChunks makes the records of a few hundred files as hard to read as those of a large table.
func inSmallChunks(ctx context.Context) context.Context {
	limits := tuning.Default()
	limits.ChunkBytes, limits.NegligibleBytes = 1000, 1
	return tuning.With(ctx, limits)
}

// trace checks the rows of a statement in a new engine.
func (l *lake) trace(ctx context.Context, statement string, rows ...string) (*tracingStore, Stats) {
	l.Helper()
	store := new(tracingStore)
	got, err := collect(ctx, newLakeOn(l.TB, l.config, store).db, statement)
	if err != nil || !slices.Equal(got.rows, rows) {
		l.Fatalf("%s\n got %q, %v\nwant %q", statement, got.rows, err, rows)
	}
	return store, got.Stats
}

func (l *lake) bytesOfIndexFiles(suffix string) (size int64) {
	for _, path := range l.indexFiles() {
		if info, err := os.Stat(path); err == nil && strings.HasSuffix(path, suffix) {
			size += info.Size()
		}
	}
	return size
}

var numberedLookups = []string{"SELECT k FROM t WHERE id = 31", "SELECT k FROM t JOIN (VALUES 31, 38, 99999) l (v) ON id = v"}

func TestHashLookupDoesNotGrowWithTheTable(t *testing.T) {
	t.Parallel()
	eachLogFormat(t, func(t *testing.T, format string) {
		ctx, calls := inSmallChunks(t.Context()), map[string]int{}
		for _, files := range []int{10, rounds(300)} {
			n := newNumberedTable(newLake(t, configFor(format)), format, files)
			must(t, n.db.Exec(ctx, "CREATE INDEX i ON t (id)"))
			head := n.bytesOfIndexFiles(".segment")
			for _, lookup := range numberedLookups {
				store, work := n.trace(ctx, lookup, "-31")
				if read := store.metadataRead(); read != nil || work.FilesOpened != 1 || work.RowGroupsRead != 1 || work.Files != int64(files) {
					t.Errorf("of %d files, %s read %q: %+v", files, lookup, read, work)
				}
				if earlier, isKnown := calls[lookup]; isKnown && len(store.paths) > earlier {
					t.Errorf("%s took %d calls, and %d in a small table: %q", lookup, len(store.paths), earlier, store.paths)
				}
				calls[lookup] = len(store.paths)
				if read := store.indexRead.Load(); files == 300 && read > head/2 {
					t.Errorf("%s read %d bytes of an index whose head has %d", lookup, read, head)
				}
			}

			commit := []string{n.append(1)}
			for _, lookup := range numberedLookups {
				if store, work := n.trace(ctx, lookup, "-31"); !slices.Equal(store.metadataRead(), commit) || work.FilesOpened > 2 {
					t.Errorf("after %s, %s read %q: %+v", commit, lookup, store.metadataRead(), work)
				}
			}
			store, work := n.trace(ctx, "UPDATE INDEX i")
			if !slices.Equal(store.metadataRead(), commit) || work.FilesOpened != 1 {
				t.Errorf("after %s, the update read %q: %+v", commit, store.metadataRead(), work)
			}
			if written := store.indexWritten.Load(); files == 300 && written > head/4 {
				t.Errorf("the update wrote %d bytes, to an index whose head has %d", written, head)
			}
			if store, _ := n.trace(ctx, fmt.Sprint("SELECT k FROM t WHERE id = ", 10*files), fmt.Sprint(-10*files)); store.metadataRead() != nil {
				t.Errorf("after the update, a lookup read %q", store.metadataRead())
			}
		}
	})
}

func TestHashIndexAfterDeletesAndRemovals(t *testing.T) {
	eachLogFormat(t, func(t *testing.T, format string) {
		n := newNumberedTable(newLake(t, configFor(format)), format, 6)
		n.run("CREATE INDEX i ON t (id)")
		n.files[3].positions = 1
		n.writer.deleteRows(n.files[3], nil)
		n.wantStatus("i", "6 0 0 OK")
		const lookup = "SELECT id FROM t WHERE id IN (30, 31, 41)"
		if _, work := n.trace(t.Context(), lookup, n.run(lookup).rows...); work.Rows != 2 || work.FilesUnindexed != 0 || !n.findsFilesByIndex(lookup) {
			t.Errorf("after a delete: %+v", work)
		}
		if _, work := n.trace(t.Context(), "UPDATE INDEX i"); work.StripesRead != 0 {
			t.Errorf("after a delete, the update took %+v", work)
		}
		n.want("SELECT id FROM t WHERE id IN (30, 31)", "31")

		// A record holds what its path does not share with the one before, so only the end is sure to be there.
		removed := n.files[4].name[len(n.files[4].name)-4:]
		if format == "Delta" {
			removed = n.files[4].name[7:16]
		}
		if !n.indexMentions(removed) {
			t.Fatalf("the index does not mention %s", removed)
		}
		n.writer.change(nil, n.files[4:5])
		n.want(lookup, "31")
		if n.run("UPDATE INDEX i"); n.indexMentions(removed) {
			t.Errorf("%s is still in the index", n.files[4].name)
		}
		n.wantStatus("i", "5 0 0 OK")
		n.want(lookup, "31")
	})
}

func TestHashIsTheDefaultKindAndSaysWhyItIsUnused(t *testing.T) {
	eachLogFormat(t, func(t *testing.T, format string) {
		n := newNumberedTable(newLake(t, configFor(format)), format, 4)
		n.run("CREATE INDEX i ON t (id)")
		if shown := n.run("SHOW INDEX").String(); !strings.Contains(shown, "|id|hash|") {
			t.Error(shown)
		}
		for condition, want := range map[string]string{
			"id = 1":          "index i on id: used for 1 key",
			"id > 1":          "index i on id: not used: only = and IN can use it, not a range",
			"id = 1 OR k = 2": "index i on id: not used: another OR branch has no index",
		} {
			if plan := n.run("EXPLAIN ANALYZE SELECT * FROM t WHERE " + condition).String(); !strings.Contains(plan, want) {
				t.Errorf("want %q in\n%s", want, plan)
			}
		}
	})
}

func TestHashLookupListsTheTableBeyondItsThresholds(t *testing.T) {
	n := newNumberedTable(newLake(t, Config{}), "Delta", 4)
	n.run("CREATE INDEX i ON t (id)")
	n.append(1)
	n.append(1)
	for _, c := range []struct {
		groups, commits int
		isListed        bool
	}{{3, 2, false}, {2, 2, true}, {3, 1, true}} {
		limits := tuning.Default()
		limits.FoundGroups, limits.RecentCommits = c.groups, c.commits
		store, _ := n.trace(tuning.With(t.Context(), limits), "SELECT sum(id) FROM t WHERE id IN (1, 11, 21, 51)", "84")
		if read := strings.Join(store.metadataRead(), " "); strings.Contains(read, "checkpoint.parquet") != c.isListed {
			t.Errorf("with %+v, the lookup read %s", c, read)
		}
	}
}

func TestHashBuildMergesItsRunsInSeveralPasses(t *testing.T) {
	written := map[int]int64{}
	for _, runs := range []int{2, tuning.Default().MergedRuns} {
		l := newLake(t, Config{Threads: 1})
		smallTable(l)
		limits := tuning.Default()
		limits.MergedRuns, limits.FirstSegmentBytes, limits.MaxSegmentBytes = runs, 1, 1
		store, _ := l.trace(tuning.With(t.Context(), limits), "CREATE INDEX i ON t (id)")
		written[runs] = store.indexWritten.Load()
		if r := l.want("SELECT id FROM t WHERE id IN (0, 17, 103, 217)", "0", "17", "103", "217"); r.RowGroupsRead != 4 {
			t.Errorf("merging %d at once: %+v", runs, r.Stats)
		}
	}
	if written[2] <= written[tuning.Default().MergedRuns] {
		t.Errorf("no pass was added; the bytes written are %v", written)
	}
}

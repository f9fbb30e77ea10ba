package tabletest

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// Writer commits to one table, whose one stored column is the bigint id.
type Writer interface {
	// Append adds a data file.
	Append(ids ...int64)
	// DeleteFirst deletes the first row of the first file, in the way that the kind's writers do.
	DeleteFirst()
}

// subject is a table with the rows 2, 3 and 4 in two files. Its row 1 has been deleted.
type subject struct {
	*Disk
	Writer
	reader *table.Reader
}

const dir = "warehouse/t"

// Run checks a registered kind against table.Kind and table.Snapshot. newWriter starts a table in a folder of the disk.
func Run(t *testing.T, newWriter func(d *Disk, dir string) Writer) {
	for name, test := range map[string]func(subject){
		"FilesAreInOrderAndInPartitions":  testFiles,
		"EachOpeningSeesTheLatestCommit":  testCommits,
		"FilterRulesPartitionsOut":        testFilter,
		"UnknownVersionIsAnError":         testUnknownVersion,
		"PruningKeepsTheFileOfEachRow":    testPruning,
		"RestoredFilesHaveTheSameColumns": testRestore,
		"LostFileIsAnError":               testLostFile,
		"FailedListingIsAnError":          testFailedListing,
		"NoOtherPathBringsARowBack":       testOtherPaths,
	} {
		t.Run(name, func(t *testing.T) {
			d := NewDisk(t)
			s := subject{Disk: d, Writer: newWriter(d, dir), reader: d.Reader(2)}
			s.Append(1, 2)
			s.Append(3, 4)
			s.DeleteFirst()
			test(s)
		})
	}
}

func (s subject) open(path string, options table.Options) (*table.Table, error) {
	options.TrustFolders = true
	return s.reader.Open(s.Context(), table.RefAt(path), options)
}

func (s subject) current() *table.Table {
	s.Helper()
	t, err := s.open(s.Path(dir), table.Options{})
	s.Must(err)
	return t
}

func (s subject) rowsAt(path string) ([]int64, error) {
	t, err := s.open(path, table.Options{})
	if err != nil {
		return nil, err
	}
	return readIDs(s.Context(), s.reader, t)
}

func (s subject) wantRows(t *table.Table, want ...int64) {
	s.Helper()
	got, err := readIDs(s.Context(), s.reader, t)
	if err != nil || !slices.Equal(got, want) {
		s.Errorf("got the rows %v and %v, want %v", got, err, want)
	}
}

func testFiles(s subject) {
	t := s.current()
	s.wantRows(t, 2, 3, 4)
	if len(t.Files) != 2 || !slices.IsSortedFunc(t.Files, table.ByPath) || t.Path != s.Path(dir) {
		s.Errorf("the table at %s has the files %v", t.Path, t.Files)
	}
	for _, f := range t.Files {
		if !slices.Contains(t.Partitions, f.Partition) || len(f.Partition.Values) != len(t.Keys) {
			s.Errorf("%s is in the partition %v", f.Path, f.Partition)
		}
		if f.Deletes != nil && (t.Kind == "" || t.State == "") {
			s.Errorf("%s has deleted rows, but its table passes for a plain folder", f.Path)
		}
	}
}

// An index serves a file for as long as that has its path and identity.
func testCommits(s subject) {
	before := s.current()
	s.wantRows(before, 2, 3, 4)
	s.Append(5)
	after := s.current()
	s.wantRows(after, 2, 3, 4, 5)
	for _, old := range before.Files {
		if !slices.ContainsFunc(after.Files, func(f *table.File) bool { return f.Path == old.Path && f.Same(old.Identity) }) {
			s.Errorf("%s is another file after a commit that left it alone", old.Path)
		}
	}
}

func testFilter(s subject) {
	t, err := s.open(s.Path(dir), table.Options{Filter: table.NoPartitions})
	s.Must(err)
	if len(t.Files) > 0 || t.Excluded == 0 {
		s.Errorf("%d files are left, and %d partitions ruled out", len(t.Files), t.Excluded)
	}
}

func testUnknownVersion(s subject) {
	if _, err := s.open(s.Path(dir), table.Options{AsOf: &table.AsOf{Version: new(int64(987654321))}}); err == nil {
		s.Error("a version that never was has rows")
	}
}

func testPruning(s subject) {
	for id := int64(2); id <= 4; id++ {
		t := s.current()
		kept := t.Snapshot.Prune(t, func(f *table.File, recorded table.Bounds) bool {
			bounds := recorded(f, 0, nil)
			return bounds.Type == nil || bounds.Min.Int <= id && id <= bounds.Max.Int
		})
		ids, err := readIDs(s.Context(), s.reader, kept)
		if !slices.Contains(ids, id) || len(t.Files) != 2 {
			s.Errorf("pruning for %d leaves the rows %v, %v, and the table itself %d files", id, ids, err, len(t.Files))
		}
	}
}

func testRestore(s subject) {
	t := s.current()
	last := t.Files[len(t.Files)-1]
	bare := &table.File{Path: last.Path, Identity: last.Identity, Partition: new(table.Partition)}
	restored, err := s.reader.Restore(s.Context(), table.Table{Ref: t.Ref, MetadataFile: t.MetadataFile, Files: []*table.File{bare}})
	s.Must(err)
	s.wantRows(restored, 3, 4)
}

func testLostFile(s subject) {
	t := s.current()
	s.Must(os.Remove(t.PathOf(t.Files[1])))
	if ids, err := readIDs(s.Context(), s.reader, t); err == nil {
		s.Errorf("without a file, the rows are %v", ids)
	}
}

func testFailedListing(s subject) {
	failure := errors.New("the disk is failing")
	for turn, listings := 1, 1; turn <= listings; turn++ {
		listings = 0
		s.reader = s.Reader(1)
		s.OnList = func(string, storage.ListOptions) error {
			listings++
			if listings == turn {
				return failure
			}
			return nil
		}
		ids, err := s.rowsAt(s.Path(dir))
		if !errors.Is(err, failure) && !slices.Equal(ids, []int64{2, 3, 4}) {
			s.Errorf("with listing %d failing, the rows are %v and the error %v", turn, ids, err)
		}
		if listings == turn {
			listings++ // it stopped there, so there may be more
		}
	}
}

// Each folder above or within the table is either refused, or read by the table's rules.
func testOtherPaths(s subject) {
	s.Must(filepath.WalkDir(s.Root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if ids, err := s.rowsAt(path); err == nil && slices.Contains(ids, 1) {
			s.Errorf("%s has the deleted row", path)
		}
		return nil
	}))
}

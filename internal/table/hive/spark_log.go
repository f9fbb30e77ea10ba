package hive

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// Spark's streaming sink commits batch N by writing the file N in _spark_metadata: a line "v1", and
// a line of JSON for each data file. Every few batches it writes N.compact instead, which repeats
// the earlier ones. A data file that is not in the log is from a failed or unfinished batch.

const (
	sparkLogFolder = "_spark_metadata"
	compactSuffix  = ".compact"
)

var errLoggedFileMissing = errors.New("the file is missing")

// loggedEntries returns the listing of a folder that has a log, cut down to the logged files,
// with the listings of all folders below it.
func loggedEntries(ctx context.Context, sink *table.Folder) ([]storage.Entry, error) {
	logEntry := sink.Subfolder(sparkLogFolder)
	log, err := sink.Enter(ctx, logEntry)
	if err != nil {
		return nil, err
	}
	paths, err := readSparkLog(ctx, log)
	if err != nil {
		return nil, err
	}
	if logEntry.Children != nil {
		// The listing has all that is below, but may lack files that were committed between its pages.
		logged, err := selectLogged(ctx, sink, paths)
		if !errors.Is(err, errLoggedFileMissing) {
			return logged, err
		}
	}
	entries, err := sink.Store.List(ctx, sink.Path, storage.ListOptions{Skip: table.IsHidden, Deep: true})
	if err != nil {
		return nil, err
	}
	return selectLogged(ctx, &table.Folder{Store: sink.Store, Path: sink.Path, Entries: entries}, paths)
}

// loggedEntriesAt is loggedEntries for a folder below the one that has the log.
func loggedEntriesAt(ctx context.Context, r *table.Reader, place table.Place) ([]storage.Entry, error) {
	entries, err := r.Store.List(ctx, place.Root, storage.ListOptions{Skip: table.IsIgnored})
	if err != nil {
		return nil, err
	}
	sink := r.Folder(place.Root, entries)
	if sink.Subfolder(sparkLogFolder) == nil {
		return nil, fault.InFile(fault.New(fault.ErrChanged, "Spark's log was deleted while the table was being listed"), place.Root)
	}
	entries, err = loggedEntries(ctx, sink)
	if err != nil {
		return nil, err
	}
	for name := range strings.SplitSeq(place.Relative, "/") {
		folder := storage.EntryNamed(entries, name, true)
		switch {
		case folder != nil:
			entries = folder.Children
		case strings.Contains(name, "="):
			entries = []storage.Entry{}
		default:
			// A stream makes only partitions, so this is someone else's table, and must not look empty.
			return nil, fault.InFile(fault.New(fault.ErrUnsupported, "this folder is inside the output of the Spark stream at %s, "+
				"but %s lists none of its files; move it out", place.Root, sparkLogFolder), storage.Join(place.Root, place.Relative))
		}
	}
	return entries, nil
}

// readSparkLog returns the paths of the committed files, as they were when they were written.
func readSparkLog(ctx context.Context, log *table.Folder) ([]string, error) {
	dir := log.Path
	names, err := currentBatches(log.Entries)
	if err != nil {
		return nil, fault.InFile(err, dir)
	}
	batches := make([][]logRecord, len(names))
	err = work.Each(ctx, len(names), storage.Workers(dir, 1), func(i int) error {
		path := storage.Join(dir, names[i])
		data, _, err := log.Store.ReadFile(ctx, path)
		if storage.IsMissing(err) {
			err = fault.New(fault.ErrChanged, "the log was compacted while it was being read")
		}
		if err == nil {
			batches[i], err = parseBatch(data)
		}
		return fault.InFile(err, path)
	})
	if err != nil {
		return nil, err
	}
	paths := map[string]bool{}
	for _, record := range slices.Concat(batches...) {
		if record.Action == "add" {
			paths[record.Path] = true
		} else {
			delete(paths, record.Path)
		}
	}
	return slices.Sorted(maps.Keys(paths)), nil
}

// currentBatches returns the names of the last compacted batch and of those after it.
func currentBatches(entries []storage.Entry) (names []string, err error) {
	byNumber := map[uint64]string{}
	var first, end uint64
	for _, entry := range entries {
		digits, isCompact := strings.CutSuffix(entry.Name, compactSuffix)
		number, err := strconv.ParseUint(digits, 10, 63)
		if err != nil {
			continue // a batch that is being written has another name
		}
		if isCompact {
			first = max(first, number)
		}
		// N sorts before N.compact, which therefore wins.
		byNumber[number] = entry.Name
		end = max(end, number+1)
	}
	for number := first; number < end; number++ {
		name, found := byNumber[number]
		if !found {
			return nil, fault.New(fault.ErrCorrupt, "Spark's log lacks batch %d", number)
		}
		names = append(names, name)
	}
	return names, nil
}

type logRecord struct {
	Path   string `json:"path"`
	Action string `json:"action"`
}

func parseBatch(data []byte) (records []logRecord, err error) {
	header, body, _ := bytes.Cut(data, []byte("\n"))
	if version := string(bytes.TrimSpace(header)); version != "v1" {
		return nil, fault.New(fault.ErrCorrupt, "a batch of Spark's log starts with %q, where only \"v1\" is known", fault.Shorten(version))
	}
	number := 1
	for line := range bytes.Lines(body) {
		number++
		record, err := parseRecord(line)
		if err != nil {
			return nil, fault.New(fault.ErrCorrupt, "line %d of Spark's log is damaged: %v", number, err)
		}
		records = append(records, record)
	}
	return records, nil
}

func parseRecord(line []byte) (record logRecord, err error) {
	if err := json.Unmarshal(line, &record); err != nil {
		return record, err
	}
	if record.Path == "" || record.Action != "add" && record.Action != "delete" {
		return record, errors.New("it neither adds nor deletes a path")
	}
	record.Path, err = url.PathUnescape(record.Path)
	return record, err
}

// sinkFolder is a folder of a sink, with those of its files and folders that the log has led to.
type sinkFolder struct {
	*table.Folder
	folders map[string]*sinkFolder
	logged  map[string]bool
}

func newSinkFolder(listed *table.Folder) *sinkFolder {
	return &sinkFolder{listed, map[string]*sinkFolder{}, map[string]bool{}}
}

// selectLogged gives each logged path the file that matches the most of its end, since the table may have moved.
func selectLogged(ctx context.Context, sink *table.Folder, paths []string) ([]storage.Entry, error) {
	root := newSinkFolder(sink)
	for _, path := range paths {
		found := false
		for end := strings.Split(path, "/"); len(end) > 0 && !found; end = end[1:] {
			var err error
			found, err = root.markLogged(ctx, end)
			if err != nil {
				return nil, err
			}
		}
		if !found {
			return nil, fault.InFile(fault.New(fault.ErrStorage, "%s lists %s, but %w", sparkLogFolder, path, errLoggedFileMissing), sink.Path)
		}
	}
	return root.loggedOnly(), nil
}

// markLogged marks the file that names lead to from f, if there is one.
func (f *sinkFolder) markLogged(ctx context.Context, names []string) (found bool, err error) {
	name := names[0]
	if len(names) == 1 {
		found = storage.EntryNamed(f.Entries, name, false) != nil
		if found {
			f.logged[name] = true
		}
		return found, nil
	}
	if f.folders[name] == nil {
		entry := f.Subfolder(name)
		if entry == nil {
			return false, nil
		}
		inner, err := f.Enter(ctx, entry)
		if err != nil {
			return false, err
		}
		f.folders[name] = newSinkFolder(inner)
	}
	return f.folders[name].markLogged(ctx, names[1:])
}

func (f *sinkFolder) loggedOnly() []storage.Entry {
	kept := []storage.Entry{}
	for _, entry := range f.Entries {
		if below := f.folders[entry.Name]; entry.Dir && below != nil {
			entry.Children = below.loggedOnly()
		} else {
			entry.Children = nil
		}
		if len(entry.Children) > 0 || !entry.Dir && f.logged[entry.Name] {
			kept = append(kept, entry)
		}
	}
	return kept
}

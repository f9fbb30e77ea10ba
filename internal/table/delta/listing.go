package delta

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/storage"
)

const (
	versionDigits = 20
	partDigits    = 10
	hintName      = "_last_checkpoint"
)

func prefixOf(version int64) string { return fmt.Sprintf("%0*d", versionDigits, version) }

func commitName(version int64) string { return prefixOf(version) + ".json" }

// logFile is a file of the log that belongs to one version.
type logFile struct {
	storage.Entry
	version int64
	// part counts from 1 to parts. Only a checkpoint has them.
	part, parts int
}

// listing has the files of a log from some version on, each sort in the order of their names.
type listing struct {
	commits, checkpoints, checksums []logFile
	// latest is the highest version of any of them. A commit is written before the others of its version.
	latest int64
	hint   checkpointHint
}

func (l *log) list(ctx context.Context, from int64) (*listing, error) {
	options := storage.ListOptions{Threads: l.threads, Skip: func(name string) bool { return len(name) <= versionDigits || name[versionDigits] != '.' }}
	if from > 0 {
		options.From = prefixOf(from) + "."
	}
	entries, err := l.store.List(ctx, l.dir, options)
	if err != nil && !storage.IsMissing(err) {
		return nil, err
	}
	listed := new(listing)
	for _, entry := range entries {
		listed.add(entry)
	}
	return listed, nil
}

// add leaves out compacted commits, which only repeat others, and whatever else writers keep in the folder.
func (x *listing) add(entry storage.Entry) {
	version, isVersion := paddedNumber(entry.Name[:versionDigits], versionDigits)
	if !isVersion || entry.Dir {
		return
	}
	f := logFile{Entry: entry, version: version}
	switch rest := entry.Name[versionDigits:]; rest {
	case ".crc":
		x.checksums = append(x.checksums, f)
	case ".json":
		x.commits = append(x.commits, f)
	default:
		f.part, f.parts = partOfCheckpoint(rest)
		if f.parts == 0 || f.Size == 0 { // a writer that fails may leave an empty one
			return
		}
		x.checkpoints = append(x.checkpoints, f)
	}
	x.latest = max(x.latest, version)
}

func paddedNumber(text string, digits int) (int64, bool) {
	n, err := strconv.ParseInt(text, 10, 64)
	return n, err == nil && len(text) == digits && types.AllDigits(text)
}

// partOfCheckpoint takes what follows the version in a name. It returns no parts if that is not a checkpoint's.
func partOfCheckpoint(rest string) (part, parts int) {
	words := strings.Split(rest[1:], ".")
	extension := words[len(words)-1]
	switch {
	case words[0] != "checkpoint":
	case len(words) == 2 && extension == "parquet", len(words) == 3 && (extension == "parquet" || extension == "json"):
		return 1, 1
	case len(words) == 4 && extension == "parquet":
		number, isNumber := paddedNumber(words[1], partDigits)
		count, isCount := paddedNumber(words[2], partDigits)
		if isNumber && isCount && 1 <= number && number <= count {
			return int(number), int(count)
		}
	}
	return 0, 0
}

// between returns those of some files whose versions are from first to last.
func between(files []logFile, first, last int64) []logFile {
	byVersion := func(f logFile, version int64) int { return cmp.Compare(f.version, version) }
	from, _ := slices.BinarySearchFunc(files, first, byVersion)
	to := from
	for to < len(files) && files[to].version <= last {
		to++
	}
	return files[from:to]
}

// checkpointHint is what writers note of their last checkpoint. It is zero if there is no such note.
type checkpointHint struct {
	Version int64 `json:"version"`
	Parts   int   `json:"parts"`
	Files   int   `json:"numOfAddFiles"`
	V2      struct {
		Path string `json:"path"`
	} `json:"v2Checkpoint"`
}

// readHint passes over a note that cannot be parsed, since writers replace it in place.
func (l *log) readHint(ctx context.Context) (hint checkpointHint, err error) {
	data, _, err := l.store.ReadFile(ctx, storage.Join(l.dir, hintName))
	if storage.IsMissing(err) {
		return hint, nil
	}
	if json.Unmarshal(data, &hint, lenient) != nil || hint.Version < 0 {
		hint = checkpointHint{}
	}
	return hint, err
}

// missingFile names a file of the hinted checkpoint that a listing lacks.
func (h checkpointHint) missingFile(x *listing) string {
	name := prefixOf(h.Version) + ".checkpoint.parquet"
	for part := 1; h.Parts > 1 && part <= h.Parts; part++ {
		name = fmt.Sprintf("%s.checkpoint.%0*d.%0*d.parquet", prefixOf(h.Version), partDigits, part, partDigits, h.Parts)
		if !slices.ContainsFunc(x.checkpoints, func(f logFile) bool { return f.Name == name }) {
			break
		}
	}
	return cmp.Or(fault.Shorten(h.V2.Path), name)
}

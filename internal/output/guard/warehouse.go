package guard

import (
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// tableDepth is how far below the warehouse a table's folder lies, at most.
const tableDepth = 2

// tableIn returns the folder of the warehouse's table in which the target lies, or "".
func (t *Target) tableIn(warehouse string) string {
	if !storage.TraitsOf(warehouse).Mounted {
		return ""
	}
	below, isInside := t.within(warehouse)
	if isInside && !strings.Contains(below, "/") {
		return ""
	}
	// To look at all the warehouse for links takes long, so that is kept for a folder that looks like a part of a table.
	depth := tableDepth
	if holdsData(filepath.Dir(t.Path)) {
		depth = math.MaxInt
	}
	if table := tableAround(warehouse, below); table != "" {
		return table
	}
	return t.tableThroughLinks(warehouse, "", depth)
}

// tableThroughLinks looks for links to the target's folders, from a folder of the warehouse down to a depth.
func (t *Target) tableThroughLinks(warehouse, folder string, depth int) (found string) {
	if depth == 0 {
		return ""
	}
	entries, _ := os.ReadDir(filepath.Join(warehouse, folder))
	for _, entry := range entries {
		isLink := entry.Type() == fs.ModeSymlink
		if !isLink && !entry.IsDir() || table.IsSkipped(entry.Name()) {
			continue
		}
		path := filepath.Join(folder, entry.Name())
		if isLink {
			if below, isInside := t.within(filepath.Join(warehouse, path)); isInside {
				found = tableAround(warehouse, filepath.Join(path, below))
			}
		}
		// Deeper links are not followed, as they may lead round in a circle.
		if found == "" && (!isLink || strings.Count(path, "/") < tableDepth) {
			found = t.tableThroughLinks(warehouse, path, depth-1)
		}
		if found != "" {
			return found
		}
	}
	return ""
}

// tableAround returns the folder of the table that has a path of the warehouse in it, or "".
// The warehouse is often just the current folder, so outside NAME.db only data files make a folder a table.
func tableAround(warehouse, path string) string {
	names := strings.Split(path, "/")
	dir := warehouse
	for i, name := range names[:len(names)-1] {
		dir = filepath.Join(dir, name)
		switch {
		case table.IsSkipped(name):
			return ""
		case i == 0 && table.IsSchemaName(name):
		case i == 1 && table.IsSchemaName(names[0]), i < tableDepth && hasDataBelow(dir), holdsData(dir):
			return dir
		}
	}
	return ""
}

// holdsData reports whether a folder or its partitions have a data file.
func holdsData(dir string) bool { return dataSearch{}.finds(dir) }

// hasDataBelow is holdsData for subfolders of any name.
func hasDataBelow(dir string) bool { return dataSearch{entersAll: true}.finds(dir) }

type dataSearch struct {
	entersAll bool
	// isPastLink stops it at the next, since links may lead round in a circle.
	isPastLink bool
}

func (s dataSearch) finds(dir string) bool {
	var folders []string
	for _, name := range firstNames(dir) {
		path := filepath.Join(dir, name)
		info, err := os.Stat(path)
		switch {
		case err != nil:
		case info.IsDir():
			folders = append(folders, path)
		case isDataFile(path):
			return true
		case info.Size() > 0 && !slices.Contains(resultExtensions, strings.ToLower(filepath.Ext(name))):
			s.entersAll = false // No query could read this folder as a table, so what lies below is no part of one.
		}
	}
	return slices.ContainsFunc(folders, s.findsInSubfolder)
}

func (s dataSearch) findsInSubfolder(dir string) bool {
	if _, err := os.Readlink(dir); err == nil {
		if s.isPastLink {
			return false
		}
		s.isPastLink = true
	}
	return (s.entersAll || table.IsPartName(filepath.Base(dir))) && s.finds(dir)
}

var resultExtensions = []string{".csv", ".tsv", ".jsonl", ".ndjson", ".parquet"}

// firstNames returns enough of a folder's visible names to tell a table by.
func firstNames(dir string) (names []string) {
	const enough = 100
	folder, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer func() { _ = folder.Close() }()
	for err == nil && len(names) < enough {
		var more []string
		more, err = folder.Readdirnames(enough)
		names = append(names, slices.DeleteFunc(more, table.IsSkipped)...)
	}
	return names
}

package repl

import (
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/base/lazy"
	"github.com/minisql/minisql/internal/output"
	"github.com/minisql/minisql/internal/storage"
)

// outputPath matches an unfinished output command. Its groups are the quote and the path.
var outputPath = lazy.Regexp(`(?i)^\s*output\s+(?:--force\s+)?(['"]?)([^'";]*)$`)

// pathCandidates returns the names that may end a local path, a folder's with a slash. It looks where
// the engine would: in the current folder, and in the warehouse if one is given.
func pathCandidates(written, warehouse string) (candidates []string) {
	folder, prefix := filepath.Split(written)
	var dirs []string
	if dir, err := storage.Resolve(folder); err == nil && storage.TraitsOf(dir).Mounted {
		dirs = append(dirs, dir)
	}
	if warehouse != "" && storage.TraitsOf(warehouse).Mounted && filepath.IsLocal(filepath.Clean(folder)) {
		dirs = append(dirs, filepath.Join(warehouse, folder))
	}
	for _, dir := range dirs {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			name := entry.Name()
			isHidden := prefix == "" && name[0] == '.'
			if !strings.HasPrefix(name, prefix) || isHidden || output.Visible(name) != name {
				continue
			}
			if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.IsDir() {
				name += "/"
			}
			candidates = append(candidates, name)
		}
	}
	return candidates
}

// completeLocation completes the 'path' of a table. It takes what is typed after the opening quote.
func completeLocation(typed, warehouse string, isClosed bool) (endings [][]rune, length int) {
	if strings.Count(typed, "'")%2 == 1 {
		return nil, 0 // The cursor is past the closing quote.
	}
	closer := "'"
	if isClosed {
		closer = ""
	}
	candidates := pathCandidates(strings.ReplaceAll(typed, "''", "'"), warehouse)
	for i, name := range candidates {
		candidates[i] = strings.ReplaceAll(name, "'", "''")
	}
	return pathEndings(candidates, typed, closer)
}

// pathEndings puts the closer after the name of a file.
func pathEndings(candidates []string, typed, closer string) (endings [][]rune, length int) {
	for i, name := range candidates {
		if !strings.HasSuffix(name, "/") {
			candidates[i] += closer
		}
	}
	_, prefix := filepath.Split(typed)
	return endingsOf(candidates, prefix), utf8.RuneCountInString(prefix)
}

package repl

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/minisql/minisql/engine"
	"github.com/minisql/minisql/internal/output"
	"github.com/minisql/minisql/internal/sql/parse"
)

const (
	historyLimit = 1000
	// Statements hold keys and names. Readline would make the file readable by all, so it is kept here.
	historyMode = 0o600
)

// history is the editor's history, and its copy in a file of an entry a line.
type history struct {
	editor *editor
	warn   func(string)
	path   string // "" once saving has failed
	last   string
}

func openHistory(ctx context.Context, db *engine.DB, editor *editor, warn func(string)) *history {
	h := &history{editor: editor, warn: warn, path: os.Getenv("MINISQL_HISTORY")}
	if h.path == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			h.check(err)
			return h
		}
		h.path = filepath.Join(home, ".minisql_history")
	} else if err := checkHistoryPath(ctx, db, h.path); err != nil {
		h.check(err)
		return h
	}
	entries, err := loadHistory(h.path)
	h.check(err)
	for _, h.last = range entries {
		editor.remember(h.last)
	}
	return h
}

// checkHistoryPath refuses a file of a table or an index, as for an export. A device such as /dev/null is fine.
func checkHistoryPath(ctx context.Context, db *engine.DB, path string) error {
	_, err := output.Locate(ctx, db, path)
	if err == nil || errors.Is(err, output.ErrSpecialFile) {
		return nil
	}
	return fmt.Errorf("%s: %w", path, err)
}

// loadHistory returns the newest entries, and drops the others from a file that has grown well past the limit.
func loadHistory(path string) ([]string, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	entries := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' })
	newest := entries[max(0, len(entries)-historyLimit):]
	if err == nil && len(entries) > 2*historyLimit {
		err = renameio.WriteFile(path, []byte(strings.Join(newest, "\n")+"\n"), historyMode)
	}
	return newest, err
}

// add records the lines of one statement.
func (h *history) add(lines []string) {
	for _, entry := range historyEntries(lines) {
		if strings.TrimSpace(entry) == "" || entry == h.last {
			continue
		}
		h.last = entry
		h.editor.remember(entry)
		if h.path != "" {
			h.check(appendLine(h.path, entry))
		}
	}
}

// stopBrowsing moves back to the newest entry. Otherwise readline saves the recalled line in place of the one it is given.
func (h *history) stopBrowsing() { h.editor.remember("") }

func (h *history) check(err error) {
	if err != nil {
		h.warn("history is not saved: " + err.Error() + "; MINISQL_HISTORY can name another file")
		h.path = ""
	}
}

// historyEntries joins lines so that one key recalls the whole statement, unless that would change
// its meaning: they stay apart if one ends inside a quote or a comment.
func historyEntries(lines []string) []string {
	trimmed := make([]string, len(lines))
	for i, line := range lines {
		var probe parse.Splitter
		if _, err := probe.Line("x " + line + ";"); err != nil || probe.Pending() && i < len(lines)-1 {
			return lines
		}
		trimmed[i] = strings.TrimSpace(line)
	}
	return []string{strings.TrimSpace(strings.Join(trimmed, " "))}
}

func appendLine(path, line string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, historyMode)
	if err != nil {
		return err
	}
	_, err = file.WriteString(line + "\n")
	return errors.Join(err, file.Close())
}

package repl

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/minisql/minisql/internal/base/lazy"
	"github.com/minisql/minisql/internal/output"
)

// outputCommand matches "output [--force] FILE", up to a semicolon. It is not SQL, in which -- starts a comment.
var outputCommand = lazy.Regexp(`(?i)^\s*output( +--force)?(?:[ \t]+('[^']*'|"[^"]*"|[^;\n]*?))??( +--force)?\s*(?:;|$)`)

// takeOutput acts on an output command at the start of text, and returns what follows it.
func (s *session) takeOutput(ctx context.Context, text string) (rest string, found bool) {
	parts := outputCommand().FindStringSubmatch(text)
	if parts == nil {
		return text, false
	}
	s.file = nil
	name, force := fileName(parts[2]), parts[1] != "" || parts[3] != ""
	if name == "" {
		s.console.Error(errors.New("name a file: output [--force] FILE"))
		return "", true
	}
	// A format that was chosen for the screen must not end up in a file named .csv.
	format := output.FormatOfFile(name)
	if format == "" || format == output.CSV && s.console.Format == output.RawCSV {
		format = s.console.Format
	}
	file, err := output.CheckFile(ctx, s.db, name, format, force)
	if err != nil {
		s.console.Error(err)
		return "", true
	}
	s.file = &file
	return text[len(parts[0]):], true
}

// fileName does what a shell would with quotes and ~.
func fileName(written string) string {
	if last := len(written) - 1; last > 0 && written[0] == written[last] && strings.Contains(`'"`, written[:1]) {
		written = written[1:last]
	}
	home, err := os.UserHomeDir()
	if below, ok := strings.CutPrefix(written, "~/"); ok && err == nil {
		return home + string(filepath.Separator) + below
	}
	return written
}

// runStatement sends the rows to the file of an output command, if one is waiting.
func (s *session) runStatement(ctx context.Context, statement string) error {
	run := func() error { return s.console.Run(ctx, s.db, statement) }
	if s.file == nil {
		return run()
	}
	file := *s.file
	s.file = nil
	err := s.console.ToFile(ctx, file, run)
	if err == nil {
		s.console.Print("wrote " + output.Visible(file.Name))
	}
	return err
}

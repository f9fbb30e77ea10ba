package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/minisql/minisql/engine"
	"github.com/minisql/minisql/internal/output"
	"github.com/minisql/minisql/internal/parse"
)

// script runs each statement as soon as its last line has arrived.
type script struct {
	db       *engine.DB
	console  *output.Console
	name     string // for errors
	splitter parse.Splitter
	lines    int
}

// runScripts runs the scripts of the command line in one session, up to the first statement that fails.
func runScripts(ctx context.Context, db *engine.DB, console *output.Console, o *options) error {
	for i, text := range o.statements {
		s := &script{db: db, console: console}
		if len(o.statements) > 1 {
			s.name = fmt.Sprintf("-e #%d", i+1)
		}
		if err := s.runText(ctx, text); err != nil {
			return err
		}
	}
	paths := o.files
	if len(o.statements)+len(paths) == 0 {
		paths = []string{"-"}
	}
	for _, path := range paths {
		s := &script{db: db, console: console, name: path}
		if err := s.runFile(ctx, path); err != nil {
			return err
		}
	}
	return nil
}

// runText runs an argument. Its carriage returns stay, since a program may have put one in a literal.
func (s *script) runText(ctx context.Context, text string) error {
	for line := range strings.SplitSeq(strings.TrimPrefix(text, "\ufeff"), "\n") {
		if err := s.runLine(ctx, line); err != nil {
			return err
		}
	}
	return s.run(ctx, s.splitter.Finish())
}

func (s *script) runFile(ctx context.Context, path string) error {
	if path == "-" {
		s.name = "stdin"
		return s.runStream(ctx, os.Stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return usageError{fmt.Errorf("cannot read the script: %w", err)}
	}
	defer func() { _ = file.Close() }()
	return s.runStream(ctx, file)
}

func (s *script) runStream(ctx context.Context, source io.Reader) error {
	// A read from a pipe cannot be cancelled, so it is left to a goroutine that can be abandoned.
	decoded, sink := io.Pipe()
	defer func() { _ = decoded.Close() }()
	defer context.AfterFunc(ctx, func() { sink.CloseWithError(ctx.Err()) })()
	go func() {
		_, err := io.Copy(sink, transform.NewReader(source, unicode.BOMOverride(transform.Nop)))
		sink.CloseWithError(err)
	}()

	for reader := bufio.NewReader(decoded); ; {
		line, readErr := readLine(reader)
		switch {
		case errors.Is(readErr, parse.ErrTooLong):
			return s.failAtLine(s.lines+1, readErr)
		case readErr != nil && !errors.Is(readErr, io.EOF):
			return usageError{fmt.Errorf("cannot read the script: %w", readErr)}
		}
		if err := s.runLine(ctx, line); err != nil {
			return err
		}
		if errors.Is(readErr, io.EOF) {
			return s.run(ctx, s.splitter.Finish())
		}
	}
}

// readLine returns the next line without its ending; the last one comes with io.EOF.
// A bufio.Scanner would search a long line again after every read.
func readLine(reader *bufio.Reader) (string, error) {
	var line []byte
	for len(line) <= parse.MaxStatementSize+reader.Size() {
		part, err := reader.ReadSlice('\n')
		if line = append(line, part...); !errors.Is(err, bufio.ErrBufferFull) {
			return strings.TrimSuffix(strings.TrimSuffix(string(line), "\n"), "\r"), err
		}
	}
	return "", parse.ErrTooLong
}

func (s *script) runLine(ctx context.Context, line string) error {
	s.lines++
	statements, splitErr := s.splitter.Line(line)
	if err := s.run(ctx, statements); err != nil || splitErr == nil {
		return err
	}
	return s.failAtLine(s.lines, splitErr)
}

func (s *script) run(ctx context.Context, statements []parse.Piece) error {
	for _, statement := range statements {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := s.console.Run(ctx, s.db, statement.Text); err != nil {
			return &output.Failure{Script: s.name, Statement: statement, Err: err}
		}
	}
	return nil
}

func (s *script) failAtLine(line int, err error) error {
	return &output.Failure{Script: s.name, Statement: parse.Piece{Line: line}, Err: err}
}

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
	"github.com/minisql/minisql/internal/sql/parse"
)

// script hands each statement on as soon as its last line has arrived.
type script struct {
	take     func(statement) error
	name     string // for errors
	splitter parse.Splitter
	lines    int
}

func newScript(o *options, take func(statement) error) *script {
	return &script{take: take, splitter: parse.Splitter{MemoryLimit: o.engine.MemoryLimit}}
}

// readScripts gives take the statements of the command line's scripts, until it fails.
func readScripts(ctx context.Context, o *options, take func(statement) error) error {
	for i, text := range o.statements {
		s := newScript(o, take)
		if len(o.statements) > 1 {
			s.name = fmt.Sprintf("-e #%d", i+1)
		}
		if err := s.readText(ctx, text); err != nil {
			return err
		}
	}
	for _, path := range o.scriptFiles() {
		s := newScript(o, take)
		s.name = path
		if err := s.readFile(ctx, path); err != nil {
			return err
		}
	}
	return nil
}

// scriptFiles returns the files of statements, among which "-" is standard input.
func (o *options) scriptFiles() []string {
	if len(o.statements)+len(o.files) == 0 {
		return []string{"-"}
	}
	return o.files
}

// readText reads an argument. Its carriage returns stay, since a program may have put one in a literal.
func (s *script) readText(ctx context.Context, text string) error {
	for line := range strings.SplitSeq(strings.TrimPrefix(text, "\ufeff"), "\n") {
		if err := s.addLine(ctx, line); err != nil {
			return err
		}
	}
	return s.handOn(ctx, s.splitter.Finish())
}

func (s *script) readFile(ctx context.Context, path string) error {
	if path == "-" {
		s.name = "stdin"
		return s.readStream(ctx, os.Stdin)
	}
	file, err := os.Open(path)
	if err != nil {
		return usageError{fmt.Errorf("cannot read the script: %w", err)}
	}
	defer func() { _ = file.Close() }()
	return s.readStream(ctx, file)
}

func (s *script) readStream(ctx context.Context, source io.Reader) error {
	// A read from a pipe cannot be cancelled, so it is left to a goroutine that can be abandoned.
	decoded, sink := io.Pipe()
	defer func() { _ = decoded.Close() }()
	defer context.AfterFunc(ctx, func() { sink.CloseWithError(ctx.Err()) })()
	go func() {
		_, err := io.Copy(sink, transform.NewReader(source, unicode.BOMOverride(transform.Nop)))
		sink.CloseWithError(err)
	}()

	for reader := bufio.NewReader(decoded); ; {
		line, readErr := s.readLine(reader)
		switch {
		case errors.Is(readErr, engine.ErrLimit):
			return s.failAtLine(s.lines+1, readErr)
		case readErr != nil && !errors.Is(readErr, io.EOF):
			return usageError{fmt.Errorf("cannot read the script: %w", readErr)}
		}
		if err := s.addLine(ctx, line); err != nil {
			return err
		}
		if errors.Is(readErr, io.EOF) {
			return s.handOn(ctx, s.splitter.Finish())
		}
	}
}

// readLine returns the next line without its ending; the last one comes with io.EOF.
// A bufio.Scanner would search a long line again after every read.
func (s *script) readLine(reader *bufio.Reader) (string, error) {
	var parts []string
	for size := 0; ; {
		if err := s.splitter.CheckSize(size); err != nil {
			return "", err
		}
		part, err := reader.ReadSlice('\n')
		parts = append(parts, string(part))
		if !errors.Is(err, bufio.ErrBufferFull) {
			return strings.TrimSuffix(strings.TrimSuffix(strings.Join(parts, ""), "\n"), "\r"), err
		}
		size += len(part)
	}
}

func (s *script) addLine(ctx context.Context, line string) error {
	s.lines++
	statements, splitErr := s.splitter.Line(line)
	if err := s.handOn(ctx, statements); err != nil || splitErr == nil {
		return err
	}
	return s.failAtLine(s.lines, splitErr)
}

func (s *script) handOn(ctx context.Context, statements []parse.Piece) error {
	for _, piece := range statements {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := s.take(statement{Piece: piece, script: s.name}); err != nil {
			return err
		}
	}
	return nil
}

func (s *script) failAtLine(line int, err error) error {
	return &output.Failure{Script: s.name, Statement: parse.Piece{Line: line}, Err: err}
}

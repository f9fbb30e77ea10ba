// Package repl is minisql's interactive prompt: line editing, history and completion.
//
// It serves the minisql command. To run statements from a Go program, use package engine.
package repl

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"

	"github.com/chzyer/readline"

	"github.com/minisql/minisql/engine"
	"github.com/minisql/minisql/internal/output"
	"github.com/minisql/minisql/internal/sql/parse"
)

const (
	firstPrompt = "minisql> "
	morePrompt  = "      -> "
)

type session struct {
	db        *engine.DB
	console   *output.Console
	editor    *editor
	history   *history
	completer *completer
	splitter  parse.Splitter
	lines     []string     // typed since the last first prompt
	file      *output.File // for the rows of the next statement
}

// Run reads statements from the terminal on standard input, until the user leaves or ctx ends.
// A statement that fails or is cancelled with Ctrl-C is reported, and the prompt returns.
func Run(ctx context.Context, db *engine.DB, console *output.Console) error {
	// A Ctrl-C that arrives just after its statement has ended must not end the process.
	strays := make(chan os.Signal, 1)
	signal.Notify(strays, os.Interrupt)
	defer signal.Stop(strays)

	s := &session{db: db, console: console, completer: newCompleter(ctx, db, console.Warehouse)}
	var err error
	s.editor, err = newEditor(console, s.completer)
	if err != nil {
		return err
	}
	defer s.editor.close()
	defer context.AfterFunc(ctx, s.editor.stop)()
	s.history = openHistory(ctx, db, s.editor, console.Note)
	console.Summary = true
	console.Print(`End a statement with ";". Type "help" for help, "exit" to leave.`)
	return s.loop(ctx)
}

func (s *session) loop(ctx context.Context) error {
	for ctx.Err() == nil {
		prompt := firstPrompt
		if s.splitter.Pending() {
			prompt = morePrompt
		}
		s.completer.setEarlierLines(s.lines)
		line, err := s.editor.readLine(prompt)
		switch {
		case ctx.Err() != nil:
		case errors.Is(err, readline.ErrInterrupt):
			s.endEntry()
		case errors.Is(err, io.EOF):
			if s.splitter.Pending() {
				s.console.Note(`the last statement had no ";" and was not run`)
			}
			s.endEntry()
			return nil
		case err != nil:
			return err
		case s.take(ctx, line) == leave:
			return nil
		}
	}
	return ctx.Err()
}

// take acts on one typed line.
func (s *session) take(ctx context.Context, line string) outcome {
	s.history.stopBrowsing()
	s.lines = append(s.lines, line)
	if !s.splitter.Pending() {
		line, _ = s.takeOutput(ctx, line)
		if outcome := s.command(line); outcome != notCommand {
			s.endEntry()
			return outcome
		}
	} else if isExit(line) {
		s.console.Note(`a statement is still open; end it with ";" or drop it with Ctrl-C`)
	}
	statements, err := s.splitter.Line(line)
	if err != nil || !s.splitter.Pending() {
		s.endEntry()
	}
	if err != nil {
		s.console.Error(err)
		return stay
	}
	return s.run(ctx, statements)
}

// run runs statements up to the first that fails, as a script would.
func (s *session) run(ctx context.Context, statements []parse.Piece) outcome {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt)
	defer stop()
	for _, statement := range statements {
		if _, found := s.takeOutput(ctx, statement.Text); found {
			continue
		}
		switch s.command(statement.Text) {
		case leave:
			return leave
		case stay:
			continue
		}
		err := s.runStatement(ctx, statement.Text)
		s.completer.ran(statement.Text)
		if err == nil {
			continue
		}
		if ctx.Err() != nil {
			s.console.Print("\ncancelled") // The terminal has echoed ^C on the current line.
			s.editor.keyboard.discard()
		} else {
			s.console.Error(&output.Failure{Statement: statement, Err: err})
		}
		s.endEntry()
		break
	}
	return stay
}

// endEntry saves the lines typed so far and returns to the first prompt.
func (s *session) endEntry() {
	s.history.add(s.lines)
	s.lines, s.splitter = nil, parse.Splitter{}
}

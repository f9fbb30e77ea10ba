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
	"github.com/minisql/minisql/internal/parse"
)

const (
	firstPrompt = "minisql> "
	morePrompt  = "      -> "
)

type session struct {
	db        *engine.DB
	console   *output.Console
	editor    *readline.Instance
	history   *history
	completer *completer
	splitter  parse.Splitter
	lines     []string // typed since the last first prompt
}

// Run reads statements from the terminal on standard input, until the user leaves or ctx ends.
// A statement that fails or is cancelled with Ctrl-C is reported, and the prompt returns.
func Run(ctx context.Context, db *engine.DB, console *output.Console) error {
	// A Ctrl-C that arrives just after its statement has ended must not end the process.
	strays := make(chan os.Signal, 1)
	signal.Notify(strays, os.Interrupt)
	defer signal.Stop(strays)

	keys := readline.NewCancelableStdin(os.Stdin)
	defer context.AfterFunc(ctx, func() { _ = keys.Close() })()
	screen := console.Stdout
	if !console.StdoutIsTerminal {
		screen = console.Stderr // Rows that go to a file stay free of prompts.
	}
	s := &session{db: db, console: console, completer: newCompleter(ctx, db)}
	var err error
	s.editor, err = readline.NewEx(&readline.Config{
		Stdin: keys, Stdout: screen, Stderr: console.Stderr, FuncGetWidth: screenWidth,
		AutoComplete: s.completer, EOFPrompt: "exit",
		HistoryLimit: historyLimit, HistorySearchFold: true, DisableAutoSaveHistory: true,
	})
	if err != nil {
		return err
	}
	defer func() { _, _ = keys.Close(), s.editor.Close() }()
	s.history = openHistory(s.editor, console.Note)
	console.Summary = true
	console.Print(`End a statement with ";". Type "help" for help, "exit" to leave.`)
	return s.loop(ctx)
}

func (s *session) loop(ctx context.Context) error {
	for ctx.Err() == nil {
		s.editor.SetPrompt(firstPrompt)
		if s.splitter.Pending() {
			s.editor.SetPrompt(morePrompt)
		}
		s.completer.setEarlierLines(s.lines)
		line, err := s.editor.Readline()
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
		switch s.command(statement.Text) {
		case leave:
			return leave
		case stay:
			continue
		}
		err := s.console.Run(ctx, s.db, statement.Text)
		s.completer.ran(statement.Text)
		if err == nil {
			continue
		}
		if ctx.Err() != nil {
			s.console.Print("\ncancelled") // The terminal has echoed ^C on the current line.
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

// screenWidth never returns 0, the size of a bare pseudo-terminal, on which readline loops for ever.
func screenWidth() int {
	if width := readline.GetScreenWidth(); width > 0 {
		return width
	}
	return 80
}

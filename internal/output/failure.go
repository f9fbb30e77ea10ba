package output

import (
	"errors"
	"fmt"
	"strings"

	"github.com/minisql/minisql/engine"
	"github.com/minisql/minisql/internal/sql/parse"
)

// longestExcerpt is the most bytes of a line that an error quotes. A caret under a wrapped line would mislead.
const longestExcerpt = 160

// Failure is the error of a statement in a script. Its line and column count from the start of the script.
type Failure struct {
	// Script is the script's name, or "" for text that was typed.
	Script    string
	Statement parse.Piece
	Err       error
}

func (f *Failure) Unwrap() error { return f.Err }

func (f *Failure) Error() string {
	message := f.Err.Error()
	if e := f.place(); e != nil {
		moved := *e
		if e.Line == 1 {
			moved.Column += f.Statement.Column - 1
		}
		moved.Line += f.Statement.Line - 1
		message = strings.Replace(message, e.Error(), moved.Error(), 1)
	} else if f.Script != "" || f.Statement.Line > 1 {
		message = fmt.Sprintf("line %d: %s", f.Statement.Line, message)
	}
	if f.Script != "" {
		return f.Script + ": " + message
	}
	return message
}

// place returns the engine's error if it points into the statement.
func (f *Failure) place() *engine.Error {
	if e, ok := errors.AsType[*engine.Error](f.Err); ok && e.Line > 0 && e.Column > 0 {
		return e
	}
	return nil
}

// excerpt returns the line at fault and a caret under the place, each after a newline, or "".
func (f *Failure) excerpt() string {
	e := f.place()
	if e == nil {
		return ""
	}
	rest := f.Statement.Text
	for range e.Line - 1 {
		_, rest, _ = strings.Cut(rest, "\n")
	}
	line, _, _ := strings.Cut(rest, "\n")
	if line == "" || len(line) > longestExcerpt {
		return ""
	}
	line = strings.ReplaceAll(strings.TrimSuffix(line, "\r"), "\t", " ")
	before := appendVisible(nil, fmt.Appendf(nil, "%.*s", e.Column-1, line))
	return "\n  " + Visible(line) + "\n  " + strings.Repeat(" ", displayWidth(before)) + "^"
}

// Error writes an error, which may hold users' text.
func (c *Console) Error(err error) {
	text := "error: " + Visible(err.Error())
	if failure, ok := errors.AsType[*Failure](err); ok {
		text += failure.excerpt()
	}
	c.Print(text)
}

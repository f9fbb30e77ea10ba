package output

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/schollz/progressbar/v3"

	"github.com/minisql/minisql/engine"
)

// Console runs statements, one at a time, and shows what comes of them.
// The engine may call Note and Progress from any goroutine.
type Console struct {
	Stdout, Stderr                     io.Writer
	StdoutIsTerminal, StderrIsTerminal bool

	Format   Format
	NoHeader bool
	// Summary asks for a line of rows, time and stripes after each statement.
	Summary bool
	// Stats asks for a line of JSON after each statement. With Remote it always has the key "requests".
	Stats, Remote bool
	// Pager is a shell command that shows a long result in the format Auto, or "".
	Pager string
	// Warehouse is the resolved root of the tables, in which paths are completed.
	Warehouse string

	stdout       sink
	file         *pendingFile // takes the place of stdout during ToFile
	formulaNoted bool

	mu       sync.Mutex // guards Stderr and all below
	bar      *progressbar.ProgressBar
	barIndex string
	held     *strings.Builder // messages that wait while a pager has the screen
}

// Run runs one statement and writes its rows. When it returns, the statement's work has stopped.
func (c *Console) Run(ctx context.Context, db *engine.DB, statement string) error {
	return c.RunWith(ctx, db, statement, nil)
}

// RunWith is Run with a value for each ? in the statement.
func (c *Console) RunWith(ctx context.Context, db *engine.DB, statement string, values []any) error {
	defer c.clearProgress()
	if c.file != nil {
		ctx = c.file.target.Watch(ctx)
	}
	rows, err := db.Query(ctx, statement, values...)
	if err != nil {
		return err
	}
	hasResult := len(rows.ColumnTypes()) > 0
	if hasResult {
		err = c.show(ctx, rows)
	}
	closeErr := rows.Close()
	if err == nil {
		err = closeErr
	}
	if errors.Is(err, errPagerLeft) {
		c.Note(errPagerLeft.Error())
		return nil
	}
	if err != nil {
		return err
	}
	if c.Summary {
		c.Print(summary(rows.Stats(), hasResult))
	}
	if c.Stats {
		c.Print(statsJSON(rows.Stats(), c.Remote))
	}
	return nil
}

// Print writes the program's own text, and a newline, to standard error.
func (c *Console) Print(text string) {
	c.clearProgress()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.held != nil {
		c.held.WriteString(text + "\n")
		return
	}
	_, _ = fmt.Fprintln(c.Stderr, text) // There is nowhere left to report a failure.
}

func (c *Console) holdMessages() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.held = new(strings.Builder)
}

func (c *Console) releaseMessages() {
	c.mu.Lock()
	defer c.mu.Unlock()
	_, _ = io.WriteString(c.Stderr, c.held.String())
	c.held = nil
}

// Note writes a warning, which may hold users' text.
func (c *Console) Note(message string) { c.Print("note: " + Visible(message)) }

func (c *Console) noteFormula() {
	if !c.formulaNoted {
		c.formulaNoted = true
		c.Note("text that a spreadsheet would run as a formula got a leading '; --format csv-raw keeps it as it is")
	}
}

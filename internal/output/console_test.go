package output

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/minisql/minisql/engine"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/sql/parse"
)

func TestErrorsPointIntoTheScript(t *testing.T) {
	failAt := func(statement string, line, column int) *Failure {
		at := strings.Index(statement, "oops")
		err := fault.Locate(fault.At(fault.Span{Start: at, End: at + 4}, fault.ErrSyntax, "bad"), statement)
		return &Failure{Statement: parse.Piece{Text: statement, Line: line, Column: column}, Err: err}
	}
	wrapped := failAt("oops", 4, 1)
	wrapped.Script, wrapped.Err = "a.sql", fmt.Errorf("index i: %w", wrapped.Err)
	for _, c := range []struct {
		err  error
		want string
	}{
		{failAt("SELECT oops", 3, 11), "line 3:18 at \"oops\": bad\n  SELECT oops\n         ^"},
		{failAt("SELECT\r\n\t'日\x1b', oops\r\nFROM t", 3, 11), "line 4:8 at \"oops\": bad\n   '日\\x1b', oops\n             ^"},
		{failAt("SELECT"+strings.Repeat(" ", 200)+"oops", 1, 1), `line 1:207 at "oops": bad`},
		{wrapped, "a.sql: index i: line 4:1 at \"oops\": bad\n  oops\n  ^"},
		{&Failure{Script: "a.sql", Statement: parse.Piece{Line: 7}, Err: errors.New("x\x1b[2J\ny")}, `a.sql: line 7: x\x1b[2J\ny`},
	} {
		var got strings.Builder
		(&Console{Stderr: &got}).Error(c.err)
		if want := "error: " + c.want + "\n"; got.String() != want {
			t.Errorf("got\n%swant\n%s", &got, want)
		}
	}
}

func TestCounterLines(t *testing.T) {
	s := engine.Stats{Files: 1, FilesOpened: 2, FilesUnindexed: 3, Stripes: 4000, StripesRead: 5, RowGroupsRead: 6,
		BytesRead: 7, Rows: 1, Elapsed: 2500 * time.Microsecond}
	remote := s
	remote.Requests = 9
	const start = `{"files":1,"files_opened":2,"files_unindexed":3,"stripes":4000,"stripes_read":5,"row_groups_read":6,"bytes_read":7,`
	for _, c := range [][2]string{
		{statsJSON(s, false), start + `"rows":1,"elapsed_ms":2.500}`},
		{statsJSON(s, true), start + `"requests":0,"rows":1,"elapsed_ms":2.500}`},
		{statsJSON(remote, false), start + `"requests":9,"rows":1,"elapsed_ms":2.500}`},
		{summary(s, true), "1 row in 2.5 ms, 5 of 4,000 stripes read"},
		{summary(engine.Stats{}, true), "0 rows in 0.0 ms"},
		{summary(engine.Stats{Elapsed: 1500 * time.Millisecond}, false), "OK in 1.50 s"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func TestProgressIsOnlyForTerminals(t *testing.T) {
	var screen strings.Builder
	c := &Console{Stderr: &screen}
	c.Progress(engine.Progress{Index: "by_id", Done: 1, Total: 2})
	if screen.Len() > 0 {
		t.Errorf("a pipe got %q", &screen)
	}
	c.StderrIsTerminal = true
	c.Progress(engine.Progress{Index: "by\x07id", Done: 1, Total: 2})
	c.Note("careful\x07")
	const erased = "\x1b[2K\r"
	if got := screen.String(); !strings.Contains(got, `indexing by\x07id`) || !strings.HasSuffix(got, erased+"note: careful\\x07\n") {
		t.Errorf("a terminal got %q", got)
	}
}

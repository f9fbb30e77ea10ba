package parse

import (
	"strings"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/base/memory"
)

// Piece is one statement of a script, from its first word to just before its semicolon.
type Piece struct {
	Text string
	// Line and Column are where it starts in the script, counted from 1.
	Line, Column int
}

// Splitter cuts a script into statements as its lines arrive. It drops blank statements and
// the comments between statements. The zero value is at the start of a script.
type Splitter struct {
	// MemoryLimit, unless it is 0, is that of the engine which will run the statements.
	MemoryLimit int64

	pending textBuffer
	start   Piece
	line    int
	opener  string // of the quote or comment that is still open
}

// Pending reports whether a statement or a comment has begun and not ended.
func (s *Splitter) Pending() bool { return s.pending.size > 0 || s.opener != "" }

// Line takes the next line, without its line ending, and returns the statements that it completes.
func (s *Splitter) Line(line string) (done []Piece, err error) {
	s.line++
	// own is where this line's part of the pending statement starts, or -1.
	own := -1
	if s.pending.size > 0 {
		s.pending.add("\n")
		own = 0
	}
	for at, column := 0, 1; at < len(line); {
		wasOpen := s.opener != ""
		length, significant := s.step(line[at:])
		switch {
		case significant && line[at] == ';':
			if own >= 0 {
				s.pending.add(line[own:at])
			}
			done, own = append(done, s.take()...), -1
		case own >= 0:
		case significant:
			s.start, own = Piece{Line: s.line, Column: column}, at
		case !wasOpen:
			s.start = Piece{Line: s.line, Column: column} // of a comment that may never be closed
		}
		column += utf8.RuneCountInString(line[at : at+length])
		at += length
		if own >= 0 {
			if err := s.CheckSize(s.pending.size + at - own); err != nil {
				return done, err
			}
		}
	}
	if own >= 0 {
		s.pending.add(line[own:])
	}
	return done, s.CheckSize(s.pending.size)
}

// CheckSize refuses a statement or a line of some bytes. Its text is held twice while it is put together.
func (s *Splitter) CheckSize(size int) error {
	switch {
	case size > MaxStatementSize:
		return ErrTooLong
	case s.MemoryLimit > 0 && size > memory.FreeBytes && int64(size) > s.MemoryLimit/4*3:
		return memory.Exceeded("the statement", s.MemoryLimit)
	default:
		return nil
	}
}

// step measures the start of line: a semicolon, other SQL, or something that can start no statement.
func (s *Splitter) step(line string) (length int, significant bool) {
	opener, text := s.opener, s.opener+line
	kind, length, problem := scan(text)
	switch problem {
	case openQuote:
		s.opener = text[:1]
	case openComment:
		s.opener = text[:2]
	default:
		s.opener = ""
	}
	if opener != "" || kind == tokenBlank {
		return length - len(opener), false
	}
	if line[0] == ';' {
		return length, true
	}
	// Key lists are long, so pass at once all that can start neither a quote, a comment nor a statement.
	if next := strings.IndexAny(line[length:], `;'"-/`); next >= 0 {
		return length + next, true
	}
	return len(line), true
}

// Finish returns the last statement, if it lacks its semicolon, and starts a new script.
func (s *Splitter) Finish() []Piece {
	if s.pending.size == 0 && s.opener != "" {
		// An open comment may have swallowed statements, so the parser gets to report it.
		s.pending.add("/*")
	}
	last := s.take()
	*s = Splitter{MemoryLimit: s.MemoryLimit}
	return last
}

func (s *Splitter) take() []Piece {
	if s.pending.size == 0 {
		return nil
	}
	s.start.Text = strings.TrimRightFunc(s.pending.join(), isSpace)
	s.pending = textBuffer{}
	return []Piece{s.start}
}

// textBuffer collects text in chunks, since one buffer would be copied each time it grew.
type textBuffer struct {
	chunks []string
	last   []byte
	size   int
}

func (t *textBuffer) add(text string) {
	const chunkSize = 64 << 10
	t.size += len(text)
	if len(t.last)+len(text) <= chunkSize {
		t.last = append(t.last, text...)
		return
	}
	t.flush()
	t.chunks = append(t.chunks, text)
}

func (t *textBuffer) flush() {
	if len(t.last) > 0 {
		t.chunks = append(t.chunks, string(t.last))
		t.last = t.last[:0]
	}
}

// join copies nothing if the text is one long line.
func (t *textBuffer) join() string {
	t.flush()
	return strings.Join(t.chunks, "")
}

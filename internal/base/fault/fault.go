// Package fault defines the errors that reach users: a kind to test for, a cause and a place.
package fault

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"
)

// The kinds of error. Package engine documents each one.
var (
	ErrSyntax      = errors.New("syntax error")
	ErrNotFound    = errors.New("not found")
	ErrExists      = errors.New("already exists")
	ErrUnsupported = errors.New("not supported")
	ErrInvalid     = errors.New("invalid statement")
	ErrValue       = errors.New("invalid value")
	ErrCorrupt     = errors.New("unreadable data")
	ErrChanged     = errors.New("file changed")
	ErrLimit       = errors.New("limit exceeded")
	ErrStorage     = errors.New("storage error")
	ErrInternal    = errors.New("internal error")
)

// Span is a range of bytes in a statement. The zero Span is no place.
type Span struct{ Start, End int }

// Error is a failure with its place: a word of the statement, a file, or both.
type Error struct {
	// Line and Column count from 1, Column in characters. They are 0 if the statement is not at fault.
	Line, Column int
	// Word is the statement's text at that place.
	Word string
	// Path is the file or folder at fault, if there is one.
	Path string

	kind  error
	cause error
	span  Span
}

func (e *Error) Error() string {
	text := e.cause.Error()
	if e.Path != "" {
		text = e.Path + ": " + text
	}
	if e.Line > 0 {
		place := fmt.Sprintf("line %d:%d", e.Line, e.Column)
		if e.Word != "" && !strings.Contains(text, `"`+strings.Trim(e.Word, `"`)+`"`) {
			place += ` at "` + e.Word + `"`
		}
		text = place + ": " + text
	}
	return text
}

// Unwrap returns the error's kind and its cause.
func (e *Error) Unwrap() []error { return []error{e.kind, e.cause} }

// New returns an error of the given kind that has no place yet.
func New(kind error, format string, args ...any) error {
	return At(Span{}, kind, format, args...)
}

// At returns an error of the given kind about a part of the statement.
func At(span Span, kind error, format string, args ...any) error {
	return &Error{kind: kind, cause: fmt.Errorf(format, args...), span: span}
}

// Place points err at span, unless it has a place already.
func Place(err error, span Span) error {
	e, ok := errors.AsType[*Error](err)
	if !ok || e.span != (Span{}) || e.Path != "" {
		return err
	}
	placed := *e
	placed.span = span
	return &placed
}

// Unplaced takes an error's span away, because that is in another text than the statement.
func Unplaced(err error) error {
	e, ok := errors.AsType[*Error](err)
	if !ok || e.span == (Span{}) {
		return err
	}
	bare := *e
	bare.span = Span{}
	return &bare
}

// SpanOf returns the place of an error, or the zero Span.
func SpanOf(err error) Span {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.span
	}
	return Span{}
}

// Moved points an error that has a span at another, and says where it was.
func Moved(err error, span Span, where string) error {
	e, ok := errors.AsType[*Error](err)
	if !ok {
		return err
	}
	moved := *e
	moved.span, moved.cause = span, fmt.Errorf("%s: %w", where, e.cause)
	return &moved
}

// InFile names the file that err is about, unless it has a place already.
// An error without a kind becomes ErrStorage.
func InFile(err error, path string) error {
	if err == nil {
		return nil
	}
	e, ok := errors.AsType[*Error](err)
	if !ok {
		return &Error{kind: ErrStorage, cause: err, Path: path}
	}
	if e.Path != "" || e.span != (Span{}) {
		return err
	}
	named := *e
	named.Path = path
	return &named
}

// Locate turns the span of err into a line, a column and a word of statement.
func Locate(err error, statement string) error {
	e, ok := errors.AsType[*Error](err)
	if !ok || e.span == (Span{}) || e.Line > 0 || e.span.End > len(statement) {
		return err
	}
	located := *e
	before := statement[:e.span.Start]
	located.Line = strings.Count(before, "\n") + 1
	located.Column = utf8.RuneCountInString(before[strings.LastIndexByte(before, '\n')+1:]) + 1
	located.Word = Shorten(statement[e.span.Start:e.span.End])
	return &located
}

// Shorten cuts a user's text to a length that suits a message.
func Shorten(text string) string {
	const most = 60
	if short := fmt.Sprintf("%.*s", most, text); len(short) < len(text) {
		return short + "…"
	}
	return text
}

// Counted returns a number with a noun in the right form, for a message.
func Counted[T int | int64](n T, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Listed joins items as a sentence does: "a, b and c", if the conjunction is "and".
func Listed(items []string, conjunction string) string {
	last := len(items) - 1
	if last < 1 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
}

// Recover, when deferred, turns a panic into an ErrInternal in *err.
func Recover(err *error) {
	if cause := recover(); cause != nil {
		*err = New(ErrInternal, "internal error, please report it: %v", cause)
	}
}

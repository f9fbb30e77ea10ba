package keylist

import (
	"context"
	"errors"
	"io"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/format"
)

// noSeparator is the separator of a list with one value a line.
const noSeparator = ""

// field is a cell as it is written, less the quotes of RFC 4180.
type field struct {
	text   string
	quoted bool
}

// record is a row as it is written.
type record struct {
	line   int
	fields []field
}

// recordReader splits a list into records. encoding/csv would not tell which cells have quotes, and would drop a CR inside them.
type recordReader struct {
	lines     *lineReader
	separator string
	fields    []field
	// rest is what is left of the current line.
	rest string
}

// openRecords starts at a line, counted from 1.
func openRecords(ctx context.Context, content format.Content, separator string, firstLine int) (*recordReader, error) {
	lines, err := openLines(ctx, content)
	if err != nil {
		return nil, err
	}
	lines.skipped = firstLine - 1
	return &recordReader{lines: lines, separator: separator}, nil
}

func (r *recordReader) close() { _ = r.lines.source.Close() }

// next returns a record that is valid until the next call, or io.EOF.
func (r *recordReader) next() (_ record, err error) {
	r.lines.startRow()
	if r.rest, err = r.lines.next(); err != nil {
		return record{}, err
	}
	r.fields = r.fields[:0]
	if r.separator == noSeparator {
		r.fields = append(r.fields, field{text: r.rest})
		return record{r.lines.rowLine, r.fields}, nil
	}
	for more := true; more; {
		f, err := r.nextField()
		if err != nil {
			return record{}, err
		}
		r.fields = append(r.fields, f)
		r.rest, more = strings.CutPrefix(r.rest, r.separator)
	}
	return record{r.lines.rowLine, r.fields}, nil
}

// nextField reads up to the next separator or the end of the row.
func (r *recordReader) nextField() (field, error) {
	text := r.peekCell()
	before, _, hasQuote := strings.Cut(text, `"`)
	if !hasQuote || isTextFormula(trimmed(text)) {
		r.rest = r.rest[len(text):]
		return field{text: text}, nil
	}
	if trimmed(before) != "" {
		return field{}, r.misplacedQuote()
	}
	r.rest = r.rest[len(before)+1:]
	text, err := r.throughClosingQuote()
	if err != nil {
		return field{}, err
	}
	after := r.peekCell()
	if trimmed(after) != "" {
		return field{}, r.misplacedQuote()
	}
	r.rest = r.rest[len(after):]
	return field{text, true}, nil
}

func (r *recordReader) peekCell() string {
	cell, _, _ := strings.Cut(r.rest, r.separator)
	return cell
}

func (r *recordReader) throughClosingQuote() (_ string, err error) {
	var text strings.Builder
	for {
		part, rest, hasQuote := strings.Cut(r.rest, `"`)
		text.WriteString(part)
		switch {
		case strings.HasPrefix(rest, `"`):
			text.WriteByte('"')
			r.rest = rest[1:]
		case hasQuote:
			r.rest = rest
			return text.String(), nil
		default:
			text.WriteString(r.lines.ending)
			r.rest, err = r.lines.next()
		}
		if errors.Is(err, io.EOF) {
			return "", r.misplacedQuote()
		}
		if err != nil {
			return "", err
		}
	}
}

func (r *recordReader) misplacedQuote() error {
	return fault.New(fault.ErrCorrupt, `line %d: a quote is out of place or not closed; a cell with one is written like "5"" disk"`, r.lines.rowLine)
}

func trimmed(text string) string { return strings.TrimFunc(text, isBlank) }

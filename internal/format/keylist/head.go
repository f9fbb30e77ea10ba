package keylist

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/lazy"
	"github.com/minisql/minisql/internal/format"
)

// sampleRows are those in which the separator and the header are looked for.
const sampleRows = 100

// Head is the first rows of a list, as each separator that it may have splits them.
type Head struct {
	name    string
	content format.Content
	samples []sample
}

type sample struct {
	dialect
	// firstLine is the one after any line that names the separator.
	firstLine int
	rows      []Row
}

var usualSeparators = map[string]string{".csv": ",", ".tsv": "\t"}

// separatorLine is how a file tells Excel its separator. Saving it again can quote or pad the line.
var separatorLine = lazy.Regexp(`^\s*"?(?i:sep)=([\t,;|])"?[\t,; ]*$`)

// ReadHead reads the start of a list. One whose name ends in neither .csv nor .tsv has one value a line.
func ReadHead(ctx context.Context, name string, content format.Content) (*Head, error) {
	h := &Head{name: name, content: content}
	if h.usualSeparator() == noSeparator {
		return h, nil
	}
	if err := h.takeSamples(ctx, noSeparator); err != nil {
		return nil, fault.InFile(err, name)
	}
	return h, nil
}

// takeSamples tries each separator, unless one is given.
func (h *Head) takeSamples(ctx context.Context, given string) error {
	separators, firstLine, err := h.separators(ctx)
	if err != nil {
		return err
	}
	if given != noSeparator {
		separators = []string{given}
	}
	for _, separator := range separators {
		s, err := h.sample(ctx, separator, firstLine)
		if err != nil {
			return err
		}
		h.samples = append(h.samples, s)
	}
	return nil
}

func (h *Head) usualSeparator() string { return usualSeparators[extensionOf(h.name)] }

// separators returns the one that the first line names, or else all, from the least likely to be a part of a cell.
func (h *Head) separators(ctx context.Context) (separators []string, firstLine int, err error) {
	records, err := openRecords(ctx, h.content, noSeparator, 1)
	if err != nil {
		return nil, 0, err
	}
	defer records.close()
	first, err := records.next()
	for err == nil && trimmed(first.fields[0].text) == "" {
		first, err = records.next()
	}
	if err == nil {
		if named := separatorLine().FindStringSubmatch(first.fields[0].text); named != nil {
			return named[1:], first.line + 1, nil
		}
	}
	return []string{"\t", ";", ","}, 1, unlessEndOfSample(err)
}

// unlessEndOfSample drops the end of the list, and a flaw, which may be due to the separator and otherwise comes up again.
func unlessEndOfSample(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, fault.ErrCorrupt) || errors.Is(err, fault.ErrLimit) {
		return nil
	}
	return err
}

func (h *Head) sample(ctx context.Context, separator string, firstLine int) (sample, error) {
	s := sample{dialect: dialect{separator: separator, isExport: true}, firstLine: firstLine}
	records, err := h.firstRecords(ctx, &s)
	for _, r := range records {
		if row, _ := s.rowOf(r, nil); len(row.cells) > 0 {
			s.rows = append(s.rows, row)
		}
	}
	return s, unlessEndOfSample(err)
}

// firstRecords leaves out the empty ones, and finds out whether the sample is of an export.
func (h *Head) firstRecords(ctx context.Context, s *sample) (first []record, err error) {
	records, err := openRecords(ctx, h.content, s.separator, s.firstLine)
	if err != nil {
		return nil, err
	}
	defer records.close()
	for size := 0; len(first) < sampleRows && size < 2*maxRowSize; {
		r, err := records.next()
		if err != nil {
			return first, err
		}
		s.isExport = s.isExport && records.lines.ending == "\n" && r.isAsExported()
		if row, _ := s.rowOf(r, nil); len(row.cells) > 0 {
			first = append(first, record{r.line, slices.Clone(r.fields)})
			size += records.lines.rowSize
		}
	}
	return first, nil
}

// best returns the list under the separator that suits it, of those for which find gives a layout. It may be nil.
func (h *Head) best(find func(sample) *layout) *List {
	usual := h.usualSeparator()
	var best *layout
	for _, s := range h.samples {
		l := find(s)
		if l == nil {
			continue
		}
		// In a .tsv of one column, a comma further down is only a comma.
		isPlausible := s.separator == usual || usual == "," || l.titles == 0 || isSplit(s.rows[0]) || l.Certainty == Certain
		if best == nil || isPlausible && l.fit() > best.fit() || s.separator == usual && best.fit() == 0 {
			best = l
		}
	}
	if best == nil {
		return nil
	}
	return h.list(*best)
}

func isSplit(row Row) bool { return row.fields > 1 }

// fit says how well the separator suits the list. It is 0 if the header does not have it, or there is no layout.
func (l *layout) fit() int {
	if l == nil || len(l.rows) == 0 || !isSplit(l.rows[l.titles]) {
		return 0
	}
	fit := 1
	for _, row := range l.rows[l.titles:] {
		if len(l.rows[l.titles].cells) > 1 && isSplit(row) {
			fit++
		}
	}
	return fit
}

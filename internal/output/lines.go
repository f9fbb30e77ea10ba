package output

import (
	"bytes"
	"slices"

	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/format/keylist"
)

// A dialect is a format with a line for each row. It is for one goroutine.
type dialect interface {
	frame(columns []column) frame
	// treatment looks at many values of a column at once, since most need no escape.
	treatment(column column, texts *cells) treatment
	appendEscaped(dst []byte, class class, text []byte) []byte
}

type treatment uint8

const (
	asIs    treatment = iota
	quoted            // between double quotes, and otherwise as it is
	escaped           // by appendEscaped
)

// frame is the text around the values of a line.
type frame struct {
	leads     []string // what comes before each value
	null, end string
}

func delimited(columns []column, separator, null string) frame {
	leads := slices.Repeat([]string{separator}, len(columns))
	leads[0] = ""
	return frame{leads: leads, null: null, end: "\n"}
}

// size returns the most bytes that the frame adds to a line.
func (f frame) size() int {
	size := len(f.end)
	for _, lead := range f.leads {
		size += len(lead) + max(len(f.null), len(`""`))
	}
	return size
}

func newDialect(to *sink) dialect {
	switch {
	case to.format == JSONL:
		return jsonLines{}
	case to.format == TSV && !to.isFile:
		return &tsv{terminal: to.terminal}
	case to.format == TSV:
		// Neither a spreadsheet nor a key list knows escapes: there, CORP\nancy is one line.
		return &csv{separator: "\t", defuses: true}
	default:
		return &csv{separator: ",", terminal: to.terminal, defuses: to.format == CSV}
	}
}

// hasAnyOf searches once for each byte, which vector instructions make faster than one pass with a table.
func hasAnyOf(text []byte, sought string) bool {
	for i := range len(sought) {
		if bytes.IndexByte(text, sought[i]) >= 0 {
			return true
		}
	}
	return false
}

// cells is the text of some rows of a column.
type cells struct {
	data    []byte
	offsets []int  // row i is data[offsets[i]:offsets[i+1]]
	nulls   []bool // empty, or a flag for each row
	quotes  int    // 1 if each text goes between quotes, else 0
}

func (c *cells) len() int            { return len(c.offsets) - 1 }
func (c *cells) at(row int) []byte   { return c.data[c.offsets[row]:c.offsets[row+1]] }
func (c *cells) all() []byte         { return c.data[c.offsets[0]:c.offsets[c.len()]] }
func (c *cells) isNull(row int) bool { return row < len(c.nulls) && c.nulls[row] }

// lineEncoder makes the text of one column after another, and then joins them to lines. It is for one goroutine.
type lineEncoder struct {
	dialect
	columns []column
	around  frame
	leads   [][]byte // those of around, with room for put
	// marksEmptyRows keeps a key list from skipping a row that has no text.
	marksEmptyRows bool

	cells   []cells
	texts   []byte // of all columns whose vectors do not hold them already
	offsets []int
}

func newLineEncoder(to *sink, columns []column) *lineEncoder {
	e := &lineEncoder{dialect: newDialect(to), columns: columns, cells: make([]cells, len(columns))}
	e.around = e.frame(columns)
	e.marksEmptyRows = to.isFile && (to.format == CSV || to.format == TSV)
	for _, lead := range e.around.leads {
		e.leads = append(e.leads, append(make([]byte, 0, len(lead)+shortText), lead...))
	}
	return e
}

func (e *lineEncoder) appendHeader(dst []byte) []byte {
	for i, column := range e.columns {
		dst = e.appendEscaped(append(dst, e.leads[i]...), textClass, []byte(column.name))
	}
	return append(dst, e.around.end...)
}

// hasDefused reports whether a formula was changed.
func (e *lineEncoder) hasDefused() bool {
	c, isCSV := e.dialect.(*csv)
	return isCSV && c.defused
}

// appendLines appends rows from to to-1.
func (e *lineEncoder) appendLines(dst []byte, b *vector.Batch, from, to int) []byte {
	rows := to - from
	e.texts = e.texts[:0]
	e.offsets = vector.Resize(e.offsets, len(e.columns)*(rows+1))
	size := rows * e.around.size()
	for i, column := range e.columns {
		texts, offsets := &e.cells[i], e.offsets[i*(rows+1):][:rows+1]
		*texts = e.textsOf(b.Columns[i], from, offsets)
		switch e.treatment(column, texts) {
		case quoted:
			texts.quotes = 1
		case escaped:
			e.escape(texts, column.class, offsets)
		}
		size += len(texts.all())
	}
	if e.marksEmptyRows && e.hasEmptyRow(rows) {
		e.markEmptyRows()
		size += rows * len(keylist.Null)
	}
	dst = slices.Grow(dst, size+shortText)
	dst = dst[:e.join(dst[:cap(dst)], len(dst), rows)]
	clear(e.cells) // They may point into the batch.
	return dst
}

func (e *lineEncoder) textsOf(v *vector.Vector, from int, offsets []int) (texts cells) {
	rows := len(offsets) - 1
	if len(v.Nulls) > 0 {
		texts.nulls = v.Nulls[from : from+rows]
	}
	if v.Type.IsText() && v.Dict == nil {
		texts.data, texts.offsets = v.Data, v.Offsets[from:from+rows+1]
		return texts
	}
	offsets[0] = len(e.texts)
	e.texts = v.AppendTexts(e.texts, offsets[1:], from)
	texts.data, texts.offsets = e.texts, offsets
	return texts
}

// escape replaces texts. Their new offsets may be where the old ones are.
func (e *lineEncoder) escape(texts *cells, class class, offsets []int) {
	for row := range texts.len() {
		text := texts.at(row)
		offsets[row] = len(e.texts)
		if !texts.isNull(row) {
			e.texts = e.appendEscaped(e.texts, class, text)
		}
	}
	offsets[texts.len()] = len(e.texts)
	texts.data, texts.offsets = e.texts, offsets
}

func (e *lineEncoder) hasEmptyRow(rows int) bool {
	for row := range rows {
		if e.markOf(row) != "" {
			return true
		}
	}
	return false
}

// markOf returns what stands in the first cell of a row that would look empty, or else "".
func (e *lineEncoder) markOf(row int) string {
	for i := range e.cells {
		switch c := &e.cells[i]; {
		case c.isNull(row):
		case len(e.cells) == 1 && string(c.at(row)) == `""`:
			return keylist.EmptyText
		default:
			return ""
		}
	}
	return keylist.Null
}

func (e *lineEncoder) markEmptyRows() {
	first := &e.cells[0]
	marked := cells{offsets: make([]int, 1, len(first.offsets))}
	for row := range first.len() {
		if mark := e.markOf(row); mark != "" || first.isNull(row) {
			marked.data = append(marked.data, mark...)
		} else {
			marked.data = append(marked.data, first.at(row)...)
		}
		marked.offsets = append(marked.offsets, len(marked.data))
	}
	*first = marked
}

// join writes the lines from a place in room, and returns their end.
func (e *lineEncoder) join(room []byte, at, rows int) int {
	columns, leads := e.cells, e.leads[:len(e.cells)]
	for row := range rows {
		for i := range columns {
			texts := &columns[i]
			at = put(room, at, leads[i])
			if texts.isNull(row) {
				at += copy(room[at:], e.around.null)
				continue
			}
			room[at] = '"'
			at = put(room, at+texts.quotes, texts.at(row))
			room[at] = '"'
			at += texts.quotes
		}
		at += copy(room[at:], e.around.end)
	}
	return at
}

// shortText is the length up to which it is faster to copy too much than to call memmove.
const shortText = 32

// put copies text to a place in room, and returns its end. It may overwrite shortText bytes after that.
func put(room []byte, at int, text []byte) int {
	if len(text) > shortText || cap(text) < shortText {
		return at + copy(room[at:], text)
	}
	block := [shortText]byte(text[:shortText])
	*(*[shortText]byte)(room[at : at+shortText]) = block
	return at + len(text)
}

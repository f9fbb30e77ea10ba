package keylist

import (
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
)

// Row is a row that is not empty.
type Row struct {
	Line int

	// cells end with the last that is not NULL, unless all are.
	cells []cell
	// fields is how many cells were written, with the empty ones at its end.
	fields int
}

// cell is NULL unless it is filled.
type cell struct {
	text   string
	filled bool
}

func (r Row) cell(position int) cell {
	if position >= len(r.cells) {
		return cell{}
	}
	return r.cells[position]
}

// String returns the start of the row, for a message.
func (r Row) String() string {
	texts := make([]string, len(r.cells))
	for i, c := range r.cells {
		texts[i] = c.text
	}
	return fault.Shorten(strings.Join(texts, ", "))
}

// dialect says how the records of a list become rows.
type dialect struct {
	separator string
	// isExport says that the list is written just as minisql writes one, where quotes keep blanks and make empty text.
	// Other programs quote every cell, or one that was pasted with a line end after it.
	isExport bool
}

// rowOf returns a row without cells for an empty record. It appends them to room.
func (d dialect) rowOf(r record, room []cell) (Row, error) {
	row := Row{Line: r.line, cells: room, fields: len(r.fields)}
	if d.separator == noSeparator {
		value, err := valueOnLine(r.fields[0].text, r.line)
		if value != "" {
			row.cells = append(row.cells, cell{value, true})
		}
		return row, err
	}
	if r.isEmptyRowOfPython() {
		return row, nil
	}
	width := 0
	for i, f := range r.fields {
		c := d.cellOf(f)
		row.cells = append(row.cells, c)
		if c.filled {
			width = i + 1
		}
	}
	if width == 0 && slices.ContainsFunc(r.fields, field.spellsNull) {
		width = 1
	}
	row.cells = row.cells[:width]
	return row, nil
}

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func (d dialect) cellOf(f field) cell {
	text := f.text
	if !f.quoted || !d.isExport {
		text = trimmed(text)
		if text == "" || f.spellsNull() {
			return cell{}
		}
	}
	if f.quoted && !d.isExport {
		text = lineEnds.Replace(text)
	}
	switch {
	case strings.HasPrefix(text, "'") && marksText([]byte(text)):
		text = text[1:]
	case isTextFormula(text):
		text = text[len(`="`) : len(text)-len(`"`)]
	}
	return cell{text, text != "" || d.isExport}
}

func (f field) spellsNull() bool { return !f.quoted && f.text == Null }

// isAsExported reports whether a record has quotes just where an export does.
func (r record) isAsExported() bool {
	isEmpty := true
	for _, f := range r.fields {
		if !f.quoted && f.text == "" {
			continue
		}
		isEmpty = false
		if f.quoted != NeedsQuotes([]byte(f.text)) && !f.spellsNull() {
			return false
		}
	}
	return !isEmpty && !r.isEmptyRowOfPython()
}

func (r record) isEmptyRowOfPython() bool {
	return len(r.fields) == 1 && r.fields[0] == field{quoted: true}
}

package output

import "database/sql"

// tsv writes tab-separated lines, as PostgreSQL's COPY and ClickHouse read them.
type tsv struct {
	columns  []column
	header   bool
	terminal bool // other control characters are escaped too
	scratch  []byte
}

var tsvEscapes = [256]byte{'\t': 't', '\n': 'n', '\r': 'r', '\\': '\\'}

func (t *tsv) begin(dst []byte) []byte {
	if !t.header {
		return dst
	}
	for _, c := range t.columns {
		dst = append(t.appendText(dst, []byte(c.name)), '\t')
	}
	return endLine(dst)
}

func (t *tsv) row(dst []byte, cells []sql.RawBytes) []byte {
	for i, cell := range cells {
		switch {
		case cell == nil:
			dst = append(dst, `\N`...)
		case t.columns[i].isFree():
			dst = t.appendText(dst, cell)
		default:
			dst = append(dst, cell...)
		}
		dst = append(dst, '\t')
	}
	return endLine(dst)
}

func (t *tsv) end(dst []byte, _ bool) []byte { return dst }

func (t *tsv) appendText(dst, text []byte) []byte {
	if t.terminal {
		t.scratch = appendTSV(t.scratch[:0], text)
		return appendVisible(dst, t.scratch)
	}
	return appendTSV(dst, text)
}

func appendTSV(dst, text []byte) []byte {
	copied := 0
	for i, c := range text {
		if escape := tsvEscapes[c]; escape != 0 {
			dst = append(append(dst, text[copied:i]...), '\\', escape)
			copied = i + 1
		}
	}
	return append(dst, text[copied:]...)
}

// endLine turns the separator after a line's last cell into a newline.
func endLine(dst []byte) []byte {
	dst[len(dst)-1] = '\n'
	return dst
}

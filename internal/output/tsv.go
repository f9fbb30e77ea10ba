package output

// tsv writes tab-separated lines to standard output, as PostgreSQL's COPY and ClickHouse read them.
type tsv struct {
	terminal bool // other control characters are escaped too
	scratch  []byte
}

const tsvEscaped = "\t\n\r\\"

var tsvEscapes = [256]byte{'\t': 't', '\n': 'n', '\r': 'r', '\\': '\\'}

func (t *tsv) frame(columns []column) frame { return delimited(columns, "\t", `\N`) }

func (t *tsv) treatment(column column, texts *cells) treatment {
	if column.isFree() && (t.terminal || hasAnyOf(texts.all(), tsvEscaped)) {
		return escaped
	}
	return asIs
}

func (t *tsv) appendEscaped(dst []byte, _ class, text []byte) []byte {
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

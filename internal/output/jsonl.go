package output

import (
	"database/sql"
	"strconv"

	"github.com/minisql/minisql/internal/jsontext"
)

// jsonLines writes an object a row.
type jsonLines struct {
	columns []column
	keys    [][]byte // all that comes before each value, such as ,"id":
}

func newJSONLines(columns []column) *jsonLines {
	j := &jsonLines{columns: columns}
	opener := byte('{')
	for _, name := range uniqueNames(columns) {
		j.keys = append(j.keys, append(jsontext.AppendString([]byte{opener}, []byte(name)), ':'))
		opener = ','
	}
	return j
}

// uniqueNames gives a repeated name the first of the suffixes _2, _3, … that no column has.
func uniqueNames(columns []column) []string {
	taken := make(map[string]bool, len(columns))
	for _, c := range columns {
		taken[c.name] = true
	}
	names, lastSuffix := make([]string, len(columns)), make(map[string]int, len(columns))
	for i, c := range columns {
		name, suffix := c.name, lastSuffix[c.name]
		for suffix > 0 && taken[name] {
			suffix++
			name = c.name + "_" + strconv.Itoa(suffix)
		}
		names[i], taken[name], lastSuffix[c.name] = name, true, max(suffix, 1)
	}
	return names
}

func (j *jsonLines) begin(dst []byte) []byte { return dst }

func (j *jsonLines) row(dst []byte, cells []sql.RawBytes) []byte {
	for i, cell := range cells {
		dst = append(dst, j.keys[i]...)
		switch class := j.columns[i].class; {
		case cell == nil:
			dst = append(dst, "null"...)
		case class == textClass:
			dst = jsontext.AppendString(dst, cell)
		case class == plainClass, class == numberClass && !isFinite(cell):
			dst = append(append(append(dst, '"'), cell...), '"')
		default:
			dst = append(dst, cell...)
		}
	}
	return append(dst, '}', '\n')
}

func (j *jsonLines) end(dst []byte, _ bool) []byte { return dst }

// isFinite tells a number from NaN, Infinity and -Infinity, which end in a letter.
func isFinite(number []byte) bool { return number[len(number)-1] <= '9' }

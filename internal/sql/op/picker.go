package op

import (
	"slices"

	"github.com/minisql/minisql/internal/data/vector"
)

// noRow, in a list of rows, stands for one of NULLs.
const noRow = -1

// rowPicker is Vector.Take for rows that may be noRow.
type rowPicker struct {
	present []int32
	gaps    []bool // empty if all are present
	buffer  []int32
}

// choose sets the rows, which must not change while they are taken.
func (p *rowPicker) choose(rows []int32) {
	p.present, p.gaps = rows, p.gaps[:0]
	if !slices.Contains(rows, noRow) {
		return
	}
	p.buffer = p.buffer[:0]
	for _, row := range rows {
		p.gaps = append(p.gaps, row == noRow)
		if row != noRow {
			p.buffer = append(p.buffer, row)
		}
	}
	p.present = p.buffer
}

func (p *rowPicker) take(v, source *vector.Vector) {
	v.Take(source, p.present)
	if len(p.gaps) > 0 {
		v.Spread(0, p.gaps)
	}
}

// Package substring finds needles in bytes: one with vector instructions, or very many in one pass.
package substring

// EachRowWith visits the rows of a text vector's data in which a needle, which is not empty, starts.
func EachRowWith(needle, data []byte, offsets []int, visit func(row int)) {
	EachRowWhere(func(text []byte) int { return Index(text, needle) }, data, offsets, visit)
}

// EachRowWhere is EachRowWith for any search, which returns a position or -1.
func EachRowWhere(index func(text []byte) int, data []byte, offsets []int, visit func(row int)) {
	data = data[:offsets[len(offsets)-1]]
	for row := 0; row < len(offsets)-1; row++ {
		at := index(data[offsets[row]:])
		if at < 0 {
			return
		}
		for at += offsets[row]; offsets[row+1] <= at; {
			row++
		}
		visit(row)
	}
}

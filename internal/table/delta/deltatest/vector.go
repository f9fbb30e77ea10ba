package deltatest

import (
	"encoding/binary"
	"fmt"

	"github.com/minisql/minisql/internal/table/deletionvector/vectortest"
)

// Inline returns the descriptor of a deletion vector that the log holds.
func Inline(positions ...uint64) Object {
	bitmap := vectortest.Bitmap(positions...)
	return Object{"storageType": "i", "pathOrInlineDv": encodeZ85(bitmap), "sizeInBytes": len(bitmap), "cardinality": len(positions)}
}

// Vector stores a deletion vector in a file of its own, and returns its descriptor and that file's path.
func (t *Table) Vector(positions ...uint64) (descriptor Object, path string) {
	id := binary.BigEndian.AppendUint64(make([]byte, 8), uint64(t.Next))
	path = fmt.Sprintf("ab/deletion_vector_00000000-0000-0000-0000-%012x.bin", t.Next)
	bitmap := vectortest.Bitmap(positions...)
	t.Put(path, append([]byte{1}, vectortest.Framed(bitmap)...))
	return Object{"storageType": "u", "pathOrInlineDv": "ab" + encodeZ85(id), "offset": 1, "sizeInBytes": len(bitmap), "cardinality": len(positions)}, path
}

func encodeZ85(data []byte) (text string) {
	const digits = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#"
	for at := 0; at < len(data); at += 4 {
		var padded [4]byte
		copy(padded[:], data[at:])
		word := binary.BigEndian.Uint32(padded[:])
		for unit := uint32(85 * 85 * 85 * 85); unit > 0; unit /= 85 {
			text += string(digits[word/unit%85])
		}
	}
	return text
}

package orc

import (
	"fmt"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/data/types"
)

// writer is the program that wrote a file, which decides how far its statistics and Bloom filters can be trusted.
type writer struct {
	id, version uint64
	software    string
	// signedByTrino is set if Trino or Presto left its release in the file's metadata.
	// They do so even when they pose as the Java writer, for the sake of old Hive.
	signedByTrino bool
}

const (
	writerJava   = 0
	writerCpp    = 1
	writerPresto = 2
	writerTrino  = 4
)

func (w *writer) noteMetadata(item []byte) {
	const itemName = 1
	switch string(nth(item, itemName, 0)) {
	case "trino.writer.version", "presto.writer.version":
		w.signedByTrino = true
	}
}

func (w writer) isTrinoOrPresto() bool { return w.id == writerTrino || w.id == writerPresto }

// roundsFrom returns the least fraction, in nanoseconds, for which the writer stores a time before 1970
// with the second after its own. Writers divide a count of some unit, which rounds towards zero.
func (w writer) roundsFrom(t *types.Type) int64 {
	const microsecond, millisecond = 1e3, 1e6
	posesAsJava := w.signedByTrino && w.id == writerJava && w.version <= 4
	if (w.isTrinoOrPresto() || posesAsJava) && !t.Instant {
		return microsecond
	}
	return millisecond
}

// hasSoundStatistics is false for a writer whose faults we do not know.
func (w writer) hasSoundStatistics() bool {
	const firstVersionOfOthers = 6
	switch w.id {
	case writerJava:
		return w.version > 0
	case writerCpp, writerPresto, writerTrino:
		return w.version >= firstVersionOfOthers
	default:
		return false
	}
}

func (w writer) hasSoundRanges(c *Column) bool {
	switch {
	case c.Type.Kind == types.Decimal:
		return w.hasSoundDecimalRanges(c.Type)
	case c.Type.Kind == types.Timestamp && !c.Micros:
		return w.hasSoundTimestampRanges()
	default:
		return true
	}
}

// Java's version 6 got the range of short decimals wrong; before version 4 it mishandled their NULLs.
func (w writer) hasSoundDecimalRanges(t *types.Type) bool {
	return w.id != writerJava || w.version >= 4 && (w.version != 6 || t.Precision > 18)
}

func (w writer) hasSoundTimestampRanges() bool {
	if w.id != writerCpp {
		return w.version >= 6 && (w.id == writerJava || w.id == writerTrino)
	}
	// C++ 1.7.0 to 1.7.4 ignored the writer's zone, and the first of them did not name themselves.
	release, _, _ := strings.Cut(w.software, "-")
	patch, is17 := strings.CutPrefix(release, "1.7.")
	return release != "" && (!is17 || len(patch) > 1 || patch >= "5")
}

// hasSoundFilters reports whether the writer's Bloom filters have the hash of each value of a type, as we read it.
// Those of char, decimal and timestamp never count, since the padding, the text and the zone depend on the writer.
// isUTF8 tells the later form of the stream from the first.
func (w writer) hasSoundFilters(t *types.Type, isUTF8 bool) bool {
	isJava := w.id == writerJava
	if !isJava && (!isUTF8 || w.id != writerTrino && !w.isCppWithSoundHashes()) {
		return false
	}
	switch t.Kind {
	case types.SmallInt, types.Integer, types.BigInt, types.Date, types.Double:
		return true
	case types.TinyInt, types.Real:
		// C++ hashes a batch of tinyints after packing it in place, and a real before rounding it.
		return w.id != writerCpp
	case types.Varchar, types.Binary:
		// In the first form, other versions hash text in the machine's own character set.
		return isUTF8 || w.version == 3 || w.version == 4
	default:
		return false
	}
}

// isCppWithSoundHashes is false for the releases that shifted integers without sign, and those that give no name.
func (w writer) isCppWithSoundHashes() bool {
	release := make([]int, 3)
	if _, err := fmt.Sscanf(w.software, "%d.%d.%d", &release[0], &release[1], &release[2]); err != nil {
		return false
	}
	return w.id == writerCpp && slices.Compare(release, []int{1, 6, 12}) >= 0 && !slices.Equal(release, []int{1, 7, 0})
}

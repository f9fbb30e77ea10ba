package format

import (
	"io"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
)

// endSize is enough for most tails, so that one read serves to tell the format and to parse them.
const endSize = 16 << 10

// ReadEnd makes the read with which ReadTail begins.
func ReadEnd(file File, size int64) ([]byte, error) {
	end := make([]byte, min(size, endSize))
	return end, file.ReadAt(end, size-int64(len(end)))
}

// ReadTail reads the tail of a data file of any format.
func ReadTail(file File, size int64) (*Tail, error) {
	end, err := ReadEnd(file, size)
	if err != nil {
		return nil, err
	}
	file = withPart{File: file, part: end, offset: size - int64(len(end))}
	if f := endingIn(end[max(0, len(end)-MagicSize):]); f != nil {
		return f.ReadTail(file, size)
	}
	// The file may be cut short, which its own reader explains best, or be of a version without a magic at its end.
	start := make([]byte, min(size, MagicSize))
	if err := file.ReadAt(start, 0); err != nil {
		return nil, err
	}
	if f := beginningWith(start); f != nil && size >= MagicSize {
		return f.ReadTail(withPart{File: file, part: start}, size)
	}
	return nil, ErrUnknown()
}

// ErrUnknown returns the error for a data file of no format that we read.
func ErrUnknown() error {
	var nouns []string
	for _, f := range columnar {
		nouns = append(nouns, f.Noun())
	}
	return fault.New(fault.ErrCorrupt, "not %s; text needs a name such as .json, .csv or .log, or a format in CREATE TABLE", strings.Join(nouns, ", nor "))
}

func endingIn(last []byte) Columnar {
	for _, f := range columnar {
		if len(last) == MagicSize && f.IsEnd(last) {
			return f
		}
	}
	return nil
}

func beginningWith(start []byte) Columnar {
	return withMagic(func(magic string) bool { return strings.HasPrefix(string(start), magic) })
}

func withMagic(matches func(magic string) bool) Columnar {
	for _, f := range columnar {
		if slices.ContainsFunc(f.Magics(), matches) {
			return f
		}
	}
	return nil
}

// IsDataStart reports whether the first MagicSize bytes of a file are those of a data file.
func IsDataStart(start []byte) bool { return beginningWith(start) != nil }

// IsColumnar reports whether a file both begins and ends as those of one Columnar format do.
func IsColumnar(file File, size int64) (bool, error) {
	if size < 2*MagicSize {
		return false, nil
	}
	start, last := make([]byte, MagicSize), make([]byte, MagicSize)
	if err := file.ReadAt(start, 0); err != nil || !IsDataStart(start) {
		return false, err
	}
	err := file.ReadAt(last, size-MagicSize)
	return endingIn(last) == beginningWith(start), err
}

// IsUnfinished is true of a file that begins as a data file does, but lacks the magic that its writer puts last.
func IsUnfinished(file io.ReaderAt, size int64) bool {
	start := make([]byte, min(size, MagicSize))
	if _, err := file.ReadAt(start, 0); err != nil {
		return false
	}
	if size < MagicSize {
		return withMagic(func(magic string) bool { return strings.HasPrefix(magic, string(start)) }) != nil
	}
	if !IsDataStart(start) {
		return false
	}
	last := make([]byte, MagicSize)
	if _, err := file.ReadAt(last, size-MagicSize); err != nil {
		return false
	}
	return size == MagicSize || endingIn(last) == nil
}

// withPart is a file of which a part has been read.
type withPart struct {
	File
	part   []byte
	offset int64
}

func (f withPart) ReadAt(p []byte, offset int64) error {
	if at := offset - f.offset; at >= 0 && at+int64(len(p)) <= int64(len(f.part)) {
		copy(p, f.part[at:])
		return nil
	}
	return f.File.ReadAt(p, offset)
}

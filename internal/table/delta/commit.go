package delta

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/stats"
	"github.com/minisql/minisql/internal/storage"
)

// readJSON reads a commit, or a checkpoint in the same form.
func (r *replay) readJSON(ctx context.Context, f logFile) (*changes, error) {
	c := new(changes)
	return c, eachLine(ctx, r.log, f, func(a *action) (bool, error) { return true, r.take(c, a) })
}

// eachLine decodes the values of a JSON file in turn, while take wants more. One commit can add all of a table's files, so it is read in parts.
func eachLine[T any](ctx context.Context, l *log, f logFile, take func(*T) (wantsMore bool, err error)) error {
	path := l.pathOf(f)
	file, err := l.store.Open(ctx, path, f.Identity)
	if err != nil {
		return err
	}
	defer file.Close()
	source := &fileReader{ctx: ctx, file: file, size: f.Size}
	err = decodeLines(source, take)
	stats.From(ctx).BytesRead.Add(file.BytesRead())
	return fault.InFile(cmp.Or(file.Check(), source.err, err), path)
}

func decodeLines[T any](source io.Reader, take func(*T) (bool, error)) error {
	decoder := jsontext.NewDecoder(source, lenient)
	for line := 1; ; line++ {
		var value T
		err := json.UnmarshalDecode(decoder, &value)
		switch {
		case errors.Is(err, io.ErrUnexpectedEOF):
			return corrupt("this file of its log is cut short in action %d", line)
		case errors.Is(err, io.EOF) && line == 1:
			return corrupt("this file of its log is empty")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return corrupt("action %d in this file of its log cannot be parsed: %v", line, err)
		}
		if wantsMore, err := take(&value); !wantsMore || err != nil {
			return err
		}
	}
}

// fileReader reads a file from its start, and keeps the error of the store apart from those of a parser.
type fileReader struct {
	ctx          context.Context
	file         storage.File
	offset, size int64
	part         []byte
	unread       []byte
	err          error
}

func (r *fileReader) Read(p []byte) (int, error) {
	const partSize = 4 << 20
	if len(r.unread) == 0 {
		if r.offset == r.size {
			return 0, io.EOF
		}
		if r.part == nil {
			r.part = make([]byte, min(r.size, partSize))
		}
		r.unread = r.part[:min(int64(len(r.part)), r.size-r.offset)]
		r.err = cmp.Or(r.ctx.Err(), r.file.ReadAt(r.unread, r.offset))
		r.offset += int64(len(r.unread))
		if held, isHeld := r.file.(storage.Prefetcher); isHeld {
			held.Release()
		}
	}
	if r.err != nil {
		return 0, r.err
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

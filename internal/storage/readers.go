package storage

import (
	"context"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"

	"github.com/minisql/minisql/internal/storage/posix"
)

// Readers says who may read a local file besides its owner. The zero value is nobody.
type Readers struct {
	everyone bool
	hasGroup bool
	group    uint32
}

// Everyone is the readers of a public file.
var Everyone = Readers{everyone: true}

// These are the permissions that one class of users can have.
const (
	mayRead   = 0o4
	mayWrite  = 0o2
	mayEnter  = 0o1
	groupBits = 0o070
	otherBits = 0o007
)

// And returns readers who are among both.
func (r Readers) And(other Readers) Readers {
	switch {
	case r.everyone:
		return other
	case other.everyone || r == other:
		return r
	default:
		return Readers{}
	}
}

// Or returns the fewest readers that include both.
func (r Readers) Or(other Readers) Readers {
	switch {
	case r == Readers{}:
		return other
	case other == Readers{} || r == other:
		return r
	default:
		return Everyone
	}
}

// allowedTo returns those to whom a file's mode gives all of some permissions.
func allowedTo(permissions uint32, stat *unix.Stat_t) Readers {
	mode := uint32(stat.Mode) //nolint:unconvert // it is narrower on macOS
	switch {
	case mode>>3&permissions != permissions:
		return Readers{}
	case mode&permissions != permissions:
		return Readers{hasGroup: true, group: stat.Gid}
	default:
		return Everyone
	}
}

// ReadersOf returns those whom the mode of a local file or folder lets read it. A missing one has none.
func ReadersOf(path string) (Readers, error) { return allowedAt(mayRead, path) }

// WritersOf is ReadersOf for those who may write.
func WritersOf(path string) (Readers, error) { return allowedAt(mayWrite, path) }

func allowedAt(permissions uint32, path string) (Readers, error) {
	var stat unix.Stat_t
	err := posix.Uninterrupted(func() error { return unix.Stat(path, &stat) })
	if IsMissing(err) {
		return Readers{}, nil
	}
	return allowedTo(permissions, &stat), posix.PathError(err, path)
}

// hasACL is true of a file whose mode does not tell the whole story.
func hasACL(path string) bool {
	size, err := unix.Getxattr(path, "system.posix_acl_access", nil)
	return err == nil && size > 0
}

type readersKey struct{}

// ReadableBy returns a context in which the local files that are written have just these readers.
func ReadableBy(ctx context.Context, readers Readers) context.Context {
	return context.WithValue(ctx, readersKey{}, readers)
}

// ReadersFrom returns the readers that ReadableBy has put in a context, if any.
func ReadersFrom(ctx context.Context) (readers Readers, isSet bool) {
	readers, isSet = ctx.Value(readersKey{}).(Readers)
	return readers, isSet
}

// Grant opens a new, private file to the readers.
func (r Readers) Grant(file *os.File) error {
	switch {
	case r.everyone:
		return setMode(file, 0o644)
	case r.hasGroup && file.Chown(-1, int(r.group)) == nil:
		return setMode(file, 0o640)
	default:
		return nil
	}
}

// setMode asks nothing of a file system without modes, where the file has its readers already.
func setMode(file *os.File, mode fs.FileMode) error {
	info, err := file.Stat()
	if err != nil || info.Mode()&mode == mode {
		return err
	}
	return file.Chmod(mode)
}

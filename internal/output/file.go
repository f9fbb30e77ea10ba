package output

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// pendingFile is a File that statements are writing.
type pendingFile struct {
	File
	sink sink
	// temporary is nil until there is a result, so that a table that is being read is not touched at all.
	temporary *renameio.PendingFile
	unwatch   func() bool
}

// ToFile sends the rows of the statements that work runs to a file, which appears only if they all succeed.
func (c *Console) ToFile(ctx context.Context, file File, work func() error) error {
	pending := &pendingFile{File: file}
	c.file = pending
	defer func() {
		c.file = nil
		pending.cleanUp()
	}()
	if err := work(); err != nil {
		return err
	}
	if err := cmp.Or(ctx.Err(), file.failed(file.target.Refusal())); err != nil {
		return err
	}
	if pending.temporary == nil {
		return fmt.Errorf("%s was not written: no statement had a result", file.Name)
	}
	return file.failed(file.commit(pending.temporary))
}

// open returns where the rows of a statement go, which by now has listed its tables.
func (p *pendingFile) open(ctx context.Context) (*sink, error) {
	if err := p.target.Refusal(); err != nil || p.temporary != nil {
		return &p.sink, p.failed(err)
	}
	// The temporary file's name starts with a dot, so no table takes it for data.
	temporary, err := renameio.NewPendingFile(p.target.Path, renameio.WithTempDir(filepath.Dir(p.target.Path)),
		renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return nil, p.failed(err)
	}
	p.temporary = temporary
	// After a signal, the process may end before the statement does.
	p.unwatch = context.AfterFunc(ctx, func() { _ = os.Remove(temporary.Name()) })
	p.sink = sink{writer: fileWriter{temporary, p.File}, format: p.format, isFile: true}
	return &p.sink, nil
}

func (p *pendingFile) cleanUp() {
	if p.temporary != nil {
		p.unwatch()
		_ = p.temporary.Cleanup()
	}
}

func (f File) commit(pending *renameio.PendingFile) error {
	if f.replace {
		return pending.CloseAtomicallyReplace()
	}
	if err := pending.Sync(); err != nil {
		return err
	}
	// Unlike a rename, a link never replaces a file that has appeared meanwhile.
	if os.Link(pending.Name(), f.target.Path) == nil {
		return nil
	}
	if _, err := os.Lstat(f.target.Path); err == nil {
		return fs.ErrExist
	}
	return pending.CloseAtomicallyReplace() // Some file systems have no links.
}

// failed words an error, if there is one, by the file's name and not by the temporary one.
func (f File) failed(err error) error {
	if err == nil {
		return nil
	}
	if inPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = inPath.Err
	}
	return fmt.Errorf("%s was not written: %w", f.Name, err)
}

type fileWriter struct {
	pending *renameio.PendingFile
	file    File
}

func (w fileWriter) Write(p []byte) (int, error) {
	n, err := w.pending.Write(p)
	return n, w.file.failed(err)
}

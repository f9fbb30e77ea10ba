package output

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// ToFile sends the rows of the statements that work runs to a file, which appears only if they all succeed.
func (c *Console) ToFile(ctx context.Context, file File, work func() error) error {
	// The temporary file's name starts with a dot, so no table takes it for data.
	pending, err := renameio.NewPendingFile(file.path, renameio.WithTempDir(filepath.Dir(file.path)),
		renameio.WithPermissions(0o666), renameio.WithExistingPermissions())
	if err != nil {
		return file.failed(err)
	}
	defer func() { _ = pending.Cleanup() }()
	// After a signal, the process may end before work does.
	defer context.AfterFunc(ctx, func() { _ = os.Remove(pending.Name()) })()

	c.file = &sink{writer: fileWriter{pending, file}, format: file.format, isFile: true}
	defer func() { c.file = nil }()
	if err := work(); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if !c.file.used {
		return fmt.Errorf("%s was not written: no statement had a result", file.Name)
	}
	return file.failed(file.commit(pending))
}

func (f File) commit(pending *renameio.PendingFile) error {
	if f.replace {
		return pending.CloseAtomicallyReplace()
	}
	if err := pending.Sync(); err != nil {
		return err
	}
	// Unlike a rename, a link never replaces a file that has appeared meanwhile.
	if os.Link(pending.Name(), f.path) == nil {
		return nil
	}
	if _, err := os.Lstat(f.path); err == nil {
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

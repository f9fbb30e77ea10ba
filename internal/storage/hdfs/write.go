package hdfs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"time"

	"github.com/colinmarc/hdfs/v2"

	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/storage"
)

// An index tells which keys its table has. So a file is only for its owner, unless its folder has been opened
// to a group of writers. Anyone may list the folders, or else they could not tell that no table is declared.
const (
	privateFile, privateFolder fs.FileMode = 0o600, 0o755
	sharedFile, sharedFolder   fs.FileMode = 0o660, 0o775

	groupMayWrite = 0o020
)

// Lock waits for nobody. It makes the index folder, so that this does not take after a warehouse that a group shares.
func (s *store) Lock(ctx context.Context, dir string) (func(), error) {
	err := s.call(ctx, dir, func(client *hdfs.Client, path string) error { return client.MkdirAll(path, privateFolder) })
	// A statement that finds nothing to change needs no right to write.
	if err != nil && !errors.Is(err, fs.ErrPermission) {
		return nil, err
	}
	return func() {}, nil
}

// makeFolder makes a folder unless it is there, and reports whether it is shared.
func makeFolder(client *hdfs.Client, path string) (isShared bool, _ error) {
	info, err := client.Stat(path)
	if err == nil {
		return info.Mode()&groupMayWrite != 0, refuseErasureCoding(info)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return false, err
	}
	mode := privateFolder
	if parent, err := client.Stat(storage.Parent(path)); err == nil && parent.Mode()&groupMayWrite != 0 {
		mode = sharedFolder
	}
	if err := client.MkdirAll(path, mode); err != nil {
		return false, err
	}
	info, err = client.Stat(path)
	if err != nil {
		return false, err
	}
	return mode == sharedFolder, refuseErasureCoding(info)
}

// create writes a new file, and its folder if need be.
func create(ctx context.Context, client *hdfs.Client, path string, data []byte) error {
	isShared, err := makeFolder(client, storage.Parent(path))
	if err != nil {
		return err
	}
	mode := privateFile
	if isShared {
		mode = sharedFile
	}
	defaults, err := client.ServerDefaults()
	if err != nil {
		return err
	}
	file, err := client.CreateFile(path, defaults.Replication, defaults.BlockSize, mode)
	if err != nil {
		return err
	}
	if len(data) == 0 {
		return closeFile(ctx, file) // the client would add a block that never completes
	}
	if _, err := file.Write(data); err != nil {
		_ = file.Close() // only to let go of its connection
		return err
	}
	return closeFile(ctx, file)
}

// closeFile waits until the name node knows the length, which it learns from a data node.
func closeFile(ctx context.Context, file *hdfs.FileWriter) error {
	const mostPolls, pause = 500, 20 * time.Millisecond
	err := file.Close()
	for polls := 0; hdfs.IsErrReplicating(err) && polls < mostPolls; polls++ {
		if err := work.Sleep(ctx, pause); err != nil {
			return err
		}
		err = file.Close()
	}
	return err
}

// temporaryBeside has the form that a sweep of the index folder knows.
func temporaryBeside(path string) string {
	return storage.Join(storage.Parent(path), fmt.Sprint(".", storage.LastName(path), rand.Uint64()))
}

func (s *store) WriteFile(ctx context.Context, url string, data []byte) error {
	return s.call(ctx, url, func(client *hdfs.Client, path string) error {
		temporary := temporaryBeside(path)
		err := create(ctx, client, temporary, data)
		if err == nil {
			err = client.Rename(temporary, path)
		}
		if err != nil {
			_ = client.Remove(temporary) // or else a later sweep does
		}
		return err
	})
}

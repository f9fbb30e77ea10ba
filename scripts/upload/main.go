// Command upload copies a folder's files to a store, for tests. Its arguments are the folder and a URL.
package main

import (
	"context"
	"errors"
	"io/fs"
	"log"
	"os"

	"golang.org/x/sync/errgroup"

	_ "github.com/minisql/minisql/internal/builtin" // registers the stores
	"github.com/minisql/minisql/internal/storage"
)

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: upload FOLDER URL")
	}
	if err := upload(os.DirFS(os.Args[1]), os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func upload(folder fs.FS, url string) error {
	root, err := storage.Resolve(url)
	if err != nil {
		return err
	}
	store := storage.New(storage.Settings{})
	group, ctx := errgroup.WithContext(context.Background())
	group.SetLimit(storage.RemoteParallelism)
	err = fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(folder, name)
		if err == nil {
			group.Go(func() error { return store.WriteFile(ctx, storage.Join(root, name), data) })
		}
		return err
	})
	return errors.Join(err, group.Wait())
}

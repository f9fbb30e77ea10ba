package objects

import (
	"cmp"
	"context"
	"io/fs"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/storage"
)

// folder is the keys that have a prefix, which is empty or ends in a slash.
type folder struct {
	*Lister
	path, prefix string
}

// List is storage.Store.List for the folder dir, whose key in the bucket is given. That of the bucket itself is empty.
func (l *Lister) List(ctx context.Context, dir, key string, options storage.ListOptions) ([]storage.Entry, error) {
	f := folder{Lister: l, path: dir}
	if key != "" {
		f.prefix = strings.TrimSuffix(key, "/") + "/"
	}
	entries, err := f.list(ctx, options)
	return entries, fault.InFile(err, dir)
}

func (f folder) list(ctx context.Context, options storage.ListOptions) (_ []storage.Entry, err error) {
	if options.Only != nil {
		return f.foldersAmong(ctx, options.Only)
	}
	paging := cmp.Or(options.Paging, new(storage.Paging))
	var keys []storage.Entry
	if paging.Known {
		keys, err = f.listKeysAgain(ctx, paging)
	} else {
		keys, err = f.listKeysFirst(ctx, options, paging)
	}
	if err != nil {
		return nil, err
	}
	if len(keys) == 0 && f.prefix != "" {
		return nil, fs.ErrNotExist
	}
	slices.SortFunc(keys, storage.ByName)
	keys = slices.CompactFunc(keys, func(a, b storage.Entry) bool { return a.Name == b.Name })
	paging.Known, paging.Splits = true, splitsOf(keys, paging.PageSize)
	flat := paging.Delimiter == ""
	if !options.FoldersOnly {
		if err := f.refuseNameless(ctx, keys, flat, options.Skip); err != nil {
			return nil, err
		}
	}
	return entriesOf(keys, options.Skip, flat), nil
}

// listKeysFirst prefers a flat listing, which brings the folders below along. Unless all of those are
// wanted, it gives that up once they prove to need more pages, so that the caller can prune them.
func (f folder) listKeysFirst(ctx context.Context, options storage.ListOptions, paging *storage.Paging) ([]storage.Entry, error) {
	if !options.FoldersOnly {
		keys, complete, err := f.listMetered(ctx, "", paging, func(page []storage.Entry) bool {
			isDeep := options.Deep && !slices.ContainsFunc(page, func(key storage.Entry) bool {
				folder, _, isInFolder := strings.Cut(key.Name, "/")
				return isInFolder && slices.Contains(options.UnlessFolders, folder)
			})
			return isDeep || !slices.ContainsFunc(page, func(key storage.Entry) bool { return strings.Contains(key.Name, "/") })
		})
		if complete || err != nil {
			return keys, err
		}
	}
	keys, _, err := f.listMetered(ctx, "/", paging, allPages)
	return keys, err
}

// foldersAmong reads one page of f, and asks for each name that may come after it.
func (f folder) foldersAmong(ctx context.Context, names []string) (folders []storage.Entry, err error) {
	first, err := f.readPage(ctx, Query{Prefix: f.prefix, Delimiter: "/"})
	if err != nil {
		return nil, err
	}
	exists := make([]bool, len(names))
	err = work.Each(ctx, len(names), len(names), func(i int) error {
		key := names[i] + "/"
		exists[i] = slices.ContainsFunc(first.Keys, func(e storage.Entry) bool { return e.Name == key })
		isPassed := first.Sorted && len(first.Keys) > 0 && key < first.Keys[len(first.Keys)-1].Name
		if exists[i] || isPassed || first.Token == "" {
			return nil
		}
		page, err := f.readPage(ctx, Query{Prefix: f.prefix + key, Delimiter: "/"})
		exists[i] = len(page.Keys) > 0 || page.Token != ""
		return err
	})
	for i, name := range names {
		if exists[i] {
			folders = append(folders, storage.Entry{Name: name, Dir: true})
		}
	}
	return folders, err
}

func allPages([]storage.Entry) bool { return true }

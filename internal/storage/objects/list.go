package objects

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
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
	paging := cmp.Or(options.Paging, new(storage.Paging))
	var keys []storage.Entry
	switch {
	case options.Only != nil && options.OnlyIf == "":
		return f.foldersAmong(ctx, options.Only)
	case options.From != "":
		return f.listFrom(ctx, options)
	case paging.Known:
		keys, err = f.listKeysAgain(ctx, paging)
	default:
		keys, err = f.listKeysFirst(ctx, options, paging)
	}
	if found, isFound := errors.AsType[foundFolders](err); isFound {
		return found, nil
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
	watch := &folderWatch{folder: f, options: options}
	if !options.FoldersOnly {
		keys, complete, err := f.listMetered(ctx, "", paging, func(page []storage.Entry) bool {
			isDeep := options.Deep && !slices.ContainsFunc(page, func(key storage.Entry) bool {
				folder, _, isInFolder := strings.Cut(key.Name, "/")
				return isInFolder && slices.Contains(options.UnlessFolders, folder)
			})
			isFlat := !slices.ContainsFunc(page, func(key storage.Entry) bool { return strings.Contains(key.Name, "/") })
			return watch.goesOn(ctx, page) && (isDeep || isFlat)
		})
		if err = cmp.Or(watch.ended, err); complete || err != nil {
			return keys, err
		}
	}
	keys, _, err := f.listMetered(ctx, "/", paging, func(page []storage.Entry) bool { return watch.goesOn(ctx, page) })
	return keys, cmp.Or(watch.ended, err)
}

// listFrom is for the end of a long folder, which is seldom more than a page.
func (f folder) listFrom(ctx context.Context, options storage.ListOptions) ([]storage.Entry, error) {
	var keys []storage.Entry
	// A page starts past After, so that must come before the first name.
	query := Query{Prefix: f.prefix, Delimiter: "/", After: options.From[:len(options.From)-1]}
	for {
		page, err := f.readPage(ctx, query)
		if errors.Is(err, ErrBadQuery) && query.After != "" {
			query.After = ""
			continue
		}
		if err != nil {
			return nil, err
		}
		keys = append(keys, page.Keys...)
		if page.Token == "" {
			break
		}
		query.After, query.Token = "", page.Token
	}
	slices.SortFunc(keys, storage.ByName)
	return entriesOf(keys, options.Skip, false), nil
}

func allPages([]storage.Entry) bool { return true }

package s3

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

// List implements Store.
func (s *store) List(ctx context.Context, dir string, options storage.ListOptions) ([]storage.Entry, error) {
	o, err := s.object(dir)
	if err != nil {
		return nil, err
	}
	if options.Only != nil {
		return o.foldersAmong(ctx, options.Only)
	}
	paging := cmp.Or(options.Paging, new(storage.Paging))
	var keys []storage.Entry
	if paging.Known {
		keys, err = o.listKeysAgain(ctx, paging)
	} else {
		keys, err = o.listKeysFirst(ctx, options, paging)
	}
	if err != nil {
		return nil, err
	}
	if len(keys) == 0 && o.key != "" {
		return nil, fault.InFile(fs.ErrNotExist, dir)
	}
	slices.SortFunc(keys, storage.ByName)
	keys = slices.CompactFunc(keys, func(a, b storage.Entry) bool { return a.Name == b.Name })
	paging.Known, paging.Splits = true, splitsOf(keys, paging.PageSize)
	flat := paging.Delimiter == ""
	if !options.FoldersOnly {
		if err := o.refuseNameless(ctx, keys, flat, options.Skip); err != nil {
			return nil, err
		}
	}
	return nest(keys, options.Skip, flat), nil
}

// listKeysFirst prefers a flat listing, which brings the folders below along. Unless all of those are
// wanted, it gives that up once they prove to need more pages, so that the caller can prune them.
func (o object) listKeysFirst(ctx context.Context, options storage.ListOptions, paging *storage.Paging) ([]storage.Entry, error) {
	if !options.FoldersOnly {
		keys, complete, err := o.listMetered(ctx, "", paging, func(page []storage.Entry) bool {
			// An Iceberg table has such a folder, and does not need it listed.
			isDeep := options.Deep && !slices.ContainsFunc(page, func(key storage.Entry) bool { return strings.HasPrefix(key.Name, "data/") })
			return isDeep || !slices.ContainsFunc(page, func(key storage.Entry) bool { return strings.Contains(key.Name, "/") })
		})
		if complete || err != nil {
			return keys, err
		}
	}
	keys, _, err := o.listMetered(ctx, "/", paging, allPages)
	return keys, err
}

// foldersAmong reads one page of o, and asks for each name that may come after it.
func (o object) foldersAmong(ctx context.Context, names []string) (folders []storage.Entry, err error) {
	first, err := o.listPage(ctx, pageQuery{prefix: o.prefix(), delimiter: "/"})
	if err != nil {
		return nil, err
	}
	exists := make([]bool, len(names))
	err = work.Each(ctx, len(names), len(names), func(i int) error {
		key := names[i] + "/"
		exists[i] = slices.ContainsFunc(first.keys, func(e storage.Entry) bool { return e.Name == key })
		isPassed := first.sorted && len(first.keys) > 0 && key < first.keys[len(first.keys)-1].Name
		if exists[i] || isPassed || first.token == "" {
			return nil
		}
		page, err := o.listPage(ctx, pageQuery{prefix: o.prefix() + key, delimiter: "/"})
		exists[i] = len(page.keys) > 0 || page.token != ""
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

// prefix returns how the keys below o start.
func (o object) prefix() string {
	if o.key == "" {
		return ""
	}
	return strings.TrimSuffix(o.key, "/") + "/"
}

// refuseNameless fails if data lies in the folder without a name that a key with "//" makes in o.
// No path leads there, and engines differ on whether such an object is a part of a table.
func (o object) refuseNameless(ctx context.Context, keys []storage.Entry, flat bool, skip func(string) bool) (err error) {
	first, _ := slices.BinarySearchFunc(keys, storage.Entry{Name: "/"}, storage.ByName)
	var nameless []storage.Entry
	for _, key := range keys[first:] {
		name, inside := strings.CutPrefix(key.Name, "/")
		if !inside {
			break
		}
		nameless = append(nameless, storage.Entry{Name: name, Identity: key.Identity})
	}
	if len(nameless) > 0 && !flat {
		if nameless, _, err = o.listKeys(ctx, o.prefix()+"/", "", allPages); err != nil {
			return err
		}
	}
	isSkipped := func(name string) bool { return name != "" && skip != nil && skip(name) }
	for _, key := range nameless {
		if key.Size > 0 && !slices.ContainsFunc(strings.Split(key.Name, "/"), isSkipped) {
			return fault.InFile(fault.New(fault.ErrUnsupported, `a key with "//" is not supported in a folder; rename the object`),
				storage.Join(o.path, "/"+key.Name))
		}
	}
	return nil
}

func isNamelessData(key storage.Entry) bool { return key.Size > 0 && strings.HasPrefix(key.Name, "/") }

// nest turns sorted keys into the entries of a folder. With flat, they are all the keys below it.
func nest(keys []storage.Entry, skip func(string) bool, flat bool) []storage.Entry {
	entries := []storage.Entry{}
	for len(keys) > 0 {
		entry, n := keys[0], 1
		name, _, isFolder := strings.Cut(entry.Name, "/")
		if isFolder {
			prefix := name + "/"
			for n = 0; n < len(keys) && strings.HasPrefix(keys[n].Name, prefix); n++ {
				keys[n].Name = keys[n].Name[len(prefix):]
			}
			entry = storage.Entry{Name: name, Dir: true}
			// A folder with such a key is left to a listing of its own, so that only those who need it are refused.
			if flat && !slices.ContainsFunc(keys[:n], isNamelessData) {
				entry.Children = nest(keys[:n], skip, flat)
			}
		}
		// Consoles mark a folder with an object of its own name and a slash, and Hadoop with this suffix.
		isMarker := name == "" || !isFolder && strings.HasSuffix(name, "_$folder$")
		keys = keys[n:]
		if !isMarker && (skip == nil || !skip(name)) {
			entries = append(entries, entry)
		}
	}
	slices.SortStableFunc(entries, storage.ByName) // as keys, "a/" came after "a-b"
	return entries
}

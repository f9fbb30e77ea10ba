package objects

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/storage"
)

// foldersAmong reads one page of f, and asks for each name that may come after it.
func (f folder) foldersAmong(ctx context.Context, names []string) ([]storage.Entry, error) {
	first, err := f.readPage(ctx, Query{Prefix: f.prefix, Delimiter: "/"})
	if err != nil {
		return nil, err
	}
	return f.foldersGiven(ctx, first, names)
}

// foldersGiven is foldersAmong for a caller that has the first page, with or without a delimiter.
func (f folder) foldersGiven(ctx context.Context, first Page, names []string) (folders []storage.Entry, err error) {
	exists := make([]bool, len(names))
	err = work.Each(ctx, len(names), len(names), func(i int) error {
		key := names[i] + "/"
		exists[i] = slices.ContainsFunc(first.Keys, func(e storage.Entry) bool { return strings.HasPrefix(e.Name, key) })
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

// foundFolders ends a listing with the answer to ListOptions.Only.
type foundFolders []storage.Entry

func (foundFolders) Error() string { return "the listing has met the folder that ends it" }

// folderWatch looks for the folder of ListOptions.OnlyIf, once a listing proves to need more than a page.
type folderWatch struct {
	folder
	options storage.ListOptions

	once sync.Once
	// ended is foundFolders, or the error of a request.
	ended error
}

// goesOn is a pageCheck.
func (w *folderWatch) goesOn(ctx context.Context, keys []storage.Entry) bool {
	if w.options.OnlyIf == "" {
		return true
	}
	w.once.Do(func() {
		// If a store that does not sort hides the folder here, the rest of the listing still shows it.
		first := Page{Keys: keys, Sorted: slices.IsSortedFunc(keys, storage.ByName), Token: "more"}
		var found []storage.Entry
		found, w.ended = w.foldersGiven(ctx, first, []string{w.options.OnlyIf})
		if found == nil || w.ended != nil {
			return
		}
		others := slices.DeleteFunc(slices.Clone(w.options.Only), func(name string) bool { return name == w.options.OnlyIf })
		more, err := w.foldersGiven(ctx, first, others)
		w.ended = err
		if err == nil {
			w.ended = foundFolders(slices.SortedFunc(slices.Values(append(found, more...)), storage.ByName))
		}
	})
	return w.ended == nil
}

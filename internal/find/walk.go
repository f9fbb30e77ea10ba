package find

import (
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// listedFile is a file at any depth below the path of IN FILES.
type listedFile struct {
	path string
	storage.Identity
}

// filesAt returns the file at a written path, or all that are below it. It also returns the path as it is resolved.
func (s *Search) filesAt(written string) (root string, files []listedFile, err error) {
	err = s.Lake.Paths().Resolve(written, func(ref table.Ref) error {
		root = ref.Path
		self, err := s.Lake.Tables.Store.Stat(s.Context, root)
		if err == nil && !self.Dir {
			files = []listedFile{{root, self.Identity}}
			return nil
		}
		// A folder on an object store has no entry of its own.
		if err != nil && !storage.IsMissing(err) {
			return err
		}
		entries, failure := s.list(root)
		if storage.IsMissing(failure) || failure == nil && err != nil && len(entries) == 0 {
			return fault.New(fault.ErrNotFound, "there is no file or folder at '%s'", written)
		}
		if failure != nil {
			return failure
		}
		files, err = s.appendFiles(nil, root, entries, []storage.Entry{self})
		return err
	})
	return root, files, err
}

func (s *Search) list(dir string) ([]storage.Entry, error) {
	return s.Lake.Tables.Store.List(s.Context, dir, storage.ListOptions{Deep: true, Threads: s.Lake.Threads})
}

// appendFiles takes the listing of a folder, and the folders that lead to it.
func (s *Search) appendFiles(files []listedFile, dir string, entries, above []storage.Entry) (_ []listedFile, err error) {
	for _, entry := range entries {
		path := storage.Join(dir, entry.Name)
		switch {
		case !entry.Dir:
			files = append(files, listedFile{path, entry.Identity})
			continue
		case path == s.Lake.IndexDir:
			s.Provider.Warnf("the index folder %s is not searched; UPDATE INDEXES removes what it holds of erased files", path)
			continue
		case entry.Link && slices.ContainsFunc(above, entry.SameFolder):
			continue
		}
		inner := entry.Children
		var failure error
		if inner == nil {
			inner, failure = s.list(path)
		}
		if storage.IsMissing(failure) {
			failure = fault.InFile(fault.New(fault.ErrChanged, "the folder was moved or removed during the search"), path)
		}
		if err := s.leaveOut(failure); err != nil {
			return nil, err
		}
		files, err = s.appendFiles(files, path, inner, append(above, entry))
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

package hindex

import (
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/storage"
)

// folder is what an index with freshness = 'folders' knows of a folder of its table.
// While it has this identity, it holds the index's files that lie directly in it, and the other names.
type folder struct {
	path string // relative to the table
	storage.Identity
	// others may change while the folder does not: subfolders, links, and the files that are empty or have no record.
	others []string
}

func encodeFolders(out *encoder, folders []folder) {
	out.count(len(folders))
	for _, f := range folders {
		out.text(f.path)
		out.numbers(f.Size, f.ModTime, f.ChangeTime, int64(f.Inode))
		out.texts(f.others)
	}
}

func decodeFolders(in *decoder) []folder {
	folders := make([]folder, in.count())
	for i := range folders {
		f := &folders[i]
		f.path = in.text()
		f.Identity = storage.Identity{Size: in.number(), ModTime: in.number(), ChangeTime: in.number(), Inode: uint64(in.number())}
		f.others = in.texts()
	}
	return folders
}

func (f folder) equals(other folder) bool {
	return f.path == other.path && f.Identity == other.Identity && slices.Equal(f.others, other.others)
}

// entriesIn returns those of some files, which are in path order, that lie directly in a folder.
func entriesIn(path string, files []*File) []storage.Entry {
	from := func(start string) int {
		at, _ := slices.BinarySearchFunc(files, start, func(f *File, start string) int { return strings.Compare(f.Path, start) })
		return at
	}
	// The paths below a folder end before its name and "0", the character after the slash.
	prefix := ""
	if path != "" {
		prefix = path + "/"
		files = files[from(prefix):from(path+"0")]
	}
	var entries []storage.Entry
	for len(files) > 0 {
		name, _, isDeeper := strings.Cut(files[0].Path[len(prefix):], "/")
		if isDeeper {
			files = files[from(prefix+name+"0"):]
			continue
		}
		if entries == nil {
			entries = make([]storage.Entry, 0, len(files))
		}
		entries = append(entries, storage.Entry{Name: name, Identity: files[0].Identity})
		files = files[1:]
	}
	return entries
}

func findEntry(entries []storage.Entry, name string) (at int, found bool) {
	return slices.BinarySearchFunc(entries, name, func(e storage.Entry, name string) int { return strings.Compare(e.Name, name) })
}

// Listing returns what a folder of the table held when the index was last built, if it has recorded that.
func (ix *Index) Listing(path string) (_ storage.Listing, known bool) {
	at, known := slices.BinarySearchFunc(ix.folders, path, func(f folder, path string) int { return strings.Compare(f.path, path) })
	if !known {
		return storage.Listing{}, false
	}
	f := ix.folders[at]
	entries := entriesIn(path, ix.Files)
	recorded := len(entries)
	for _, name := range f.others {
		at, found := findEntry(entries[:recorded], name)
		if found {
			entries[at] = storage.Entry{Name: name}
		} else {
			entries = append(entries, storage.Entry{Name: name})
		}
	}
	if recorded > 0 && len(entries) > recorded {
		slices.SortFunc(entries, func(a, b storage.Entry) int { return strings.Compare(a.Name, b.Name) })
	}
	return storage.Listing{Path: path, Identity: f.Identity, Entries: entries}, true
}

// RecordFolders gives the new generation the listings, in path order, that its files were found in.
func (w *Writer) RecordFolders(listings []storage.Listing) { w.listings = listings }

// KeepFolders carries the old generation's listings into the new one.
func (w *Writer) KeepFolders() {
	if w.old == nil {
		return
	}
	old := Index{folders: w.old.folders}
	for _, s := range w.old.segments {
		if !slices.Contains(w.segments, s) {
			return // its records may be unread, and the listings would lack their files
		}
		old.Files = s.appendFiles(old.Files)
	}
	old.Files = wholeFiles(old.Files)
	for _, f := range old.folders {
		listing, _ := old.Listing(f.path)
		w.listings = append(w.listings, listing)
	}
}

// foldersBeside returns the records that give back the writer's listings, together with the files of some segments.
func (w *Writer) foldersBeside(segments []*segment) (folders []folder) {
	if len(w.listings) == 0 {
		return nil
	}
	var files []*File
	for _, s := range segments {
		files = s.appendFiles(files)
	}
	files = wholeFiles(files)
	for _, listing := range w.listings {
		f := folder{path: listing.Path, Identity: listing.Identity}
		recorded := entriesIn(listing.Path, files)
		listed := 0
		for _, entry := range listing.Entries {
			at, found := findEntry(recorded, entry.Name)
			if found {
				listed++
			}
			if !found || entry.Link || recorded[at].Identity != entry.Identity {
				f.others = append(f.others, entry.Name)
			}
		}
		// A file that the listing lacks would come back with it.
		if listed == len(recorded) {
			folders = append(folders, f)
		}
	}
	return folders
}

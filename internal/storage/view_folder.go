package storage

import (
	"context"
	"maps"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage/posix"
)

// viewFolder is a folder of a View. One goroutine at a time works on it.
type viewFolder struct {
	path     string
	identity Identity // as it was when its names were read
	trusted  bool     // while the identity stays, so do the names
	gone     bool
	// hidesChanges says that the file system does not promise that, so each pass reads the names.
	hidesChanges bool

	entries []Entry
	// If the listing is a stored one, only some of its entries were examined.
	isStored bool
	examined []Entry
	// members is made from entries when something has to be looked up or changed.
	members map[string]*member
	edited  bool // entries are behind members
	reads   int
	hot     map[string]*hotFile
}

type member struct {
	Entry
	lastRead int // the last reading of the folder that had this name
}

func (f *viewFolder) listing() []Entry {
	if f.edited {
		f.entries = make([]Entry, 0, len(f.members))
		for _, m := range f.members {
			f.entries = append(f.entries, m.Entry)
		}
		slices.SortFunc(f.entries, ByName)
		f.edited = false
	}
	return f.entries
}

func (f *viewFolder) indexMembers() {
	if f.members != nil {
		return
	}
	f.members = make(map[string]*member, len(f.entries))
	for _, entry := range f.entries {
		f.members[entry.Name] = &member{Entry: entry}
	}
}

func (f *viewFolder) put(entry Entry) {
	f.indexMembers()
	f.members[entry.Name] = &member{entry, f.reads}
	f.edited = true
}

func (v *View) remove(f *viewFolder, name string) {
	f.indexMembers()
	delete(f.members, name)
	f.edited = true
	f.trusted = false
	if file := f.hot[name]; file != nil {
		v.pins.drop(file.pin)
		delete(f.hot, name)
	}
}

// checkNames reads a folder again if its times have moved. above are the new folders that led to it.
func (v *View) checkNames(ctx context.Context, f *viewFolder, above []Entry) (changes, error) {
	now := time.Now()
	self, err := StatMounted(f.path)
	looksSame := err == nil && self.Identity == f.identity && f.trusted
	if looksSame && !f.hidesChanges {
		return changes{}, nil
	}
	var names []string
	if err == nil {
		names, err = posix.NamesIn(f.path)
	}
	if looksSame && err == nil && v.hasNames(f, names) {
		return changes{}, nil
	}
	wasGone := f.gone
	f.gone = IsMissing(err)
	switch {
	case f.gone && f.path == v.root:
		return changes{}, fault.InFile(fault.New(fault.ErrChanged, "the folder was moved or deleted while it was being listed"), f.path)
	case f.gone && wasGone:
		return changes{}, nil
	case f.gone:
		self = Entry{} // it counts as empty, and is read again if it comes back
	case err != nil:
		return changes{}, err
	}
	f.identity = self.Identity
	f.trusted = self.settledBy(now)
	f.indexMembers()
	f.reads++

	found := changes{moved: true, lost: f.gone}
	present := 0
	var added []string
	for _, name := range names {
		m := f.members[name]
		if m == nil && !v.skip(name) {
			added = append(added, name)
		} else if m != nil && m.lastRead != f.reads {
			m.lastRead = f.reads
			present++
		}
	}
	if present < len(f.members) {
		found.lost = true
		for name, m := range f.members {
			if m.lastRead != f.reads {
				v.remove(f, name)
			}
		}
	}
	for _, name := range added {
		more, err := v.addName(ctx, f, name, append(slices.Clip(above), self))
		if err != nil {
			return found, err
		}
		found.add(more)
	}
	return found, nil
}

// hasNames reports whether a reading of a folder shows just the names that the view has.
func (v *View) hasNames(f *viewFolder, read []string) bool {
	read = slices.DeleteFunc(slices.Clone(read), v.skip)
	slices.Sort(read)
	if f.members != nil {
		return slices.Equal(read, slices.Sorted(maps.Keys(f.members)))
	}
	return slices.EqualFunc(read, f.entries, func(name string, entry Entry) bool { return name == entry.Name })
}

// addName takes in a new name. A new folder is read at once, with all below it, since rows may have moved there.
func (v *View) addName(ctx context.Context, f *viewFolder, name string, above []Entry) (changes, error) {
	path := Join(f.path, name)
	entry, exists, err := statName(unix.AT_FDCWD, path)
	if err != nil {
		return changes{}, posix.PathError(err, path)
	}
	if !exists {
		f.trusted = false
		return changes{lost: true}, nil
	}
	entry.Name = name
	f.put(entry)
	if !entry.Dir {
		f.markHot(name, entry.Identity)
		return changes{}, nil
	}
	if slices.ContainsFunc(above, entry.SameFolder) {
		return changes{}, nil // a loop of links, which the caller reports
	}
	if v.folder(path) != nil {
		return changes{lost: true}, nil // it has come back, and the next pass reads it
	}
	below := &viewFolder{path: path, hidesChanges: v.hidesChanges(path, entry.Device)}
	found, err := v.checkNames(ctx, below, above)
	if err != nil {
		// The caller meets the error itself, unless it has no use for the folder.
		return found, ctx.Err()
	}
	found.add(v.checkHot(below, false))
	v.mutex.Lock()
	defer v.mutex.Unlock()
	v.folders[path] = below
	return found, nil
}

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
	// If the folder was recalled instead of read, only some of its entries were examined.
	recalled bool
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

type hotFile struct {
	identity Identity
	pin      *pin
	followed bool // it has had its chance of a pin
	// unfinished says that this version is half written, and changed that there has been another.
	unfinished, changed bool
}

func (h *hotFile) hasRows() bool { return h.identity.Size > 0 && !h.unfinished }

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

func (f *viewFolder) heat(name string, identity Identity) {
	if f.hot == nil {
		f.hot = map[string]*hotFile{}
	}
	if f.hot[name] == nil {
		f.hot[name] = &hotFile{identity: identity}
	}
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
func (v *View) checkNames(ctx context.Context, f *viewFolder, above []Entry) (findings, error) {
	now := time.Now()
	self, err := StatMounted(f.path)
	looksSame := err == nil && self.Identity == f.identity && f.trusted
	if looksSame && !f.hidesChanges {
		return findings{}, nil
	}
	var names []string
	if err == nil {
		names, err = posix.NamesIn(f.path)
	}
	if looksSame && err == nil && v.hasNames(f, names) {
		return findings{}, nil
	}
	wasGone := f.gone
	f.gone = IsMissing(err)
	switch {
	case f.gone && f.path == v.root:
		return findings{}, fault.InFile(fault.New(fault.ErrChanged, "the folder was moved or deleted while it was being listed"), f.path)
	case f.gone && wasGone:
		return findings{}, nil
	case f.gone:
		self = Entry{} // it counts as empty, and is read again if it comes back
	case err != nil:
		return findings{}, err
	}
	f.identity = self.Identity
	f.trusted = self.settledBy(now)
	f.indexMembers()
	f.reads++

	found := findings{moved: true, lost: f.gone}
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
		more, err := v.admit(ctx, f, name, append(slices.Clip(above), self))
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

// admit takes in a new name. A new folder is read at once, with all below it, since rows may have moved there.
func (v *View) admit(ctx context.Context, f *viewFolder, name string, above []Entry) (findings, error) {
	path := Join(f.path, name)
	entry, exists, err := statName(unix.AT_FDCWD, path)
	if err != nil {
		return findings{}, posix.PathError(err, path)
	}
	if !exists {
		f.trusted = false
		return findings{lost: true}, nil
	}
	entry.Name = name
	f.put(entry)
	if !entry.Dir {
		f.heat(name, entry.Identity)
		return findings{}, nil
	}
	if slices.ContainsFunc(above, entry.SameFolder) {
		return findings{}, nil // a loop of links, which the caller reports
	}
	if v.folder(path) != nil {
		return findings{lost: true}, nil // it has come back, and the next pass reads it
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

// checkHot pins the hot files of a folder and, unless keepVersions, follows them to their new versions.
func (v *View) checkHot(f *viewFolder, keepVersions bool) (found findings) {
	for name, file := range f.hot {
		path, before, hadRows := Join(f.path, name), file.identity, file.hasRows()
		now, exists, _ := statName(unix.AT_FDCWD, path)
		if !exists || now.Dir {
			// The next reading of the folder finds what has the name now, or the error.
			v.remove(f, name)
			found.add(findings{moved: true, lost: true})
			continue
		}
		differs := !sameRows(now.Identity, before)
		switch {
		case differs && keepVersions && hadRows:
			found.add(findings{moved: true, replaced: path})
		case differs:
			inPlace := now.Inode == before.Inode && hadRows
			v.follow(path, file, now.Identity, inPlace)
		case !file.followed:
			v.follow(path, file, before, false)
			// Rows may have left it during the walk, for a file that had been listed.
			found.add(findings{moved: !before.settledBy(v.started) || file.unfinished})
		}
		if sameRows(file.identity, before) {
			continue
		}
		f.put(Entry{Name: name, Identity: file.identity})
		file.changed = true
		found.moved = found.moved || hadRows || file.hasRows()
		if hadRows {
			found.add(findings{replaced: path})
		}
	}
	return found
}

// follow moves a hot file on to the version seen, or to a later one that it finds as it pins it.
func (v *View) follow(path string, file *hotFile, seen Identity, rewrittenInPlace bool) {
	v.pins.drop(file.pin)
	*file = hotFile{identity: seen, followed: true}
	if seen.Size == 0 {
		return // it may be a named pipe, and opening that would wait for a writer
	}
	file.pin = v.pins.take(path, rewrittenInPlace)
	if file.pin != nil {
		file.identity = file.pin.identity
	}
	file.unfinished = v.isHalfWritten(path, file)
}

func sameRows(a, b Identity) bool { return a == b || a.Size == 0 && b.Size == 0 }

// checkCold looks at the other files of a folder. Any that has changed becomes hot.
func (v *View) checkCold(ctx context.Context, f *viewFolder, threads int) (found findings, err error) {
	skip := func(name string) bool { return f.hot[name] != nil || v.skip(name) }
	current, err := ListMounted(ctx, f.path, ListOptions{Skip: skip, Threads: threads})
	if err != nil && !IsMissing(err) {
		return found, err
	}
	check := func(held *Entry) {
		if f.hot[held.Name] != nil {
			return
		}
		at, exists := slices.BinarySearchFunc(current, *held, ByName)
		switch {
		case held.Dir && exists && !current[at].Dir:
			found.lost = true
			v.remove(f, held.Name)
		case !held.Dir && (!exists || !sameRows(current[at].Identity, held.Identity)):
			found.lost = true
			f.heat(held.Name, held.Identity)
		}
	}
	if f.members == nil {
		for i := range f.entries {
			check(&f.entries[i])
		}
	}
	for _, m := range f.members {
		check(&m.Entry)
	}
	return found, nil
}

package storage

import (
	"context"
	"slices"

	"golang.org/x/sys/unix"
)

// hotFile is a file that each pass looks at, because it is among the newest or was seen to change.
type hotFile struct {
	identity Identity
	pin      *pin
	followed bool // it has had its chance of a pin
	// unfinished says that this version is half written, and changed that there has been another.
	unfinished, changed bool
}

func (h *hotFile) hasRows() bool { return h.identity.Size > 0 && !h.unfinished }

func (f *viewFolder) markHot(name string, identity Identity) {
	if f.hot == nil {
		f.hot = map[string]*hotFile{}
	}
	if f.hot[name] == nil {
		f.hot[name] = &hotFile{identity: identity}
	}
}

// markNewestHot makes the files that changed last hot.
func (v *View) markNewestHot() {
	type candidate struct {
		folder *viewFolder
		entry  *Entry
	}
	var newest []candidate
	since := v.pins.changedSince(v.started, v.thresholds.RecentChange)
	for _, f := range v.folders {
		for i := range f.entries {
			entry := &f.entries[i]
			if entry.ChangeTime < since || entry.Dir {
				continue
			}
			at := slices.IndexFunc(newest, func(c candidate) bool { return c.entry.ChangeTime < entry.ChangeTime })
			if at < 0 {
				at = len(newest)
			}
			newest = slices.Insert(newest, at, candidate{f, entry})
			if len(newest) > newestFiles {
				since = newest[newestFiles-1].entry.ChangeTime + 1
				newest = newest[:newestFiles]
			}
		}
	}
	for _, c := range newest {
		c.folder.markHot(c.entry.Name, c.entry.Identity)
	}
}

// checkHot pins the hot files of a folder and, unless keepVersions, follows them to their new versions.
func (v *View) checkHot(f *viewFolder, keepVersions bool) (found changes) {
	for name, file := range f.hot {
		path, before, hadRows := Join(f.path, name), file.identity, file.hasRows()
		now, exists, _ := statName(unix.AT_FDCWD, path)
		if !exists || now.Dir {
			// The next reading of the folder finds what has the name now, or the error.
			v.remove(f, name)
			found.add(changes{moved: true, lost: true})
			continue
		}
		differs := !sameRows(now.Identity, before)
		hasGrown := v.hasOnlyGrown(name, before, now.Identity)
		switch {
		case hasGrown:
			v.follow(path, file, now.Identity, false)
		case differs && keepVersions && hadRows:
			found.add(changes{moved: true, replaced: path})
		case differs:
			inPlace := now.Inode == before.Inode && hadRows
			v.follow(path, file, now.Identity, inPlace)
		case !file.followed:
			v.follow(path, file, before, false)
			// Rows may have left it during the walk, for a file that had been listed.
			found.add(changes{moved: !before.settledBy(v.started) || file.unfinished})
		}
		if sameRows(file.identity, before) {
			continue
		}
		f.put(Entry{Name: name, Identity: file.identity})
		file.changed = true
		found.moved = found.moved || hadRows || file.hasRows()
		if hadRows && !hasGrown {
			found.add(changes{replaced: path})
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
func (v *View) checkCold(ctx context.Context, f *viewFolder, threads int) (found changes, err error) {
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
			f.markHot(held.Name, held.Identity)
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

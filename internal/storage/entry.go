package storage

import (
	"slices"
	"strings"
	"time"
)

// Entry is a file or a folder. Symbolic links are followed.
type Entry struct {
	Name string
	Dir  bool
	Link bool
	Identity
	Device uint64 // with Inode, tells when links lead back to a folder
	// Children is the listing of a folder, if it came at no extra cost.
	Children []Entry
}

// ByName orders entries as List does.
func ByName(a, b Entry) int { return strings.Compare(a.Name, b.Name) }

// EntryNamed looks a name up in a listing. On an object store, a file and a folder can share one.
func EntryNamed(entries []Entry, name string, isFolder bool) *Entry {
	at, _ := slices.BinarySearchFunc(entries, name, func(e Entry, name string) int { return strings.Compare(e.Name, name) })
	for ; at < len(entries) && entries[at].Name == name; at++ {
		if entries[at].Dir == isFolder {
			return &entries[at]
		}
	}
	return nil
}

// SameFolder reports whether two entries are known to be one folder.
func (e Entry) SameFolder(other Entry) bool {
	return e.Inode != 0 && e.Inode == other.Inode && e.Device == other.Device
}

// Identity tells one version of a file from every other. Size and ModTime alone do not:
// copy tools keep both.
type Identity struct {
	Size                int64
	ModTime, ChangeTime int64 // nanoseconds since 1970
	Inode               uint64
	ETag                string
}

// Same reports whether two identities are those of the same version.
func (id Identity) Same(other Identity) bool {
	if id.ETag != "" {
		return id.ETag == other.ETag && id.Size == other.Size
	}
	return id == other
}

// Unsettled returns how much longer a write could leave the identity as it is, because
// the file system's clock has not yet ticked past the last one.
func (id Identity) Unsettled() time.Duration {
	tick := id.tick()
	return max(0, min(tick, time.Until(time.Unix(0, id.ChangeTime).Add(tick))))
}

// settledBy reports whether any write after the given time changes the identity.
func (id Identity) settledBy(t time.Time) bool { return id.ChangeTime+int64(id.tick()) <= t.UnixNano() }

// A file system's clock ticks within fineTick, or within coarseTick if it keeps whole seconds.
const (
	fineTick   = 20 * time.Millisecond
	coarseTick = 2 * time.Second
)

func (id Identity) tick() time.Duration {
	if id.ChangeTime%int64(time.Second) == 0 {
		return coarseTick
	}
	return fineTick
}

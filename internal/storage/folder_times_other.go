//go:build !linux

package storage

import "golang.org/x/sys/unix"

// FolderTimesMove is true on the file systems that are known to show each change of a folder in its times at once.
func FolderTimesMove(dir string) bool {
	var system unix.Statfs_t
	if unix.Statfs(dir, &system) != nil {
		return false
	}
	name := unix.ByteSliceToString(system.Fstypename[:])
	return name == "apfs" || name == "hfs" || name == "zfs"
}

package storage

import "golang.org/x/sys/unix"

const zfsMagic = 0x2fc12fc1

// FolderTimesMove is true on the file systems that are known to show each change of a folder in its times
// at once. A FUSE mount may make the times up, and a network file system may answer from its cache.
func FolderTimesMove(dir string) bool {
	var system unix.Statfs_t
	if unix.Statfs(dir, &system) != nil {
		return false
	}
	switch uint32(system.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, zfsMagic,
		unix.F2FS_SUPER_MAGIC, unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC:
		return true
	default:
		return false
	}
}

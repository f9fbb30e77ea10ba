// Package local is the store of the files that the operating system has mounted.
package local

import "github.com/minisql/minisql/internal/storage"

// Driver serves paths without a scheme, and file: URLs.
var Driver = storage.Driver{
	Schemes: []string{"file"},
	Traits:  storage.MountedTraits,
	New:     func(storage.Settings) storage.Store { return Store{} },
}

// Store is the storage.Store of local disks and mounts.
type Store = storage.Local

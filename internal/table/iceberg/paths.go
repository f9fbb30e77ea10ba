package iceberg

import (
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/minisql/minisql/internal/storage"
)

// spellings are the ways in which writers begin one path. What follows is literal: %20 is in the file's name.
var spellings = [][2]string{{"file://localhost/", "/"}, {"file:///", "/"}, {"file:/", "/"}, {"s3a://", "s3://"}, {"s3n://", "s3://"}}

func plainPath(recorded string) string {
	for _, spelling := range spellings {
		rest, found := strings.CutPrefix(recorded, spelling[0])
		if found {
			return spelling[1] + rest
		}
	}
	return recorded
}

func resolve(recorded string) (string, error) { return storage.Resolve(plainPath(recorded)) }

// locate returns where a file is now. What was under the table's recorded location has moved with the table.
func (t *loadedTable) locate(recorded string) (string, error) {
	location, folder := plainPath(recorded), plainPath(t.metadata.Location)
	// Each statement locates every file, and nearly all need no cleaning.
	relative, isInside := storage.Within(folder, location)
	if isInside && folder != "" && relative != "." && fs.ValidPath(relative) && t.isRemote == storage.IsURL(t.Path) {
		return storage.Join(t.Path, relative), nil
	}
	relative, isInside = within(folder, location)
	if isInside {
		location = storage.Join(t.Path, relative)
	}
	path, err := storage.Resolve(location)
	if err == nil && t.isRemote && !storage.IsURL(path) {
		return "", errLocalPath(recorded)
	}
	return path, err
}

// errLocalPath keeps whoever can write to a bucket from choosing which of this machine's files are read.
func errLocalPath(recorded string) error {
	return unsupported("the Iceberg table is on an object store, but names the local path %q", recorded)
}

// within is storage.Within, for which ./x and x are one local folder. An object's key is taken as it is.
func within(dir, file string) (relative string, isInside bool) {
	if strings.Contains(dir, "://") || strings.Contains(file, "://") {
		return storage.Within(dir, file)
	}
	dir, file = filepath.Clean(dir), filepath.Clean(file)
	if dir == "." {
		return file, filepath.IsLocal(file)
	}
	return storage.Within(dir, file)
}

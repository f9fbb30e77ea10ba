package objects

import (
	"context"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
)

// refuseNameless fails if data lies in the folder without a name that a key with "//" makes in f.
// No path leads there, and engines differ on whether such an object is a part of a table.
func (f folder) refuseNameless(ctx context.Context, keys []storage.Entry, flat bool, skip func(string) bool) (err error) {
	first, _ := slices.BinarySearchFunc(keys, storage.Entry{Name: "/"}, storage.ByName)
	var nameless []storage.Entry
	for _, key := range keys[first:] {
		name, inside := strings.CutPrefix(key.Name, "/")
		if !inside {
			break
		}
		nameless = append(nameless, storage.Entry{Name: name, Identity: key.Identity})
	}
	if len(nameless) > 0 && !flat {
		if nameless, _, err = f.listKeys(ctx, f.prefix+"/", "", allPages); err != nil {
			return err
		}
	}
	isSkipped := func(name string) bool { return name != "" && skip != nil && skip(name) }
	for _, key := range nameless {
		if key.Size > 0 && !slices.ContainsFunc(strings.Split(key.Name, "/"), isSkipped) {
			return fault.InFile(fault.New(fault.ErrUnsupported, `a key with "//" is not supported in a folder; rename the object`),
				storage.Join(f.path, "/"+key.Name))
		}
	}
	return nil
}

func isNamelessData(key storage.Entry) bool { return key.Size > 0 && strings.HasPrefix(key.Name, "/") }

// entriesOf turns sorted keys into the entries of a folder. With flat, they are all the keys below it.
func entriesOf(keys []storage.Entry, skip func(string) bool, flat bool) []storage.Entry {
	entries := []storage.Entry{}
	for len(keys) > 0 {
		entry, n := keys[0], 1
		name, _, isFolder := strings.Cut(entry.Name, "/")
		if isFolder {
			prefix := name + "/"
			for n = 0; n < len(keys) && strings.HasPrefix(keys[n].Name, prefix); n++ {
				keys[n].Name = keys[n].Name[len(prefix):]
			}
			entry = storage.Entry{Name: name, Dir: true}
			// A folder with such a key is left to a listing of its own, so that only those who need it are refused.
			if flat && !slices.ContainsFunc(keys[:n], isNamelessData) {
				entry.Children = entriesOf(keys[:n], skip, flat)
			}
		}
		// Consoles mark a folder with an object of its own name and a slash, and Hadoop with this suffix.
		isMarker := name == "" || !isFolder && strings.HasSuffix(name, "_$folder$")
		keys = keys[n:]
		if !isMarker && (skip == nil || !skip(name)) {
			entries = append(entries, entry)
		}
	}
	slices.SortStableFunc(entries, storage.ByName) // as keys, "a/" came after "a-b"
	return entries
}

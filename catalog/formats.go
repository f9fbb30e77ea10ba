package catalog

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/fault"
	"github.com/minisql/minisql/internal/iceberg"
	"github.com/minisql/minisql/internal/storage"
)

// These folders show that something other than the listing decides which files and rows make a table.
const (
	hudiFolder           = ".hoodie"
	deltaFolder          = "_delta_log"
	icebergFolder        = iceberg.MetadataFolder
	paimonSchemaFolder   = "schema"
	paimonSnapshotFolder = "snapshot"
	sparkLogFolder       = "_spark_metadata"
)

func isFormatFolder(name string) bool {
	switch name {
	case hudiFolder, deltaFolder, icebergFolder, paimonSchemaFolder, paimonSnapshotFolder, sparkLogFolder:
		return true
	default:
		return false
	}
}

// isIgnored is true of the names that are neither data nor a sign of a table's format.
func isIgnored(name string) bool {
	return isHidden(name) && !isFormatFolder(name) && !isAcidMarker(name)
}

// entryNamed looks a name up in a listing. On an object store, a file and a folder can share one.
func entryNamed(entries []storage.Entry, name string, isFolder bool) *storage.Entry {
	at, _ := slices.BinarySearchFunc(entries, name, func(e storage.Entry, name string) int { return strings.Compare(e.Name, name) })
	for ; at < len(entries) && entries[at].Name == name; at++ {
		if entries[at].Dir == isFolder {
			return &entries[at]
		}
	}
	return nil
}

func subfolder(entries []storage.Entry, name string) *storage.Entry {
	return entryNamed(entries, name, true)
}

// childrenOf lists a folder of dir, unless its listing came with that of dir.
func (c *Catalog) childrenOf(ctx context.Context, dir string, folder *storage.Entry) ([]storage.Entry, error) {
	if folder.Children != nil {
		return folder.Children, nil
	}
	entries, err := c.store.List(ctx, storage.Join(dir, folder.Name), storage.ListOptions{Skip: isHidden, Threads: 1})
	if storage.IsMissing(err) {
		return nil, nil
	}
	return entries, err
}

// formatOf names the table format of a folder with the given listing, or returns "" for a plain folder.
func (c *Catalog) formatOf(ctx context.Context, dir string, entries []storage.Entry) (string, error) {
	if subfolder(entries, hudiFolder) != nil {
		return "Hudi", nil
	}
	if subfolder(entries, deltaFolder) != nil {
		return "Delta", nil
	}
	if schemas := subfolder(entries, paimonSchemaFolder); schemas != nil && subfolder(entries, paimonSnapshotFolder) != nil {
		files, err := c.childrenOf(ctx, dir, schemas)
		if err != nil {
			return "", err
		}
		if entryNamed(files, "schema-0", false) != nil {
			return "Paimon", nil
		}
	}
	if subfolder(entries, icebergFolder) != nil {
		return c.icebergAt(ctx, dir)
	}
	return "", nil
}

// icebergAt is formatOf for a folder that may be an Iceberg table. If it is, the error is a foundIceberg.
func (c *Catalog) icebergAt(ctx context.Context, dir string) (string, error) {
	versions, err := c.icebergs.Versions(ctx, dir)
	if len(versions) == 0 || err != nil {
		return "", err
	}
	refusal := fault.New(fault.ErrUnsupported, "Iceberg tables are not supported inside another table or under CREATE TABLE: their files are not their rows")
	return icebergFormat, foundIceberg{fault.InFile(refusal, dir), dir, versions}
}

// refuseFormat fails if a folder with the given listing is a table of another format.
func (c *Catalog) refuseFormat(ctx context.Context, dir string, entries []storage.Entry) error {
	format, err := c.formatOf(ctx, dir, entries)
	if format == "" || err != nil {
		return err
	}
	return fault.InFile(fault.New(fault.ErrUnsupported, "%s tables are not supported: their files are not their rows", format), dir)
}

// refuseEnclosingFormat fails if a folder lies in a table of another format. It goes up only
// out of folders that such tables keep their files in, so most tables cost it nothing.
func (c *Catalog) refuseEnclosingFormat(ctx context.Context, dir string) error {
	options := storage.ListOptions{Skip: func(name string) bool { return !isFormatFolder(name) }, FoldersOnly: true}
	for above, ok := outOfDataFolder(dir); ok; above, ok = outOfDataFolder(above) {
		format := ""
		entries, err := c.store.List(ctx, above, options)
		if err == nil {
			format, err = c.formatOf(ctx, above, entries)
		}
		if format == "" && err != nil && !errors.Is(err, fs.ErrPermission) && !storage.IsMissing(err) {
			return err
		}
		if format != "" {
			return fault.InFile(fault.New(fault.ErrUnsupported, "this folder is inside the %s table %s, whose files are not its rows", format, above), dir)
		}
	}
	return nil
}

// outOfDataFolder returns the parent of a folder that is named key=value or data.
func outOfDataFolder(dir string) (parent string, ok bool) {
	at := strings.LastIndexByte(dir, '/')
	name := dir[at+1:]
	if at < 0 || name != "data" && strings.IndexByte(name, '=') <= 0 {
		return "", false
	}
	parent = dir[:max(at, 1)]
	isBucket := storage.IsRemote(dir) && !storage.IsRemote(parent)
	return parent, !isBucket
}

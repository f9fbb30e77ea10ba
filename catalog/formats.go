package catalog

import (
	"context"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table/iceberg"
)

// These folders show that something other than the listing decides which files and rows make a table.
const (
	hudiFolder           = ".hoodie"
	deltaFolder          = "_delta_log"
	icebergFolder        = iceberg.MetadataFolder
	hiddenIcebergFolder  = "_iceberg" // it holds the metadata folder
	paimonSchemaFolder   = "schema"
	paimonSnapshotFolder = "snapshot"
	sparkLogFolder       = "_spark_metadata"
)

var formatFolders = []string{hudiFolder, deltaFolder, hiddenIcebergFolder, sparkLogFolder, icebergFolder, paimonSchemaFolder, paimonSnapshotFolder}

func isFormatFolder(name string) bool { return slices.Contains(formatFolders, name) }

// isIgnored is true of the names that are neither data nor a sign of a table's format.
func isIgnored(name string) bool {
	return isHidden(name) && !isFormatFolder(name) && !isAcidMarker(name) && !isCommitMarker(name)
}

func subfolder(entries []storage.Entry, name string) *storage.Entry {
	return storage.EntryNamed(entries, name, true)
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
		if storage.EntryNamed(files, "schema-0", false) != nil {
			return "Paimon", nil
		}
	}
	if subfolder(entries, hiddenIcebergFolder) != nil {
		if format, err := c.hiddenIcebergAt(ctx, dir); format != "" || err != nil {
			return format, err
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

func (c *Catalog) hiddenIcebergAt(ctx context.Context, dir string) (string, error) {
	home := storage.Join(dir, hiddenIcebergFolder)
	versions, err := c.icebergs.Versions(ctx, home)
	if len(versions) == 0 || err != nil {
		return "", err
	}
	return icebergFormat, fault.InFile(fault.New(fault.ErrUnsupported,
		"the files of this Iceberg table are not its rows; name its current metadata file, which is in %s, in FROM", storage.Join(home, icebergFolder)), dir)
}

// refuseFormat fails if a folder with the given listing is a table of another format.
func (c *Catalog) refuseFormat(ctx context.Context, dir string, entries []storage.Entry) error {
	format, err := c.formatOf(ctx, dir, entries)
	if format == "" || err != nil {
		return err
	}
	return fault.InFile(fault.New(fault.ErrUnsupported, "%s tables are not supported: their files are not their rows", format), dir)
}

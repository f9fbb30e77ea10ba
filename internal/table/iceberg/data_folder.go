package iceberg

import (
	"context"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// An Iceberg table may keep its metadata anywhere. Then nothing but the files shows what it is:
// they lie under data/, and their columns have field IDs.

const dataFolder = "data"

// isHashFolder is true of the names by which Iceberg spreads files over an object store's prefixes.
func isHashFolder(name string) bool {
	return len(name) == 4 && strings.Trim(name, "01") == "" || len(name) == 8 && strings.Trim(name, "0123456789abcdef") == ""
}

// refuseDataFolder opens the first file under each folder named data.
func refuseDataFolder(ctx context.Context, request *table.Request, t *table.Table) error {
	checked := ""
	enclosing := dataFolderAbove(request, t.Path)
	behindLinks := map[string]string{} // the folder named data, by the link's path in the table
	for _, link := range t.Links {
		if dir := dataFolderAbove(request, link); dir != "" {
			relative, _ := storage.Within(t.Path, link)
			behindLinks[relative] = dir
		}
	}
	for _, f := range t.Files {
		dir := enclosing
		if relative, found := dataFolderIn(f.Path); found && dir == "" {
			dir = storage.PathIn(t.Path, relative)
		}
		for above := f.Path; len(behindLinks) > 0 && dir == "" && strings.Contains(above, "/"); {
			above = storage.Parent(above)
			dir = behindLinks[above]
		}
		isNamedFile := f.Path == ""
		if dir == "" || dir == checked || isNamedFile {
			continue
		}
		checked = dir
		hasIDs, err := hasFieldIDs(ctx, request.Reader, t, f)
		if err != nil {
			return err
		}
		if hasIDs {
			return fault.InFile(fault.New(fault.ErrUnsupported, "these are the data files of an Iceberg table whose metadata lies elsewhere, "+
				"and they may hold deleted rows; name its current .metadata.json file in FROM"), dir)
		}
	}
	return nil
}

// dataFolderAbove is enclosingDataFolder for a folder as it is written, and as links resolve.
func dataFolderAbove(request *table.Request, dir string) string {
	found := enclosingDataFolder(dir)
	if target, isLinked := request.LinkTarget(dir); isLinked && found == "" {
		return enclosingDataFolder(target)
	}
	return found
}

// enclosingDataFolder returns the folder named data that a folder is, or is a partition of.
func enclosingDataFolder(dir string) string {
	for strings.IndexByte(storage.LastName(dir), '=') > 0 || isHashFolder(storage.LastName(dir)) {
		dir = storage.Parent(dir)
	}
	if storage.LastName(dir) != dataFolder {
		return ""
	}
	return dir
}

// dataFolderIn returns the start of a relative path, up to its first folder named data.
func dataFolderIn(path string) (dir string, found bool) {
	if strings.HasPrefix(path, dataFolder+"/") {
		return dataFolder, true
	}
	above, _, found := strings.Cut(path, "/"+dataFolder+"/")
	if !found {
		return "", false
	}
	return storage.Join(above, dataFolder), true
}

func hasFieldIDs(ctx context.Context, r *table.Reader, t *table.Table, f *table.File) (bool, error) {
	tail, err := r.Tail(ctx, t, f)
	if err != nil {
		return false, err
	}
	schema, err := r.ParseSchema(tail.EncodedSchema)
	if err != nil {
		return false, fault.InFile(err, t.PathOf(f))
	}
	return slices.ContainsFunc(schema.Root.Children, func(column *format.Column) bool { return column.HasFieldID }), nil
}

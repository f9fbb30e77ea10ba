package acid

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table/hive"
)

// refusePart fails for a path to a part of a partition, since the other parts may delete or replace its rows.
func refusePart(ctx context.Context, store storage.Store, location string, isFile bool) error {
	dir := location
	if isFile {
		dir = storage.Parent(dir)
	}
	isInUnion := strings.HasPrefix(storage.LastName(dir), hive.UnionFolderPrefix)
	if isInUnion {
		dir = storage.Parent(dir)
	}
	if isNeverATable(storage.LastName(dir)) {
		return errPart(location, storage.Parent(dir))
	}
	mayBeOriginal := isInUnion || isFile && bucketOf(location) != unknownBucket
	if !mayBeOriginal {
		return nil
	}
	entries, err := store.List(ctx, dir, storage.ListOptions{Skip: func(name string) bool { return !isNeverATable(name) }, FoldersOnly: true})
	if errors.Is(err, fs.ErrPermission) || storage.IsMissing(err) {
		return nil
	}
	if slices.ContainsFunc(entries, isTransactionalFolder) {
		return errPart(location, dir)
	}
	return err
}

func errPart(part, whole string) error {
	return refusal(part, "this is a part of a Hive ACID table, and its rows may be deleted or replaced; read "+whole)
}

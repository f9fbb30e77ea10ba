package catalog

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
)

const (
	acidVersionFile  = "_orc_acid_version"
	acidMetadataFile = "_metadata_acid"
	// streamingSuffix ends the name of the file that says how much of a bucket's file is committed.
	streamingSuffix = "_flush_length"
	// unionFolderPrefix starts the names of the folders that INSERT with UNION ALL makes.
	unionFolderPrefix = "HIVE_UNION_SUBDIR_"
)

func isAcidMarker(name string) bool { return name == acidVersionFile || name == acidMetadataFile }

// listAcid notes the files of a folder that has a base or deltas, and leaves the walk nothing below it.
func (w *walk) listAcid(ctx context.Context, f *folder) error {
	dir := storage.Join(w.table.Path, f.path)
	current, err := currentAcidFolders(dir, f.entry.Children)
	if err != nil {
		return err
	}
	if !trustsFolders(ctx) {
		return errUnprovenAcid(dir)
	}
	for _, entry := range f.entry.Children {
		if entry.Dir && !isHidden(entry.Name) && strings.Contains(entry.Name, "=") {
			return acidRefusal(storage.Join(dir, entry.Name), "a partition folder lies beside the base or deltas of a Hive ACID table")
		}
	}
	for _, part := range current {
		top := &folder{path: storage.Join(f.path, part.entry.Name), entry: part.entry, parent: f, partition: f.partition}
		if part.kind == acidOriginals {
			top.path = f.path
			top.entry.Children = slices.DeleteFunc(slices.Clone(f.entry.Children), isTransactionalFolder)
		}
		if err := w.gatherAcidFiles(ctx, part, top); err != nil {
			return err
		}
		if part.looksUnfinished() {
			return acidRefusal(storage.Join(dir, part.entry.Name), "this folder of a Hive ACID table is empty; the compaction that makes it may still be running")
		}
		slices.SortFunc(part.files, byPath)
		if err := w.refuseTwoAttempts(part); err != nil {
			return err
		}
	}
	if storage.TraitsOf(dir).PagedListings {
		if err := w.confirmAcidFolders(ctx, dir, current); err != nil {
			return err
		}
	}
	w.attachAcidDeletes(w.table, current)
	f.acid = current
	f.entry.Children = []storage.Entry{}
	return nil
}

// gatherAcidFiles adds the files in and below f to part.
func (w *walk) gatherAcidFiles(ctx context.Context, part *acidFolder, f *folder) (err error) {
	dir := storage.Join(w.table.Path, f.path)
	if f.isInItself() {
		return fault.InFile(storage.ErrLinkLoop, dir)
	}
	if f.entry.Children == nil {
		f.entry.Children, err = w.view.List(ctx, dir, f.entry, storage.ListOptions{Deep: true})
		if storage.IsMissing(err) {
			return errCompactedMeanwhile(dir)
		}
		if err != nil {
			return err
		}
	}
	for _, entry := range f.entry.Children {
		relative := storage.Join(f.path, entry.Name)
		switch {
		case entry.Name == acidVersionFile:
			part.isVersioned = true
		case entry.Name == acidMetadataFile:
			part.hasMetadata = true
		case isHidden(entry.Name):
		case isTransactionalFolder(entry):
			err = acidRefusal(storage.Join(dir, entry.Name), "this base or delta lies inside the data of another Hive ACID table")
		case entry.Dir:
			err = w.gatherAcidFiles(ctx, part, &folder{path: relative, entry: entry, parent: f, partition: f.partition})
		case strings.HasSuffix(entry.Name, streamingSuffix):
			err = acidRefusal(storage.Join(dir, entry.Name), "a Hive ACID delta that is still being streamed is not supported")
		case entry.Size > 0:
			part.files = append(part.files, &File{Path: relative, Identity: entry.Identity, Partition: f.partition})
		case isBucketFile(entry.Name) && (part.kind == acidDeleteDelta || part.visibility > 0):
			err = fault.InFile(fault.New(fault.ErrCorrupt, "this file of a Hive ACID table is empty; it may be cut short or still being written"),
				storage.Join(dir, entry.Name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// refuseTwoAttempts fails if a task has written its rows twice. Hive removes one of the files when it commits.
func (w *walk) refuseTwoAttempts(part *acidFolder) error {
	if part.kind != acidBase && part.kind != acidDelta {
		return nil
	}
	for i := 1; i < len(part.files); i++ {
		a, b := part.files[i-1].Path, part.files[i].Path
		if isBucketFile(a) && isBucketFile(b) && path.Dir(a) == path.Dir(b) && bucketOf(a) == bucketOf(b) && bucketOf(a) != unknownBucket {
			return acidRefusal(w.table.PathOf(part.files[i]), "this bucket of a Hive ACID table is also in "+storage.LastName(a)+"; its write may not be committed")
		}
	}
	return nil
}

// confirmAcidFolders fails if a cleaner may have been at work while an object store was listed. It removes
// only what a newer folder covers, so all is well if the same folders still count, whatever has come after them.
func (w *walk) confirmAcidFolders(ctx context.Context, dir string, listed []*acidFolder) error {
	entries, err := w.store.List(ctx, dir, storage.ListOptions{Skip: isHidden, FoldersOnly: true})
	if err != nil {
		return err
	}
	now, err := currentAcidFolders(dir, entries)
	if err != nil {
		return err
	}
	now = now[:min(len(now), len(listed))]
	if !slices.EqualFunc(listed, now, func(a, b *acidFolder) bool { return a.entry.Name == b.entry.Name }) {
		return errCompactedMeanwhile(dir)
	}
	return nil
}

func errCompactedMeanwhile(dir string) error {
	return fault.InFile(fault.New(fault.ErrChanged, "the folders of a Hive ACID table changed while they were listed"), dir)
}

// collectAcid adds what listAcid has found to the table.
func (w *walk) collectAcid(f *folder) {
	for _, part := range f.acid {
		if part.kind != acidDeleteDelta {
			w.table.Files = append(w.table.Files, part.files...)
		}
		if part.kind != acidOriginals {
			w.acidParts = append(w.acidParts, storage.Join(f.path, part.entry.Name))
		} else if len(part.files) > 0 {
			w.acidParts = append(w.acidParts, storage.Join(f.path, "original files"))
		}
	}
}

// acidSnapshot describes a table by its first few bases and deltas.
func acidSnapshot(parts []string) *Snapshot {
	const mostNamed = 12
	read := strings.Join(parts[:min(len(parts), mostNamed)], ", ")
	if len(parts) > mostNamed {
		read += fmt.Sprintf(" and %d more", len(parts)-mostNamed)
	}
	return &Snapshot{Format: "Hive ACID", Read: read}
}

// refuseAcidPart fails for a path to a part of a partition, since the other parts may delete or replace its rows.
func (c *Catalog) refuseAcidPart(ctx context.Context, location string, isFile bool) error {
	dir := location
	if isFile {
		dir = storage.Parent(dir)
	}
	isInUnion := strings.HasPrefix(storage.LastName(dir), unionFolderPrefix)
	if isInUnion {
		dir = storage.Parent(dir)
	}
	if isNeverATable(storage.LastName(dir)) {
		return errAcidPart(location, storage.Parent(dir))
	}
	mayBeOriginal := isInUnion || isFile && bucketOf(location) != unknownBucket
	if !mayBeOriginal {
		return nil
	}
	entries, err := c.store.List(ctx, dir, storage.ListOptions{Skip: func(name string) bool { return !isNeverATable(name) }, FoldersOnly: true})
	if errors.Is(err, fs.ErrPermission) || storage.IsMissing(err) {
		return nil
	}
	if slices.ContainsFunc(entries, isTransactionalFolder) {
		return errAcidPart(location, dir)
	}
	return err
}

func errAcidPart(part, whole string) error {
	return acidRefusal(part, "this is a part of a Hive ACID table, and its rows may be deleted or replaced; read "+whole)
}

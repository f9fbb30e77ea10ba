package acid

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
	"github.com/minisql/minisql/internal/table/hive"
)

const (
	versionFile  = "_orc_acid_version"
	metadataFile = "_metadata_acid"
	// streamingSuffix ends the name of the file that says how much of a bucket's file is committed.
	streamingSuffix = "_flush_length"
)

func isMarker(name string) bool { return name == versionFile || name == metadataFile }

// lister lists the partitions of one table.
type lister struct {
	*table.Request
	table *table.Table
}

// ListPartition implements hive.Layer.
func (Kind) ListPartition(ctx context.Context, request *table.Request, t *table.Table, folder *hive.Folder) (files []*table.File, parts []string, err error) {
	current, err := lister{request, t}.list(ctx, folder)
	if err != nil {
		return nil, nil, err
	}
	attachDeletes(request.Reader, t, current)
	for _, part := range current {
		if part.kind != deleteDeltaKind {
			files = append(files, part.files...)
		}
		if part.kind != originalsKind {
			parts = append(parts, storage.Join(folder.Path, part.describe()))
		} else if len(part.files) > 0 {
			parts = append(parts, storage.Join(folder.Path, "original files"))
		}
	}
	return files, parts, nil
}

func (f *writeFolder) describe() string {
	if f.filter != nil {
		return f.entry.Name + " (its committed writes)"
	}
	return f.entry.Name
}

// list returns the bases and deltas that make a partition, with their files.
func (l lister) list(ctx context.Context, f *hive.Folder) ([]*writeFolder, error) {
	dir := storage.PathIn(l.Path, f.Path)
	chosen, err := l.choose(ctx, dir, f.Entry.Children)
	if err != nil {
		return nil, err
	}
	if l.ValidWrites == nil && !l.TrustFolders {
		return nil, l.errUnproven(dir)
	}
	l.confirmPending(dir, chosen)
	current := chosen.current
	for _, entry := range f.Entry.Children {
		if entry.Dir && !table.IsHidden(entry.Name) && strings.Contains(entry.Name, "=") {
			return nil, refusal(storage.Join(dir, entry.Name), "a partition folder lies beside the base or deltas of a Hive ACID table")
		}
	}
	for _, part := range current {
		top := f.Subfolder(part.entry)
		if part.kind == originalsKind {
			top.Entry.Children = slices.DeleteFunc(slices.Clone(f.Entry.Children), isTransactionalFolder)
		}
		if err := l.gatherFiles(ctx, part, top); err != nil {
			return nil, err
		}
		if l.ValidWrites == nil && part.looksUnfinished() {
			return nil, refusal(storage.Join(dir, part.entry.Name), "this folder of a Hive ACID table is empty; the compaction that makes it may still be running")
		}
		slices.SortFunc(part.files, table.ByPath)
		if err := l.refuseTwoAttempts(part); err != nil {
			return nil, err
		}
	}
	if storage.TraitsOf(dir).PagedListings {
		return current, l.confirmFolders(ctx, dir, chosen)
	}
	return current, nil
}

// choice is what has become of the folders in one listing of a partition.
type choice struct {
	all, current, pending []*writeFolder
	hasOriginals          bool
}

// choose takes every folder as committed, unless the catalog has said which writes are.
func (l lister) choose(ctx context.Context, dir string, entries []storage.Entry) (_ *choice, err error) {
	c := new(choice)
	c.all, c.hasOriginals, err = parseFolders(dir, entries)
	usable := c.all
	if err == nil && l.ValidWrites != nil {
		usable, c.pending, err = l.splitByStatus(ctx, dir, c.all)
	}
	if err != nil {
		return nil, err
	}
	c.current, err = currentFolders(dir, usable, c.hasOriginals)
	return c, err
}

func (l lister) errUnproven(dir string) error {
	if l.Registered != nil {
		return refusal(dir, "these are the folders of a Hive ACID table, but the catalog does not have "+l.Name+" as transactional, "+
			"and so cannot say which writes are committed; "+table.TrustAdvice)
	}
	return refusal(dir, "only its metastore knows which writes to this Hive ACID table are committed; "+
		"pass --catalog thrift://HOST:9083 and query the table by its name, or, "+table.TrustAdvice)
}

func (l lister) childrenOf(ctx context.Context, dir string, self storage.Entry) ([]storage.Entry, error) {
	if self.Children != nil {
		return self.Children, nil
	}
	children, err := l.List(ctx, dir, self, storage.ListOptions{Deep: true})
	if storage.IsMissing(err) {
		return nil, errCompactedMeanwhile(dir)
	}
	return children, err
}

// gatherFiles adds the files in and below f to part.
func (l lister) gatherFiles(ctx context.Context, part *writeFolder, f *hive.Folder) (err error) {
	dir := storage.PathIn(l.Path, f.Path)
	if f.IsInItself() {
		return fault.InFile(storage.ErrLinkLoop, dir)
	}
	f.Entry.Children, err = l.childrenOf(ctx, dir, f.Entry)
	if err != nil {
		return err
	}
	for _, entry := range f.Entry.Children {
		switch {
		case entry.Name == versionFile:
			part.isVersioned = true
		case entry.Name == metadataFile:
			part.hasMetadata = true
		case table.IsHidden(entry.Name):
		case isTransactionalFolder(entry):
			err = refusal(storage.Join(dir, entry.Name), "this base or delta lies inside the data of another Hive ACID table")
		case entry.Dir:
			err = l.gatherFiles(ctx, part, f.Subfolder(entry))
		case strings.HasSuffix(entry.Name, streamingSuffix):
			err = refusal(storage.Join(dir, entry.Name), "a Hive ACID delta that is still being streamed is not supported")
		case entry.Size > 0:
			part.files = append(part.files, new(f.File(&entry)))
		case isBucketFile(entry.Name) && (part.kind == deleteDeltaKind || part.visibility > 0):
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
func (l lister) refuseTwoAttempts(part *writeFolder) error {
	if part.kind != baseKind && part.kind != deltaKind {
		return nil
	}
	for i := 1; i < len(part.files); i++ {
		a, b := part.files[i-1].Path, part.files[i].Path
		if isBucketFile(a) && isBucketFile(b) && path.Dir(a) == path.Dir(b) && bucketOf(a) == bucketOf(b) && bucketOf(a) != unknownBucket {
			return refusal(l.table.PathOf(part.files[i]), "this bucket of a Hive ACID table is also in "+storage.LastName(a)+"; its write may not be committed")
		}
	}
	return nil
}

// confirmFolders fails if a cleaner may have been at work while an object store was listed. It removes
// only what a newer folder covers, so all is well if the same folders still count, whatever has come after them.
func (l lister) confirmFolders(ctx context.Context, dir string, listed *choice) error {
	entries, err := l.Reader.Store.List(ctx, dir, storage.ListOptions{Skip: table.IsHidden, FoldersOnly: true})
	if err != nil {
		return err
	}
	now, err := l.choose(ctx, dir, entries)
	if err != nil {
		return err
	}
	isSame := func(a, b *writeFolder) bool { return a.entry.Name == b.entry.Name }
	if !slices.EqualFunc(listed.current, now.current[:min(len(now.current), len(listed.current))], isSame) {
		return errCompactedMeanwhile(dir)
	}
	now.hasOriginals = listed.hasOriginals // the second listing may lack files
	l.confirmPending(dir, now)
	return nil
}

func errCompactedMeanwhile(dir string) error {
	return fault.InFile(fault.New(fault.ErrChanged, "the folders of a Hive ACID table changed while they were listed"), dir)
}

package iceberg

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/storage"
)

// A writer stores a metadata file and then asks its catalog to point at it, so a file alone proves no commit.
// The exception is a table without a catalog: there the rename to vN.metadata.json is the commit,
// and version-hint.text, which may lag, says where to start looking.

const (
	hintName = "version-hint.text"
	noNumber = -1
)

// errUnproven says that a table's folder does not show which metadata file is current.
var errUnproven = errors.New("the folder of an Iceberg table does not show which commit is current")

// metadataFile is one version of a table's metadata.
type metadataFile struct {
	Path string
	storage.Identity
}

// isMetadataName reports whether a name or a path is that of a metadata file.
func isMetadataName(name string) bool {
	return strings.HasSuffix(strings.TrimSuffix(name, ".gz"), ".metadata.json")
}

// listVersions lists the metadata files of the table in a folder.
func listVersions(ctx context.Context, store storage.Store, table string) ([]metadataFile, error) {
	dir := storage.Join(table, metadataFolder)
	isOther := func(name string) bool { return !isMetadataName(name) || name[0] == '.' }
	entries, err := store.List(ctx, dir, storage.ListOptions{Skip: isOther, Threads: 1})
	if storage.IsMissing(err) {
		return nil, nil
	}
	var files []metadataFile
	for _, entry := range entries {
		if !entry.Dir {
			files = append(files, metadataFile{Path: storage.Join(dir, entry.Name), Identity: entry.Identity})
		}
	}
	slices.SortStableFunc(files, func(a, b metadataFile) int { return cmp.Compare(a.number(), b.number()) })
	return files, err
}

// metadataListing is what a table's folder shows of its versions.
type metadataListing struct {
	versions []metadataFile
	// hint is nil until it has been read, and empty if there is none.
	hint *string
}

func readAhead(ctx context.Context, store storage.Store, table string) (any, error) {
	found := new(metadataListing)
	return found, work.Each(ctx, 2, 2, func(task int) (err error) {
		if task == 0 {
			found.versions, err = listVersions(ctx, store, table)
			return err
		}
		return found.readHint(ctx, store, table)
	})
}

func hintPath(table string) string { return storage.Join(table, metadataFolder+"/"+hintName) }

func (l *metadataListing) readHint(ctx context.Context, store storage.Store, table string) error {
	if l.hint != nil {
		return nil
	}
	content, _, err := store.ReadFile(ctx, hintPath(table))
	if err != nil && !storage.IsMissing(err) {
		return err
	}
	l.hint = new(strings.TrimSpace(strings.TrimPrefix(string(content), "\ufeff")))
	return nil
}

func (f metadataFile) name() string { return storage.LastName(f.Path) }

// stem is the name without .metadata.json and .gz.
func (f metadataFile) stem() string {
	stem := strings.TrimSuffix(f.name(), ".gz")
	stem = strings.TrimSuffix(stem, ".metadata.json")
	return strings.TrimSuffix(stem, ".gz")
}

// number is that of v3.metadata.json or 00003-uuid.metadata.json.
func (f metadataFile) number() int64 {
	stem := f.stem()
	digits, _, _ := strings.Cut(strings.TrimPrefix(stem, "v"), "-")
	isBareUUID := strings.Count(stem, "-") == 4 && len(digits) == 8
	number, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || isBareUUID {
		return noNumber
	}
	return number
}

// isNumbered is true of a file that is named as Iceberg's writers name theirs.
func (f metadataFile) isNumbered() bool { return f.number() != noNumber }

// isCommit is true of vN.metadata.json.
func (f metadataFile) isCommit() bool { return f.stem() == "v"+strconv.FormatInt(f.number(), 10) }

// hinted returns the file that version-hint.text leads to, among those that listVersions has listed. If it leads to none, the error is errUnproven.
func (r *reader) hinted(ctx context.Context, table string, found *metadataListing) (metadataFile, error) {
	err := found.readHint(ctx, r.store, table)
	if err != nil {
		return metadataFile{}, err
	}
	hint, versions := *found.hint, found.versions
	if hint == "" {
		return metadataFile{}, errUnproven
	}
	var file metadataFile
	if number, notNumber := strconv.ParseUint(hint, 10, 63); notNumber == nil {
		file, err = r.lastCommitFrom(ctx, int64(number), versions)
	} else {
		file, err = namedBy(storage.LastName(hint), versions)
	}
	if errors.Is(err, fault.ErrChanged) {
		err = fault.InFile(err, hintPath(table))
	}
	return file, err
}

// namedBy fails with fault.ErrChanged if the file is not listed, since it may have been written since.
func namedBy(hint string, versions []metadataFile) (metadataFile, error) {
	for _, file := range versions {
		if file.name() == hint || file.stem() == hint {
			return file, nil
		}
	}
	return metadataFile{}, fault.New(fault.ErrChanged, "it names %q, which is not among the Iceberg metadata files", fault.Shorten(hint))
}

// lastCommitFrom follows the versions from a hinted one for as long as the next exists.
func (r *reader) lastCommitFrom(ctx context.Context, hinted int64, versions []metadataFile) (metadataFile, error) {
	highest := versions[len(versions)-1].number()
	if hinted > highest {
		return metadataFile{}, fault.New(fault.ErrChanged, "it names version %d of the Iceberg metadata, but the newest file is of version %d", hinted, highest)
	}
	var chain, others []metadataFile
	for _, file := range versions {
		next := hinted
		if len(chain) > 0 {
			next = chain[len(chain)-1].number() + 1
		}
		switch {
		case !file.isCommit():
			others = append(others, file)
		case file.number() == next, len(chain) > 0 && file.number() == next-1:
			chain = append(chain, file)
		}
	}
	if len(chain) == 0 {
		return metadataFile{}, errUnproven
	}
	last, err := lastOf(chain)
	if err != nil || len(others) == 0 {
		return last, err
	}
	return last, r.refuseAdopted(ctx, last, others[0])
}

// refuseAdopted fails if a catalog has taken the table or its folder over, and so does not update the hint.
func (r *reader) refuseAdopted(ctx context.Context, hinted, firstOfCatalog metadataFile) error {
	m, err := r.readableMetadata(ctx, firstOfCatalog)
	if m == nil {
		return err
	}
	if slices.ContainsFunc(m.Log, func(earlier logEntry) bool { return storage.LastName(earlier.File) == hinted.name() }) {
		return errAmbiguous(hinted, "a catalog has gone on from %s, where %s ends, to %s", hinted.name(), hintName, firstOfCatalog.name())
	}
	own, err := r.readableMetadata(ctx, hinted)
	if own != nil && areTwoTables(own.UUID, m.UUID) {
		return errTwoTables(hinted, firstOfCatalog)
	}
	return err
}

// newest returns the file with the highest number, which is current unless a commit has failed.
func (r *reader) newest(ctx context.Context, versions []metadataFile) (metadataFile, error) {
	if err := r.refuseTwoTables(ctx, versions); err != nil {
		return metadataFile{}, err
	}
	return lastOf(versions)
}

func lastOf(files []metadataFile) (metadataFile, error) {
	last := files[len(files)-1]
	if len(files) > 1 {
		before := files[len(files)-2]
		if before.number() == last.number() {
			return metadataFile{}, errAmbiguous(last, "%s and %s tie for the newest Iceberg metadata", before.name(), last.name())
		}
	}
	return last, nil
}

// refuseTwoTables fails if a table was dropped and made again in the folder. Each table numbers its files from
// the start, so it is enough to read those at the ends of a run of numbers, and those that share a number.
func (r *reader) refuseTwoTables(ctx context.Context, versions []metadataFile) error {
	var ends []metadataFile
	for i, file := range versions {
		followsOne := i > 0 && versions[i-1].number() == file.number()-1
		precedesOne := i+1 < len(versions) && versions[i+1].number() == file.number()+1
		if !followsOne || !precedesOne {
			ends = append(ends, file)
		}
	}
	uuids := make([]string, len(ends))
	err := work.Each(ctx, len(ends), storage.Workers(ends[0].Path, min(len(ends)/4, r.threads)), func(i int) error {
		m, err := r.readableMetadata(ctx, ends[i])
		if m != nil {
			uuids[i] = m.UUID
		}
		return err
	})
	if err != nil {
		return err
	}
	last := len(ends) - 1
	for i, uuid := range uuids {
		if areTwoTables(uuid, uuids[last]) {
			return errTwoTables(ends[i], ends[last])
		}
	}
	return nil
}

// areTwoTables compares UUIDs, which format version 1 may leave out.
func areTwoTables(a, b string) bool { return a != "" && b != "" && !strings.EqualFold(a, b) }

func errTwoTables(a, b metadataFile) error {
	return errAmbiguous(a, "%s and %s are of two Iceberg tables, as after DROP and CREATE", a.name(), b.name())
}

// readableMetadata returns nil for a file that has been removed or was never finished, which no catalog points at.
func (r *reader) readableMetadata(ctx context.Context, file metadataFile) (*metadata, error) {
	m, err := r.metadataIn(ctx, file)
	if storage.IsMissing(err) || errors.Is(err, fault.ErrCorrupt) {
		return nil, nil
	}
	if err != nil {
		return nil, fault.InFile(err, file.Path)
	}
	return m, nil
}

func errAmbiguous(beside metadataFile, format string, args ...any) error {
	const advice = ", and only the catalog knows which counts; name its current metadata file in FROM"
	return fault.InFile(fault.New(fault.ErrInvalid, format+advice, args...), storage.Parent(beside.Path))
}

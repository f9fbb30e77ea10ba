package iceberg

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

const (
	metadataFolder = "metadata"
	// hiddenFolder holds the metadata folder in the tables of some writers.
	hiddenFolder = "_iceberg"
)

// Kind is a table.Versioned.
type Kind struct{}

// Name implements table.Kind.
func (Kind) Name() string { return "Iceberg" }

// Markers implements table.Kind.
func (Kind) Markers() table.Markers {
	return table.Markers{
		Folders:        []string{hiddenFolder, metadataFolder},
		DataFolder:     dataFolder,
		IsEntryFile:    isMetadataName,
		IsMetadataFile: func(name string) bool { return name == hintName },
		ReadAhead:      readAhead,
		RefuseFiles:    refuseDataFolder,
	}
}

// Detect implements table.Kind. It finds the table's metadata files.
func (k Kind) Detect(ctx context.Context, folder *table.Folder) (*table.Match, error) {
	if folder.Subfolder(hiddenFolder) != nil {
		if match, err := detectHidden(ctx, folder); match != nil || err != nil {
			return match, err
		}
	}
	if folder.Subfolder(metadataFolder) == nil {
		return nil, nil
	}
	found, isRead := folder.Ahead.(*metadataListing)
	if !isRead {
		versions, err := listVersions(ctx, folder.Store, folder.Path)
		if err != nil {
			return nil, err
		}
		found = &metadataListing{versions: versions}
	}
	if len(found.versions) == 0 {
		return nil, nil
	}
	// Other programs name files *.metadata.json too.
	isTentative := !slices.ContainsFunc(found.versions, metadataFile.isNumbered)
	return &table.Match{Refusal: table.RefuseNested(k, folder.Path), Tentative: isTentative, Found: found}, nil
}

func detectHidden(ctx context.Context, folder *table.Folder) (*table.Match, error) {
	home := storage.Join(folder.Path, hiddenFolder)
	versions, err := listVersions(ctx, folder.Store, home)
	if len(versions) == 0 || err != nil {
		return nil, err
	}
	refusal := fault.New(fault.ErrUnsupported,
		"the files of this Iceberg table are not its rows; name its current metadata file, which is in %s, in FROM", storage.Join(home, metadataFolder))
	return &table.Match{Refusal: fault.InFile(refusal, folder.Path)}, nil
}

// Open implements table.Kind.
func (Kind) Open(ctx context.Context, request *table.Request) (*table.Table, error) {
	r := readerOf(request)
	current, err := r.currentVersion(ctx, request)
	if err != nil {
		return nil, err
	}
	if t := r.openDeferred(ctx, current, request); t != nil {
		return t, nil
	}
	s, err := r.open(ctx, current, request.AsOf)
	if err != nil {
		return nil, err
	}
	return s.asTable(request.Ref).Pruned(request.Filter)
}

func readerOf(request *table.Request) *reader {
	return &reader{store: request.Reader.StoreOf(&request.Ref), threads: request.Reader.Threads, cache: request.Reader.Metadata}
}

func (r *reader) currentVersion(ctx context.Context, request *table.Request) (tableVersion, error) {
	if request.Registered != nil && request.Registered.MetadataFile != "" {
		return r.registeredVersion(ctx, request.Registered)
	}
	file, err := r.currentMetadata(ctx, request)
	if err != nil {
		return tableVersion{}, err
	}
	m, err := r.metadataIn(ctx, file)
	return tableVersion{metadata: m, file: file.Path, home: cmp.Or(request.TablePath, folderOf(file.Path))}, fault.InFile(err, file.Path)
}

// folderOf returns the table's folder, if the path of a metadata file shows it.
func folderOf(file string) string {
	dir := storage.Parent(file)
	if storage.LastName(dir) != metadataFolder {
		return ""
	}
	return storage.Parent(dir)
}

func (r *reader) currentMetadata(ctx context.Context, request *table.Request) (metadataFile, error) {
	if request.EntryFile != nil {
		return metadataFile{Path: request.Path, Identity: request.EntryFile.Identity}, nil
	}
	if request.Match == nil {
		return metadataFile{}, fault.InFile(corrupt("its catalog names no metadata file"), request.Path)
	}
	found, isReadable := request.Match.Found.(*metadataListing)
	if !isReadable {
		return metadataFile{}, request.Match.Refusal
	}
	file, err := r.hinted(ctx, request.Path, found)
	switch {
	case !errors.Is(err, errUnproven):
		return file, err
	case request.TrustFolders:
		return r.newest(ctx, found.versions)
	default:
		return file, fault.InFile(fault.New(fault.ErrUnsupported,
			"only its catalog knows which metadata file of this Iceberg table is current; pass --catalog URL and query the table by its name, "+
				"or name that file, the table's metadata_location, as in FROM '.../metadata/00012-5f1c.metadata.json', or, %s", table.TrustAdvice), request.Path)
	}
}

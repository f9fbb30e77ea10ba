package hive

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/lazy"
	"github.com/minisql/minisql/internal/base/work"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// Databricks writes files in place, with the ID of their transaction in their names. In each folder, it first
// makes _started_ID, and commits by writing _committed_ID, which lists the files added and removed there.
// The files of failed tasks and those removed stay until VACUUM, which in the end removes the markers too.

const (
	startedPrefix   = "_started_"
	committedPrefix = "_committed_"
)

var transactionInName = lazy.Regexp(`^.*-tid-([a-z0-9]+)-`)

func isCommitMarker(name string) bool {
	isPrefixed := strings.HasPrefix(name, startedPrefix) || strings.HasPrefix(name, committedPrefix)
	return isPrefixed && !strings.Contains(name, "=")
}

func hasCommitMarkers(entries []storage.Entry) bool {
	return slices.ContainsFunc(entries, func(e storage.Entry) bool { return !e.Dir && isCommitMarker(e.Name) })
}

// commit is the content of a _committed_ID file.
type commit struct {
	Added   []string `json:"added"`
	Removed []string `json:"removed"`
}

type markerKey struct {
	path     string
	identity storage.Identity
}

// markedEntries returns the listing of a folder without the files that its markers rule out.
func markedEntries(ctx context.Context, r *table.Reader, folder *table.Folder) ([]storage.Entry, error) {
	dir, entries := folder.Path, folder.Entries
	hasMarker := map[string]bool{} // by transaction
	var markers []storage.Entry
	for _, entry := range entries {
		if id, isStart := strings.CutPrefix(entry.Name, startedPrefix); isStart && !entry.Dir {
			hasMarker[id] = true
		}
		// An empty one is still being written.
		if id, isCommit := strings.CutPrefix(entry.Name, committedPrefix); isCommit && !entry.Dir && entry.Size > 0 {
			hasMarker[id] = true
			markers = append(markers, entry)
		}
	}
	commits := make([]*commit, len(markers))
	err := work.Each(ctx, len(markers), storage.Workers(dir, 1), func(i int) (err error) {
		commits[i], err = readCommit(ctx, r, markerKey{storage.Join(dir, markers[i].Name), markers[i].Identity})
		return err
	})
	if err != nil {
		return nil, err
	}
	isAdded, isRemoved := map[string]bool{}, map[string]bool{}
	for _, commit := range commits {
		for _, name := range commit.Added {
			isAdded[name] = true
		}
		for _, name := range commit.Removed {
			isRemoved[name] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(entries), func(entry storage.Entry) bool {
		match := transactionInName().FindStringSubmatch(entry.Name)
		isUncommitted := match != nil && hasMarker[match[1]] && !isAdded[entry.Name]
		return !entry.Dir && (isUncommitted || isRemoved[entry.Name])
	}), nil
}

func readCommit(ctx context.Context, r *table.Reader, marker markerKey) (*commit, error) {
	if known, found := r.Metadata.Get(marker); found {
		return known.(*commit), nil
	}
	isSettled := marker.identity.Unsettled() == 0
	data, _, err := r.Store.ReadFile(ctx, marker.path)
	if storage.IsMissing(err) || err == nil && int64(len(data)) != marker.identity.Size {
		err = fault.New(fault.ErrChanged, "this Databricks commit marker was changed or deleted since it was listed")
	}
	if err != nil {
		return nil, fault.InFile(err, marker.path)
	}
	read := new(commit)
	if err := json.Unmarshal(data, read); err != nil {
		return nil, fault.InFile(fault.New(fault.ErrCorrupt, "this Databricks commit marker is damaged: %v", err), marker.path)
	}
	if isSettled {
		r.Metadata.Put(marker, read, len(marker.path)+2*len(data))
	}
	return read, nil
}

package catalog

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/lazy"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

var alternatives = lazy.Regexp(`\{.*,.*\}`)

// openGlob is Open for a path at which nothing is. It returns notFound if the path is no glob either.
func (p Paths) openGlob(ctx context.Context, written string, options table.Options, notFound error) (*table.Table, error) {
	// The path is cut before it is resolved, since the current folder and the warehouse may have wildcards in their names.
	folder, pattern := cutAtWildcard(written)
	if pattern != "" {
		t, err := p.openMatches(ctx, folder, pattern, options)
		if !errors.Is(err, fault.ErrNotFound) {
			return t, err
		}
		notFound = fault.New(fault.ErrNotFound, "the glob '%s' matches no data file", written)
	}
	if alternatives().MatchString(written) {
		return nil, fault.New(fault.ErrUnsupported, "nothing matches '%s', and {a,b} in a glob is not supported; "+
			`use *, ? or […], choose files with WHERE "$path" LIKE '…', or read several paths with UNION ALL`, written)
	}
	return nil, notFound
}

func (p Paths) openMatches(ctx context.Context, folder, pattern string, options table.Options) (*table.Table, error) {
	var malformed error
	isValid := false
	t, err := atPath(p, cmp.Or(folder, "."), func(dir string) (*table.Table, error) {
		dir, rest := p.enterNamedFolders(ctx, dir, pattern)
		glob, err := table.ParseGlob(rest)
		if err != nil {
			malformed = err
			return nil, fault.ErrNotFound // in the other place, it may start with a folder's very name
		}
		isValid = true
		return p.Tables.Open(ctx, table.RefOfGlob(dir, glob), options)
	})
	if malformed != nil && !isValid {
		return nil, fault.New(fault.ErrInvalid, "nothing is named '%s', and it is no valid glob: %v", folder+pattern, malformed)
	}
	return t, err
}

func checkBucket(written string) error {
	folder, pattern := cutAtWildcard(written)
	if pattern != "" && strings.HasSuffix(folder, "://") && !strings.EqualFold(folder, "file://") {
		return fault.New(fault.ErrUnsupported, "the glob '%s' has a wildcard in the name of its bucket, which is not supported", written)
	}
	return nil
}

// cutAtWildcard returns the folders before the first name with a wildcard, and the rest, which is empty if there is none.
func cutAtWildcard(written string) (folder, pattern string) {
	pattern = written
	for name := range strings.SplitAfterSeq(written, "/") {
		if table.HasWildcard(name) {
			break
		}
		pattern = pattern[len(name):]
	}
	return strings.TrimSuffix(written, pattern), pattern
}

// enterNamedFolders moves the start of a pattern to dir, for as long as that is the very name of a folder.
func (p Paths) enterNamedFolders(ctx context.Context, dir, pattern string) (inner, rest string) {
	for {
		name, below, isFolder := strings.Cut(pattern, "/")
		if !isFolder || table.HasWildcard(name) && !p.hasFolder(ctx, dir, name) || name == ".." {
			return dir, pattern
		}
		if name != "." {
			dir = storage.Join(dir, name)
		}
		pattern = below
	}
}

func (p Paths) hasFolder(ctx context.Context, dir, name string) bool {
	entries, _ := p.Tables.Store.List(ctx, dir, storage.ListOptions{Only: []string{name}}) // listing the table reports any error
	return storage.EntryNamed(entries, name, true) != nil
}

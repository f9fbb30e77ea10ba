// Package unsupported has the table kinds that minisql knows only well enough to refuse them.
// To read their files as a plain folder would give duplicates and deleted rows.
package unsupported

import (
	"context"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/storage"
	"github.com/minisql/minisql/internal/table"
)

// The kinds.
var (
	Hudi   table.Kind = kind{name: "Hudi", folders: []string{".hoodie"}}
	Paimon table.Kind = kind{name: "Paimon", folders: []string{"schema", "snapshot"}, file: "schema-0"}
)

// kind is detected in a folder that has all of its folders.
type kind struct {
	name    string
	folders []string
	// file, if set, must be in the first of them, since plain tables have folders of such names too.
	file string
}

func (k kind) Name() string { return k.name }

func (k kind) Markers() table.Markers { return table.Markers{Folders: k.folders} }

func (k kind) Detect(ctx context.Context, folder *table.Folder) (*table.Match, error) {
	if slices.ContainsFunc(k.folders, func(name string) bool { return folder.Subfolder(name) == nil }) {
		return nil, nil
	}
	if k.file != "" {
		first, err := folder.Enter(ctx, folder.Subfolder(k.folders[0]))
		if err != nil || storage.EntryNamed(first.Entries, k.file, false) == nil {
			return nil, err
		}
	}
	refusal := fault.New(fault.ErrUnsupported, "%s tables are not supported: their files are not their rows", k.name)
	return &table.Match{Refusal: fault.InFile(refusal, folder.Path)}, nil
}

func (kind) Open(_ context.Context, request *table.Request) (*table.Table, error) {
	return nil, request.Match.Refusal
}

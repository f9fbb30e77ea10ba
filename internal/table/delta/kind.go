// Package delta reads Delta Lake tables.
//
// A listing of the log (listing.go) gives a checkpoint (checkpoint.go) and the commits after it (commit.go).
// Their actions (actions.go) are replayed (replay.go) into the state of one version (state.go), which statements share.
// The folder of the data files is never listed.
package delta

import (
	"context"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/table"
)

const logFolder = "_delta_log"

// Kind is a table.Versioned.
type Kind struct{}

// Name implements table.Kind.
func (Kind) Name() string { return "Delta" }

// Markers implements table.Kind.
func (Kind) Markers() table.Markers {
	return table.Markers{Folders: []string{logFolder}, LogFolder: logFolder}
}

// Detect implements table.Kind.
func (k Kind) Detect(_ context.Context, folder *table.Folder) (*table.Match, error) {
	if folder.Subfolder(logFolder) == nil {
		return nil, nil
	}
	return &table.Match{Refusal: table.RefuseNested(k, folder.Path)}, nil
}

// Open implements table.Kind.
func (Kind) Open(ctx context.Context, request *table.Request) (*table.Table, error) {
	l := logOf(request)
	if t := openDeferred(ctx, l, request); t != nil {
		return t, nil
	}
	s, err := l.stateAt(ctx, request.AsOf)
	if err != nil {
		return nil, fault.InFile(err, l.dir)
	}
	return s.asTable(request.Ref, l, request.Filter)
}

func corrupt(format string, args ...any) error {
	return fault.New(fault.ErrCorrupt, "damaged Delta table: "+format, args...)
}

func unsupported(format string, args ...any) error {
	return fault.New(fault.ErrUnsupported, format, args...)
}

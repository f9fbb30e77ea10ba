package table

import (
	"context"
	"time"

	"github.com/minisql/minisql/internal/base/fault"
)

// AsOf names an earlier state of a table. Exactly one field is set.
type AsOf struct {
	// Version is the number of a version, or the ID of a snapshot.
	Version *int64
	// Name is that of a branch or a tag.
	Name *string
	// Time asks for the last commit at or before it.
	Time *time.Time
}

// ErrNoVersions is the answer to Options.AsOf for a table that has only its present state.
var ErrNoVersions = fault.New(fault.ErrUnsupported, "the table has no versions")

// Versioned is a Kind whose tables can list the states that AsOf may name.
type Versioned interface {
	Kind
	// HistorySuffix follows a table's name in the name of that list, as "$history" does.
	HistorySuffix() string
	// History takes the request that Open would. It reads no list of data files.
	History(ctx context.Context, request *Request) (*History, error)
}

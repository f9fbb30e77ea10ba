package table

import (
	"context"
	"strconv"
	"time"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
)

// AsOf names an earlier state of a table. Exactly one field is set.
type AsOf struct {
	// Version is the number of a version, or the ID of a snapshot.
	Version *int64
	// Name is that of a branch or a tag or, if none has it, a Version in digits.
	Name *string
	// Time asks for the last commit at or before it.
	Time *time.Time
}

// Number returns the Version, or the one that Name spells.
func (a *AsOf) Number() (version int64, ok bool) {
	if a.Name == nil {
		return *a.Version, true
	}
	version, err := strconv.ParseInt(*a.Name, 10, 64)
	return version, err == nil
}

// ShowTime writes a time for a message.
func ShowTime(t time.Time) string {
	return types.Literal(InstantType, types.Value{Wide: types.FromTime(t)})
}

// ErrNoVersions is the answer to Options.AsOf for a table that has only its present state.
var ErrNoVersions = fault.New(fault.ErrUnsupported, "the table has no versions")

// Versioned is a Kind whose tables can list the states that AsOf may name.
type Versioned interface {
	Kind
	// HistorySuffixes follow a table's name in the names of such lists, as "$history" does. They are in lower case.
	HistorySuffixes() []string
	// History takes the request that Open would, and one of the suffixes. It reads no list of data files.
	History(ctx context.Context, request *Request, suffix string) (*History, error)
}

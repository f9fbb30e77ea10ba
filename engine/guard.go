package engine

import (
	"context"

	"github.com/minisql/minisql/internal/output/guard"
)

func init() {
	guard.LakeOf = func(ctx context.Context, db any) guard.Lake { return db.(*DB).shared.engine.Guarded(ctx) }
}

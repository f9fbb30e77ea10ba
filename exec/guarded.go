package exec

import (
	"context"
	"errors"

	"github.com/minisql/minisql/internal/base/stats"
	"github.com/minisql/minisql/internal/output/guard"
	"github.com/minisql/minisql/internal/scan"
	"github.com/minisql/minisql/internal/table"
)

// Guarded returns what no export may change. Notes on the index folder are left to the statements.
func (e *Engine) Guarded(ctx context.Context) guard.Lake {
	provider := scan.NewProvider(stats.With(ctx, new(stats.Counters)), e.lake, scan.Options{Warn: func(string) {}})
	lake := guard.Lake{
		Tables: e.lake.Tables, Warehouse: e.lake.Warehouse, IndexDir: e.lake.IndexDir,
		Registered: provider.Registered(), Unreadable: errors.Unwrap(provider.Declared().Unknowable),
	}
	if servers := e.lake.Catalogs.Servers(); servers != nil {
		lake.OnServers = func() ([]table.Ref, error) { return provider.RefsOf(servers) }
	}
	return lake
}

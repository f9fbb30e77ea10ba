package exec

import (
	"fmt"

	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/sql/plan"
)

// findHistory returns nil unless a name is that of a table's versions, as "t$history" is. A statement reads each once.
func (d *describer) findHistory(name *parse.Table) (*plan.VirtualTable, error) {
	key := fmt.Sprintf("%q %q", name.Path.Texts(), name.Location)
	if known := d.histories[key]; known != nil {
		return known, nil
	}
	history, err := d.provider.History(name)
	if history == nil {
		return nil, err
	}
	if d.histories == nil {
		d.histories = map[string]*plan.VirtualTable{}
	}
	d.histories[key] = plan.NewHistory(name, history)
	return d.histories[key], nil
}

package exec

import (
	"errors"
	"slices"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/guard"
	"github.com/minisql/minisql/internal/sql/plan"
)

// openList is a key list that the statement names. All its uses read one version.
type openList struct {
	format.List
	written, path string
	table         *plan.VirtualTable
}

// findList returns nil if a path is not that of a key list.
func (r *execution) findList(written string) (*plan.VirtualTable, error) {
	if at := slices.IndexFunc(r.lists, func(l *openList) bool { return l.written == written }); at >= 0 {
		return r.lists[at].table, nil
	}
	file, err := r.listFile(written)
	if file == nil {
		return nil, err
	}
	guard.NotePath(r.ctx, file.Path)
	opened, err := file.Format.OpenList(r.ctx, file.Path, file.Content)
	if err != nil {
		return nil, err
	}
	list := &openList{List: opened, written: written, path: file.Path}
	list.describe()
	r.lists = append(r.lists, list)
	return list.table, nil
}

func (l *openList) describe() {
	l.table = &plan.VirtualTable{Name: "'" + l.written + "'", Columns: l.Columns(), Rows: l.Rows(), IsList: true}
}

func (r *execution) listFile(written string) (*catalog.ListFile, error) {
	switch {
	case written != "-":
		return r.lake.Paths().FindList(r.ctx, written)
	case r.stdin == nil:
		return nil, fault.New(fault.ErrInvalid, "standard input is not free to be read as a list; name a .txt file instead")
	default:
		return &catalog.ListFile{Path: "standard input", Format: format.TextualFor(".txt"), Content: r.stdin}, nil
	}
}

// locateCell gives an error about a cell its file and line. Rows do not carry those, so it reads the list again.
func (r *execution) locateCell(err error) error {
	bad, isCell := errors.AsType[*types.CellError](err)
	if !isCell {
		return err
	}
	for _, column := range bad.Columns {
		list := r.lists[slices.IndexFunc(r.lists, func(l *openList) bool { return l.path == column.List })]
		line := list.LineOf(r.ctx, column.Position, bad.Cell)
		if line > 0 {
			located := fault.New(fault.ErrValue, "line %d, column %q: %v", line, list.Columns()[column.Position].Name, bad)
			return fault.InFile(located, list.path)
		}
	}
	return fault.InFile(fault.New(fault.ErrValue, "%v", bad), bad.Columns[0].List)
}

package exec

import (
	"errors"
	"fmt"
	"slices"

	"github.com/minisql/minisql/catalog"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/output/guard"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/sql/plan"
)

// keyLists opens the key lists that a statement names. All its uses of one read one version.
type keyLists struct {
	*statement
	stdin  format.Content // nil if it is not free
	opened []*openList
}

type openList struct {
	written, path string
	table         *plan.VirtualTable
}

// open returns nil if a path is not that of a key list.
func (k *keyLists) open(written string) (*plan.VirtualTable, error) {
	if at := slices.IndexFunc(k.opened, func(l *openList) bool { return l.written == written }); at >= 0 {
		return k.opened[at].table, nil
	}
	file, err := k.find(written)
	if file == nil {
		return nil, err
	}
	guard.NotePath(k.ctx, file.Path)
	opened, err := file.Format.OpenList(k.ctx, file.Path, file.Content)
	if err != nil {
		return nil, err
	}
	list := &openList{written: written, path: file.Path, table: plan.NewList("'"+written+"'", opened)}
	k.opened = append(k.opened, list)
	return list.table, nil
}

func (k *keyLists) find(written string) (*catalog.ListFile, error) {
	switch {
	case written != "-":
		return k.lake.Paths().FindList(k.ctx, written)
	case k.stdin == nil:
		return nil, fault.New(fault.ErrInvalid, "standard input is not free to be read as a list; name a .txt file instead")
	default:
		return &catalog.ListFile{Path: "standard input", Format: format.TextualFor(".txt"), Content: k.stdin}, nil
	}
}

// locateCell gives an error about a cell its file and line. Rows do not carry those, so it reads the list again.
func (k *keyLists) locateCell(queries *queryRunner, err error) error {
	bad, isCell := errors.AsType[*types.CellError](err)
	if !isCell {
		return err
	}
	for _, column := range bad.Columns {
		at := slices.IndexFunc(k.opened, func(l *openList) bool { return l.path == column.List })
		if at < 0 {
			continue
		}
		list := k.opened[at]
		line := list.table.List.LineOf(k.ctx, column.Position, bad.Cell)
		if line > 0 {
			located := fault.New(fault.ErrValue, "line %d, column %q: %v", line, list.table.Columns[column.Position].Name, bad)
			return fault.InFile(located, list.path)
		}
	}
	for _, column := range bad.Columns {
		if located := locateInTable(queries, column, bad); located != nil {
			return located
		}
	}
	return fault.InFile(fault.New(fault.ErrValue, "%v", bad), bad.Columns[0].List)
}

// locateInTable does the same for a table of CSV files, or returns nil.
func locateInTable(queries *queryRunner, column types.ListColumn, bad *types.CellError) error {
	if column.Name == "" {
		return nil
	}
	query := fmt.Sprintf(`SELECT "$path", "$line" FROM %s WHERE try_cast(%s AS varchar) = %s LIMIT 1`,
		types.Quoted(column.List), parse.QuotePath([]string{column.Name}), types.Quoted(bad.Cell))
	place, err := queries.oneRow(query)
	if err != nil {
		return fault.InFile(fault.New(fault.ErrValue, "column %q: %v", column.Name, bad), column.List)
	}
	if place == nil {
		return nil
	}
	return fault.InFile(fault.New(fault.ErrValue, "line %d, column %q: %v", place[1].Int, column.Name, bad), place[0].Text)
}

package hive

import (
	"context"
	"errors"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/table"
)

// withoutMatch is for a glob of which the walk has found no file. That is an error, unless the filter has ruled them all out.
func withoutMatch(ctx context.Context, request *table.Request, walked *table.Table) (*table.Table, error) {
	if walked.Excluded > 0 {
		return listAllAndPrune(ctx, request)
	}
	return nil, fault.New(fault.ErrNotFound, "the glob %s matches no data file", request.Name)
}

// explainNested rewords the refusal of a table that a glob has led to.
func explainNested(request *table.Request, err error) error {
	if nested, isNested := errors.AsType[table.NestedError](err); isNested && request.Glob != nil {
		return refuseGlob(nested.Kind, nested.Dir)
	}
	return err
}

func refuseGlob(kind, dir string) error {
	refusal := fault.New(fault.ErrUnsupported, "a glob cannot pick files of this %s table, since they are not its rows; name the folder", kind)
	return fault.InFile(refusal, dir)
}

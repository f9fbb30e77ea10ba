package exec

import (
	"errors"

	"github.com/minisql/minisql/internal/format"
	"github.com/minisql/minisql/internal/sql/parse"
)

// A statement is first bound with a guess at the header of each list. If it names a cell of
// another row instead, that row becomes the header, and the statement is planned afresh.

var errOtherHeader = errors.New("plan again")

// dispatchUnderHeaders ends, since each round tries a header that none has before.
func (r *execution) dispatchUnderHeaders(statement parse.Statement) error {
	for {
		err := r.dispatch(statement)
		if !errors.Is(err, errOtherHeader) {
			return err
		}
		r.prerequisites, r.suppliedSize = nil, 0
		for _, list := range r.lists {
			list.table.Use = format.ListUse{}
		}
	}
}

// checkLists takes the outcome of binding, and returns the error to go by. A flaw in a list comes first, as it may be the cause.
func (r *execution) checkLists(outcome error) error {
	for _, list := range r.lists {
		if list.ChangeHeader(r.ctx, list.table.Use, outcome != nil) {
			list.describe()
			return errOtherHeader
		}
	}
	for _, list := range r.lists {
		if flaw := list.Flaw(list.table.Use, outcome != nil); flaw != nil {
			return flaw
		}
	}
	return outcome
}

// settleLists refuses a header that may be a key, and notes the rows that are skipped.
func (r *execution) settleLists() error {
	for _, list := range r.lists {
		notes, err := list.Confirm(list.table.Use)
		if err != nil {
			return err
		}
		for _, note := range notes {
			r.Warn(note)
		}
	}
	return nil
}

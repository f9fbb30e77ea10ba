package exec

import (
	"errors"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/format/keylist"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/sql/plan"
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
			list.table.Use = plan.ListUse{}
		}
	}
}

// checkLists takes the outcome of binding, and returns the error to go by. A flaw in a list comes first, as it may be the cause.
func (r *execution) checkLists(outcome error) error {
	for _, list := range r.lists {
		if other := list.otherHeader(outcome != nil); other != nil {
			list.take(r.ctx, other)
			return errOtherHeader
		}
	}
	for _, list := range r.lists {
		if list.flaw != nil {
			return list.flaw
		}
		if missed := list.table.Use.Missed; outcome != nil && missed != nil && list.Rows == 0 && list.Header == nil {
			return fault.InFile(fault.New(fault.ErrNotFound, "the list is empty, so it has no column %q", missed[len(missed)-1]), list.Name)
		}
	}
	return outcome
}

// otherHeader returns the list under a header that suits the statement's names better, or nil.
func (l *openList) otherHeader(hasFailed bool) *keylist.List {
	use := l.table.Use
	isNamed := l.IsNamedBy(use.Named)
	// Then the names that it lacks are an outer query's.
	if isNamed && !hasFailed {
		return nil
	}
	var choices [][]string
	for _, name := range slices.Backward(use.Missed) {
		choices = append(choices, append(slices.Clip(use.Named), name))
	}
	if !isNamed && use.Named != nil && l.Certainty > keylist.Likely {
		choices = append(choices, use.Named) // those of the guessed header's empty cells, such as _col0
	}
	for _, names := range choices {
		if other := l.head.Naming(names); other != nil && !slices.ContainsFunc(l.tried, other.IsLike) {
			return other
		}
	}
	return nil
}

// settleLists refuses a guess that may lose a key, and notes the rows that are skipped.
func (r *execution) settleLists() error {
	for _, list := range r.lists {
		use := list.table.Use
		isGuessed := list.Certainty != keylist.Certain && !list.IsNamedBy(use.Named)
		if isGuessed && !use.MatchesName && (list.Certainty == keylist.Unknown || list.Certainty == keylist.Doubtful && use.HidesNames) {
			return list.Ambiguity()
		}
		r.noteTitles(list)
		if isGuessed {
			r.Warnf("%s: line %d is taken as the header: %s", list.Name, list.Header.Line, list.Header)
		}
		if list.Rows == 0 {
			r.Warnf("%s: the list has no rows", list.Name)
		}
	}
	return nil
}

func (r *execution) noteTitles(list *openList) {
	for _, title := range list.Titles {
		r.Warnf("%s: line %d is taken as a title, and skipped: %s", list.Name, title.Line, title)
	}
}

package keylist

import (
	"context"
	"fmt"
	"slices"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/format"
)

// Format is that of lists in CSV, in TSV, or with one value a line.
type Format struct{}

// Name implements format.Format.
func (Format) Name() string { return "LIST" }

// Extensions implements format.Format.
func (Format) Extensions() []string { return []string{".csv", ".tsv", ".txt"} }

// OpenList implements format.Textual.
func (Format) OpenList(ctx context.Context, name string, content format.Content) (format.List, error) {
	head, err := ReadHead(ctx, name, content)
	if err != nil {
		return nil, err
	}
	l := &openList{head: head}
	l.take(ctx, head.Infer())
	return l, nil
}

// openList implements format.List. It starts with the inferred header.
type openList struct {
	*List
	// flaw is that of the check. It waits for the statement's names, since another header may mend it.
	flaw error

	head  *Head
	tried []*List
}

func (l *openList) take(ctx context.Context, chosen *List) {
	l.List = chosen
	l.flaw = chosen.Check(ctx)
	l.tried = append(l.tried, chosen)
}

func (l *openList) Columns() []types.Field { return l.List.Columns }

func (l *openList) Rows() int { return l.List.Rows }

func (l *openList) ChangeHeader(ctx context.Context, use format.ListUse, hasFailed bool) bool {
	isNamed := l.IsNamedBy(use.Named)
	// Then the names that it lacks are an outer query's.
	if isNamed && !hasFailed {
		return false
	}
	var choices [][]string
	for _, name := range slices.Backward(use.Missed) {
		choices = append(choices, append(slices.Clip(use.Named), name))
	}
	if !isNamed && use.Named != nil && l.Certainty > Likely {
		choices = append(choices, use.Named) // those of the inferred header's empty cells, such as _col0
	}
	for _, names := range choices {
		if other := l.head.Naming(names); other != nil && !slices.ContainsFunc(l.tried, other.IsLike) {
			l.take(ctx, other)
			return true
		}
	}
	return false
}

func (l *openList) Flaw(use format.ListUse, hasFailed bool) error {
	if l.flaw != nil || !hasFailed || use.Missed == nil || l.Rows() > 0 || l.Header != nil {
		return l.flaw
	}
	return fault.InFile(fault.New(fault.ErrNotFound, "the list is empty, so it has no column %q", use.Missed[len(use.Missed)-1]), l.Name)
}

func (l *openList) Confirm(use format.ListUse) (notes []string, err error) {
	isInferred := l.Certainty != Certain && !l.IsNamedBy(use.Named)
	mayLoseKey := l.Certainty == Unknown || l.Certainty == Ambiguous && use.HidesNames
	if isInferred && mayLoseKey && !use.MatchesName {
		return nil, l.Ambiguity()
	}
	notes = l.TitleNotes()
	if isInferred {
		notes = append(notes, fmt.Sprintf("%s: line %d is taken as the header: %s", l.Name, l.Header.Line, l.Header))
	}
	if l.Rows() == 0 {
		notes = append(notes, l.Name+": the list has no rows")
	}
	return notes, nil
}

func (l *openList) TitleNotes() (notes []string) {
	for _, title := range l.Titles {
		notes = append(notes, fmt.Sprintf("%s: line %d is taken as a title, and skipped: %s", l.Name, title.Line, title))
	}
	return notes
}

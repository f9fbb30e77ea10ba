package exec

import (
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/sql/plan"
)

func showSplits(r *queryRunner, s *parse.ShowSplits) (*sheet, error) {
	j, err := r.prepareQuery(s.Query, plan.Options{ListsFirst: true})
	if err != nil {
		return nil, err
	}
	result := newSheet(textColumn("path"), numberColumn("offset"), numberColumn("length"), numberColumn("rows"))
	for _, node := range j.Scans() {
		if err := j.scans[node].RefuseDeletes("SHOW SPLITS"); err != nil {
			return nil, err
		}
		if !j.scans[node].ReadsStripes() {
			continue
		}
		splits, err := j.scans[node].FinalSplits()
		if err != nil {
			return nil, err
		}
		for _, split := range splits {
			for _, stripe := range split.Stripes {
				result.add(text(node.Table.PathOf(split.File)), number(stripe.Offset), number(stripe.Length), number(stripe.Rows))
			}
		}
	}
	return result, nil
}

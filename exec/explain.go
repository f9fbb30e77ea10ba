package exec

import (
	"fmt"
	"strings"
	"time"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/base/stats"
	"github.com/minisql/minisql/internal/data/vector"
	"github.com/minisql/minisql/internal/sql/parse"
	"github.com/minisql/minisql/internal/sql/plan"
)

// explainer writes plans as indented lines.
type explainer struct {
	analyze bool
	lines   *sheet
}

func explain(r *queryRunner, s *parse.Explain) (*sheet, error) {
	if s.JSON {
		return explainJSON(r, s.Query)
	}
	start := time.Now()
	j, err := r.prepareQuery(s.Query, plan.Options{})
	if err == nil && s.Analyze {
		err = r.produce(j, func(*vector.Batch) error { return nil })
	}
	if err != nil {
		return nil, err
	}
	e := &explainer{analyze: s.Analyze, lines: newSheet(textColumn("Query Plan"))}
	if err := e.job(j, 0); err != nil {
		return nil, err
	}
	for _, subquery := range j.Subqueries {
		if subquery.IsList {
			e.line(0, "Subquery of an IN, run first")
		} else {
			e.line(0, "Subquery, run first")
		}
		if err := e.job(r.subqueries[subquery], 1); err != nil {
			return nil, err
		}
	}
	if s.Analyze {
		c := stats.From(r.ctx).Snapshot()
		e.line(0, "Time: %s in all, of which %s to list files and read schemas", millis(time.Since(start)), millis(r.provider.ListingTime()))
		e.line(0, "Counters: files=%d files_opened=%d files_unindexed=%d stripes=%d stripes_read=%d row_groups_read=%d bytes_read=%d rows=%d",
			c.Files, c.FilesOpened, c.FilesUnindexed, c.Stripes, c.StripesRead, c.RowGroupsRead, c.BytesRead, j.rows)
	}
	return e.lines, nil
}

func millis(d time.Duration) string { return fmt.Sprintf("%.2f ms", d.Seconds()*1000) }

func (e *explainer) line(depth int, format string, args ...any) {
	e.lines.add(text(strings.Repeat("  ", depth) + fmt.Sprintf(format, args...)))
}

func (e *explainer) job(j *job, depth int) error {
	if e.analyze {
		e.line(depth, "%s: %s in %s", j.Query, fault.Counted(j.rows, "row"), millis(j.elapsed))
	} else {
		e.line(depth, "%s", j.Query)
	}
	return e.node(j, j.Root, depth+1)
}

func (e *explainer) node(j *job, n plan.Node, depth int) error {
	// A computed column is named by its expression wherever it is used.
	if compute, isCompute := n.(*plan.Compute); isCompute {
		return e.node(j, compute.Input, depth)
	}
	e.line(depth, "%s", n)
	if scan, isScan := n.(*plan.Scan); isScan {
		return e.scan(j, scan, depth+1)
	}
	for _, input := range plan.Inputs(n) {
		if err := e.node(j, input, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (e *explainer) scan(j *job, n *plan.Scan, depth int) error {
	for _, route := range n.Routes {
		e.line(depth, "%s", route)
	}
	lines, err := j.scans[n].Describe(e.analyze)
	for _, line := range lines {
		e.line(depth, "%s", line)
	}
	return err
}

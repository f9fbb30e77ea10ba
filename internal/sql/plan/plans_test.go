package plan

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/sql/expr"
)

var rewrite = flag.Bool("rewrite", false, "write the plans into testdata, instead of comparing them")

// Each file in testdata is named after a step of planning. A line in it is a statement or, after #, a comment.
// The indented lines after a statement are its plan before and after that step.
func TestPlans(t *testing.T) {
	steps := []string{"bind", "followKeys"}
	for _, rule := range rules {
		steps = append(steps, rule.name)
	}
	lake := newTestLake(t)
	for _, step := range steps {
		path := filepath.Join("testdata", step+".txt")
		stored, err := os.ReadFile(path)
		must(t, err)
		var text strings.Builder
		for line := range strings.Lines(string(stored)) {
			switch line[0] {
			case '#':
				text.WriteString(line)
			case ' ', '\n':
			default:
				plans := plansAround(lake, strings.TrimSpace(line), step)
				text.WriteString(line + plans + "\n")
				if !*rewrite && !strings.Contains(string(stored), line+plans+"\n") {
					t.Errorf("%s has other plans than these; -rewrite stores them:\n%s%s", path, line, plans)
				}
			}
		}
		if *rewrite {
			must(t, os.WriteFile(path, []byte(text.String()), 0o666))
		}
	}
}

func plansAround(lake *testLake, statement, wanted string) string {
	var last, before, after string
	note := func(step string, q *Query) {
		current := "    " + q.String() + "\n" + drawn(q.Root, "      ", wanted == "dropUnusedColumns")
		if step == wanted {
			before, after = last, current
		}
		last = current
	}
	q, err := lake.plan(statement, note)
	if err != nil {
		return "  error: " + fault.Locate(err, statement).Error() + "\n"
	}
	q.FollowKeys(lake)
	note("followKeys", q)
	switch {
	case wanted == "bind":
		return after
	case before == after:
		return "  unchanged\n" + after
	default:
		return "  before\n" + before + "  after\n" + after
	}
}

func drawn(n Node, indent string, withColumns bool) string {
	if compute, isCompute := n.(*Compute); isCompute && compute.Exprs == nil {
		return drawn(compute.Input, indent, withColumns)
	}
	text := indent + n.String()
	if scan, isScan := n.(*Scan); isScan {
		text = indent + drawnScan(scan, withColumns)
	}
	text += "\n"
	for _, input := range Inputs(n) {
		text += drawn(input, indent+"  ", withColumns)
	}
	return text
}

func drawnScan(n *Scan, withColumns bool) string {
	text := "Scan " + shortName(n.Table)
	if withColumns {
		text += " [" + listOf(n.Results) + "]"
	}
	if n.Table.Excluded > 0 {
		text += fmt.Sprintf(", listed in %s", fault.Counted(len(n.Table.Partitions), "partition"))
	}
	if n.terms != nil {
		text += " where " + expr.And(n.terms...).String()
	}
	if n.Wanted < AllRows {
		text += fmt.Sprintf(", the first %d", n.Wanted)
	}
	for _, route := range n.Routes {
		text += "; " + route.String()
	}
	return text
}

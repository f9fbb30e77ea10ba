package main

import (
	"context"
	"fmt"

	"github.com/minisql/minisql/engine"
	"github.com/minisql/minisql/internal/base/fault"
	"github.com/minisql/minisql/internal/output"
	"github.com/minisql/minisql/internal/sql/parse"
)

// statement is a part of a script, with a value for each ? in it.
type statement struct {
	parse.Piece
	script string
	values []any
}

// runScripts runs the scripts of the command line in one session, up to the first statement that fails.
func runScripts(ctx context.Context, db *engine.DB, console *output.Console, o *options) error {
	run := func(s statement) error {
		if err := console.RunWith(ctx, db, s.Text, s.values); err != nil {
			return &output.Failure{Script: s.script, Statement: s.Piece, Err: err}
		}
		return nil
	}
	if len(o.parameters) == 0 {
		return readScripts(ctx, o, run)
	}
	// One value too many or too few shifts the others, so nothing runs until all have their place.
	var all []statement
	err := readScripts(ctx, o, func(s statement) error {
		all = append(all, s)
		return nil
	})
	if err != nil {
		return err
	}
	if err := fillParameters(all, o.parameters); err != nil {
		return err
	}
	for _, s := range all {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := run(s); err != nil {
			return err
		}
	}
	return nil
}

// fillParameters deals the values out to the statements, in order.
func fillParameters(statements []statement, values []any) error {
	marks := 0
	for i, s := range statements {
		for range parse.CountParameters(s.Text) {
			if marks < len(values) {
				statements[i].values = append(statements[i].values, values[marks])
			}
			marks++
		}
	}
	if marks != len(values) {
		return fmt.Errorf("the SQL has %s (a ? outside quotes and comments), but --param gives %s",
			fault.Counted(marks, "parameter"), fault.Counted(len(values), "value"))
	}
	return nil
}

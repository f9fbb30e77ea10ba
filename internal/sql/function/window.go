package function

import "github.com/minisql/minisql/internal/sql/expr"

func windowFunctions() []Function {
	return []Function{
		window("row_number", "", "bigint", "the row's place in its partition, from 1", numbering(expr.RowNumber)),
		window("rank", "", "bigint", "the place of the first row that sorts level with this one", numbering(expr.Rank)),
		window("dense_rank", "", "bigint", "the rank without gaps", numbering(expr.DenseRank)),
		window("ntile", "buckets", "bigint", "the row's bucket, from 1, among that many of nearly equal size", numbering(expr.Ntile, expr.AnInteger)),
		window("lag", "value [, offset [, default]]", "the same", "the value offset rows earlier, or else default or NULL", neighbour(expr.Lag)),
		window("lead", "value [, offset [, default]]", "the same", "the value offset rows later, or else default or NULL", neighbour(expr.Lead)),
		window("first_value", "value", "the same", "the value in the frame's first row", inFrame(expr.FirstValue)),
		window("last_value", "value", "the same", "the value in the frame's last row", inFrame(expr.LastValue)),
		window("nth_value", "value, n", "the same", "the value in the frame's nth row", inFrame(expr.NthValue, expr.AnInteger)),
		window("percent_rank", "", "double", "the share of the other rows that sort before this one", share(expr.PercentRank)),
		window("cume_dist", "", "double", "the share of the rows that do not sort after this one", share(expr.CumeDist)),
	}
}

// CanIgnoreNulls reports whether name is that of a function that takes IGNORE NULLS.
func CanIgnoreNulls(name string) bool {
	return name == "lag" || name == "lead" || name == "first_value" || name == "last_value" || name == "nth_value"
}

func share(f expr.WindowFunction) expr.Binder {
	return func(c *expr.Call) (*expr.Expr, error) {
		if len(c.Args) > 0 {
			return nil, c.Mismatch()
		}
		return c.Over(f, double)
	}
}

// numbering binds a function that gives a row a number.
func numbering(f expr.WindowFunction, parameters ...expr.Parameter) expr.Binder {
	return func(c *expr.Call) (*expr.Expr, error) {
		if !c.Takes(0, parameters...) {
			return nil, c.Mismatch()
		}
		return c.Over(f, bigint)
	}
}

// inFrame binds first_value, last_value or nth_value.
func inFrame(f expr.WindowFunction, more ...expr.Parameter) expr.Binder {
	return func(c *expr.Call) (*expr.Expr, error) {
		if !c.Takes(0, append([]expr.Parameter{expr.Anything}, more...)...) {
			return nil, c.Mismatch()
		}
		return c.Over(f, c.Args[0].Type)
	}
}

// neighbour binds lag or lead.
func neighbour(f expr.WindowFunction) expr.Binder {
	return func(c *expr.Call) (*expr.Expr, error) {
		if !c.Takes(2, expr.Anything, expr.AnInteger, expr.Anything) {
			return nil, c.Mismatch()
		}
		if len(c.Args) < 3 {
			return c.Over(f, c.Args[0].Type)
		}
		values := []*expr.Expr{c.Args[0], c.Args[2]}
		common, err := expr.Unify(values, c.Name)
		if err != nil {
			return nil, err
		}
		c.Args[0], c.Args[2] = values[0], values[1]
		return c.Over(f, common)
	}
}

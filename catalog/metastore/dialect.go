package metastore

import (
	"fmt"
	"slices"
	"strings"

	"github.com/minisql/minisql/catalog/hivetable"
	"github.com/minisql/minisql/internal/data/types"
)

// filtering says which keys may be in a filter.
type filtering int

const (
	byTextAndIntegers filtering = iota
	byText
	byNothing
)

// mostFilterBytes keeps a filter shallow: the server nests its terms, and walks them by recursion.
const mostFilterBytes = 2000

var (
	// keywords are those of the filter's grammar, which cannot quote a name before Hive 4.
	keywords     = []string{"and", "between", "const", "date", "in", "like", "not", "or", "struct", "timestamp"}
	integerTypes = []string{"tinyint", "smallint", "int", "bigint"}
)

// dialect writes the tests that keep every partition that we would, on both of the server's paths:
// direct SQL, and JDO, which it takes without a word when the first is off or fails. That leaves out:
//   - ranges of text, which follow the collation of the metastore's database;
//   - dates, which Hive 4's JDO compares as text, so that 2024-1-5 is not 2024-01-05;
//   - keys of other types, varchar and char among them, which most versions refuse.
//
// No comparison is true of NULL, so it does not matter what the server makes of that partition.
func dialect(t *hivetable.Table, allowed filtering) hivetable.Dialect {
	test := func(key types.Field, operator string, value types.Value) string {
		at := slices.IndexFunc(t.Keys, func(column hivetable.Column) bool { return strings.EqualFold(column.Name, key.Name) })
		name := strings.ToLower(key.Name)
		switch {
		case at < 0 || slices.Contains(keywords, name):
			return ""
		case allowed <= byText && t.Keys[at].Type == "string" && key.Type.Kind == types.Varchar:
			return testText(name, operator, value.Text)
		case allowed == byTextAndIntegers && slices.Contains(integerTypes, t.Keys[at].Type) && key.Type.IsInteger():
			return testInteger(name, operator, value.Int)
		default:
			return ""
		}
	}
	return hivetable.Dialect{Test: test, MostBytes: mostFilterBytes}
}

// testText takes only plain values. The grammar has no escapes, the server puts a value into a LIKE pattern,
// and its database may not hold other characters. An _ in such a pattern only keeps more.
func testText(key, operator, value string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_."
	if operator != "=" || value == "" || strings.Trim(value, plain) != "" {
		return ""
	}
	return fmt.Sprintf(`%s = "%s"`, key, value)
}

// testInteger writes = as a range, which the server compares as numbers or refuses.
// For = it may compare the partition's name, and so miss 01.
func testInteger(key, operator string, value int64) string {
	if operator == "=" {
		return fmt.Sprintf("(%s >= %d and %[1]s <= %[2]d)", key, value)
	}
	return fmt.Sprintf("%s %s %d", key, operator, value)
}

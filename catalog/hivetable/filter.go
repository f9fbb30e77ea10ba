package hivetable

import (
	"strings"
	"unicode"

	"github.com/minisql/minisql/internal/data/prune"
	"github.com/minisql/minisql/internal/data/types"
	"github.com/minisql/minisql/internal/table"
)

// Dialect is how a catalog takes a condition on partition keys.
type Dialect struct {
	// Test writes the comparison of a key with a value of its type, by one of = < <= > >=. It returns ""
	// unless the catalog is sure to keep every partition that we would, and to take the value as a value.
	Test func(key types.Field, operator string, value types.Value) string
	// MostBytes bounds the length of a condition.
	MostBytes int
}

var operators = map[prune.Op]string{prune.In: "=", prune.Less: "<", prune.LessOrEqual: "<=", prune.Greater: ">", prune.GreaterOrEqual: ">="}

// Filter returns as much of a query's condition as the catalog can test, or "".
func (d Dialect) Filter(query table.PartitionQuery) string {
	return d.write(query.Condition, query.Keys)
}

func (d Dialect) write(p *prune.Predicate, keys []types.Field) string {
	switch {
	case p == nil:
		return ""
	case p.Op == prune.And:
		return d.all(len(p.Terms), func(i int) string { return d.write(p.Terms[i], keys) })
	case p.Op == prune.Or:
		return d.any(len(p.Terms), func(i int) string { return d.write(p.Terms[i], keys) })
	}
	key := keys[p.Column]
	isComparedAsItIs := key.Type.Kind == p.Type.Kind && key.Type.Scale == p.Type.Scale || key.Type.IsInteger() && p.Type.IsInteger()
	if operators[p.Op] == "" || !isComparedAsItIs || !isPlainName(key.Name) {
		return ""
	}
	return d.any(len(p.Values), func(i int) string {
		if key.Type.IsInteger() && !key.Type.Holds(p.Values[i].Int) {
			return ""
		}
		return d.Test(key, operators[p.Op], p.Values[i])
	})
}

// all leaves out the terms that cannot be written, or do not fit.
func (d Dialect) all(count int, term func(int) string) string {
	const and = " and "
	var terms []string
	size := len("()")
	for i := range count {
		if text := term(i); text != "" && size+len(text) <= d.MostBytes {
			terms = append(terms, text)
			size += len(text) + len(and)
		}
	}
	return enclosed(terms, and)
}

// any needs every term.
func (d Dialect) any(count int, term func(int) string) string {
	const or = " or "
	var terms []string
	size := len("()")
	for i := range count {
		text := term(i)
		if text == "" || size+len(text) > d.MostBytes {
			return ""
		}
		terms = append(terms, text)
		size += len(text) + len(or)
	}
	return enclosed(terms, or)
}

func enclosed(terms []string, connective string) string {
	if len(terms) < 2 {
		return strings.Join(terms, "")
	}
	return "(" + strings.Join(terms, connective) + ")"
}

// isPlainName is true of a name that needs no quotes, unless it is one of a dialect's keywords.
func isPlainName(name string) bool {
	isOther := func(r rune) bool {
		return r != '_' && (r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r))
	}
	return name != "" && unicode.IsLetter(rune(name[0])) && !strings.ContainsFunc(name, isOther)
}

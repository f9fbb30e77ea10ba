package glue

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/minisql/minisql/catalog/hivetable"
	"github.com/minisql/minisql/internal/data/types"
)

// mostExpressionBytes is Glue's limit, which it counts in characters.
const mostExpressionBytes = 2048

// reservedWords are no column's name to JSqlParser, with which Glue reads an expression. It takes some of them for values.
const reservedWords = " all and any as asc begin between by case create current_date current_time current_timestamp delete desc" +
	" distinct do drop else end escape exists false from full group having in index inner insert intersect into is join key left" +
	" like limit natural not null offset on open or order outer primary replace right select set some table then top true" +
	" truncate union update using values when where with "

// dialectFor returns the dialect of GetPartitions for a table. Glue converts each partition's value to the
// type that it records for the key, and fails if it cannot. That type need not be the one in Spark's schema.
func dialectFor(t *hivetable.Table) hivetable.Dialect {
	test := func(key types.Field, operator string, value types.Value) string {
		at := slices.IndexFunc(t.Keys, func(recorded hivetable.Column) bool { return strings.EqualFold(recorded.Name, key.Name) })
		if at < 0 || strings.Contains(reservedWords, " "+strings.ToLower(key.Name)+" ") {
			return ""
		}
		text := literal(t.Keys[at].Type, key.Type, operator, value)
		if text == "" {
			return ""
		}
		return t.Keys[at].Name + " " + operator + " " + text
	}
	return hivetable.Dialect{Test: test, MostBytes: mostExpressionBytes}
}

// literal returns "" unless Glue compares as we do. It does not for a char, which we pad, or
// for a timestamp, which has a zone for us. It has no boolean or floating-point keys.
func literal(recordedType string, t *types.Type, operator string, value types.Value) string {
	recorded, _, _ := strings.Cut(strings.ToLower(recordedType), "(")
	switch {
	case t.Kind == types.Varchar && (recorded == "string" || recorded == "varchar"):
		return textLiteral(operator, value.Text)
	case t.IsInteger() && slices.Contains([]string{"tinyint", "smallint", "int", "bigint", "long"}, recorded):
		return strconv.FormatInt(value.Int, 10)
	case t.Kind == types.Date && recorded == "date":
		return dateLiteral(value.Int)
	default:
		return ""
	}
}

// textLiteral leaves out what needs an escape, since Glue documents none.
func textLiteral(operator, text string) string {
	if text == "" || !isPrintable(text) || strings.ContainsAny(text, `'"\`) {
		return ""
	}
	// Java orders texts by UTF-16, and we by UTF-8. They agree where one of the two texts is ASCII.
	if operator != "=" && strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return ""
	}
	return "'" + text + "'"
}

// dateLiteral keeps to the years of four digits in which Java's calendar is Gregorian.
func dateLiteral(days int64) string {
	if year := types.Midnight(days).Year(); year <= 1582 || year > 9999 {
		return ""
	}
	return "'" + string(types.AppendDate(nil, days)) + "'"
}

package parse

import (
	"errors"
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
)

// foreignForm is syntax of another dialect, with the way to write it in ours.
//
// Its pattern is parts with spaces between them. A part is a word or a sign, several such with | between them, or
// a class: $name, $number, $text, or $operand for the last token of one. The message points at the part with »
// before it, or else at the first that is no class. The error has to be within the pattern or right after it, unless that ends with ….
type foreignForm struct{ pattern, name, instead string }

const (
	listColumns     = "list the columns that you want"
	useRegexp       = "write regexp_like(text, 'pattern')"
	fromFirst       = "a query that starts with FROM"
	startWithSelect = "start with SELECT *"
	useMarks        = "write ? for each value"
)

// foreignForms are looked for only around a syntax error, so their words stay free as names.
var foreignForms = []foreignForm{
	{"* EXCEPT ( $name", "* EXCEPT", "write * EXCLUDE (column, …)"},
	{"* REPLACE", "* REPLACE", listColumns},
	{"* RENAME", "* RENAME", listColumns},
	{"GROUP BY ALL|DISTINCT", "ALL or DISTINCT before the keys of GROUP BY", "leave the word out"},
	{"SELECT »TOP $number", "TOP", "write LIMIT at the end"},
	{"LIMIT $number %|PERCENT", "a LIMIT in percent", "give a number of rows"},
	{"USING SAMPLE", "USING SAMPLE", "write TABLESAMPLE BERNOULLI (percentage) after the table, or ORDER BY random() with LIMIT"},
	{"UNION BY NAME", "UNION BY NAME", "list the columns in the same order in each query"},
	{"UNION ALL|DISTINCT BY NAME", "UNION BY NAME", "list the columns in the same order in each query"},
	{"$operand MINUS SELECT|(", "MINUS", "write EXCEPT"},
	{"AS »MATERIALIZED", "MATERIALIZED", "leave the word out"},
	{"AS NOT »MATERIALIZED", "MATERIALIZED", "leave the words out"},
	{"$operand PIVOT|UNPIVOT ( …", "PIVOT or UNPIVOT", "write aggregates with FILTER (WHERE …), or UNNEST"},
	{"DESCRIBE|DESC SELECT|WITH", "DESCRIBE of a query", "select typeof(x) for each column"},
	{"( »FROM", fromFirst, startWithSelect},
	{", FROM", "a comma before FROM", "remove it"},
	{"FROM|JOIN »READ_PARQUET|PARQUET_SCAN|READ_ORC|READ_CSV|READ_CSV_AUTO|ICEBERG_SCAN (", "a table function", "write the path alone, as in FROM 'folder'"},
	{"FROM|JOIN »RANGE|GENERATE_SERIES (", "a table function", "write UNNEST(sequence(first, last))"},
	{"$operand SIMILAR TO", "SIMILAR TO", useRegexp},
	{"$operand GLOB $text", "GLOB", "write LIKE, with % and _"},
	{"$operand NOT »SIMILAR|GLOB|RLIKE|REGEXP", "this operator", "write NOT regexp_like(text, 'pattern')"},
	{"$operand NOT NULL", "NOT NULL after a value", "write IS NOT NULL"},
	{"IS UNKNOWN", "IS UNKNOWN", "write IS NULL"},
	{"IN [", "IN with square brackets", "write IN (a, b)"},
	{"E $text", "E'…'", "a backslash is an ordinary character, so join chr(10) and its like with ||"},
	{"[ $number :", "a slice in square brackets", "write slice(array, start, length) or substr(text, start, length)"},
	{"$operand ==", "==", "write ="},
	{"$operand <=>", "<=>", "write IS NOT DISTINCT FROM"},
	{"$name =>", "a named argument", "give the arguments in order"},
	{"$name :=", "a named argument", "give the arguments in order"},
	{"$operand **|^", "this operator", "write power(x, y)"},
	{"$operand //", "//", "write /, which truncates when both sides are integers"},
	{"$operand ~", "~", useRegexp},
	{"$operand !~", "!~", "write NOT regexp_like(text, 'pattern')"},
	{"$operand &&", "&&", "write AND, or arrays_overlap(a, b)"},
	{"$operand &|<<|>>", "a bitwise operator", "write bitwise_and, bitwise_left_shift or bitwise_right_shift"},
	{"$operand | $operand", "a bitwise operator", "write bitwise_or, or || to join text"},
	{"{", "a struct or a map in braces", "write ROW(a, b) or map(ARRAY[…], ARRAY[…])"},
	{"$name »$ HISTORY|SNAPSHOTS|REFS", "$ in a bare name", `put the name in double quotes, as in "table$snapshots"`},
	{"DESCRIBE|DESC HISTORY $name", "DESCRIBE HISTORY", `write SELECT * FROM "table$history"`},
	{"$|@ $name", "a named parameter", useMarks},
	{"$ $number", "a numbered parameter", useMarks},
	{"=|(|,|SELECT »: $name", "a named parameter", useMarks},
	{"=|(|,|SELECT »[", "a list in square brackets", "write ARRAY[a, b]"},
}

// nameForeignForm replaces a syntax error that another dialect's syntax has caused.
func (c *cursor) nameForeignForm() {
	if !errors.Is(c.err, fault.ErrSyntax) {
		return
	}
	// A foreign keyword is often taken for an alias, and the error comes a little later.
	const reach = 5
	failed := c.positionOf(c.errStart)
	for start := max(0, failed-reach); start <= failed; start++ {
		for _, form := range foreignForms {
			pattern, isLoose := strings.CutSuffix(form.pattern, " …")
			place, end, matches := c.matchForm(pattern, start)
			if matches && (end >= failed || isLoose) {
				c.err = fault.At(place, fault.ErrUnsupported, "%s is not supported; %s", form.name, form.instead)
				return
			}
		}
	}
}

// matchForm returns the place of a pattern that starts at a position, and the position after it.
func (c *cursor) matchForm(pattern string, start int) (place fault.Span, end int, matches bool) {
	end = start
	for part := range strings.SplitSeq(pattern, " ") {
		t := c.tokens.at(end)
		part, isPlace := strings.CutPrefix(part, "»")
		length, matches := c.matchPart(part, t)
		if !matches {
			return place, end, false
		}
		span := fault.Span{Start: int(t.start), End: int(t.start) + length}
		if isPlace || place == (fault.Span{}) && !isClass(part) {
			place = span
		}
		end = c.positionOf(span.End)
	}
	return place, end, true
}

func isClass(part string) bool { return len(part) > 1 && part[0] == '$' && part[1] != '|' }

// matchPart returns the length of the text from t on that a part matches. A sign may be several of our tokens.
func (c *cursor) matchPart(part string, t token) (length int, matches bool) {
	if isClass(part) {
		return len(c.source(t)), c.isOfClass(t, part)
	}
	choices := []string{part}
	if part != "|" {
		choices = strings.Split(part, "|")
	}
	for _, choice := range choices {
		if c.is(t, choice) || t.kind == tokenSign && len(choice) > len(c.source(t)) && strings.HasPrefix(c.text[t.start:], choice) {
			return len(choice), true
		}
	}
	return 0, false
}

func (c *cursor) isOfClass(t token, class string) bool {
	switch class {
	case "$name":
		return c.isPlainName(t)
	case "$number":
		return t.kind == tokenNumber
	case "$text":
		return t.kind == tokenString
	default:
		return c.isPlainName(t) || t.kind == tokenNumber || t.kind == tokenString || c.is(t, ")", "]", "?", "END")
	}
}

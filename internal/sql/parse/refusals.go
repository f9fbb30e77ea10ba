package parse

import (
	"strings"

	"github.com/minisql/minisql/internal/base/fault"
)

// refuse fails if the next token, which is word, starts something outside our SQL.
func (b *bridge) refuse(word string) bool {
	what := b.refusedAnywhere(word)
	if what == "" && b.hasOperand() {
		what = b.refusedAfterOperand(word)
	}
	switch instead := alternatives[what]; {
	case what == "":
		return false
	case instead != "":
		b.unsupportedBut(b.peek().span(), what, instead)
	default:
		b.unsupported(b.peek().span(), what)
	}
	return true
}

// alternatives has the way to do without some of what refuse names.
var alternatives = map[string]string{
	"RLIKE":                    useRegexp,
	"REGEXP":                   useRegexp,
	"COLLATE":                  "compare lower(text) or normalize(text)",
	"ISNULL":                   "write IS NULL, or AS before an alias",
	"NOTNULL":                  "write IS NOT NULL, or AS before an alias",
	"SEMI JOIN":                "write WHERE EXISTS (SELECT …), or AS before an alias",
	"ANTI JOIN":                "write WHERE NOT EXISTS (SELECT …), or AS before an alias",
	"ASOF JOIN":                "join on the inequality and keep the nearest row with row_number(), or write AS before an alias",
	"POSITIONAL JOIN":          "join on row_number() OVER (), or write AS before an alias",
	"NATURAL JOIN":             "write JOIN … USING (column, …)",
	"this TABLESAMPLE":         "write TABLESAMPLE BERNOULLI (percentage)",
	"LATERAL VIEW":             "write CROSS JOIN UNNEST(array) AS u (element)",
	"the function json_value":  "write json_extract_scalar(x, '$.key')",
	"the function json_query":  "write json_extract(x, '$.key')",
	"the function json_exists": "write json_extract(x, '$.key') IS NOT NULL",
	"the function json_object": "write CAST(map(keys, values) AS json)",
	"the function json_array":  "write CAST(ARRAY[…] AS json)",
	"the function json_table":  "write CROSS JOIN UNNEST(CAST(json_parse(x) AS array(json)))",
	"UNNEST outside FROM":      "write CROSS JOIN UNNEST(array) AS u (element)",
	"SELECT INTO":              "run the query with -o FILE",
}

func (b *bridge) refusedAnywhere(word string) string {
	inRelation := b.top().clause == inFrom && !b.hasOperand()
	switch word {
	case "CURRENT_TIME":
		return word
	case "LOCALTIME", "LOCALTIMESTAMP":
		if b.is(b.ahead(1), "(") {
			return word
		}
	case "JSON_VALUE", "JSON_QUERY", "JSON_EXISTS", "JSON_OBJECT", "JSON_ARRAY", "JSON_TABLE":
		// These have a syntax of their own, so they would not come as far as binding.
		if b.is(b.ahead(1), "(") {
			return "the function " + strings.ToLower(word)
		}
	case "INTO":
		return "SELECT INTO"
	case "UNNEST":
		if !inRelation {
			return "UNNEST outside FROM"
		}
	case "TABLE":
		if inRelation && b.is(b.ahead(1), "(") {
			return "a table function"
		}
	}
	return ""
}

func (b *bridge) refusedAfterOperand(word string) string {
	second, function := b.ahead(1), b.top().function
	switch {
	case word == "NATURAL":
		return "NATURAL JOIN"
	// As aliases, these would give other rows than their writer meant.
	case (word == "ISNULL" || word == "NOTNULL") && b.last != endsTest && b.top().clause != inFrom:
		return word
	case b.foreignJoin(word) != "":
		return b.foreignJoin(word)
	case second.kind == tokenEnd || b.is(second, ",", "FROM"):
		return "" // it is an alias
	case word == "TABLESAMPLE" && !b.is(second, "BERNOULLI", "SYSTEM"):
		return "this TABLESAMPLE"
	case word == "LATERAL":
		return "LATERAL VIEW"
	case word == "RLIKE", word == "REGEXP", word == "COLLATE":
		return word
	case word == "MATCH_RECOGNIZE" && b.is(second, "("):
		return word
	case word == "FOR" && function == nil:
		return "FOR " + b.upper(second)
	default:
		return ""
	}
}

// foreignJoin returns the name of another dialect's join that starts at the next token, which is word, or "".
func (b *bridge) foreignJoin(word string) string {
	at := 0
	if word == "LEFT" || word == "RIGHT" {
		at = 1
	}
	kind, next := b.ahead(at), b.ahead(at+1)
	isJoin := b.is(kind, "SEMI", "ANTI", "POSITIONAL") && b.is(next, "JOIN") || b.is(kind, "ASOF") && b.is(next, "JOIN", "LEFT", "INNER")
	if !isJoin {
		return ""
	}
	return b.upper(kind) + " JOIN"
}

func (c *cursor) unexpected(span fault.Span) {
	if c.err != nil {
		return
	}
	if span.Start == span.End {
		c.fail(span, fault.ErrSyntax, "the statement ends too early")
		return
	}
	word := c.text[span.Start:span.End]
	c.fail(span, fault.ErrSyntax, `syntax error at "%s"%s`, fault.Shorten(word), c.nearKeyword(span))
}

var oftenMistyped = []string{
	"FROM", "WHERE", "GROUP", "ORDER", "HAVING", "LIMIT", "DISTINCT", "BETWEEN", "LIKE",
	"JOIN", "USING", "UNION", "INTERSECT", "EXCEPT", "OVER", "PARTITION", "WINDOW",
}

// nearKeyword finds a mistyped keyword at span, or just before it, where it was taken for an alias.
func (c *cursor) nearKeyword(span fault.Span) string {
	at := c.positionOf(span.Start)
	for _, t := range []token{c.tokens.at(max(at-1, 0)), c.tokens.at(at)} {
		word := c.source(t)
		if t.kind != tokenWord || len(word) <= 3 || c.is(t, oftenMistyped...) || c.is(t, reserved...) {
			continue
		}
		if hint := fault.Suggest(word, oftenMistyped); hint != "" {
			return strings.TrimSuffix(hint, "?") + ` for "` + word + `"?`
		}
	}
	return ""
}

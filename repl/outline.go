package repl

import (
	"slices"
	"strings"
)

// outline is what completion needs of a statement, which the parser cannot give while it is unfinished.
type outline struct {
	tables     []namedTable
	withNames  []string // of the queries of WITH, as they are written
	wantsTable bool     // after the last word
}

// namedTable is a table as it is written, with the name that qualifies its columns.
type namedTable struct{ name, alias string }

// notAliases are the keywords that may follow a table.
var notAliases = strings.Fields("CROSS EXCEPT FETCH FULL GROUP HAVING INNER INTERSECT JOIN LEFT LIMIT OFFSET ON ORDER RIGHT " +
	"UNION USING WHERE WINDOW")

var clauseKeywords = strings.Fields("GROUP HAVING ORDER SELECT VALUES WHERE WINDOW WITH")

func outlineOf(statement []word) (o outline) {
	clauses := []word{{text: "SELECT"}} // the keyword of the current clause, in each open bracket
	for i, w := range statement {
		clause := &clauses[len(clauses)-1]
		isTable := o.wantsTable
		o.wantsTable = introducesTable(statement, i, *clause)
		switch {
		case w.is("(") && isTable:
			clauses, o.wantsTable = append(clauses, word{text: "FROM"}), true
		case w.is("(", "["):
			clauses = append(clauses, word{})
		case w.is(")", "]") && len(clauses) > 1:
			clauses = clauses[:len(clauses)-1]
		case w.is("ORDINALITY") && clause.is("WITH"):
			clause.text = "FROM"
		case w.is(clauseKeywords...), w.is("FROM") && o.wantsTable:
			*clause = w
		case clause.is("WITH") && statement[i-1].is("WITH", ","):
			o.withNames = append(o.withNames, w.text)
		case isTable && !w.is("UNNEST", "TABLE"):
			o.tables = append(o.tables, namedTable{w.text, aliasOf(w, skipAsOf(statement[i+1:]))})
		}
	}
	return o
}

// introducesTable reports whether a table follows the word at a position, which is in the given clause.
func introducesTable(statement []word, at int, clause word) bool {
	switch w := statement[at]; {
	case w.is("FROM"):
		isComparison := at > 0 && statement[at-1].is("DISTINCT")
		return clause.is("SELECT") && !isComparison
	case w.is(","):
		return clause.is("FROM")
	case w.is("ON"):
		return statement[0].is("CREATE", "SHOW") && !clause.is("FROM")
	case w.is("EXISTS"):
		return at == 3 && statement[1].is("TABLE")
	case w.is("DESC", "DESCRIBE"):
		return at == 0
	case w.is("PARTITIONS", "COLUMNS"):
		return at == 1 && statement[0].is("SHOW")
	default:
		return w.is("JOIN", "TABLE")
	}
}

// skipAsOf returns the words after a table without its FOR VERSION AS OF or FOR TIMESTAMP AS OF, if it has one.
func skipAsOf(after []word) []word {
	rest := after
	if len(rest) > 0 && rest[0].is("FOR") {
		rest = rest[1:]
	}
	if len(rest) < 3 || !rest[1].is("AS") || !rest[2].is("OF") {
		return after
	}
	depth := 0
	for i := 3; i < len(rest); i++ {
		switch w := rest[i]; {
		case w.is("("):
			depth++
		case w.is(")") && depth > 0:
			depth--
		case depth == 0 && (w.is(",", ")") || w.isName && !w.is(valueKeywords...) && !rest[i-1].is(beforeOperand...)):
			return rest[i:]
		}
	}
	return nil
}

// valueKeywords may follow an operand in the value of an AS OF, and a name after one of beforeOperand is in that value too.
var (
	valueKeywords = strings.Fields("AT DAY HOUR MINUTE MONTH SECOND TIME YEAR ZONE")
	beforeOperand = strings.Fields("OF + - * / % ||")
)

func aliasOf(table word, after []word) string {
	switch {
	case len(after) > 1 && after[0].is("AS"):
		return after[1].text
	case len(after) > 0 && after[0].isName && !after[0].is(notAliases...):
		return after[0].text
	default:
		_, name := splitName(table.text)
		return name
	}
}

// qualifiedBy returns the tables that go by a name, or all of them if none does: it may name a subquery over any.
func qualifiedBy(tables []namedTable, qualifier string) []namedTable {
	named := slices.DeleteFunc(slices.Clone(tables), func(table namedTable) bool {
		return !strings.EqualFold(strings.Trim(table.alias, `"`), strings.Trim(qualifier, `"`))
	})
	if len(named) == 0 {
		return tables
	}
	return named
}

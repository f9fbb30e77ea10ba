package repl

import (
	"context"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/chzyer/readline"

	"github.com/minisql/minisql/engine"
	"github.com/minisql/minisql/internal/output"
)

const (
	firstKeywords = "ALTER CHECK CREATE DESCRIBE DROP EXIT EXPLAIN FIND FORMAT HELP OUTPUT QUIT RESET SELECT SET SHOW TABLE UPDATE USE VALUES WITH"
	showKeywords  = "CATALOGS COLUMNS CREATE FUNCTIONS INDEX PARTITIONS SCHEMAS SESSION SPLITS TABLES"
	keywords      = "ALL ANALYZE AND AS ASC BETWEEN BLOOM BY CASE CAST CROSS CURRENT DATE DECIMAL DESC DISTINCT ELSE END " +
		"ESCAPE EXCEPT EXISTS FALSE FILTER FIRST FOLLOWING FOR FROM FULL GROUP HASH HAVING IF IN INDEX INNER INTERSECT IS JOIN LAST LEFT " +
		"LIKE LIMIT NGRAM NOT NULL NULLS OF OFFSET ON OR ORDER ORDINALITY OUTER OVER PARTITION PRECEDING RANGE RENAME RIGHT ROW ROWS " +
		"SELECT SESSION THEN TIMESTAMP TO TRUE UNBOUNDED UNION USING VALUES VERSION WHEN WHERE WINDOW WITH"
)

// completer offers the words that may follow. Readline calls Do on a goroutine of its own.
type completer struct {
	// query returns the first column of a statement's result.
	query func(statement string) []string
	// fields returns the names of the fields in a statement's first column, if that is a row.
	fields    func(statement string) []string
	warehouse string

	mu         sync.Mutex
	earlier    []string            // the lines above the one being edited
	lastTables []namedTable        // of the last statement that named any
	answers    map[string][]string // of query, since the last statement ran
}

func newCompleter(ctx context.Context, db *engine.DB, warehouse string) *completer {
	return &completer{
		query:     func(statement string) []string { return lookUp(ctx, db, statement, firstColumn) },
		fields:    func(statement string) []string { return lookUp(ctx, db, statement, fieldNames) },
		warehouse: warehouse,
		answers:   map[string][]string{},
	}
}

func (c *completer) setEarlierLines(lines []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.earlier = lines
}

// ran notes a statement, which may have changed the schema or the indexes.
func (c *completer) ran(statement string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	clear(c.answers)
	all, _ := words(statement, len(statement))
	if tables := outlineOf(all).tables; len(tables) > 0 {
		c.lastTables = tables
	}
}

// Do returns the endings of the word before the cursor, and the length of the part that they continue.
func (c *completer) Do(line []rune, cursor int) (endings [][]rune, length int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	left := string(line[:cursor])
	if strings.TrimSpace(left) == "" {
		return [][]rune{[]rune("  ")}, 0 // Indentation, often of pasted text.
	}
	if parts := outputPath().FindStringSubmatch(left); parts != nil && len(c.earlier) == 0 {
		return pathEndings(pathCandidates(fileName(parts[2]), ""), parts[2], parts[1])
	}
	earlier := strings.Join(c.earlier, "\n") + "\n"
	at := len(earlier) + len(left)
	statement, position := words(earlier+string(line), at)
	typed := ""
	if position > 0 {
		w := statement[position-1]
		isSign := !w.isName && !strings.ContainsAny(w.text, "'0123456789")
		if w.start+len(w.text) >= at && !isSign {
			typed, position = w.text[:at-w.start], position-1
		}
	}
	path, isQuoted := strings.CutPrefix(typed, "'")
	if isQuoted && len(typed) <= len(left) && outlineOf(statement[:position]).wantsTable {
		return completeLocation(path, c.warehouse, strings.HasPrefix(string(line[cursor:]), "'"))
	}
	qualifier, prefix := splitName(typed)
	if isQuoted || len(prefix) > len(left) {
		return nil, 0
	}
	candidates := c.candidates(statement, position, qualifier, prefix)
	return endingsOf(candidates, prefix), utf8.RuneCountInString(prefix)
}

// candidates returns what may stand as the word at position, each with the sign or space that follows it.
func (c *completer) candidates(statement []word, position int, qualifier, prefix string) []string {
	if position == 0 {
		return spell(firstKeywords, prefix)
	}
	names := func(query, ending string) []string { return asTyped(c.ask(query), prefix, ending) }
	previous := statement[position-1]
	wantsTable := outlineOf(statement[:position]).wantsTable
	wantsSchema := previous.is("USE") || position == 3 && statement[1].is("TABLES")
	switch {
	case previous.is("CHECK") && position == 1:
		return spell("INDEXES", prefix)
	case previous.is("SHOW"):
		return spell(showKeywords, prefix)
	case position == 3 && statement[1].is("SCHEMAS"):
		return names("SHOW CATALOGS", "")
	case wantsSchema && qualifier != "":
		return names("SHOW SCHEMAS FROM "+qualifier, "")
	case wantsSchema:
		return slices.Concat(names("SHOW SCHEMAS", ""), c.catalogsIfSeveral(prefix))
	case wantsTable && c.isCatalog(qualifier):
		return slices.Concat(names("SHOW SCHEMAS FROM "+qualifier, "."), names("SHOW TABLES FROM "+qualifier, ""))
	case wantsTable && qualifier != "":
		return names("SHOW TABLES FROM "+qualifier, "")
	case wantsTable && position == 2 && statement[0].is("SHOW"):
		return slices.Concat(asTyped(c.bareTables(), prefix, ""), names("SHOW SCHEMAS", "."), spell("FROM", prefix))
	case wantsTable:
		return slices.Concat(asTyped(c.bareTables(), prefix, ""), names("SHOW SCHEMAS", "."), c.catalogsIfSeveral(prefix),
			outlineOf(statement).withNames, relationKeywords(previous, prefix))
	case previous.is("CREATE", "DROP") && position <= 2:
		return spell("INDEX TABLE", prefix)
	case previous.is("INDEX", "EXISTS") && statement[0].is("ALTER", "DROP", "SHOW", "UPDATE"):
		return slices.Concat(names("SHOW INDEX", ""), spell("IF", prefix))
	}
	if prefix != "" && qualifier == "" && endsInOperand(statement[:position]) {
		return spell(keywords, prefix)
	}
	tables := outlineOf(statement).tables
	if len(tables) == 0 {
		tables = c.lastTables
	}
	if fields := c.fieldsOf(qualifier, tables); len(fields) > 0 {
		return asTyped(fields, prefix, "")
	}
	var found []string
	for _, table := range qualifiedBy(tables, qualifier) {
		found = append(found, names("DESCRIBE "+table.name, "")...)
	}
	if qualifier != "" || prefix == "" && len(found) > 0 {
		return found
	}
	return slices.Concat(found, spell(keywords, prefix), names("SHOW FUNCTIONS", "("))
}

func (c *completer) isCatalog(name string) bool {
	return slices.Contains(c.ask("SHOW CATALOGS"), strings.ToLower(strings.Trim(name, `"`)))
}

// catalogsIfSeveral offers none if no name needs one.
func (c *completer) catalogsIfSeveral(prefix string) []string {
	catalogs := c.ask("SHOW CATALOGS")
	if len(catalogs) < 2 {
		return nil
	}
	return asTyped(catalogs, prefix, ".")
}

// endsInOperand reports whether only a keyword, and no column or function, can follow some words.
func endsInOperand(statement []word) bool {
	last := statement[len(statement)-1]
	switch {
	case last.is("*"):
		return len(statement) > 1 && statement[len(statement)-2].is("SELECT", "DISTINCT", ",")
	case last.isName:
		return !last.is(strings.Fields(keywords + " " + firstKeywords)...)
	default:
		return strings.ContainsAny(last.text, ")]'0123456789")
	}
}

// fieldsOf returns the fields of the row that a dotted name stands for, in the first table that has it.
func (c *completer) fieldsOf(name string, tables []namedTable) []string {
	if name == "" {
		return nil
	}
	for _, table := range tables {
		from := table.name
		if table.alias != "" && table.alias[0] != '\'' {
			from += " AS " + table.alias
		}
		if fields := c.cached("SELECT "+name+" FROM "+from+" LIMIT 0", c.fields); len(fields) > 0 {
			return fields
		}
	}
	return nil
}

// relationKeywords returns the keywords that may stand for a table. Without a prefix they would crowd the list of tables.
func relationKeywords(previous word, prefix string) []string {
	switch {
	case prefix == "":
		return nil
	case previous.is("("):
		return spell("SELECT UNNEST VALUES WITH", prefix)
	case previous.is("FROM", "JOIN", ","):
		return spell("UNNEST", prefix)
	default:
		return nil
	}
}

// bareTables returns the tables that need no schema before them. With no schema chosen, SHOW TABLES
// may answer schema.table, and the engine then finds the bare name too.
func (c *completer) bareTables() (tables []string) {
	for _, name := range c.ask("SHOW TABLES") {
		if schema, table, found := strings.Cut(name, "."); found && slices.Contains(c.ask("SHOW SCHEMAS"), schema) {
			name = table
		}
		tables = append(tables, name)
	}
	return tables
}

func (c *completer) ask(query string) []string { return c.cached(query, c.query) }

func (c *completer) cached(query string, answer func(string) []string) []string {
	if _, known := c.answers[query]; !known {
		c.answers[query] = answer(query)
	}
	return c.answers[query]
}

// asTyped returns names as they would be typed. One with control characters is never offered.
func asTyped(plain []string, prefix, ending string) (names []string) {
	for _, name := range plain {
		switch {
		case output.Visible(name) != name:
		case needsQuotes(name) || strings.HasPrefix(prefix, `"`):
			names = append(names, quote(name)+ending)
		default:
			names = append(names, name+ending)
		}
	}
	return names
}

// spell returns keywords in the letter case of prefix.
func spell(keywords, prefix string) []string {
	if prefix != strings.ToUpper(prefix) {
		keywords = strings.ToLower(keywords)
	}
	spelled := strings.Fields(keywords)
	for i := range spelled {
		spelled[i] += " "
	}
	return spelled
}

// endingsOf returns the rest of each candidate that starts with prefix, in any letter case.
func endingsOf(candidates []string, prefix string) (endings [][]rune) {
	slices.Sort(candidates)
	length := utf8.RuneCountInString(prefix)
	widest := screenWidth() - 2 // Readline's menu divides by zero on a wider candidate.
	for _, candidate := range slices.Compact(candidates) {
		letters := []rune(candidate)
		if len(letters) >= length && strings.EqualFold(string(letters[:length]), prefix) &&
			(readline.Runes{}).WidthAll(letters) <= widest {
			endings = append(endings, letters[length:])
		}
	}
	return endings
}

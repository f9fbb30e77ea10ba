package repl

import (
	"slices"
	"strings"
	"testing"
)

func TestCompletion(t *testing.T) {
	answers := map[string][]string{
		"SHOW SCHEMAS":              {"shop", "my-logs"},
		"SHOW CATALOGS":             {"hive", "prod"},
		"SHOW SCHEMAS FROM hive":    {"shop", "my-logs"},
		"SHOW SCHEMAS FROM prod":    {"crm"},
		"SHOW TABLES FROM prod.crm": {"visits"},
		"SHOW TABLES":               {"users", "shop.usage"},
		"SHOW TABLES FROM shop":     {"orders"},
		"SHOW INDEX":                {"by_id"},
		"SHOW FUNCTIONS":            {"count"},
		"DESCRIBE users":            {"name", "net worth", "größe", "na\x1b[2J", "n" + strings.Repeat("a", 1000)},
		"SELECT o.buyer FROM shop.orders AS o LIMIT 0":         {"home", "two words"},
		"SELECT buyer.home FROM shop.orders AS orders LIMIT 0": {"zip"},
		"DESCRIBE shop.orders":                                 {"total"},
		"DESCRIBE 'a b/c.orc'":                                 {"zone"},
	}
	// The cursor is at |. The lines before the last have been entered already.
	for text, want := range map[string][]string{
		"se|":                                    {"lect ", "t "},
		"SELE|":                                  {"CT "},
		"SELECT 1; sh|":                          {"ow "},
		"SHOW TA|":                               {"BLES "},
		"USE s|":                                 {"hop"},
		"SHOW TABLES FROM s|":                    {"hop"},
		"SELECT * FROM us|":                      {"age", "ers"},
		"SELECT * FROM SH|":                      {"op."},
		`SELECT * FROM "m|`:                      {`y-logs".`},
		"SELECT * FROM p|":                       {"rod."},
		"SELECT * FROM prod.|":                   {"crm."},
		"SELECT * FROM prod.crm.v|":              {"isits"},
		"USE prod.|":                             {"crm"},
		"SHOW SCHEMAS FROM p|":                   {"rod"},
		"SELECT * FROM hive.s|":                  {"hop."},
		"DESC shop.|":                            {"orders"},
		"DROP T|":                                {"ABLE "},
		"DROP TABLE IF EXISTS use|":              {"rs"},
		"SHOW CREATE TABLE use|":                 {"rs"},
		"DROP INDEX b|":                          {"y_id"},
		"SELECT cou|":                            {"nt("},
		"SELECT na| FROM users":                  {"me"},
		"SELECT u.grö| FROM users u":             {"ße"},
		`SELECT "ne| "`:                          nil,
		`SELECT * FROM users WHERE "ne|`:         {`t worth"`},
		"SELECT *\nFROM shop.orders\nWHERE tot|": {"al"},
		"SELECT * FROM 'a b/c.orc' WHERE z|":     {"one"},
		"CREATE INDEX i USING bloom ON shop.orders(|":                                      {"total"},
		"SELECT na|; SELECT 1 FROM users":                                                  nil,
		"SELECT * FROM users WHERE name = 'na|":                                            nil,
		"SELECT * FROM users WHERE name = 'a\nna|":                                         nil,
		"SELECT * -- FROM users\nWHERE na|":                                                nil,
		"wi|":                                                                              {"th "},
		"SELECT * FROM users le|":                                                          {"ft "},
		"SELECT count(*) ov|":                                                              {"er "},
		"SELECT * FROM users JOIN shop.|":                                                  {"orders"},
		"SELECT * FROM users u, us|":                                                       {"age", "ers"},
		"SELECT * FROM (users CROSS JOIN us|":                                              {"age", "ers"},
		"SELECT * FROM users a JOIN users b ON f(c, d), us|":                               {"age", "ers"},
		"SELECT * FROM users CROSS JOIN un|":                                               {"nest "},
		"SELECT * FROM (se|":                                                               {"lect "},
		"SELECT * FROM users ORDER BY a, na|":                                              {"me"},
		"SELECT * FROM users JOIN shop.orders ON tot|":                                     {"al"},
		"SELECT na| FROM shop.orders, users":                                               {"me"},
		"SELECT o.| FROM users u JOIN shop.orders AS o":                                    {"total"},
		"SELECT o.buyer.| FROM users u, shop.orders o":                                     {`"two words"`, "home"},
		"SELECT * FROM shop.orders WHERE buyer.home.z|":                                    {"ip"},
		"SELECT Orders.| FROM users, shop.orders":                                          {"total"},
		"SELECT x.t| FROM users, (SELECT * FROM shop.orders) x":                            {"otal"},
		"SELECT extract(year FROM na|) FROM users":                                         {"me"},
		"SELECT * FROM users WHERE a IS DISTINCT FROM na|":                                 {"me"},
		"WITH mine AS (TABLE users), most (a) AS (SELECT a, many) SELECT * FROM m|":        {"ine", "ost"},
		"SELECT * FROM users WHERE EXISTS (SELECT z| FROM 'a b/c.orc')":                    {"one"},
		"SELECT 1 /* ; */, na| FROM users":                                                 {"me"},
		"SELECT * FROM users FOR VER|":                                                     {"SION "},
		"SELECT o.| FROM users, shop.orders FOR VERSION AS OF 1 o":                         {"total"},
		"SELECT o.| FROM users, shop.orders TIMESTAMP AS OF now() - INTERVAL '1' DAY AS o": {"total"},
		"SELECT orders.| FROM shop.orders FOR VERSION AS OF 1, users":                      {"total"},
		"SELECT\n|": {"  "},
	} {
		answer := func(statement string) []string { return answers[statement] }
		c := &completer{query: answer, fields: answer, answers: map[string][]string{}}
		lines := strings.Split(text, "\n")
		c.setEarlierLines(lines[:len(lines)-1])
		left, right, _ := strings.Cut(lines[len(lines)-1], "|")
		endings, _ := c.Do([]rune(left+right), len([]rune(left)))
		var got []string
		for _, ending := range endings {
			got = append(got, string(ending))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestCompletionFollowsTheSession(t *testing.T) {
	column, queries := "zone", 0
	c := &completer{answers: map[string][]string{}, query: func(statement string) []string {
		if statement != "DESCRIBE t" {
			return nil
		}
		queries++
		return []string{column}
	}}
	complete := func() string {
		endings, _ := c.Do([]rune("SELECT z"), 8)
		return string(slices.Concat(endings...))
	}
	c.ran("SELECT * FROM t")
	if first, second := complete(), complete(); first != "one" || second != "one" || queries != 1 {
		t.Errorf("got %q and %q from %d queries", first, second, queries)
	}
	column = "zip"
	c.ran("USE other")
	if got := complete(); got != "ip" {
		t.Errorf("got %q after USE", got)
	}
}

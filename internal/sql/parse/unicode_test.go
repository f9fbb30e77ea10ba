package parse

import (
	"strings"
	"testing"
)

func TestUnicodeEscapes(t *testing.T) {
	for written, want := range map[string]string{
		`U&'caf\00e9'`:                  "café",
		`u&'\+01F600 \\ it''s'`:         `😀 \ it's`,
		"U&'a\\#005C##'\n uescape  '#'": `a\\#`,
		`U&''`:                          "",
	} {
		statement, err := Parse("SELECT "+written, nil)
		if err != nil || statement.(*Select).Items[0].Expr.Literal.Value.Text != want {
			t.Errorf("%s: %v, want %q", written, err, want)
		}
	}
	for written, want := range map[string]string{
		`U&'\00e'`: "four hexadecimal", `U&'\D800'`: "four hexadecimal", `U&'\+110000'`: "four hexadecimal", `U&'\'`: "four hexadecimal",
		`U&'a' UESCAPE 'a'`: "UESCAPE takes", `U&'a' UESCAPE ''`: "UESCAPE takes", `U&'a`: "never closed", `U&""`: "cannot be empty",
	} {
		if _, err := Parse("SELECT "+written, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", written, err, want)
		}
	}
}

func TestPrintable(t *testing.T) {
	for statement, want := range map[string]string{
		`SELECT "a b", 'it''s #1' FROM t`:  `SELECT "a b", 'it''s #1' FROM t`,
		"SELECT a -- \\\n\t+ 1":            "SELECT a + 1",
		"SELECT \"a\\b\" FROM '\"#\t''é'":  `SELECT U&"a#005Cb" UESCAPE '#' FROM U&'#0022#0023#0009#0027é' UESCAPE '#'`,
		`SELECT U&'\0041', U&'\005C' AS b`: `SELECT U&'A' UESCAPE '#', U&'#005C' UESCAPE '#' AS b`,
	} {
		if got, err := Printable(statement); got != want || err != nil {
			t.Errorf("%q\n got %s, %v\nwant %s", statement, got, err, want)
		}
	}
}

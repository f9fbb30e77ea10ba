package keylist

import (
	"strings"
	"testing"
)

func TestPastedValues(t *testing.T) {
	for line, want := range map[string]string{
		`"user1"`: "user1", `  'user1', `: "user1", "“user1”;": "user1", "\u202auser\u200e1\u202c": "user1", "\tuser1\t": "user1",
		`" user1 " ,`: "user1", `'O''Brien'`: "O'Brien", `'O'Brien',`: "O'Brien", `"5"" disk"`: `5" disk`, `"a,"`: "a,",
		`'t Hooft`: "'t Hooft", `"`: `"`, "Lee, Bo": "Lee, Bo", `"Lee, Bo" <a@b.c>`: `"Lee, Bo" <a@b.c>`, `CORP\nancy`: `CORP\nancy`,
	} {
		if got, err := table(t.Context(), "a.txt", contentOf(line+"\n,\n''\n")); got != "value / "+want || err != nil {
			t.Errorf("%q: got %q, %v", line, got, err)
		}
	}
	for line, want := range map[string]string{
		"user2\tBen": "a tab", `"a", "b"`: "several", `'a','b',`: "several", "Al <a@b.c>; Bo <d@e.f>": "several", "Bo,a@b.c": "several",
	} {
		if _, err := table(t.Context(), "a.txt", contentOf("x\n"+line)); err == nil || !strings.Contains(err.Error(), "line 2 has "+want) {
			t.Errorf("%q: got %v", line, err)
		}
	}
}

func TestQuotesKeepBlanksOnlyAsAnExportWritesThem(t *testing.T) {
	for text, want := range map[string]string{
		"a,b\n\" x\",\"\"\n\\N,\n\"\\N\",\"y\r\n\"\n": "a|b /  x| / ~|~ / \\N|y\r\n",
		"\"a\",\"b\"\n\" x\",\"\"\n\"\",\"\"\n":       "a|b / x|~",
		"a,b\r\n\"x\n\",\"y\r\nz\"\r\n":               "a|b / x|y\nz",
		"a\nx\n\"\"\ny\n":                             "a / x / y",
		"a\n'\n''\n\\N\n":                             "a /  / ' / ~",
		"a,b\n=\"007\",\"=\"\"008\"\"\"\n":            "a|b / 007|008",
		"a,b\n x ,\"y, \"\n":                          "a|b / x|y,",
		"a,b\n\"x\" , \"y\"\t\n":                      "a|b / x|y",
		"a,b\r\n'=1,''=1\r\n'007,'t Hooft\r\n":        "a|b / =1|'=1 / 007|'t Hooft",
	} {
		if got, err := table(t.Context(), "a.csv", contentOf(text)); got != want || err != nil {
			t.Errorf("%q\n got %q, %v\nwant %q", text, got, err, want)
		}
	}
}

func TestNamesChooseTheHeader(t *testing.T) {
	for _, c := range []struct{ text, names, want string }{
		{"May, June\nid;2023\n1;2,5\n", "ID", "[May, June] / id|2023 / 1|2,5"},
		{"id,\nid,name\n1,Bo\n", "id name", "[id] / id|name / 1|Bo"},
		{",id\n0,7\n", "_col0 id", "_col0|id / 0|7"},
		{"_col0\n7\n", "_col0", "_col0 / 7"},
		{"Bo;a\nAl;b\n", "_col1", "_col0|_col1 / Bo|a / Al|b"},
		{"id\n1\n", "name", "no such header"},
		{strings.Repeat("x\n", mostTitles+1) + "id\n1\n", "id", "no such header"},
		{"id,\n" + strings.Repeat(",\n", 2*sampleRows) + "1,x\n", "id", "id|_col1 / 1|x"},
	} {
		if got, err := table(t.Context(), "a.csv", contentOf(c.text), strings.Fields(c.names)...); got != c.want || err != nil {
			t.Errorf("%.60q\n got %q, %v\nwant %q", c.text, got, err, c.want)
		}
	}
}

package parse

import (
	"slices"
	"testing"
)

func TestSplitter(t *testing.T) {
	for script, want := range map[string][]Piece{
		" ;; -- a;\n/* b;\n*/":  nil,
		"a; é ;b":               {{"a", 1, 1}, {"é", 1, 4}, {"b", 1, 7}},
		"\ufeff-- x\n  a\n\nb;": {{"a\n\nb", 2, 3}},
		"a ';\n'';' \";\"; b":   {{"a ';\n'';' \";\"", 1, 1}, {"b", 2, 11}},
		`a '\'; b`:              {{`a '\'`, 1, 1}, {"b", 1, 8}},
		"1--1;\n/2; 3/*';*/-4":  {{"1--1;\n/2", 1, 1}, {"3/*';*/-4", 2, 5}},
		"a -- x\r; b":           {{"a -- x", 1, 1}, {"b", 1, 10}},
		"a '\n'; b '\n'';\n'":   {{"a '\n'", 1, 1}, {"b '\n'';\n'", 2, 4}},
		"a /*\n/; *\n/; */; b":  {{"a /*\n/; *\n/; */", 1, 1}, {"b", 3, 8}},
		"a; 'b; c":              {{"a", 1, 1}, {"'b; c", 1, 4}},
		"a; /* b;\nc;\n":        {{"a", 1, 1}, {"/*", 1, 4}},
	} {
		if got := split(t, script); !slices.Equal(got, want) {
			t.Errorf("%q\n got %+v\nwant %+v", script, got, want)
		}
	}
	var s Splitter
	for i, line := range []string{"-- a", "/* b", "*/", "c", ";"} {
		if _, err := s.Line(line); err != nil || s.Pending() != (i%2 == 1) {
			t.Errorf("after %q: pending is %v, error %v", line, s.Pending(), err)
		}
	}
}

func TestTokensOfUnfinishedText(t *testing.T) {
	for text, want := range map[string][]Token{
		`a."b""; c`:      {{"a", 0, true}, {".", 1, false}, {`"b""; c`, 2, true}},
		"1x<=# -- a\n'b": {{"1x", 0, false}, {"<=", 2, false}, {"#", 4, false}, {"'b", 11, false}},
		"é /* a":         {{"é", 0, true}},
	} {
		if got := Tokens(text); !slices.Equal(got, want) {
			t.Errorf("%q\n got %+v\nwant %+v", text, got, want)
		}
	}
}

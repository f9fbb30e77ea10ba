package hindex

import "testing"

// Stored segments are marked with these.
func TestRecipeIsThatOfTheFormat(t *testing.T) {
	for _, c := range []struct{ expression, field, key, quoted string }{
		{"", "", `["a" "b"]`, ""},
		{"f(a.b)", "", `["a" "b"]`, `"f(a.b)"`},
		{"", "u#7", `["u#7"]`, ""},
		{"f(a.b)", "u#7", `["u#7"]`, `""`},
	} {
		d := Definition{Location: "t", Column: []string{"a", "b"}, Kind: defaultKind, Expression: c.expression, Field: c.field}
		if want := `"t" ` + c.key + " " + defaultKind.Recipe(c.quoted); d.recipe() != want {
			t.Errorf("got %s, want %s", d.recipe(), want)
		}
	}
}

package fault

import "testing"

func TestSuggestOnlyWhatIsNear(t *testing.T) {
	candidates := []string{"DROP", "SHOW", "max", "min", "name", "length", "regexp_like", "größe", "a"}
	for typed, meant := range map[string]string{
		"from": "", "mod": "", "mean": "", "b": "", "": "", "grüßt": "",
		"dorp": "DROP", "mxa": "max", "nam": "name", "ELNGTH": "length", "regex_lik": "regexp_like", "grßöe": "größe",
	} {
		want := ""
		if meant != "" {
			want = `; did you mean "` + meant + `"?`
		}
		if got := Suggest(typed, candidates); got != want {
			t.Errorf("%q: got %q, want %q", typed, got, want)
		}
	}
}

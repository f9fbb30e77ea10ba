package repl

import (
	"slices"
	"strings"

	"github.com/minisql/minisql/internal/sql/parse"
)

// word is a token, or a name with its dots.
type word struct {
	text   string
	start  int
	isName bool
}

func (w word) is(keywords ...string) bool {
	return slices.ContainsFunc(keywords, func(keyword string) bool { return strings.EqualFold(w.text, keyword) })
}

// words returns the words of the statement that holds the offset at, and how many of them start before at.
func words(text string, at int) (all []word, before int) {
	for _, token := range parse.Tokens(text) {
		switch {
		case token.Text == ";" && token.Start >= at:
			return all, before
		case token.Text == ";":
			all, before = nil, 0
		case len(all) > 0 && continuesName(all[len(all)-1], token):
			name := &all[len(all)-1]
			name.text = text[name.start : token.Start+len(token.Text)]
		default:
			all = append(all, word{token.Text, token.Start, token.IsName})
			if token.Start < at {
				before++
			}
		}
	}
	return all, before
}

func continuesName(w word, next parse.Token) bool {
	touches := w.start+len(w.text) == next.Start
	return w.isName && touches && (next.Text == "." || next.IsName && strings.HasSuffix(w.text, "."))
}

// splitName cuts a dotted name at its last dot outside quotes.
func splitName(name string) (qualifier, last string) {
	for _, token := range slices.Backward(parse.Tokens(name)) {
		if token.Text == "." {
			return name[:token.Start], name[token.Start+1:]
		}
	}
	return "", name
}

func needsQuotes(name string) bool {
	tokens := parse.Tokens(name)
	return len(tokens) != 1 || tokens[0].Text != name || !tokens[0].IsName || name[0] == '"'
}

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

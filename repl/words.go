package repl

import (
	"strings"
	"unicode"
)

// words cuts unfinished SQL into names with their dots and quotes, strings, and single signs.
// Unlike the parser it never fails. It keeps only the statement that holds the offset at, and
// returns how many of its words start before at.
func words(text string, at int) (all []word, before int) {
	for start := 0; start < len(text); {
		end := start + wordLength(text[start:])
		switch w := text[start:end]; {
		case w == ";" && start >= at:
			return all, before
		case w == ";":
			all, before = nil, 0
		case strings.TrimSpace(w) != "" && !strings.HasPrefix(w, "--") && !strings.HasPrefix(w, "/*"):
			if all = append(all, word{w, start}); start < at {
				before++
			}
		}
		start = end
	}
	return all, before
}

type word struct {
	text  string
	start int
}

func (w word) is(keywords ...string) bool {
	for _, keyword := range keywords {
		if strings.EqualFold(w.text, keyword) {
			return true
		}
	}
	return false
}

func wordLength(text string) int {
	through := func(closer string) int {
		if end := strings.Index(text[1:], closer); end >= 0 {
			return 1 + end + len(closer)
		}
		return len(text)
	}
	switch {
	case strings.HasPrefix(text, "--"):
		return through("\n")
	case strings.HasPrefix(text, "/*"):
		return through("*/")
	case text[0] == '\'':
		return through("'")
	}
	quoted := false
	for i, r := range text {
		if r == '"' {
			quoted = !quoted
		} else if !quoted && r != '.' && !isNamePart(r) {
			return max(i, 1)
		}
	}
	return len(text)
}

func isNamePart(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// splitName cuts a dotted name at its last dot outside quotes.
func splitName(name string) (qualifier, last string) {
	quoted, last := false, name
	for i, r := range name {
		if r == '"' {
			quoted = !quoted
		} else if r == '.' && !quoted {
			qualifier, last = name[:i], name[i+1:]
		}
	}
	return qualifier, last
}

func needsQuotes(name string) bool {
	return name == "" || name[0] >= '0' && name[0] <= '9' || strings.ContainsFunc(name, func(r rune) bool { return !isNamePart(r) })
}

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// tablesIn returns the tables that a statement names, as they are written.
func tablesIn(statement []word) (tables []string) {
	for i := 1; i < len(statement); i++ {
		if statement[i-1].is("FROM", "ON", "DESCRIBE") && !statement[i].is("(") {
			tables = append(tables, statement[i].text)
		}
	}
	return tables
}

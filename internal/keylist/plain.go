package keylist

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/minisql/minisql/internal/fault"
)

// valueOnLine returns the value on a line of a .txt, without what comes along when it is pasted from code, a mail or a phone.
func valueOnLine(line string, number int) (string, error) {
	value := trimmed(strings.Map(withoutDirectionMarks, line))
	value = strings.TrimRightFunc(value, func(r rune) bool { return isListSeparator(r) || isBlank(r) })
	if strings.Contains(value, "\t") {
		return "", fault.New(fault.ErrCorrupt, "line %d has a tab inside it, but this list has one value a line; a list with columns is a .tsv", number)
	}
	inner, quote := withoutQuotes(value)
	if areAddresses(inner) || quote != "" && endsEarly(inner, quote) {
		return "", fault.New(fault.ErrCorrupt, "line %d has several values, but this list has one a line: %s", number, fault.Shorten(value))
	}
	if quote == "" {
		return value, nil
	}
	return trimmed(strings.ReplaceAll(inner, quote+quote, quote)), nil
}

func withoutDirectionMarks(r rune) rune {
	if isDirectionMark(r) {
		return -1
	}
	return r
}

func isListSeparator(r rune) bool { return r == ',' || r == ';' }

// withoutQuotes returns what is between a pair of quotes, with the closing one, or else the value itself.
func withoutQuotes(value string) (inner, closing string) {
	const opening = `"'“‘„«`
	first, size := utf8.DecodeRuneInString(value)
	if !strings.ContainsRune(opening, first) {
		return value, ""
	}
	for _, pair := range []string{`""`, `''`, "“”", "‘’", "„“", "«»"} {
		closing, opens := strings.CutPrefix(pair, value[:size])
		if inner, closes := strings.CutSuffix(value[size:], closing); opens && closes {
			return inner, closing
		}
	}
	return value, ""
}

// endsEarly reports whether a quote is closed before a comma, as inside 'a', 'b'. That in 'O'Brien' is not.
func endsEarly(inner, quote string) bool {
	parts := strings.Split(strings.ReplaceAll(inner, quote+quote, ""), quote)
	return slices.ContainsFunc(parts[1:], func(after string) bool { return strings.IndexFunc(trimmed(after), isListSeparator) == 0 })
}

// areAddresses reports whether a value is a mail's line of recipients.
func areAddresses(value string) bool {
	if strings.Count(value, "@") < 2 {
		return false
	}
	parts := strings.FieldsFunc(value, isListSeparator)
	return len(parts) > 1 && !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(part, "@") })
}
